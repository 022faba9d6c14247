//! A pause that holds up work. Upstream: `EnsurePausedCondition` in `util/paused/paused.go`.

use serde_json::json;

use crate::analysis::{Code, Finding, Verdict};
use crate::model::Resource;
use crate::rules::context::Context;
use crate::rules::controller::Assessed;
use crate::schema::{conditions, keys};
use crate::words;

#[derive(Clone, Copy, Hash)]
enum Pause {
    InSpec,
    Annotation,
}

/// For a group that has work due.
pub fn blocker(cx: Context, assessed: Assessed, awaits_topology: bool) -> Option<Finding> {
    let group = assessed.group;
    if let Some(cluster) = cx.cluster.resource() {
        if cx.cluster.is_paused() {
            return Some(paused(cx, assessed, cluster, Pause::InSpec));
        }
        // On a Cluster the annotation stops only the topology.
        if awaits_topology && cluster.is_annotated_as_paused() {
            return Some(paused(cx, assessed, cluster, Pause::Annotation));
        }
    }
    let sets_in_use = group.sets.iter().filter(|set| set.spec.replicas != Some(0));
    if let Some(annotated) = group.owner().into_iter().chain(sets_in_use).find(|it| it.is_annotated_as_paused()) {
        return Some(paused(cx, assessed, annotated, Pause::Annotation));
    }
    // A MachineDeployment's own field stops rolling, and not scaling.
    let owner = group.owner()?;
    (owner.spec.paused && assessed.is_rolling()).then(|| paused(cx, assessed, owner, Pause::InSpec))
}

fn paused<S>(cx: Context, assessed: Assessed, resource: &Resource<S>, pause: Pause) -> Finding {
    let object = resource.reference();
    let (how, next) = match pause {
        Pause::InSpec => ("spec.paused".to_owned(), cx.patch(&object, &json!({"spec": {"paused": false}}))),
        Pause::Annotation => (format!("the annotation {}", keys::PAUSED), cx.remove_annotation(&object, keys::PAUSED)),
    };
    let says = format!("{object} is paused by {how}. {}", on_resuming(assessed));
    let since = resource.status.condition(conditions::PAUSED).filter(|it| it.is_true()).and_then(|it| it.since);
    let finding = Finding::of_group(Code::Paused, assessed.group, says).about(&object).keyed(pause);
    finding.extent(assessed.waiting().count()).advising_edit_of(&resource.meta).since(since).next(next)
}

fn on_resuming(assessed: Assessed) -> String {
    let group = &assessed.group.reference;
    let rolls = match assessed.waiting().count() {
        0 => format!("Unpausing lets {group} go on, and rolls no Machine that is known to be outdated."),
        count => format!("Unpausing replaces {} of {group}.", words::count(count, "Machine")),
    };
    let unknown = match assessed.analyses.iter().filter(|machine| machine.verdict() == Verdict::Unknown).count() {
        0 => String::new(),
        count => format!(" The verdict on {} is unknown.", words::count(count, "Machine")),
    };
    let lacks_statuses =
        assessed.group.machines.iter().any(|it| it.is_stale() && it.status.observed_generation.is_none());
    let unreported = match lacks_statuses {
        true => {
            " Health, certificate expiry and the running versions cannot be known until the controllers have written statuses."
        }
        false => "",
    };
    format!("{rolls}{unknown}{unreported}")
}
