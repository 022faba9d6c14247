//! Kubernetes patches that work only with a later patch of the kubeadm control plane provider.

use super::behavior::{Behavior, HISTORY};
use super::number::Release;
use crate::schema::version::Version;

pub struct PatchRequirement {
    /// The minor and the first patch with the requirement, in each Kubernetes series. Later series
    /// have it from their start.
    from: &'static [(u32, u32)],
    pub behavior: Behavior,
    /// What goes wrong without the behavior, as a phrase that follows the name of a release.
    pub effect: &'static str,
}

pub const PATCH_REQUIREMENTS: [PatchRequirement; 1] = [PatchRequirement {
    from: &[(33, 12), (34, 8), (35, 5), (36, 1)],
    behavior: Behavior::BindsApiServerKubeletClient,
    effect: "does not make the role binding kubeadm:apiserver-kubelet-client, without which the \
             control plane's rollout gets stuck",
}];

impl PatchRequirement {
    /// A version without a patch stands for the latest.
    pub fn applies_to(&self, version: Version) -> bool {
        match self.from.iter().find(|(minor, _)| *minor == version.minor) {
            Some((_, first)) => version.patch.is_none_or(|patch| patch >= *first),
            None => self.from.iter().all(|(minor, _)| *minor < version.minor),
        }
    }

    /// The first release that meets the requirement, in each series from that of `running` on.
    pub fn met_by(&self, running: Release) -> Vec<Release> {
        let mut releases = Vec::new();
        for (behavior, since) in HISTORY {
            if *behavior == self.behavior && *since > running {
                releases.push(*since);
            }
        }
        releases
    }
}
