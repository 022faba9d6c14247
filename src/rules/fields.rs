//! Says what an edit of a field means to the controller that reads it.

use serde_json::Value;

use super::controllers::controller_for;
use super::controllers::interface::FieldRole;
use super::controllers::topology::desired::TopologyField;
use crate::schema::convert;
use crate::schema::kinds::{self, Api, GroupKind};
use crate::tree::json;
use crate::tree::path::Path;

/// Gives the role of the field at `path` in `owner`, an object that manages Machines.
pub fn role_in_owner(kind: &GroupKind, owner: &Value, path: &Path) -> FieldRole {
    controller_for(kind).field_role(&in_v1beta2(kind, owner, path))
}

/// Identifies the field at `path` of a Cluster. Returns None outside `spec.topology`.
pub fn role_in_topology(cluster: &Value, path: &Path) -> Option<TopologyField> {
    if !path.is_under("spec.topology") {
        return None;
    }
    Some(TopologyField::of(&in_v1beta2(&kinds::CLUSTER, cluster, path)))
}

/// Whether a change of the field can replace Machines by rules that are known here.
pub fn may_replace(kind: &GroupKind, object: &Value, path: &Path) -> bool {
    if *kind == kinds::CLUSTER {
        return role_in_topology(object, path).is_some_and(|field| {
            matches!(field.role(), FieldRole::Compared(_) | FieldRole::Unknown)
        });
    }
    let is_owner =
        kind.is_control_plane() || [kinds::MACHINE_DEPLOYMENT, kinds::MACHINE_POOL].contains(kind);
    is_owner && matches!(role_in_owner(kind, object, path), FieldRole::Compared(_))
}

fn in_v1beta2(kind: &GroupKind, object: &Value, path: &Path) -> Path {
    convert::field_in_v1beta2(kind, json::text(object, "apiVersion").and_then(Api::of), path)
}
