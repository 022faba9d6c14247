//! What a Flux Kustomization does to a manifest before the server sees it.

mod build;
mod envsubst;
mod kustomization;
mod unresolved;

pub use build::{FluxBuilder, Matching};
pub use kustomization::{changes_only_variables, forces, substitutes_any};
pub use unresolved::keep_stored_texts;
