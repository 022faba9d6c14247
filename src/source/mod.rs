//! Objects from files, Git or a server. This is the only part that reads any of them.

pub mod documents;
pub mod dump;
pub mod files;
mod foreign;
pub mod git;
pub mod kubectl_diff;
pub mod kustomize;
pub mod live;
mod locate;
pub mod overlay;
mod program;
pub mod snapshot;
mod values;
