//! When two Clusters have the same trouble: the same facts, apart from their own names and from
//! times.

use std::hash::Hash;

use serde_json::Value;

use crate::analysis::{
    Doubt, Finding, GroupAnalysis, Key, MachineAnalysis, Pending, Remedy, Symptom, Unfinished, Wait,
};
use crate::report::{Change, Reason};

/// Objects are usually named after their Cluster, so `prod-cp-2` in `prod` is what `test-cp-2` is
/// in `test`.
fn apart_from<'a>(cluster: &str, name: &'a str) -> (bool, &'a str) {
    match name.strip_prefix(cluster) {
        Some(rest) if rest.is_empty() || rest.starts_with('-') => (true, rest),
        _ => (false, name),
    }
}

pub fn of_change(cluster: &str, place: impl Hash, values: [&Option<Value>; 2]) -> Key {
    let values = values.map(|value| match value {
        Some(Value::String(text)) => Key::of(apart_from(cluster, text)),
        other => Key::of(other),
    });
    Key::of((place, values))
}

pub fn of_finding(cluster: &str, finding: &Finding) -> Key {
    let group = finding.subject.group().map(|group| &group.kind);
    let object = finding
        .object
        .as_ref()
        .map(|it| (&it.kind, it.kind.is_template().then(|| apart_from(cluster, &it.name))));
    Key::of((
        finding.code,
        finding.severity,
        finding.basis,
        group,
        object,
        finding.key,
        finding.values,
    ))
}

pub fn of_group<'a>(
    group: &GroupAnalysis,
    reasons: impl Iterator<Item = &'a Reason>,
    in_place: &[Change],
) -> Vec<Key> {
    let mut causes: Vec<Key> = in_place.iter().map(|change| change.cause).collect();
    causes.extend(reasons.map(|it| {
        Key::of((it.code, Vec::from_iter(it.changes.iter().map(|change| change.cause))))
    }));
    for judgement in group.machines.iter().map(|machine| &machine.judgement).chain(&group.judgement)
    {
        causes.extend(
            judgement.doubts.first().map(of_doubt).or(judgement.note.as_ref().map(Key::of)),
        );
    }
    causes
        .extend(group.machines.iter().filter_map(|it| it.departure.as_ref()).map(Key::of_variant));
    causes.extend(group.wait.as_ref().map(of_wait));
    causes.extend(group.provider_status.as_ref().map(Key::of));
    causes.extend(group.is_paused.then(Key::default));
    causes.sort();
    causes.dedup();
    causes.into_iter().map(|cause| Key::of((&group.reference.kind, cause))).collect()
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
        Wait::HookAnnotation(it) | Wait::Hook(it) => Some(it),
        Wait::EarlierUpgrade(version)
        | Wait::ChainStep(version)
        | Wait::ControlPlaneAtStep(version) => Some(version),
        _ => None,
    };
    Key::of((Key::of_variant(wait), detail))
}

pub fn of_pending(Pending { subject, what }: &Pending) -> Key {
    let detail = match what {
        Unfinished::TopologyNotReconciled(said)
        | Unfinished::StatusRuns(said)
        | Unfinished::StatusSays(said) => Key::of(said),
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
        Some(Symptom::Reported(said) | Symptom::TerminalFailure(said)) => Key::of(said),
        Some(Symptom::NodeUnseen(said) | Symptom::NodeSummary(said)) => Key::of(said),
        _ => Key::default(),
    };
    let hold = remedy
        .as_ref()
        .map(|it| if let Remedy::Held(hold) = it { Some(Key::of_variant(hold)) } else { None });
    let symptom = health.symptom.as_ref().map(Key::of_variant);
    Key::of((health.state, symptom, detail, hold, observed.not_ready.is_some()))
}
