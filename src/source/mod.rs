//! Objects from files or from a server. This is the only part that reads either.

pub mod documents;
pub mod dump;
pub mod files;
mod foreign;
pub mod kustomize;
pub mod live;
mod locate;
pub mod snapshot;
mod values;
