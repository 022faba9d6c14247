//! rancher/rancher: the kinds and the labels of its own provisioning, in `pkg/apis` and `pkg/capr`.

use crate::schema::kinds::{GroupKind, known};
use crate::schema::services::service::{NodeManagement, Service, VersionPrecision, WhenAhead, row};

pub const CONTROL_PLANE: GroupKind = known("rke.cattle.io", "RKEControlPlane");

pub const VERSION: &str = "kubernetesVersion";
/// The field of the control plane's status that holds the last spec which reached every Machine.
pub const APPLIED_SPEC: &str = "appliedSpec";
pub const KEY_ROTATION_PHASE: &str = "rotateEncryptionKeysPhase";

pub const ETCD_ROLE: &str = "rke.cattle.io/etcd-role";
pub const OPERATING_SYSTEM: &str = "cattle.io/os";

/// A Machine's condition, which is false once the plan has failed on its node.
pub const PLAN_APPLIED: &str = "PlanApplied";

pub static SERVICE: Service = Service {
    version_field: VERSION,
    node_management: Some(&NODES),
    ..row("RKEControlPlane", VersionPrecision::Build, WhenAhead::Unfinished)
};

static NODES: NodeManagement =
    NodeManagement { source: known("provisioning.cattle.io", "Cluster"), first_role: ETCD_ROLE };
