//! Compares the analysis after a change with the one before. Clusters, groups and Machines are
//! paired by name, and either side may be absent. No verdict is changed here.

use std::collections::{BTreeMap, HashMap, HashSet};

use rayon::prelude::*;
use serde_json::Value;

use super::attribution::effects;
use super::change::ClusterChange;
use super::proposal::{Proposal, UpgradePath};
use super::{avoidable, cost, outcome};
use crate::analysis::{
    Category, Change, ClusterAnalysis, ClusterForecast, Edit, Effect, Evidence, Finding,
    GroupAnalysis, Key, Membership, Subject, Verdict,
};
use crate::model::{ClusterId, Fleet};
use crate::rules::Options;
use crate::schema::references::Reference;
use crate::schema::secrets::Sensitivity;
use crate::tree::diff::Difference;
use crate::tree::path::Path;

pub struct AnalysisComparison<'a> {
    /// The Clusters before the change.
    pub fleet: &'a Fleet<'a>,
    pub options: &'a Options,
    pub proposal: &'a Proposal,
}

impl AnalysisComparison<'_> {
    pub fn clusters(
        &self,
        before: Vec<ClusterAnalysis>,
        after: Vec<ClusterAnalysis>,
        changes: &BTreeMap<ClusterId, ClusterChange>,
    ) -> Vec<ClusterForecast> {
        let (mut before, mut after) = (by_id(before), by_id(after));
        let mut pairs = Vec::new();
        for (id, change) in changes {
            pairs.push((before.remove(id), after.remove(id), change));
        }
        let pairs = pairs.into_par_iter();
        pairs.filter_map(|(before, after, change)| self.cluster(before, after, change)).collect()
    }

    fn cluster(
        &self,
        before: Option<ClusterAnalysis>,
        after: Option<ClusterAnalysis>,
        change: &ClusterChange,
    ) -> Option<ClusterForecast> {
        let id = &before.as_ref().or(after.as_ref())?.id.clone();
        let is_new = before.is_none();
        let mut before = before.unwrap_or_else(|| ClusterAnalysis::absent(id));
        let mut after = after.unwrap_or_else(|| ClusterAnalysis {
            desired_version: before.desired_version.clone(),
            ..ClusterAnalysis::absent(id)
        });
        change.topology.trace_origins(&mut after.groups);
        let upgrade_path = self.upgrade_path(id, change);
        after.is_skew_known =
            !may_bring_skew(&before, &after) || (before.is_skew_known && after.is_skew_known);
        after.findings = self.cluster_findings(&mut before, &mut after, change);

        let mut forecast = ClusterForecast {
            is_new,
            is_deleted: change.deletions.is_cluster_deleted,
            verdicts_before: verdicts_by_name(&before),
            ..ClusterForecast::new(after)
        };
        if let Some(path) = upgrade_path {
            forecast.steps = path.steps.clone();
        }
        if self.proposal.upgrade_paths.is_none() {
            forecast.edits = effects::edits(&change.fields, &forecast, self.options.now);
        }
        let mut plan_findings =
            outcome::count(&before.groups, &mut forecast, change, self.proposal.kind);
        effects::mark_indirect_replacements(&mut forecast);
        add_edits_of_new_groups(&mut forecast);
        let replacement_times = cost::replacement_times(&before.groups);
        add_deletions(before.groups, change, &mut forecast);

        for update in &change.updates {
            plan_findings.extend(update.finding(Subject::Cluster));
        }
        if let Some(path) = upgrade_path {
            plan_findings.extend(path.findings.iter().cloned());
        }
        plan_findings.extend(self.avoidable(&forecast));
        plan_findings.extend(change.stale_images.iter().cloned());
        forecast.analysis.findings.extend(plan_findings);
        cost::estimate(&mut forecast, &replacement_times);
        Some(forecast)
    }

    /// Returns None where the writes are made at once, and where the server refuses the last step
    /// of the path.
    fn upgrade_path(&self, id: &ClusterId, change: &ClusterChange) -> Option<&UpgradePath> {
        if !change.updates.iter().all(|update| update.admission.is_stored()) {
            return None;
        }
        self.proposal.upgrade_paths.as_ref()?.get(id)
    }

    /// Takes the findings out of both analyses, and gives those that hold after the change.
    fn cluster_findings(
        &self,
        before: &mut ClusterAnalysis,
        after: &mut ClusterAnalysis,
        change: &ClusterChange,
    ) -> Vec<Finding> {
        if change.deletions.is_cluster_deleted {
            return Vec::new();
        }
        let mut earlier = std::mem::take(&mut before.findings);
        earlier.retain(|finding| {
            finding.subject.group().is_none_or(|group| !change.deletions.groups.contains(group))
        });
        // A deletion's finding says more exactly than a rule's why an object is missing.
        let mut later = change.deletions.findings.clone();
        let explained: HashSet<Key> = later.iter().map(Finding::identity).collect();
        for finding in after.findings.drain(..) {
            if !explained.contains(&finding.identity()) {
                later.push(finding);
            }
        }
        later.extend(change.topology.findings.iter().cloned());

        // Each step of an upgrade path keeps the skew policy, so the only skew on the path is that
        // at its start.
        let is_upgrade_path = self.proposal.upgrade_paths.is_some();
        findings(earlier, later, if is_upgrade_path { Some(Category::Skew) } else { None })
    }

    fn avoidable(&self, forecast: &ClusterForecast) -> Vec<Finding> {
        if forecast.outcomes.values().all(|outcome| outcome.replaced == 0) {
            return Vec::new();
        }
        let Some(target) = self.proposal.releases else {
            return avoidable::by_other_edit(forecast);
        };
        let cluster = self.fleet.cluster(&forecast.analysis.id);
        avoidable::by_other_release(forecast, &cluster, self.options, target)
    }
}

fn by_id(clusters: Vec<ClusterAnalysis>) -> HashMap<ClusterId, ClusterAnalysis> {
    clusters.into_iter().map(|cluster| (cluster.id.clone(), cluster)).collect()
}

fn verdicts_by_name(cluster: &ClusterAnalysis) -> HashMap<String, Verdict> {
    cluster.machines().map(|machine| (machine.name.clone(), machine.verdict())).collect()
}

/// Returns the findings after a change, each marked if it held before. An earlier finding is
/// carried over if the changed specs cannot show it: if it does not rest on specs, or is of the
/// category `not_recomputed`.
pub fn findings(
    before: Vec<Finding>,
    mut after: Vec<Finding>,
    not_recomputed: Option<Category>,
) -> Vec<Finding> {
    let earlier: HashMap<Key, &Finding> =
        before.iter().map(|finding| (finding.identity(), finding)).collect();
    for finding in &mut after {
        match earlier.get(&finding.identity()) {
            Some(earlier) => finding.is_preexisting = !finding.is_worse_than(earlier),
            // A finding that the change brings about has not begun yet.
            None => finding.since = None,
        }
    }
    let found_again: HashSet<Key> = after.iter().map(Finding::identity).collect();
    for finding in before {
        let is_carried_over =
            finding.evidence != Evidence::Specs || not_recomputed == Some(finding.category());
        if is_carried_over && !found_again.contains(&finding.identity()) {
            after.push(Finding { is_preexisting: true, ..finding });
        }
    }
    after
}

/// A change can cause skew only by setting a version that the spec did not have before.
fn may_bring_skew(before: &ClusterAnalysis, after: &ClusterAnalysis) -> bool {
    if after.desired_version.is_some() && after.desired_version != before.desired_version {
        return true;
    }
    let earlier: HashMap<&Reference, &Option<String>> =
        before.groups.iter().map(|group| (&group.reference, &group.desired_version)).collect();
    after.groups.iter().any(|group| {
        group.desired_version.is_some()
            && earlier.get(&group.reference) != Some(&&group.desired_version)
    })
}

fn add_edits_of_new_groups(forecast: &mut ClusterForecast) {
    for group in &forecast.analysis.groups {
        if !matches!(group.membership, Membership::NoneYet) {
            continue;
        }
        let replicas = group.desired_replicas.map(Value::from);
        let difference = Difference::new(Path::dotted("spec.replicas"), None, replicas);
        let edit = Edit {
            object: group.reference.clone(),
            change: Change::new(difference, Sensitivity::Core),
            effect: Effect::Scale,
            file: None,
        };
        forecast.edits.entry(Some(group.reference.clone())).or_default().push(edit);
    }
}

/// A deleted group is shown as it was, with no edit but its deletion.
fn add_deletions(
    before: Vec<GroupAnalysis>,
    change: &ClusterChange,
    forecast: &mut ClusterForecast,
) {
    let deleted = &change.deletions.groups;
    let groups = &mut forecast.analysis.groups;
    if !deleted.is_empty() {
        groups.retain(|group| !deleted.contains(&group.reference));
        groups.extend(before.into_iter().filter(|group| deleted.contains(&group.reference)));
        groups.sort_by_key(|group| !group.is_control_plane);
    }
    for group in deleted {
        forecast.edits.remove(&Some(group.clone()));
    }
    for (group, edit) in &change.deletions.edits {
        forecast.edits.entry(group.clone()).or_default().push(edit.clone());
    }
}
