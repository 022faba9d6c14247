//! The part of a plan that belongs to no Cluster: its counts, and the writes that no Cluster uses.

use std::collections::HashSet;

use super::attribution::effects;
use super::change::ClusterChange;
use super::proposal::Proposal;
use crate::analysis::{ClusterForecast, Edit, Finding, Subject, Totals};
use crate::apiserver::{Admitted, WriteOperation, manifest};
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::store::Scope;

/// The writes that are not reported under a Cluster.
#[derive(Default)]
pub struct UnusedWrites<'a> {
    in_scope: Vec<&'a Admitted<'a>>,
    /// Updates that may well be for a Cluster which the scope leaves out.
    out_of_scope: Vec<&'a Admitted<'a>>,
}

pub fn unused_writes<'a>(
    answers: &'a [Admitted<'a>],
    changes: impl Iterator<Item = &'a ClusterChange<'a>>,
    scope: &Scope,
) -> UnusedWrites<'a> {
    let mut used = HashSet::new();
    for change in changes {
        for update in &change.updates {
            used.insert(identity(update));
        }
    }
    let mut unused = UnusedWrites::default();
    for answer in answers {
        if used.contains(&identity(answer)) {
            continue;
        }
        if scope.is_narrowed() && answer.write.operation == WriteOperation::Update {
            unused.out_of_scope.push(answer);
        } else {
            unused.in_scope.push(answer);
        }
    }
    unused
}

fn identity<'a>(answer: &'a Admitted) -> (&'a str, Reference) {
    (&answer.write.object.namespace, answer.write.object.reference())
}

impl UnusedWrites<'_> {
    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        self.in_scope.iter().filter_map(|answer| answer.finding(Subject::Fleet))
    }

    pub fn edits(&self) -> Vec<Edit> {
        let mut edits = Vec::new();
        for answer in &self.in_scope {
            for field in &answer.write.fields {
                edits.push(effects::outside_groups(answer, field));
            }
        }
        edits
    }
}

pub fn count(
    proposal: &Proposal,
    answers: &[Admitted],
    unused: &UnusedWrites,
    clusters: &[ClusterForecast],
) -> Totals {
    let mut totals = Totals {
        kind: proposal.kind,
        to_version: proposal.to_version.clone(),
        skipped_objects: proposal.skipped_objects + unused.out_of_scope.len(),
        unjudged: proposal.unjudged.clone(),
        assumptions: proposal.assumptions.clone(),
        ..Totals::default()
    };
    for Admitted { write, admission } in answers {
        totals.refused += usize::from(admission.is_refused());
        totals.may_be_refused += usize::from(admission.may_be_refused());
        if !admission.is_stored() {
            continue;
        }
        match write.operation {
            WriteOperation::Create => {
                totals.clusters_added += usize::from(write.object.kind == kinds::CLUSTER);
                totals.new_objects.push(manifest::title(&write.object));
            }
            WriteOperation::Delete => {
                totals.deleted_objects.push(manifest::title(&write.object));
                totals.deleted_references.push(write.object.reference());
            }
            WriteOperation::Update => {}
        }
    }
    for Admitted { admission, .. } in &unused.out_of_scope {
        totals.refused -= usize::from(admission.is_refused());
        totals.may_be_refused -= usize::from(admission.may_be_refused());
    }
    for cluster in clusters {
        totals.clusters_changed += usize::from(cluster.is_changed());
        totals.clusters_deleted += usize::from(cluster.is_deleted);
        for outcome in cluster.outcomes.values() {
            totals.add(outcome);
        }
    }
    totals
}
