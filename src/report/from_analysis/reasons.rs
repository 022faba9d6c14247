//! Why a Machine is outdated, in words.

use std::collections::HashMap;
use std::sync::Arc;

use super::masking::Wording;
use crate::analysis::{self, Change, Only, TemplateContent, Trigger};
use crate::report::Reason;
use crate::schema::keys;
use crate::words;

/// The Machines of a MachineSet hold the same reasons, which are worded once.
#[derive(Default)]
pub struct SharedReasons(HashMap<Vec<*const analysis::Reason>, Arc<Reason>>);

impl SharedReasons {
    /// A report has one reason for each code, so the group's version and the topology's become one.
    pub fn worded(
        &mut self,
        reasons: &[Arc<analysis::Reason>],
        wording: Wording,
    ) -> Vec<Arc<Reason>> {
        let worded = |same: &[Arc<analysis::Reason>]| {
            let addresses = same.iter().map(Arc::as_ptr).collect();
            self.0.entry(addresses).or_insert_with(|| Arc::new(reason(same, wording))).clone()
        };
        reasons.chunk_by(|a, b| a.code() == b.code()).map(worded).collect()
    }

    pub fn all(&self) -> impl Iterator<Item = &Reason> {
        self.0.values().map(Arc::as_ref)
    }
}

fn reason(same: &[Arc<analysis::Reason>], wording: Wording) -> Reason {
    let messages: Vec<String> = same.iter().map(|reason| wording.text(message(reason))).collect();
    let of_topology =
        same.iter().position(|reason| matches!(reason.trigger, Trigger::TopologyVersion { .. }));
    Reason {
        code: same[0].code(),
        message: messages.join("; "),
        changes: same[0].changes.iter().map(|change| wording.change(change)).collect(),
        via: same[0].changes.iter().map(|change| &change.rendered.via).collect(),
        of_topology: of_topology.map(|at| messages[at].clone()),
    }
}

fn message(reason: &analysis::Reason) -> String {
    match &reason.trigger {
        Trigger::CertificateExpiry { expires, days } => {
            format!(
                "its certificates expire at {expires}, and a rollout is due {days} days before that"
            )
        }
        Trigger::RolloutAfter(after) => {
            format!("made before {after}, the time set to force a rollout")
        }
        Trigger::SetRolloutAfter(after) => {
            format!("its MachineSet was made before {after}, the time set to force a rollout")
        }
        Trigger::Version { has, wanted } => {
            format!(
                "made with {}, but the new spec has {}",
                has.as_deref().unwrap_or("no version"),
                wanted.as_deref().unwrap_or("none")
            )
        }
        Trigger::RunningVersion { has, wanted } => {
            format!("runs {has}, but the control plane's new spec has {wanted}")
        }
        Trigger::TopologyVersion { wanted, group, wait } => {
            format!(
                "spec.topology.version is {wanted}, and the {} waits for {wait}",
                group.kind.kind
            )
        }
        Trigger::KubeadmConfig | Trigger::BootstrapConfig => summary(&reason.changes),
        Trigger::UndecodableAnnotation => undecodable(keys::CLUSTER_CONFIGURATION),
        Trigger::UndecodableCopy(annotation) => undecodable(annotation),
        Trigger::NoTemplateNamed => {
            "its infrastructure machine is gone or names no template, which counts as a difference"
                .to_owned()
        }
        Trigger::OldModel(machine) => {
            format!("{machine} reports that it lacks the pool's latest model")
        }
        Trigger::PoolRefresh(_) => {
            format!("{}, so its provider refreshes the instances", summary(&reason.changes))
        }
        Trigger::Rotation { from, to, content, .. } => {
            format!("made from {from}, but the new spec names {}{}", to.name, remark(content))
        }
        Trigger::SetTemplate(_) => {
            "its MachineSet's template differs from the MachineDeployment's".to_owned()
        }
        Trigger::OldMachineSet { set, current } => {
            format!("MachineSet {set} matches, but so does {current}, which is the current one")
        }
    }
}

fn undecodable(annotation: &str) -> String {
    format!("the annotation {annotation} cannot be decoded, which counts as a difference")
}

fn summary(changes: &[Change]) -> String {
    let all = |only| changes.iter().all(|change| change.only == Some(only));
    if all(Only::Order) {
        return "only the order of a list differs".to_owned();
    }
    if all(Only::ExplicitDefault) {
        return "only an explicit default differs".to_owned();
    }
    format!(
        "{} {}",
        words::count(changes.len(), "field"),
        words::agree(changes.len(), "differs", "differ")
    )
}

fn remark(content: &TemplateContent) -> &'static str {
    match content {
        TemplateContent::Different => "",
        TemplateContent::Same => "; their content is the same",
        TemplateContent::NewIsMissing => "; the new one does not exist",
        TemplateContent::OldIsGone => "; the old one is gone, so their fields cannot be compared",
        TemplateContent::Unseen(_) => "; their fields could not be read",
    }
}
