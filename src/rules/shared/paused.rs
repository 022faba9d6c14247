//! A pause that holds up work. Upstream: `EnsurePausedCondition` in `util/paused/paused.go`.

use serde_json::json;

use crate::analysis::{Code, Finding, Verdict};
use crate::model::{ControllerKind, Group, Meta, Resource, Status, managers};
use crate::rules::context::Context;
use crate::rules::controllers::interface::Assessed;
use crate::rules::notices::ownership;
use crate::schema::references::Reference;
use crate::schema::{conditions, keys, kinds};
use crate::store::Object;
use crate::tree::path::Path;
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
    if let Some(annotated) =
        group.owner().into_iter().chain(sets_in_use).find(|it| it.is_annotated_as_paused())
    {
        return for_external_etcd(cx, group)
            .or_else(|| Some(paused(cx, assessed, annotated, Pause::Annotation)));
    }
    let of_pool = group.controller == ControllerKind::Pool;
    if let Some(pool) = of_pool.then(|| cx.cluster.provider_object(group.decider()))
        && let Some(pool) = pool.found().filter(|it| it.meta.is_annotated(keys::PAUSED))
    {
        return Some(finding(
            cx,
            assessed,
            &pool.object,
            &pool.meta,
            &pool.status(),
            Pause::Annotation,
        ));
    }
    // A MachineDeployment's own field stops rolling, and not scaling.
    let owner = group.owner()?;
    (owner.spec.paused && assessed.is_rolling()).then(|| paused(cx, assessed, owner, Pause::InSpec))
}

/// EKS Anywhere pauses the control plane while its etcd rolls, and lifts the pause itself.
fn for_external_etcd(cx: Context, group: &Group) -> Option<Finding> {
    let cluster = cx.cluster.resource().filter(|_| group.is_control_plane())?;
    let etcd = cluster.spec.managed_external_etcd_ref.as_ref()?;
    let condition =
        cluster.status.condition(conditions::MANAGED_ETCD_READY).filter(|it| !it.is_true())?;
    let says = format!(
        "{} is paused until {etcd} is ready: {}. Do not unpause it: the controller that paused it will.",
        group.reference,
        condition.text().trim_end_matches('.'),
    );
    Some(
        Finding::of_group(Code::Paused, group, says)
            .about(etcd)
            .quoting(&condition.text())
            .since(condition.since)
            .next(cx.describe(etcd)),
    )
}

fn paused<S>(cx: Context, assessed: Assessed, resource: &Resource<S>, pause: Pause) -> Finding {
    finding(cx, assessed, &resource.object, &resource.meta, &resource.status, pause)
}

fn finding(
    cx: Context,
    assessed: Assessed,
    stored: &Object,
    meta: &Meta,
    status: &Status,
    pause: Pause,
) -> Finding {
    let object = &stored.reference();
    let (how, next) = match pause {
        Pause::InSpec => {
            ("spec.paused".to_owned(), cx.patch(object, &json!({"spec": {"paused": false}})))
        }
        Pause::Annotation => {
            (format!("the annotation {}", keys::PAUSED), cx.remove_annotation(object, keys::PAUSED))
        }
    };
    let hazard = wrongly_owned(cx, assessed.group, object);
    let outlook =
        hazard.as_ref().map_or_else(|| on_resuming(assessed), |(_, warning)| warning.clone());
    let says = format!("{object} is paused by {how}. {outlook}");
    let since =
        status.condition(conditions::PAUSED).filter(|it| it.is_true()).and_then(|it| it.since);
    let finding = Finding::of_group(Code::Paused, assessed.group, says).about(object).keyed(pause);
    let mut finding = finding.extent(assessed.waiting_count()).since(since);
    if since.is_some() {
        finding = finding.needing(format!("unpausing; paused{}", cx.lasting(since)));
    }
    match hazard {
        Some((set, _)) => finding.next(cx.edit(&set)),
        None if is_set_by_hand(stored, pause) => finding.next(next),
        None => finding.advising_edit_of(meta).next(next),
    }
}

/// A pause that only kubectl wrote is in no source, so no applier brings it back.
fn is_set_by_hand(object: &Object, pause: Pause) -> bool {
    let field = match pause {
        Pause::InSpec => Path::dotted("spec.paused"),
        Pause::Annotation => {
            let mut path = Path::dotted("metadata.annotations");
            path.0.push(path.entry(keys::PAUSED));
            path
        }
    };
    let mut writers = managers::entries(object);
    writers.retain(|entry| entry.owns(&field));
    !writers.is_empty() && writers.iter().all(|entry| entry.manager.starts_with("kubectl"))
}

/// A MachineSet in use that a restore gave to the wrong MachineDeployment, which would scale it to
/// zero. Upstream: `getAndAdoptMachineSetsForDeployment` in `machinedeployment_controller.go`.
fn wrongly_owned(cx: Context, group: &Group, paused: &Reference) -> Option<(Reference, String)> {
    let resumed = if paused.kind == kinds::CLUSTER {
        &cx.cluster.groups
    } else {
        std::slice::from_ref(group)
    };
    let mut sets = resumed.iter().flat_map(|group| group.sets.iter().map(move |set| (group, set)));
    sets.find_map(|(owner, set)| {
        let labelled = ownership::labelled_for_another(owner, set)?;
        let exists = cx.cluster.groups.iter().any(|it| it.reference == Reference::new(&owner.reference.kind, labelled));
        // Its owner's only set is the pool itself, under a name that it once had.
        let is_foreign = exists || owner.sets.len() > 1;
        let (object, owner) = (set.reference(), &owner.reference);
        let warning = format!(
            "Do not unpause it yet: {object} is labelled for {labelled} but belongs to {owner}, which would delete its \
             Machines. Correct its owner reference first."
        );
        (is_foreign && set.spec.replicas != Some(0)).then_some((object, warning))
    })
}

fn on_resuming(assessed: Assessed) -> String {
    let group = &assessed.group.reference;
    let in_place = assessed.analyses.iter().filter(|it| it.judgement.is_met_in_place()).count();
    let rolls = match assessed.waiting_count() {
        0 if in_place > 0 => {
            format!("Unpausing updates {} of {group} in place.", words::count(in_place, "Machine"))
        }
        0 => format!(
            "Unpausing lets {group} go on, and rolls no Machine that is known to be outdated."
        ),
        _ if assessed.group.spec().is_some_and(|spec| spec.rolls_on_delete()) => {
            format!("Unpausing replaces no Machine of {group}, whose strategy is OnDelete.")
        }
        count => format!("Unpausing replaces {} of {group}.", words::count(count, "Machine")),
    };
    let unknown = match assessed
        .analyses
        .iter()
        .filter(|machine| machine.verdict() == Verdict::Unknown)
        .count()
    {
        0 => String::new(),
        count => format!(" The verdict on {} is unknown.", words::count(count, "Machine")),
    };
    let lacks_statuses = assessed
        .group
        .machines
        .iter()
        .any(|it| it.is_stale() && it.status.observed_generation.is_none());
    let unreported = match lacks_statuses {
        true => {
            " Health, certificate expiry and the running versions cannot be known until the controllers have written statuses."
        }
        false => "",
    };
    format!("{rolls}{unknown}{unreported}")
}
