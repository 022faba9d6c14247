//! What `-f`, `--to-version` and `--upgrade-capi` would write, before anybody has judged it.

pub mod classes;
mod files;
mod manifests;
mod prune;
mod to_version;
mod upgrade_capi;
mod writes;

pub use files::{Earlier, files};
pub use manifests::Manifests;
pub use prune::pruned;
pub use to_version::{Pace, to_version};
pub use upgrade_capi::upgrade_capi;
pub use writes::Proposal;
