//! Renders a ClusterClass for a Cluster, as the topology controller does. Upstream:
//! `core/reconcilers/topology/cluster` and `exp/topology/desiredstate`.
//!
//! A [`Blueprint`] is a Cluster with its class. Its parts are the infrastructure cluster, the
//! control plane, and each MachineDeployment and MachinePool. A part has variables, the class's
//! patches turn those into JSON patch operations, and the operations turn the class's templates
//! into the part's objects. [`rotation`] does that before and after a change, and compares both
//! results with the live objects.

mod blueprint;
mod builtins;
mod crd_defaults;
mod definition;
mod desired;
mod group_state;
mod live;
mod obstacle;
pub mod origin;
mod parse_cache;
mod patches;
pub mod rotation;
mod secret_variables;
pub mod secrets;
mod stored_defaults;
mod template;
pub mod users;
pub mod variables;

pub use blueprint::{Blueprint, TemplateRole};
pub use builtins::NAME as BUILTIN_VARIABLE;
pub use definition::{Class, JsonPatch, Patch, PatchSelector};
pub use obstacle::Obstacle;
pub use patches::{matches_template, matches_worker_class};
pub use template::{GoTemplate, TemplateError};
