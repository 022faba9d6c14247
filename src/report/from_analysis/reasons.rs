//! Puts into words why a Machine is outdated.

use std::collections::HashMap;
use std::sync::Arc;

use super::masking::Masker;
use crate::analysis::{self, Change, CosmeticChange, TemplateContent, Trigger};
use crate::report::change::Reason;
use crate::schema::keys;
use crate::words;

/// The Machines of a MachineSet share their reasons, so each is put into words only once. The cache
/// knows a reason by its address.
#[derive(Default)]
pub struct ReasonCache(HashMap<Vec<*const analysis::Reason>, Arc<Reason>>);

impl ReasonCache {
    /// A report has one reason for each code, so the group's version and the topology's become one.
    pub fn convert(
        &mut self,
        reasons: &[Arc<analysis::Reason>],
        masker: Masker,
    ) -> Vec<Arc<Reason>> {
        let mut converted = Vec::new();
        for same_code in reasons.chunk_by(|one, next| one.code() == next.code()) {
            let addresses = same_code.iter().map(Arc::as_ptr).collect();
            let reason = self.0.entry(addresses).or_insert_with(|| merge(same_code, masker).into());
            converted.push(Arc::clone(reason));
        }
        converted
    }

    pub fn all(&self) -> impl Iterator<Item = &Reason> {
        self.0.values().map(Arc::as_ref)
    }
}

fn merge(same_code: &[Arc<analysis::Reason>], masker: Masker) -> Reason {
    let mut messages = Vec::new();
    let mut topology_message = None;
    for reason in same_code {
        let message = masker.text(message(reason));
        if topology_message.is_none() && matches!(reason.trigger, Trigger::TopologyVersion { .. }) {
            topology_message = Some(message.clone());
        }
        messages.push(message);
    }
    let first = &same_code[0];
    Reason {
        code: first.code(),
        message: messages.join("; "),
        changes: first.changes.iter().map(|change| masker.change(change)).collect(),
        via: first.changes.iter().map(|change| &change.class_origin.via).collect(),
        topology_message,
    }
}

fn message(reason: &analysis::Reason) -> String {
    match &reason.trigger {
        Trigger::CertificateExpiry { expires, days } => format!(
            "its certificates expire at {expires}, and a rollout is due {days} days before that"
        ),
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
        Trigger::KubeadmConfig | Trigger::BootstrapConfig => count_differences(&reason.changes),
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
            format!(
                "{}, so its provider refreshes the instances",
                count_differences(&reason.changes)
            )
        }
        Trigger::Rotation { from, to, content, .. } => {
            format!(
                "made from {from}, but the new spec names {}{}",
                to.name,
                compare_templates(content)
            )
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

fn count_differences(changes: &[Change]) -> String {
    if changes.iter().all(|change| change.cosmetic == Some(CosmeticChange::Order)) {
        return "only the order of a list differs".to_owned();
    }
    if changes.iter().all(|change| change.cosmetic == Some(CosmeticChange::ExplicitDefault)) {
        return "only an explicit default differs".to_owned();
    }
    format!(
        "{} {}",
        words::count(changes.len(), "field"),
        words::agree(changes.len(), "differs", "differ")
    )
}

fn compare_templates(content: &TemplateContent) -> &'static str {
    match content {
        TemplateContent::Different => "",
        TemplateContent::Same => "; their content is the same",
        TemplateContent::NewIsMissing => "; the new one does not exist",
        TemplateContent::OldIsGone => "; the old one is gone, so their fields cannot be compared",
        TemplateContent::Unseen(_) => "; their fields could not be read",
    }
}
