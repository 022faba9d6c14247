//! Checks that the fields of a manifest which the rules read have the right types.

use serde_json::Value;

use super::cluster::ClusterSpec;
use super::decode::{WrongField, with_error_path};
use super::group_spec::GroupSpec;
use super::health_check::HealthCheckSpec;
use super::machine::MachineSpec;
use super::meta::Meta;
use super::resource::typed_spec;
use crate::schema::kinds::{self, Api, GroupKind};
use crate::tree::json;

pub fn check_spec(kind: &GroupKind, manifest: &Value) -> Result<(), WrongField> {
    with_error_path::<Meta>("metadata", &manifest["metadata"])?;
    let api = json::text(manifest, "apiVersion").and_then(Api::of);
    let spec = manifest["spec"].clone();
    if *kind == kinds::CLUSTER {
        typed_spec::<ClusterSpec>(kind, api, spec)?;
    } else if *kind == kinds::MACHINE {
        typed_spec::<MachineSpec>(kind, api, spec)?;
    } else if *kind == kinds::MACHINE_HEALTH_CHECK {
        typed_spec::<HealthCheckSpec>(kind, api, spec)?;
    } else if kinds::MEMBERS.contains(kind) || kind.is_control_plane() {
        typed_spec::<GroupSpec>(kind, api, spec)?;
    }
    Ok(())
}
