//! How a server merges Cluster API's own kinds, for when their CRD cannot be read.

use super::kinds::Api;
use crate::tree::lists::holds_flags;
use crate::tree::path::Path;

/// The keys by which a server merges a list of Cluster API's own kinds. Lists not named here are
/// replaced whole.
pub fn merge_keys(path: &Path, api: Api) -> Option<&'static [&'static str]> {
    match path.last_field()? {
        field if holds_flags(field) && api == Api::V1beta2 => Some(&["name", "value"]),
        "readinessGates" | "availabilityGates" => Some(&["conditionType"]),
        "taints" if !path.has_field("nodeRegistration") => Some(&["key", "effect"]),
        "variables" | "overrides" | "machineDeployments" | "machinePools"
            if path.is_under("spec.topology") =>
        {
            Some(&["name"])
        }
        _ => None,
    }
}

/// Whether a server replaces this object of Cluster API's own kinds whole.
pub fn is_atomic_object(path: &Path, api: Api) -> bool {
    let Some(field) = path.last_field() else { return false };
    field == "selector" || (api == Api::V1beta1 && field.ends_with("Ref"))
}
