//! Builds the store as it would be after a change, analyses it once, and compares that with the
//! analysis before.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::change::{ClusterChange, Controllers};
use super::compare::{self, AnalysisComparison};
use super::proposal::Proposal;
use super::topology::new_groups;
use super::{capacity, members, totals};
use crate::analysis::{Analysis, ClusterForecast, Forecast};
use crate::apiserver::{Admitted, Server, Timing, WriteOperation};
use crate::model::{ClusterId, Fleet, KnownMembers, Members};
use crate::rules::{self, Depth, Options, UnpredictedFields};
use crate::store::{Scope, Store};

type Changes<'a> = BTreeMap<ClusterId, ClusterChange<'a>>;

/// `known` is the analysis of `fleet`, if the caller has made it already.
pub fn forecast(
    fleet: &Fleet,
    scope: &Scope,
    options: &Options,
    proposal: &Proposal,
    known: Option<Analysis>,
) -> Forecast {
    let server = Server { fleet, options, timing: proposal.timing() };
    let (mut store, answers) = server.admit(&proposal.writes);
    if let Some(first) = proposal.writes.first() {
        capacity::apply(&proposal.others, &first.object.namespace, &mut store);
    }

    let written = fleet.in_store(&store, scope);
    // A label selector also selects a Cluster that matches it only after the change.
    let widened;
    let mut fleet = fleet;
    if scope.selector.is_some() {
        widened = written.in_store(fleet.store, scope);
        fleet = &widened;
    }
    let mut members = members::assume_unread(fleet, options, proposal.kind);
    let before = match known {
        Some(analysis) if members.is_empty() && is_analysis_of(&analysis, fleet) => analysis,
        _ => rules::analyse(
            &fleet.clone().with_members(&members),
            options,
            &UnpredictedFields::new(),
        ),
    };

    let controllers = Controllers::new(fleet, options, proposal, &answers);
    let ids = BTreeSet::from_iter(fleet.ids().chain(written.ids()));
    let mut changes: Changes = ids
        .into_par_iter()
        .map(|id| (id.clone(), controllers.react(&written.cluster(id))))
        .collect();
    mark_created_groups(&answers, &mut members);
    let unpredicted_fields = store_reactions(&mut changes, &mut store, &mut members);

    let options_after = Options {
        installation: proposal.installation(options.installation),
        depth: match proposal.timing() {
            Timing::AtOnce => Depth::Forecast,
            Timing::StepByStep => Depth::EndOfUpgradePath,
        },
        ..options.clone()
    };
    give_new_groups_their_templates(fleet, scope, &changes, &mut store, &options_after);
    let mut fleet_after =
        fleet.in_store(&store, scope).with_members(&members).changed_from(fleet.store);
    fleet_after
        .retain(|id| changes.get(id).is_some_and(|change| !change.deletions.is_cluster_deleted));
    let after = rules::analyse(&fleet_after, &options_after, &unpredicted_fields);

    let comparison = AnalysisComparison { fleet, options, proposal };
    let clusters: Vec<ClusterForecast> =
        comparison.clusters(before.clusters, after.clusters, &changes);
    let unused = totals::unused_writes(&answers, changes.values(), scope);
    let mut findings = compare::findings(before.findings, after.findings, None);
    findings.extend(proposal.findings.iter().cloned());
    findings.extend(unused.findings());
    Forecast {
        at: before.at,
        installation: before.installation,
        focus: None,
        totals: totals::count(proposal, &answers, &unused, &clusters),
        edits: unused.edits(),
        findings,
        clusters,
    }
}

fn is_analysis_of(analysis: &Analysis, fleet: &Fleet) -> bool {
    analysis.clusters.iter().map(|cluster| &cluster.id).eq(fleet.ids())
}

fn mark_created_groups(answers: &[Admitted], members: &mut KnownMembers) {
    for Admitted { write, admission } in answers {
        if write.operation == WriteOperation::Create && admission.is_stored() {
            members.set(&write.object.namespace, write.object.reference(), Members::NoneYet);
        }
    }
}

/// Stores what the controllers write and delete. Returns the parts of the specs that could not be
/// worked out.
fn store_reactions(
    changes: &mut Changes,
    store: &mut Store,
    members: &mut KnownMembers,
) -> UnpredictedFields {
    let mut unpredicted_fields = UnpredictedFields::new();
    for (id, change) in changes {
        for object in change.topology.objects.drain(..) {
            store.insert(object);
        }
        for object in &change.deletions.garbage {
            store.delete(object);
        }
        // Where the object of a deleted group stays or is recreated, it starts without Machines.
        for group in change.deletions.groups.iter().chain(&change.topology.new_groups) {
            members.set(&id.namespace, group.clone(), Members::NoneYet);
        }
        unpredicted_fields
            .insert(id.clone(), std::mem::take(&mut change.topology.unpredicted_fields));
    }
    unpredicted_fields
}

/// A class is rendered for a group's object, so this must wait until the new groups are in the
/// store.
fn give_new_groups_their_templates(
    fleet: &Fleet,
    scope: &Scope,
    changes: &Changes,
    store: &mut Store,
    options: &Options,
) {
    if changes.values().all(|change| change.topology.new_groups.is_empty()) {
        return;
    }
    let release = options.installation.core.releases.max;
    let mut growing = fleet.in_store(store, scope);
    growing
        .retain(|id| changes.get(id).is_some_and(|change| !change.topology.new_groups.is_empty()));
    let rendered = growing.map(|cluster| {
        let new = &changes[&cluster.id()].topology.new_groups;
        let mut objects = Vec::new();
        for group in &cluster.groups {
            if new.contains(&group.reference) {
                objects.extend(new_groups::blank_templates(cluster, group));
            }
        }
        objects
            .extend(new_groups::rendered(cluster, release, |group| new.contains(&group.reference)));
        objects
    });
    for object in rendered.into_iter().flatten() {
        store.insert(object);
    }
}
