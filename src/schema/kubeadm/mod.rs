//! The kubeadm config: `KubeadmControlPlane.spec.kubeadmConfigSpec` and `KubeadmConfig.spec`.

mod canonical;
pub mod convert;
mod fields;

use serde_json::Value;

use super::kinds::Api;
use crate::tree::json;
use crate::tree::path::Path;

pub use canonical::{WrongType, canonical, drop_unknown_fields};
pub use fields::is_known_field;

pub const CLUSTER: &str = "clusterConfiguration";
pub const INIT: &str = "initConfiguration";
pub const JOIN: &str = "joinConfiguration";
/// Marks a cluster configuration annotation as v1beta2. The controller looks for exactly this text.
pub const ANNOTATION_MARKER: &str = r#""marshalVersion":"v1beta2""#;
pub const JOINS_CONTROL_PLANE: &str = "joinConfiguration.controlPlane";
pub const HEALTH_CHECK_TIMEOUT: &str = "timeouts.controlPlaneComponentHealthCheckSeconds";

/// Fills in the defaults that a comparison in `api` applies to both sides. v1beta1 fills them only
/// into a section that is already there.
pub fn fill_defaults(config: &mut Value, api: Api) {
    json::set_default(config, "format", "cloud-config");
    for section in [INIT, JOIN] {
        if api == Api::V1beta2 || json::get(config, section).is_some() {
            json::set_default(
                config,
                &format!("{section}.nodeRegistration.imagePullPolicy"),
                "IfNotPresent",
            );
        }
    }
}

/// Whether `value` at `path` only spells out what leaving it out means.
pub fn is_default(path: &Path, value: &Value) -> bool {
    match path.last_field() {
        // An empty list asks for no taints, while an absent one gets kubeadm's default taint.
        Some("taints") => false,
        Some("lockPassword" | "imagePullSerial") => value == true,
        Some(
            "append" | "readOnly" | "strict" | "overwrite" | "layout" | "inactive" | "optional",
        ) => value == false,
        Some("verbosity") => value == 0,
        Some("bindPort") => value == 6443,
        Some("certificateValidityPeriodDays") => value == 365,
        Some("caCertificateValidityPeriodDays") => value == 3650,
        Some("certificatesDir") => value == "/etc/kubernetes/pki",
        Some("encryptionAlgorithm") => value == "RSA-2048",
        Some("contentFormat") => value == "Raw",
        Some(_) => json::is_zero(value) && !value.is_boolean() && !value.is_number(),
        None => false,
    }
}
