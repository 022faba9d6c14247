//! openshift/hypershift: the kinds of `api/hypershift`, and the annotations of its NodePools.

use crate::schema::kinds::{GroupKind, known};

pub const CONTROL_PLANE: GroupKind = known("hypershift.openshift.io", "HostedControlPlane");

/// The control plane's condition that is true while OpenShift cannot apply a release.
pub const VERSION_FAILING: &str = "ClusterVersionFailing";

// These annotations are on the MachineSet of a NodePool that is upgraded in place.
pub const TARGET_CONFIG: &str = "hypershift.openshift.io/nodePoolTargetConfigVersion";
pub const CURRENT_CONFIG: &str = "hypershift.openshift.io/nodePoolCurrentConfigVersion";
/// This annotation is set while a node is degraded, and names that node.
pub const UPGRADE_HALTED: &str = "hypershift.openshift.io/nodePoolUpgradeInProgressFalse";
