//! Why a controller replaces a Machine.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::change::Change;
use super::wait::Wait;
use crate::schema::references::Reference;
use crate::store::Gap;
use crate::tree::path::Path;

#[derive(Clone, Debug)]
pub struct Reason {
    pub trigger: Trigger,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug)]
pub enum Trigger {
    CertificateExpiry {
        expires: Timestamp,
        days: u32,
    },
    /// The Machine is older than the time set to force a rollout.
    RolloutAfter(Timestamp),
    /// The Machine's MachineSet is older than the time set to force a rollout.
    SetRolloutAfter(Timestamp),
    Version {
        has: Option<String>,
        wanted: Option<String>,
    },
    /// A distribution has yet to upgrade the Machine in place.
    RunningVersion {
        has: String,
        wanted: String,
    },
    /// The topology has a version that it has not yet given to the group.
    TopologyVersion {
        wanted: String,
        group: Reference,
        wait: Wait,
    },
    KubeadmConfig,
    /// Up to 1.11, a cluster configuration annotation that cannot be decoded is a mismatch.
    UndecodableAnnotation,
    /// The bootstrap config of a control plane provider other than kubeadm differs.
    BootstrapConfig,
    /// The annotation with this key should hold a copy of that config, and cannot be decoded.
    UndecodableCopy(&'static str),
    /// The Machine does not name its template, which some providers count as a mismatch.
    NoTemplateNamed,
    /// A pool's provider reports on this infrastructure machine that it is not of the latest model.
    OldModel(Reference),
    /// A plan changes fields for which a pool's provider refreshes its instances.
    PoolRefresh(ReasonCode),
    /// The Machine was made from another template.
    Rotation {
        code: ReasonCode,
        from: Reference,
        to: Reference,
        content: TemplateContent,
    },
    /// The template of the Machine's MachineSet differs in a field that is not a reference.
    SetTemplate(ReasonCode),
    OldMachineSet {
        set: String,
        current: String,
    },
}

/// How the fields of two templates compare.
#[derive(Clone, Debug)]
pub enum TemplateContent {
    Same,
    Different,
    OldIsGone,
    NewIsMissing,
    Unseen(Gap),
}

// A Machine's reasons are listed in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ReasonCode {
    CertificateExpiry,
    RolloutAfter,
    Version,
    KubeadmConfig,
    BootstrapConfig,
    BootstrapTemplate,
    InfrastructureTemplate,
    FailureDomain,
    MachineTemplate,
    OldMachineSet,
}

impl Reason {
    /// Makes a reason that has no changed field to show.
    pub fn without_changes(trigger: Trigger) -> Self {
        Self { trigger, changes: Vec::new() }
    }

    pub fn code(&self) -> ReasonCode {
        match self.trigger {
            Trigger::CertificateExpiry { .. } => ReasonCode::CertificateExpiry,
            Trigger::RolloutAfter(_) | Trigger::SetRolloutAfter(_) => ReasonCode::RolloutAfter,
            Trigger::Version { .. }
            | Trigger::RunningVersion { .. }
            | Trigger::TopologyVersion { .. } => ReasonCode::Version,
            Trigger::KubeadmConfig | Trigger::UndecodableAnnotation => ReasonCode::KubeadmConfig,
            Trigger::BootstrapConfig | Trigger::UndecodableCopy(_) => ReasonCode::BootstrapConfig,
            Trigger::OldModel(_) | Trigger::NoTemplateNamed => ReasonCode::InfrastructureTemplate,
            Trigger::Rotation { code, .. }
            | Trigger::SetTemplate(code)
            | Trigger::PoolRefresh(code) => code,
            Trigger::OldMachineSet { .. } => ReasonCode::OldMachineSet,
        }
    }

    /// Whether the Machine differs from its group's spec. Otherwise only its age or its MachineSet
    /// makes it outdated.
    pub fn is_spec_difference(&self) -> bool {
        !matches!(
            self.code(),
            ReasonCode::RolloutAfter | ReasonCode::CertificateExpiry | ReasonCode::OldMachineSet
        )
    }

    pub fn paths(&self) -> impl Iterator<Item = Path> {
        self.changes.iter().map(|change| change.path().clone())
    }

    /// Returns why the templates could not be read, if the reason lacks its details for that.
    pub fn gap(&self) -> Option<&Gap> {
        match &self.trigger {
            Trigger::Rotation { content: TemplateContent::Unseen(gap), .. } => Some(gap),
            _ => None,
        }
    }
}
