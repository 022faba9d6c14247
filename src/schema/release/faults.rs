//! Known bugs in Cluster API releases that replace or misreport Machines.

use super::number::{Release, v1};
use super::series::Releases;

pub struct KnownFault {
    pub symptom: FaultSymptom,
    /// The first and the last affected release of each range, for the controller that `symptom`
    /// concerns. Any patch that was not read may have the fix.
    pub releases: &'static [(Release, Release)],
    /// What goes wrong, as a phrase that follows the name of a release.
    pub effect: &'static str,
    pub fixed_in: &'static [Release],
    /// A sentence on what helps without another release.
    pub workaround: Option<&'static str>,
    /// The number of the issue in kubernetes-sigs/cluster-api.
    pub issue: u32,
}

/// What the objects show of a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FaultSymptom {
    /// A control plane Machine is outdated in the timeout that conversion sets.
    ConvertedTimeoutDiffers,
    /// A control plane Machine that joined has no `joinConfiguration.controlPlane`.
    JoinConfigLacksControlPlane,
    /// A MachineSet that was made in the second of `rollout.after` is not the current one.
    SpareSetAtRolloutAfter,
    /// Such a MachineSet is the current one, and its Machines are reported as outdated.
    CurrentSetAtRolloutAfter,
}

pub const FAULTS: [KnownFault; 4] = [
    KnownFault {
        symptom: FaultSymptom::ConvertedTimeoutDiffers,
        releases: &[(v1(11, 0), v1(11, 3))],
        effect: "replaces each control plane Machine that was created with timeoutForControlPlane \
                 once, although nobody changed its config",
        fixed_in: &[v1(11, 4)],
        workaround: None,
        issue: 13017,
    },
    KnownFault {
        symptom: FaultSymptom::JoinConfigLacksControlPlane,
        releases: &[(v1(12, 0), v1(12, 11)), (v1(13, 0), v1(13, 5)), (v1(14, 0), v1(14, 0))],
        effect: "mistakes a KubeadmConfig without joinConfiguration.controlPlane for the one that \
                 initialized the cluster, and replaces its Machine",
        fixed_in: &[v1(14, 2)],
        workaround: Some("To keep the Machine, set that field to {} on its KubeadmConfig"),
        issue: 14167,
    },
    KnownFault {
        symptom: FaultSymptom::SpareSetAtRolloutAfter,
        releases: &[(v1(0, 0), v1(9, 10)), (v1(10, 0), v1(10, 4))],
        effect: "keeps creating MachineSets during the second that rolloutAfter names",
        fixed_in: &[v1(9, 11), v1(10, 5)],
        workaround: Some("The extra MachineSets have no replicas, so there is nothing to do"),
        issue: 12551,
    },
    KnownFault {
        symptom: FaultSymptom::CurrentSetAtRolloutAfter,
        releases: &[(v1(9, 11), v1(9, 11)), (v1(10, 5), v1(12, 3))],
        effect: "keeps a MachineSet that was created in the same second as rollout.after, but \
                 never reports its Machines as up to date",
        fixed_in: &[v1(12, 4)],
        workaround: Some("Until then, set rollout.after one second earlier"),
        issue: 13404,
    },
];

impl KnownFault {
    pub fn may_affect(&self, running: Releases) -> bool {
        self.releases.iter().any(|(first, last)| *first <= running.max && running.min <= *last)
    }

    /// The nearest release that has the fix.
    pub fn fix_for(&self, running: Releases) -> Option<Release> {
        self.fixed_in.iter().copied().find(|fixed| *fixed > running.min)
    }
}
