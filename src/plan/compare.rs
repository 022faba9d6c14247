//! Sets the analysis after a change beside the one before. It changes no verdict.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use serde_json::Value;

use super::admission::{self, Admission, Admitted};
use super::proposal::Proposal;
use super::reach::Reached;
use super::{avoidable, effects, totals};
use crate::analysis::{
    Analysis, Cause, Change, ClusterAnalysis, ClusterForecast, Code, Compared, Edit, Effect, Finding, Forecast,
    GroupAnalysis, Key, MachineAnalysis, Subject, Totals, Verdict,
};
use crate::model::Fleet;
use crate::rules::Options;
use crate::schema::secrets::Sensitivity;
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
}

impl Plan<'_> {
    /// `reached` has an entry for each Cluster, as both analyses do.
    pub fn compare(&self, before: Analysis, after: Analysis, reached: Vec<Vec<Reached>>) -> Forecast {
        let pairs = before.clusters.par_iter().zip(after.clusters).zip(&reached);
        let clusters: Vec<ClusterForecast> =
            pairs.map(|((before, after), reached)| self.cluster(before, after, reached)).collect();

        let used: HashSet<*const Admitted> =
            reached.iter().flatten().map(|it| std::ptr::from_ref(it.admitted)).collect();
        let (used, mut unused): (Vec<&Admitted>, Vec<_>) =
            self.edits.iter().partition(|it| used.contains(&std::ptr::from_ref(*it)));
        // What no Cluster in a narrowed scope uses may well be another's.
        let elsewhere = if self.scope.is_narrowed() { std::mem::take(&mut unused).len() } else { 0 };
        let count = |test: fn(&Admission) -> bool| used.iter().chain(&unused).filter(|it| test(&it.admission)).count();
        let refused_creations = admission::refused_creations(self.options, self.proposal);
        let mut totals = Totals {
            refused: count(Admission::is_refused) + refused_creations.len(),
            may_be_refused: count(Admission::may_be_refused),
            new_objects: self.proposal.new_objects.clone(),
            skipped_objects: self.proposal.skipped_objects + elsewhere,
            assumptions: self.proposal.assumptions.clone(),
            ..Totals::default()
        };
        for ((before, forecast), reached) in before.clusters.iter().zip(&clusters).zip(&reached) {
            totals::add(&mut totals, before, forecast, reached);
        }

        let own =
            self.proposal.findings.iter().cloned().chain(unused.iter().filter_map(|it| it.finding(Subject::Fleet)));
        // What could not be seen before the change limits the comparison too.
        let old = before.findings.iter().map(|it| Compared { finding: it.clone(), is_preexisting: true });
        let new = marked(&before.findings, after.findings).filter(|it| !it.is_preexisting);
        let findings = old.chain(new).chain(own.chain(refused_creations).map(Compared::new)).collect();
        let edits = unused.iter().flat_map(|it| it.edit.fields.iter().map(|field| effects::outside_groups(it, field)));
        Forecast {
            at: before.at,
            installation: before.installation,
            totals,
            findings,
            edits: edits.collect(),
            clusters,
        }
    }

    fn cluster(&self, before: &ClusterAnalysis, after: ClusterAnalysis, reached: &[Reached]) -> ClusterForecast {
        let verdicts_before = before.machines().map(|machine| (machine.name.clone(), machine.verdict())).collect();
        let mut forecast = ClusterForecast {
            findings: marked(&before.findings, self.findings_that_would_hold(before, after.findings)).collect(),
            id: after.id,
            desired_version: after.desired_version,
            groups: after.groups,
            is_skew_known: before.is_skew_known && after.is_skew_known,
            health_checks: after.health_checks,
            verdicts_before,
            unpredicted: HashSet::new(),
            edits: HashMap::new(),
            steps: Vec::new(),
        };
        let admitted = reached.chunk_by(|a, b| std::ptr::eq(a.admitted, b.admitted)).map(|same| same[0].admitted);
        let mut own: Vec<Finding> = admitted.filter_map(|admitted| admitted.finding(Subject::Cluster)).collect();
        match self.proposal.routes.as_ref().and_then(|routes| routes.get(&forecast.id)) {
            Some(route) if reached.iter().all(|it| it.admitted.admission.lasts()) => {
                forecast.steps = route.steps.clone();
                own.extend(route.findings.iter().cloned());
            }
            Some(_) => {}
            None => {
                forecast.edits = effects::edits(reached, &forecast.groups, &forecast.verdicts_before, self.options.now);
                add_new_groups(before, &mut forecast);
            }
        }
        own.extend(self.avoidable(&forecast));
        own.extend(note_unpredicted(&mut forecast));
        forecast.findings.extend(own.into_iter().map(Compared::new));
        forecast
    }

    fn findings_that_would_hold(&self, before: &ClusterAnalysis, after: Vec<Finding>) -> Vec<Finding> {
        // On a route, the specs are never at the goal while the Machines are as they are now.
        if self.proposal.goes_step_by_step() {
            return before.findings.clone();
        }
        // These compare specs with what a controller did, and no controller has seen the changed ones.
        const OBSERVED: [Code; 5] =
            [Code::ControllerDisagrees, Code::RolloutLoop, Code::StaleStatus, Code::Stalled, Code::StartupLoop];
        let is_observed = |it: &Finding| OBSERVED.contains(&it.code);
        let observed = before.findings.iter().filter(|finding| is_observed(finding)).cloned();
        // What could not be seen before the change is not seen after it.
        let found_again: HashSet<Key> = after.iter().map(Finding::identity).collect();
        let unseen =
            before.findings.iter().filter(|it| it.code == Code::Unreadable && !found_again.contains(&it.identity()));
        after.into_iter().filter(|finding| !is_observed(finding)).chain(observed).chain(unseen.cloned()).collect()
    }

    fn avoidable(&self, forecast: &ClusterForecast) -> Vec<Finding> {
        if !forecast.machines().any(|machine| forecast.becomes(machine, Verdict::Outdated)) {
            return Vec::new();
        }
        match self.proposal.releases {
            Some(target) => {
                avoidable::by_other_release(forecast, &self.fleet.cluster(&forecast.id), self.options, target)
            }
            None => forecast.groups.iter().filter_map(|group| avoidable::by_other_edit(forecast, group)).collect(),
        }
    }
}

fn marked(before: &[Finding], after: Vec<Finding>) -> impl Iterator<Item = Compared> {
    let before: HashMap<Key, &Finding> = before.iter().map(|finding| (finding.identity(), finding)).collect();
    after.into_iter().map(move |finding| {
        let is_preexisting = before.get(&finding.identity()).is_some_and(|earlier| !finding.is_worse_than(earlier));
        Compared { finding, is_preexisting }
    })
}

fn add_new_groups(before: &ClusterAnalysis, forecast: &mut ClusterForecast) {
    let known: HashSet<_> = before.groups.iter().map(|group| &group.reference).collect();
    for group in forecast.groups.iter().filter(|group| !known.contains(&group.reference)) {
        let replicas = Difference::new(Path::dotted("spec.replicas"), None, group.desired_replicas.map(Value::from));
        let edit = Edit {
            object: group.reference.clone(),
            change: Change::new(replicas, Sensitivity::Core),
            effect: Effect::Scale,
        };
        forecast.edits.entry(Some(group.reference.clone())).or_default().push(edit);
    }
}

/// Notes the unknown Machines that the change reaches, and gives a finding for each group of them.
fn note_unpredicted(forecast: &mut ClusterForecast) -> Vec<Finding> {
    let stepped: HashSet<_> = forecast.steps.iter().filter_map(|step| step.group.as_ref()).collect();
    let (mut names, mut findings) = (HashSet::new(), Vec::new());
    for group in &forecast.groups {
        let mut edits = forecast.edits.get(&Some(group.reference.clone())).into_iter().flatten();
        let is_reached = stepped.contains(&group.reference)
            || edits.any(|it| matches!(it.effect, Effect::NotPredicted | Effect::Replace));
        let is_open = |machine: &&MachineAnalysis| {
            let Some(doubt) = machine.judgement.open_doubt() else { return false };
            is_reached || doubt.cause() == Cause::NotPredicted || forecast.becomes(machine, Verdict::Unknown)
        };
        let open: Vec<&MachineAnalysis> = group.machines.iter().filter(is_open).collect();
        findings.extend(open.first().and_then(|machine| not_predicted(group, machine)));
        names.extend(open.into_iter().map(|machine| machine.name.clone()));
    }
    forecast.unpredicted = names;
    findings
}

fn not_predicted(GroupAnalysis { reference, .. }: &GroupAnalysis, machine: &MachineAnalysis) -> Option<Finding> {
    let says = format!("What happens to {reference} is not predicted: {}.", machine.judgement.open_doubt()?);
    Some(Finding::new(Code::NotPredicted, Subject::Group(reference.clone()), says).about(reference))
}
