//! Renders a ClusterClass for a Cluster, as the topology controller does. Upstream:
//! `core/reconcilers/topology/cluster` and `exp/topology/desiredstate`.
//!
//! A [`Blueprint`] is a Cluster with its class. It gives each group its variables, the patches turn
//! those into operations, and the operations turn the class's templates into the group's objects.
//! [`rotation`] does that before and after a change, and sets both beside the live objects.

mod blueprint;
mod builtins;
mod current;
mod defaults;
mod definition;
mod desired;
mod obstacle;
pub mod origin;
mod patches;
mod recent;
pub mod rotation;
mod schema;
pub mod secrets;
mod template;
pub mod users;
pub mod variables;

pub use blueprint::{Blueprint, Role};
pub use builtins::NAME as BUILTIN_VARIABLE;
pub use definition::{Class, JsonPatch, Patch, Selector};
pub use obstacle::Obstacle;
pub use patches::{matches_name, matches_template};
pub use template::{Halt, Template};
