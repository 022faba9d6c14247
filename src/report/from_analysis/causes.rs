//! Makes the keys by which a page finds the Clusters that have the same problem. Two keys are equal
//! if the facts are, apart from times and from the Clusters' own names.

use std::hash::Hash;

use serde_json::Value;

use crate::analysis::{
    Doubt, Finding, GroupAnalysis, Judgement, Key, MachineAnalysis, Remedy, Symptom, Unfinished,
    UnfinishedItem, Wait,
};
use crate::report::change::{Change, Reason};

pub fn of_finding(cluster: &str, finding: &Finding) -> Key {
    let group_kind = finding.subject.group().map(|group| &group.kind);
    let object = match &finding.object {
        // Only a template's name is part of the cause. Other names differ in every Cluster.
        Some(object) if object.kind.is_template() => {
            Key::of((&object.kind, of_name(cluster, &object.name)))
        }
        Some(object) => Key::of(&object.kind),
        None => Key::default(),
    };
    let Finding { code, severity, basis, key, values, .. } = finding;
    Key::of((code, severity, basis, group_kind, object, key, values))
}

pub fn of_group<'a>(
    group: &GroupAnalysis,
    reasons: impl Iterator<Item = &'a Reason>,
    in_place: &[Change],
) -> Vec<Key> {
    let mut causes: Vec<Key> = in_place.iter().map(|change| change.cause).collect();
    for reason in reasons {
        let changes = Vec::from_iter(reason.changes.iter().map(|change| change.cause));
        causes.push(Key::of((reason.code, changes)));
    }
    for machine in &group.machines {
        causes.extend(of_doubt_or_note(&machine.judgement));
        causes.extend(machine.departure.as_ref().map(Key::of_variant));
    }
    causes.extend(group.judgement.as_ref().and_then(of_doubt_or_note));
    causes.extend(group.wait.as_ref().map(of_wait));
    causes.extend(group.provider_status.as_ref().map(Key::of));
    if group.is_paused {
        causes.push(Key::of("paused"));
    }
    causes.sort();
    causes.dedup();
    causes.into_iter().map(|cause| Key::of((&group.reference.kind, cause))).collect()
}

/// `values` are the old and the new value, and `facts` is the rest of the change.
pub fn of_change(cluster: &str, facts: impl Hash, values: [&Option<Value>; 2]) -> Key {
    let values = values.map(|value| match value {
        Some(Value::String(text)) => of_name(cluster, text),
        other => Key::of(other),
    });
    Key::of((facts, values))
}

/// Objects are usually named after their Cluster, so `prod-cp-2` in `prod` has the same key as
/// `test-cp-2` in `test`.
fn of_name(cluster: &str, name: &str) -> Key {
    match name.strip_prefix(cluster) {
        Some(suffix) if suffix.is_empty() || suffix.starts_with('-') => Key::of(("suffix", suffix)),
        _ => Key::of(("name", name)),
    }
}

fn of_doubt_or_note(judgement: &Judgement) -> Option<Key> {
    match judgement.doubts.first() {
        Some(doubt) => Some(of_doubt(doubt)),
        None => judgement.note.as_ref().map(Key::of),
    }
}

fn of_doubt(doubt: &Doubt) -> Key {
    match doubt {
        Doubt::OwnerMissing(_) | Doubt::ForeignSet(_) => Key::of_variant(doubt),
        Doubt::Unseen(gap) => Key::of(gap),
        Doubt::ProviderDecides { kind, versions, condition } => {
            Key::of((kind, versions, condition))
        }
        Doubt::UpdatedInPlaceBy { product, fields, state } => Key::of((product, fields, state)),
        Doubt::ReleasesDisagree { about, .. } => Key::of(about),
        Doubt::ProviderReleasesDisagree(provider, _) => Key::of(provider),
        Doubt::Opaque(paths) | Doubt::NewerRelease(_, paths) => Key::of(paths),
        Doubt::PinnedVersion(version) => Key::of(version),
        Doubt::NotPredicted(why) => Key::of(why),
    }
}

fn of_wait(wait: &Wait) -> Key {
    let detail = match wait {
        Wait::HookAnnotation(hook) | Wait::Hook(hook) => Some(hook),
        Wait::EarlierUpgrade(version)
        | Wait::ChainStep(version)
        | Wait::ControlPlaneAtStep(version) => Some(version),
        _ => None,
    };
    Key::of((Key::of_variant(wait), detail))
}

pub fn of_pending(UnfinishedItem { subject, what }: &UnfinishedItem) -> Key {
    let detail = match what {
        Unfinished::TopologyNotReconciled(text)
        | Unfinished::StatusRuns(text)
        | Unfinished::ProviderReports(text) => Key::of(text),
        Unfinished::Waits(wait) => of_wait(wait),
        Unfinished::Replicas { ready, present, desired } => Key::of((ready, present, desired)),
        Unfinished::Machine(_, work) => Key::of(work),
        _ => Key::default(),
    };
    Key::of((subject.group().map(|group| &group.kind), Key::of_variant(what), detail))
}

pub fn of_health(MachineAnalysis { health, remedy, observed, .. }: &MachineAnalysis) -> Key {
    let detail = match &health.symptom {
        Some(Symptom::Condition { name, status, .. }) => Key::of((name, status)),
        Some(Symptom::Reported(text) | Symptom::TerminalFailure(text)) => Key::of(text),
        Some(Symptom::NodeUnseen(text) | Symptom::NodeSummary(text)) => Key::of(text),
        _ => Key::default(),
    };
    let remedy = match remedy {
        Some(Remedy::Held(hold)) => Key::of(("held", Key::of_variant(hold))),
        Some(Remedy::ReplacedBy(_)) => Key::of("replaced"),
        None => Key::default(),
    };
    let symptom = health.symptom.as_ref().map(Key::of_variant);
    Key::of((health.state, symptom, detail, remedy, observed.not_ready.is_some()))
}
