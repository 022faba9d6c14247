//! Finds the Clusters and Machines that the earlier objects have and today's lack. To see why a
//! Machine went, it is put back beside today's specs and judged there.

use std::collections::{HashMap, HashSet};

use crate::analysis::{
    Analysis, Gone, GoneGroup, GroupAnalysis, HealthState, LikelyCause, MachineAnalysis, Reason,
};
use crate::model::{Cluster, Fleet, Group, Machine, RemediationRecord};
use crate::rules::cluster;
use crate::rules::context::{Context, Options};
use crate::rules::coverage::gaps::Gaps;
use crate::rules::coverage::members;
use crate::schema::{keys, kinds};
use crate::store::{GapCause, Lookup, Object, Scope, Store};
use crate::tree::opaque;

/// One group as it was earlier, and as it is today.
struct GroupOverTime<'a> {
    earlier: &'a Group,
    /// This is None if the group itself has gone.
    today: Option<&'a Group>,
    /// Today's Machines that the earlier objects lack.
    successors: Vec<&'a MachineAnalysis>,
}

/// `analysis` is that of `today`.
pub fn since(
    earlier: &Fleet,
    today: &Fleet,
    scope: &Scope,
    analysis: &Analysis,
    options: &Options,
) -> Gone {
    let store = with_earlier_machines(today.store, earlier);
    let combined = earlier.in_store(&store, scope);
    let by_cluster =
        earlier.map(|cluster| gone_from_cluster(cluster, today, &combined, analysis, options));
    let mut all = Gone::default();
    for gone in by_cluster {
        all.clusters.extend(gone.clusters);
        all.unseen_clusters.extend(gone.unseen_clusters);
        all.groups.extend(gone.groups);
    }
    all
}

/// `combined` has today's specs with the earlier Machines.
fn gone_from_cluster(
    earlier: &Cluster,
    today: &Fleet,
    combined: &Fleet,
    analysis: &Analysis,
    options: &Options,
) -> Gone {
    let id = earlier.id();
    let now = today.cluster(&id);
    let mut gone = Gone::default();
    if is_gone(&now) {
        gone.clusters.push(id.clone());
    } else if now.resource.gap().is_some() && now.groups.is_empty() {
        gone.unseen_clusters.push(id);
        return gone;
    }
    let judged_today: &[GroupAnalysis] =
        match analysis.clusters.iter().find(|cluster| cluster.id == id) {
            Some(cluster) => &cluster.groups,
            None => &[],
        };
    let cx = Context { cluster: &now, options, gaps: &Gaps::default() };
    let (judged_combined, _) = cluster::analyse(&combined.cluster(&id), options, &[]);
    for group in judged_combined.groups {
        gone.groups.extend(gone_from_group(cx, earlier, judged_today, group));
    }
    gone
}

/// An export does not say what it covers. One that has other Clusters of the namespace, and nothing
/// of this one, is taken to have listed them all.
fn is_gone(cluster: &Cluster) -> bool {
    match &cluster.resource {
        Lookup::Found(_) => false,
        Lookup::Missing => true,
        Lookup::Unknown(gap) => {
            gap.cause == GapCause::NotExported
                && cluster.groups.is_empty()
                && cluster.namespace_has(&kinds::CLUSTER)
        }
    }
}

/// `group` has the earlier Machines, as today's spec judges them.
fn gone_from_group(
    cx: Context,
    earlier_cluster: &Cluster,
    judged_today: &[GroupAnalysis],
    mut group: GroupAnalysis,
) -> Option<GoneGroup> {
    let earlier = earlier_cluster.groups.iter().find(|other| other.reference == group.reference)?;
    let today = cx.cluster.groups.iter().find(|other| other.reference == group.reference);
    if is_unseen(cx, earlier, today) {
        return None;
    }
    let present: HashSet<_> = cx.cluster.machines().map(Machine::oldest_first_key).collect();
    let mut absent: HashMap<&str, &Machine> = HashMap::new();
    for machine in &earlier.machines {
        if !present.contains(&machine.oldest_first_key()) {
            absent.insert(machine.name(), machine);
        }
    }
    group.machines.retain(|machine| absent.contains_key(machine.name.as_str()));
    if group.machines.is_empty() {
        return None;
    }

    let known: HashSet<_> = earlier.machines.iter().map(Machine::oldest_first_key).collect();
    let judged_today = judged_today.iter().find(|other| other.reference == group.reference);
    let machines_today = judged_today.map_or(&[][..], |group| &group.machines);
    let mut successors = Vec::from_iter(machines_today);
    successors.retain(|machine| !known.contains(&(machine.created, &machine.name)));
    let over_time = GroupOverTime { earlier, today, successors };

    let mut likely_causes = HashMap::new();
    for analysis in &mut group.machines {
        let machine = absent[analysis.name.as_str()];
        let recorded = over_time.recorded_remediation(machine);
        analysis.judgement.reasons.retain(|reason| {
            recorded.is_none() && !over_time.is_from_later_edit(reason, machines_today)
        });
        if !analysis.is_outdated() {
            analysis.replaced_by = None;
            let likely_cause =
                recorded.unwrap_or_else(|| over_time.likely_cause(machine, analysis));
            likely_causes.insert(analysis.name.clone(), likely_cause);
        }
    }
    let (outdated, current): (Vec<&MachineAnalysis>, Vec<_>) =
        over_time.successors.iter().partition(|machine| machine.is_outdated());
    Some(GoneGroup {
        cluster: earlier_cluster.id(),
        group,
        likely_causes,
        current_successors: current.iter().map(|machine| machine.name.clone()).collect(),
        has_outdated_successors: !outdated.is_empty(),
    })
}

/// Whether today's objects fail to show what became of the group's Machines.
fn is_unseen(cx: Context, earlier: &Group, today: Option<&Group>) -> bool {
    if let Some(group) = today {
        return members::lacks_machines(cx, group);
    }
    if is_gone(cx.cluster) {
        return false;
    }
    let gap = cx.cluster.gap_at(&earlier.reference);
    cx.cluster.resource.gap().is_some() || gap.is_some_and(|gap| gap.cause != GapCause::NotExported)
}

impl GroupOverTime<'_> {
    /// Whether the spec came to differ by `reason` only after the Machine had gone. That shows
    /// where every Machine made since differs in the very same way, or where the group shrank and
    /// has not begun to roll.
    fn is_from_later_edit(&self, reason: &Reason, machines_today: &[MachineAnalysis]) -> bool {
        if self.successors.is_empty() {
            return self.scale_down().is_some()
                && !machines_today.is_empty()
                && machines_today.iter().all(|machine| differs_by(machine, reason));
        }
        self.successors.iter().all(|machine| differs_by(machine, reason))
    }

    /// A control plane records the name of a remediated Machine on that Machine's successor.
    /// Upstream: `RemediationForAnnotation` in `remediation.go`.
    fn recorded_remediation(&self, machine: &Machine) -> Option<LikelyCause> {
        for successor in &self.today?.machines {
            let record = RemediationRecord::in_annotation(&successor.meta, keys::REMEDIATION_FOR);
            if record.is_some_and(|record| record.machine == machine.name()) {
                return Some(LikelyCause::RemediatedBy(successor.name().to_owned()));
            }
        }
        None
    }

    fn scale_down(&self) -> Option<LikelyCause> {
        let (from, to) = (self.earlier.desired_replicas()?, self.today?.desired_replicas()?);
        if to < from { Some(LikelyCause::ScaleDown { from, to }) } else { None }
    }

    /// Guesses why a Machine went that today's spec does not find outdated.
    fn likely_cause(&self, machine: &Machine, analysis: &MachineAnalysis) -> LikelyCause {
        let owner = self.today.and_then(Group::owner);
        if owner.is_none_or(|owner| owner.is_deleting()) {
            return LikelyCause::OwnerDeleted(self.earlier.reference.clone());
        }
        if machine.is_being_remediated()
            || matches!(analysis.health.state, HealthState::Failing | HealthState::Unhealthy)
        {
            return LikelyCause::Remediation;
        }
        if let Some(scale_down) = self.scale_down() {
            return scale_down;
        }
        if machine.meta.is_annotated(keys::DELETE_MACHINE) {
            return LikelyCause::Marked;
        }
        LikelyCause::Nothing
    }
}

fn differs_by(machine: &MachineAnalysis, reason: &Reason) -> bool {
    machine.judgement.reasons.iter().any(|own| is_same_difference(own, reason))
}

fn is_same_difference(one: &Reason, other: &Reason) -> bool {
    one.code() == other.code()
        && one.changes.len() == other.changes.len()
        && one.changes.iter().zip(&other.changes).all(|(one, other)| {
            let (one, other) = (&one.difference, &other.difference);
            one.path == other.path && one.from == other.from && one.to == other.to
        })
}

/// Copies today's objects, puts the earlier Machines in place of today's, and adds whatever else
/// has gone since.
fn with_earlier_machines(today: &Store, earlier: &Fleet) -> Store {
    let mut store = today.clone();
    for machine in today.of_kind(&kinds::MACHINE) {
        store.remove(machine);
    }
    for object in earlier.store.all() {
        if store.get(&object.kind, &object.namespace, &object.name).is_none() {
            store.insert(without_digests(object));
        }
    }
    for cluster in earlier.clusters() {
        for object in cluster.machines().flat_map(Machine::provider_objects) {
            store.insert(without_digests(&object.object));
        }
    }
    store
}

/// Each snapshot masks values with a key of its own, so the digests of two snapshots cannot be
/// compared.
fn without_digests(object: &Object) -> Object {
    let text = opaque::as_encrypted(&String::from_utf8_lossy(&object.json));
    match serde_json::from_str(&text) {
        Ok(value) => object.with(&value),
        Err(_) => object.clone(),
    }
}
