//! Narrows an analysis to one group or one Machine. The whole Cluster is judged first, and only
//! then is everything dropped that does not concern the focus, so that pages, gates and `--wait`
//! agree.

use super::cluster::{Analysis, ClusterAnalysis};
use super::codes::{Category, Code, Severity};
use super::finding::{Finding, Subject};
use super::focus::Focus;
use super::forecast::{ClusterForecast, Forecast};
use super::group::{GroupAnalysis, RunningVersion};
use super::health::HealthCheckAnalysis;
use super::history::History;
use super::judgement::Verdict;
use super::machine::{InPlace, MachineAnalysis, Phase};
use super::outcome::{GroupOutcome, Totals};
use super::unfinished::{MachineWork, Unfinished, UnfinishedItem};
use crate::schema::kinds;

impl Analysis {
    pub fn narrowed(mut self, focus: Option<Focus>) -> Self {
        let Some(mut focus) = focus else { return self };
        for cluster in &mut self.clusters {
            focus.narrow_cluster(cluster);
            focus.narrow_unfinished(cluster);
        }
        Self { focus: Some(focus), ..self }
    }
}

impl Forecast {
    pub fn narrowed(mut self, focus: Option<Focus>) -> Self {
        let Some(mut focus) = focus else { return self };
        self.totals = without_machine_counts(self.totals);
        for cluster in &mut self.clusters {
            focus.narrow_cluster(&mut cluster.analysis);
            cluster
                .steps
                .retain(|step| step.group.as_ref().is_none_or(|group| *group == focus.group));

            let Some(mut outcome) = cluster.outcomes.get(&focus.group).cloned() else { continue };
            if focus.machine.is_some() {
                outcome = outcome_of_only_machine(cluster, &outcome);
            }
            self.totals.add(&outcome);
            cluster.outcomes.insert(focus.group.clone(), outcome);
        }
        Self { focus: Some(focus), ..self }
    }
}

impl History {
    pub fn narrowed(mut self, focus: Option<&Focus>) -> Self {
        let Some(focus) = focus else { return self };
        if let Some(gone) = &mut self.gone {
            gone.groups.retain(|lost| lost.group.reference == focus.group);
        }
        let Some(name) = &focus.machine else { return self };
        for events in self.events.values_mut() {
            events.retain(|event| {
                event.machines.contains(name) || event.updated_in_place.contains(name)
            });
        }
        if let Some(gone) = &mut self.gone {
            for lost in &mut gone.groups {
                lost.group.machines.retain(|machine| machine.name == *name);
            }
        }
        self
    }
}

impl Focus {
    fn narrow_cluster(&mut self, cluster: &mut ClusterAnalysis) {
        self.narrow_groups(&mut cluster.groups);
        cluster.findings.retain(|finding| self.keeps(finding, &cluster.groups));
        keep_covering_checks(&mut cluster.health_checks, &cluster.groups);
    }

    fn narrow_groups(&mut self, groups: &mut Vec<GroupAnalysis>) {
        groups.retain(|group| group.reference == self.group);
        let (Some(name), Some(group)) = (&self.machine, groups.first_mut()) else { return };
        self.ahead = machines_ahead_of(group, name);
        group.machines.retain(|machine| machine.name == *name);
        group.running = Vec::from_iter(group.machines.first().and_then(running_version));
        group.cost = None;
    }

    /// Whether the finding concerns the focus. `groups` must be narrowed already.
    fn keeps(&self, finding: &Finding, groups: &[GroupAnalysis]) -> bool {
        if finding.code == Code::Unreadable && finding.severity != Severity::Info {
            return true;
        }
        let is_blocker = finding.category() == Category::Blocker;
        // A group that waits for its turn is held up by whatever blocks the other groups.
        let is_held_up = is_blocker && groups.iter().any(|group| group.wait.is_some());
        let is_of_other_group = finding.subject.group().is_some_and(|group| *group != self.group);
        if is_of_other_group && !is_held_up {
            return false;
        }

        let Some(name) = &self.machine else { return true };
        let concerned = machines_concerned(finding);
        if concerned.contains(&name.as_str()) {
            return true;
        }
        if is_blocker {
            return only_machine(groups).and_then(work_left).is_some();
        }
        concerned.is_empty()
    }

    /// The Cluster's groups and findings must be narrowed already.
    fn narrow_unfinished(&self, cluster: &mut ClusterAnalysis) {
        let has_topology_failed = has_finding(cluster, Code::TopologyFailed);
        let is_unreachable = has_finding(cluster, Code::Unreachable);
        cluster.unfinished.retain(|pending| match (pending.subject.group(), &pending.what) {
            (Some(group), _) => *group == self.group,
            // A topology is not reconciled for as long as any of its groups awaits a version.
            (None, Unfinished::TopologyNotReconciled(_)) => has_topology_failed,
            // Any one group can keep a Cluster from being available.
            (None, Unfinished::ClusterNotAvailable(_)) => is_unreachable,
            (None, _) => true,
        });
        if self.machine.is_none() {
            return;
        }

        let Some(machine) = only_machine(&cluster.groups) else {
            cluster.unfinished.clear();
            return;
        };
        // Where a Machine's verdict is unknown, the status of its group decides whether it is
        // finished.
        if machine.verdict() != Verdict::Unknown {
            cluster.unfinished.retain(|pending| {
                pending.subject.group().is_none()
                    || matches!(pending.what, Unfinished::GroupDeleting)
            });
        }
        if let Some(work) = work_left(machine) {
            let what = Unfinished::Machine(machine.name.clone(), work);
            cluster.unfinished.push(UnfinishedItem { subject: Subject::Cluster, what });
        }
    }
}

/// Returns the Machine that is left once `groups` are narrowed to it.
fn has_finding(cluster: &ClusterAnalysis, code: Code) -> bool {
    cluster.findings.iter().any(|finding| finding.code == code)
}
fn only_machine(groups: &[GroupAnalysis]) -> Option<&MachineAnalysis> {
    groups.first()?.machines.first()
}

fn machines_ahead_of(group: &GroupAnalysis, name: &str) -> Vec<String> {
    let Some(machine) = group.machines.iter().find(|machine| machine.name == name) else {
        return Vec::new();
    };
    let Some(own_rank) = machine.deletion_rank else { return Vec::new() };
    let mut ahead = Vec::new();
    for other in &group.machines {
        if let Some(rank) = other.deletion_rank
            && rank.latest < own_rank.earliest
        {
            ahead.push((rank.earliest, &other.name));
        }
    }
    ahead.sort_by_key(|(earliest, _)| *earliest);
    ahead.into_iter().map(|(_, name)| name.clone()).collect()
}

fn running_version(machine: &MachineAnalysis) -> Option<RunningVersion> {
    machine.node.as_ref()?;
    let version = machine.kubelet_version.as_ref().or(machine.version.as_ref())?;
    Some(RunningVersion { version: version.clone(), count: 1 })
}

/// The Machines that are the finding's subject, or that it blames.
fn machines_concerned(finding: &Finding) -> Vec<&str> {
    let mut names = Vec::from_iter(finding.subject.machines().iter().map(String::as_str));
    for object in finding.object.iter().chain(&finding.below) {
        if object.kind == kinds::MACHINE {
            names.push(&object.name);
        }
    }
    names
}

fn keep_covering_checks(checks: &mut Vec<HealthCheckAnalysis>, groups: &[GroupAnalysis]) {
    let machines = groups.iter().flat_map(|group| &group.machines);
    let covering = Vec::from_iter(machines.flat_map(|machine| &machine.health_checks));
    checks.retain(|check| covering.contains(&&check.name));
}

fn work_left(machine: &MachineAnalysis) -> Option<MachineWork> {
    match machine.phase {
        Phase::Draining => Some(MachineWork::Deletion),
        Phase::Starting => Some(MachineWork::Startup),
        _ if matches!(machine.in_place, Some(InPlace::Due | InPlace::Updating)) => {
            Some(MachineWork::InPlaceUpdate)
        }
        _ if machine.is_outdated() || machine.replaced_by.is_some() => {
            Some(MachineWork::Replacement)
        }
        _ if machine.observed.not_ready.is_some() => Some(MachineWork::Recovery),
        Phase::Done | Phase::Waiting | Phase::Unreported => None,
    }
}

/// Returns the share of a group's outcome that falls on the one Machine left in `cluster`.
fn outcome_of_only_machine(cluster: &ClusterForecast, of_group: &GroupOutcome) -> GroupOutcome {
    let mut outcome = GroupOutcome { machines: Some(1), ..GroupOutcome::default() };
    if of_group.is_deleted {
        return GroupOutcome { removed: 1, is_deleted: true, ..outcome };
    }
    if let Some(machine) = only_machine(&cluster.analysis.groups) {
        outcome.count(cluster.fate(machine), 1);
    }
    outcome
}

/// Resets all that [`Totals::add`] counts.
fn without_machine_counts(totals: Totals) -> Totals {
    Totals {
        replaced: 0,
        updated_in_place: 0,
        unknown: 0,
        added: 0,
        removed: 0,
        deleted: 0,
        already_outdated: 0,
        groups_deleted: 0,
        ..totals
    }
}
