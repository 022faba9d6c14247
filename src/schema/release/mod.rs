//! Cluster API releases. Supporting a new one starts and mostly ends in this folder.

mod behavior;
pub mod core_dns;
mod faults;
mod kubernetes_patches;
mod number;
mod series;
mod trace;

pub use behavior::Behavior;
pub use faults::{FAULTS, FaultSymptom, KnownFault};
pub use kubernetes_patches::{PATCH_REQUIREMENTS, PatchRequirement};
pub use number::{Release, v1};
pub use series::{NEWEST, NEWEST_ANNOUNCED, OLDEST, Releases};
pub use trace::Trace;
