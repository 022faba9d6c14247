//! The Machines that earlier objects have and today's lack. They are put back beside today's specs,
//! and judged there.

use std::collections::{HashMap, HashSet};

use crate::analysis::{Gone, GroupAnalysis, HealthState, MachineAnalysis, Suggestion};
use crate::model::{Cluster, Fleet, Group, Machine, RemediationRecord};
use crate::rules::cluster;
use crate::rules::context::{Context, Options};
use crate::rules::coverage::gaps::Gaps;
use crate::rules::coverage::members;
use crate::schema::{keys, kinds};
use crate::store::{GapCause, Object, Scope, Store};
use crate::tree::opaque;

pub fn machines(today: &Fleet, earlier: &Fleet, scope: &Scope, options: &Options) -> Vec<Gone> {
    let store = with_earlier_machines(today.store, earlier);
    let together = earlier.in_store(&store, scope);
    let of_cluster = |then: &Cluster| {
        let now = today.cluster(&then.id());
        let (analysis, _) = cluster::analyse(&together.cluster(&then.id()), options, &[]);
        let of_group = |mut group: GroupAnalysis| {
            let was = then.groups.iter().find(|it| it.reference == group.reference)?;
            let is = now.groups.iter().find(|it| it.reference == group.reference);
            let gone =
                gone_from(was, is, Context { cluster: &now, options, gaps: &Gaps::default() })?;
            group.machines.retain(|machine| gone.contains_key(machine.name.as_str()));
            let others = group.machines.iter().filter(|machine| !machine.is_outdated());
            let suggestions = others
                .map(|it| (it.name.clone(), suggestion(gone[it.name.as_str()], it, was, is)))
                .collect();
            (!group.machines.is_empty()).then(|| Gone { cluster: then.id(), group, suggestions })
        };
        Vec::from_iter(analysis.groups.into_iter().filter_map(of_group))
    };
    earlier.map(of_cluster).into_iter().flatten().collect()
}

/// Today's objects, with the earlier Machines in place of today's, and whatever else has gone
/// since.
fn with_earlier_machines(today: &Store, earlier: &Fleet) -> Store {
    let mut store = today.clone();
    today.of_kind(&kinds::MACHINE).for_each(|machine| store.remove(machine));
    for object in earlier.store.all() {
        if store.get(&object.kind, &object.namespace, &object.name).is_none() {
            store.insert(without_digests(object));
        }
    }
    for machine in
        earlier.clusters().flat_map(|cluster| cluster.groups).flat_map(|group| group.machines)
    {
        machine.provider_objects().for_each(|part| store.insert(without_digests(&part.object)));
    }
    store
}

/// Each snapshot has a key of its own, so its digests say nothing beside another's.
fn without_digests(object: &Object) -> Object {
    let text = opaque::as_encrypted(&String::from_utf8_lossy(&object.json));
    serde_json::from_str(&text).map_or_else(|_| object.clone(), |value| object.with(&value))
}

/// By name. None where today's objects do not show the group's Machines.
fn gone_from<'a>(
    was: &'a Group,
    is: Option<&Group>,
    now: Context,
) -> Option<HashMap<&'a str, &'a Machine>> {
    let is_unseen = match is {
        Some(group) => members::lacks_machines(now, group),
        None => {
            now.cluster.resource.gap().is_some()
                || now
                    .cluster
                    .gap_at(&was.reference)
                    .is_some_and(|gap| gap.cause != GapCause::NotExported)
        }
    };
    let present: HashSet<_> = now.cluster.machines().map(Machine::seniority).collect();
    let gone = was.machines.iter().filter(|machine| !present.contains(&machine.seniority()));
    (!is_unseen).then(|| gone.map(|machine| (machine.name(), machine)).collect())
}

fn suggestion(
    machine: &Machine,
    analysis: &MachineAnalysis,
    was: &Group,
    is: Option<&Group>,
) -> Suggestion {
    let Some(is) = is.filter(|group| group.owner().is_some_and(|owner| !owner.is_deleting()))
    else {
        return Suggestion::OwnerDeleted(was.reference.clone());
    };
    let mut records = is
        .machines
        .iter()
        .filter_map(|it| RemediationRecord::in_annotation(&it.meta, keys::REMEDIATION_FOR));
    if machine.is_being_remediated()
        || matches!(analysis.health.state, HealthState::Failing | HealthState::Unhealthy)
        || records.any(|record| record.machine == machine.name())
    {
        return Suggestion::Remediation;
    }
    match was.desired_replicas().zip(is.desired_replicas()) {
        Some((from, to)) if to < from => Suggestion::ScaleDown { from, to },
        _ if machine.meta.is_annotated(keys::DELETE_MACHINE) => Suggestion::Marked,
        _ => Suggestion::Nothing,
    }
}
