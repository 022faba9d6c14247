//! Turns `-f`, `--to-version` and `--upgrade-capi` into the writes that they propose. Nothing is
//! judged here.

mod applying;
pub mod classes;
mod disposition;
mod dry_run;
mod files;
pub mod flux;
mod manifests;
mod marks;
mod other_files;
mod other_kinds;
mod prune;
mod removals;
mod selection;
mod to_version;
mod upgrade_capi;
mod writes;

pub use files::{RemovalSource, files};
pub use manifests::{BaseFault, FiledObject, Manifests};
pub use other_kinds::renders_manifests;
pub use prune::{Pruning, objects_used_by};
pub use to_version::{WorkerPace, to_version};
pub use upgrade_capi::upgrade_capi;
pub use writes::{Proposal, UpgradePath};
