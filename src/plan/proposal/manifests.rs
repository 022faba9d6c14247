//! The manifests of one revision.

use crate::apiserver::Manifest;

#[derive(Default)]
pub struct Manifests {
    pub objects: Vec<Manifest>,
    /// How many objects are of kinds that are not Cluster API's.
    pub skipped: usize,
    /// How many files of a folder hold no Kubernetes object.
    pub skipped_files: usize,
    /// Who applies them, if the user said.
    pub field_manager: Option<String>,
}
