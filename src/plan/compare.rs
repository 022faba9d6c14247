//! Sets the analysis after a change beside the one before. It changes no verdict.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use serde_json::Value;

use super::deletion::{Deletions, Loss};
use super::proposal::Proposal;
use super::reach::Reached;
use super::stand_ins::StandIns;
use super::{avoidable, effects, outcome, stale_image};
use crate::analysis::{
    Analysis, Category, Change, ClusterAnalysis, ClusterForecast, Compared, Edit, Effect, Evidence,
    Finding, Forecast, Key, Subject, Totals,
};
use crate::apiserver::{Admission, Admitted, Operation, Timing, manifest};
use crate::model::{Cluster, Fleet};
use crate::rules::Options;
use crate::schema::references::Reference;
use crate::schema::secrets::Sensitivity;
use crate::schema::{autoscaler, kinds};
use crate::store::Scope;
use crate::tree::diff::Difference;
use crate::tree::path::Path;

/// A proposal, once the server has had its say.
pub struct Plan<'a> {
    pub fleet: &'a Fleet<'a>,
    pub scope: &'a Scope,
    pub options: &'a Options,
    pub proposal: &'a Proposal,
    pub edits: &'a [Admitted<'a>],
    pub stand_ins: &'a StandIns,
}

/// What the proposal is to one Cluster, apart from any verdict.
pub struct Pass<'a> {
    pub reached: Vec<Reached<'a>>,
    pub loss: Loss,
    pub autoscalers: HashMap<Reference, autoscaler::Range>,
    pub stale_images: Vec<Finding>,
}

impl<'a> Pass<'a> {
    /// `cluster` is as the admitted edits leave it.
    pub fn of(cluster: &Cluster, reached: Vec<Reached<'a>>, deletions: &Deletions) -> Self {
        let ranges = cluster
            .groups
            .iter()
            .filter_map(|it| Some((it.reference.clone(), super::autoscaler_range(it)?)));
        Self {
            loss: deletions.loss(cluster, &reached),
            autoscalers: ranges.collect(),
            stale_images: stale_image::findings(cluster, &reached),
            reached,
        }
    }
}

impl Plan<'_> {
    /// `passes` has an entry for each Cluster, as both analyses do.
    pub fn compare(&self, before: Analysis, after: Analysis, passes: Vec<Pass>) -> Forecast {
        let pairs = before.clusters.par_iter().zip(after.clusters).zip(&passes);
        let clusters: Vec<ClusterForecast> =
            pairs.map(|((before, after), pass)| self.cluster(before, after, pass)).collect();

        let used: HashSet<*const Admitted> = passes
            .iter()
            .flat_map(|pass| &pass.reached)
            .map(|it| std::ptr::from_ref(it.admitted))
            .collect();
        let (used, mut unused): (Vec<&Admitted>, Vec<_>) =
            self.edits.iter().partition(|it| used.contains(&std::ptr::from_ref(*it)));
        // What no Cluster in a narrowed scope uses may well be another's.
        let is_update = |it: &&Admitted| it.write.operation == Operation::Update;
        let elsewhere = if self.scope.is_narrowed() {
            unused.extract_if(.., |it| is_update(it)).count()
        } else {
            0
        };
        let count = |test: fn(&Admission) -> bool| {
            used.iter().chain(&unused).filter(|it| test(&it.admission)).count()
        };
        let totals = Totals {
            refused: count(Admission::is_refused),
            may_be_refused: count(Admission::may_be_refused),
            skipped_objects: self.proposal.skipped_objects + elsewhere,
            ..self.totals(&clusters, &passes)
        };

        let own = self
            .proposal
            .findings
            .iter()
            .cloned()
            .chain(unused.iter().filter_map(|it| it.finding(Subject::Fleet)));
        // What could not be seen before the change limits the comparison too.
        let old =
            before.findings.iter().map(|it| Compared { finding: it.clone(), is_preexisting: true });
        let new = marked(&before.findings, after.findings).filter(|it| !it.is_preexisting);
        let findings = old.chain(new).chain(own.map(Compared::new)).collect();
        let edits = unused
            .iter()
            .flat_map(|it| it.write.fields.iter().map(|field| effects::outside_groups(it, field)));
        Forecast {
            at: before.at,
            installation: before.installation,
            totals,
            findings,
            edits: edits.collect(),
            clusters,
            focus: None,
        }
    }

    fn totals(&self, clusters: &[ClusterForecast], passes: &[Pass]) -> Totals {
        let Proposal { kind, assumptions, .. } = self.proposal;
        let objects = |operation| {
            let stored = self.edits.iter().filter(|it| it.admission.is_stored());
            stored.filter(move |it| it.write.operation == operation).map(|it| &*it.write.object)
        };
        let mut totals = Totals {
            kind: *kind,
            clusters_changed: clusters.iter().filter(|cluster| cluster.is_changed()).count(),
            clusters_added: objects(Operation::Create)
                .filter(|object| object.kind == kinds::CLUSTER)
                .count(),
            clusters_deleted: passes.iter().filter(|pass| pass.loss.is_whole).count(),
            added: passes
                .iter()
                .flat_map(|pass| &pass.reached)
                .map(effects::machines_of_new_entry)
                .sum(),
            new_objects: objects(Operation::Create).map(manifest::title).collect(),
            deleted_objects: objects(Operation::Delete).map(manifest::title).collect(),
            assumptions: assumptions.clone(),
            ..Totals::default()
        };
        clusters
            .iter()
            .flat_map(|cluster| cluster.outcomes.values())
            .for_each(|outcome| totals.add(outcome));
        totals
    }

    fn cluster(
        &self,
        before: &ClusterAnalysis,
        after: ClusterAnalysis,
        pass: &Pass,
    ) -> ClusterForecast {
        let Pass { reached, loss, .. } = pass;
        let verdicts_before =
            before.machines().map(|machine| (machine.name.clone(), machine.verdict())).collect();
        let stays = |it: &Finding| {
            !loss.is_whole && it.subject.group().is_none_or(|it| !loss.groups.contains(it))
        };
        let findings = self
            .findings_that_would_hold(before, after.findings)
            .into_iter()
            .filter(stays)
            .collect();
        let mut forecast = ClusterForecast {
            findings: marked(&before.findings, findings).collect(),
            id: after.id,
            desired_version: after.desired_version,
            groups: after.groups,
            is_skew_known: loss.is_whole || (before.is_skew_known && after.is_skew_known),
            health_checks: after.health_checks,
            verdicts_before,
            unpredicted: HashSet::new(),
            outcomes: HashMap::new(),
            edits: HashMap::new(),
            steps: Vec::new(),
        };
        let admitted = reached
            .chunk_by(|a, b| std::ptr::eq(a.admitted, b.admitted))
            .map(|same| same[0].admitted);
        let mut own: Vec<Finding> =
            admitted.filter_map(|admitted| admitted.finding(Subject::Cluster)).collect();
        match self.proposal.routes.as_ref().and_then(|routes| routes.get(&forecast.id)) {
            Some(route) if reached.iter().all(|it| it.admitted.admission.is_stored()) => {
                forecast.steps = route.steps.clone();
                own.extend(route.findings.iter().cloned());
            }
            Some(_) => {}
            None => {
                forecast.edits = effects::edits(
                    reached,
                    &forecast.groups,
                    &forecast.verdicts_before,
                    self.options.now,
                );
                add_new_groups(before, &mut forecast);
                add_deletions(loss, &mut forecast);
            }
        }
        own.extend(outcome::note(before, &mut forecast, pass, self));
        own.extend(self.avoidable(&forecast));
        own.extend(loss.findings.iter().chain(&pass.stale_images).cloned());
        forecast.findings.extend(own.into_iter().map(Compared::new));
        self.stand_ins.withdraw(&mut forecast);
        forecast
    }

    fn findings_that_would_hold(
        &self,
        before: &ClusterAnalysis,
        after: Vec<Finding>,
    ) -> Vec<Finding> {
        let is_route = self.proposal.timing() == Timing::StepByStep;
        let found_again: HashSet<Key> = after.iter().map(Finding::identity).collect();
        let mut findings = after;
        for finding in &before.findings {
            let is_carried_over = finding.evidence != Evidence::Specs
                || (is_route && finding.category() == Category::Skew);
            if is_carried_over && !found_again.contains(&finding.identity()) {
                findings.push(finding.clone());
            }
        }
        findings
    }

    fn avoidable(&self, forecast: &ClusterForecast) -> Vec<Finding> {
        if !forecast.outcomes.values().any(|outcome| outcome.replaced > 0) {
            return Vec::new();
        }
        match self.proposal.releases {
            Some(target) => avoidable::by_other_release(
                forecast,
                &self.fleet.cluster(&forecast.id),
                self.options,
                target,
            ),
            None => forecast
                .groups
                .iter()
                .filter_map(|group| avoidable::by_other_edit(forecast, group))
                .collect(),
        }
    }
}

fn marked(before: &[Finding], after: Vec<Finding>) -> impl Iterator<Item = Compared> {
    let before: HashMap<Key, &Finding> =
        before.iter().map(|finding| (finding.identity(), finding)).collect();
    after.into_iter().map(move |finding| {
        let is_preexisting =
            before.get(&finding.identity()).is_some_and(|earlier| !finding.is_worse_than(earlier));
        // What the change brings has lasted no time.
        let since = if before.contains_key(&finding.identity()) { finding.since } else { None };
        Compared { finding: finding.since(since), is_preexisting }
    })
}

fn add_new_groups(before: &ClusterAnalysis, forecast: &mut ClusterForecast) {
    let known: HashSet<_> = before.groups.iter().map(|group| &group.reference).collect();
    for group in forecast.groups.iter().filter(|group| !known.contains(&group.reference)) {
        let replicas = Difference::new(
            Path::dotted("spec.replicas"),
            None,
            group.desired_replicas.map(Value::from),
        );
        let edit = Edit {
            object: group.reference.clone(),
            change: Change::new(replicas, Sensitivity::Core),
            effect: Effect::Scale,
            file: None,
        };
        forecast.edits.entry(Some(group.reference.clone())).or_default().push(edit);
    }
}

/// Whatever else is edited of a deleted group has no effect.
fn add_deletions(loss: &Loss, forecast: &mut ClusterForecast) {
    forecast
        .edits
        .retain(|group, _| group.as_ref().is_none_or(|group| !loss.groups.contains(group)));
    for (group, edit) in &loss.edits {
        forecast.edits.entry(group.clone()).or_default().push(edit.clone());
    }
}
