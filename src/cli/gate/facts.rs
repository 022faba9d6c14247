//! Collects all that a gate may fail on in a report. In a plan, only what the change causes counts.

use std::collections::HashSet;

use super::condition::FailOn;
use super::fact::GateFact;
use crate::report::{
    Category, Cluster, Code, Edit, Effect, Finding, Group, GroupOutcome, Phase, Report, Severity,
    Verdict,
};
use crate::words;

pub fn of_report(report: &Report) -> Vec<GateFact> {
    let mut facts = Vec::new();
    for finding in &report.findings {
        facts.extend(of_finding(None, finding));
    }
    if let Some(plan) = &report.plan {
        facts.extend(of_unpredicted_edits(None, None, &plan.edits));
    }
    for cluster in &report.clusters {
        if cluster.is_deleted {
            let message = "The Cluster would be deleted, with all its Machines.".to_owned();
            facts.push(GateFact::new(FailOn::Removed, Some(cluster), [], message));
        }
        for finding in &cluster.findings {
            facts.extend(of_finding(Some(cluster), finding));
        }
        facts.extend(of_unpredicted_edits(Some(cluster), None, &cluster.edits));
        for group in &cluster.groups {
            let mut group_facts = GroupFacts { cluster, group, facts: &mut facts };
            match &group.plan {
                Some(outcome) => group_facts.add_planned(outcome),
                None => group_facts.add_current(),
            }
            facts.extend(of_unpredicted_edits(Some(cluster), Some(group), &group.edits));
        }
    }
    facts
}

/// The gate of a plan ignores the Clusters that the change does not touch.
pub fn clusters_that_count(report: &Report) -> impl Iterator<Item = &Cluster> {
    report.clusters.iter().filter(|cluster| report.plan.is_none() || cluster.is_changed)
}

fn of_finding(cluster: Option<&Cluster>, finding: &Finding) -> Option<GateFact> {
    if finding.preexisting {
        return None;
    }
    let objects = finding.object.iter().chain(&finding.group).cloned();
    let mut fact =
        GateFact::new(FailOn::Code(finding.code), cluster, objects, finding.message.clone());
    fact.possible_code = finding.possible_code;
    if let Some(condition) = condition_for_category(finding) {
        fact.conditions.insert(0, condition);
    }
    for severity in [Severity::Error, Severity::Warning] {
        if finding.severity.is_at_least(severity) {
            fact.conditions.push(FailOn::Severity(severity));
        }
    }

    if let Some(cluster) = cluster
        && let Some(name) = &finding.group
        && let Some(group) = cluster.groups.iter().find(|group| group.object() == *name)
    {
        fact.file = file_that_edits(group);
        for edit in &group.edits {
            // Whoever allows an edit that is not predicted also allows that its group is not.
            if finding.code == Code::NotPredicted && edit.effect == Effect::NotPredicted {
                fact.objects.push(edit.object.clone());
            }
        }
    }
    Some(fact)
}

/// Returns the condition that matches all findings of this kind, whatever their code.
fn condition_for_category(finding: &Finding) -> Option<FailOn> {
    if finding.is_blocker() {
        return Some(FailOn::Blocker);
    }
    if finding.is_not_predicted() {
        return Some(FailOn::Unknown);
    }
    match finding.category {
        Category::Skew if finding.severity == Severity::Error => Some(FailOn::Skew),
        Category::Stale => Some(FailOn::Stale),
        Category::Skew | Category::Blocker | Category::Notice => None,
    }
}

fn file_that_edits(group: &Group) -> Option<String> {
    group.edits.iter().find_map(|edit| edit.file.clone())
}

/// Returns one fact for each object that has edits whose effect is not predicted.
fn of_unpredicted_edits(
    cluster: Option<&Cluster>,
    group: Option<&Group>,
    edits: &[Edit],
) -> Vec<GateFact> {
    let unpredicted =
        Vec::from_iter(edits.iter().filter(|edit| edit.effect == Effect::NotPredicted));
    let mut facts = Vec::new();
    let mut seen = HashSet::new();
    for Edit { object, file, .. } in &unpredicted {
        if !seen.insert(object) {
            continue;
        }
        let mut paths = Vec::new();
        for edit in &unpredicted {
            if edit.object == *object {
                paths.push(&edit.change.path);
            }
        }
        let message = format!("The effect of {} in {object} is not predicted.", words::list(paths));
        let mut objects = vec![object.clone()];
        objects.extend(group.map(Group::object));
        let fact = GateFact::new(FailOn::Unknown, cluster, objects, message);
        facts.push(GateFact { file: file.clone(), ..fact });
    }
    facts
}

/// Adds the facts about the Machines of one group to `facts`.
struct GroupFacts<'a> {
    cluster: &'a Cluster,
    group: &'a Group,
    facts: &'a mut Vec<GateFact>,
}

impl GroupFacts<'_> {
    /// An unknown outcome adds nothing here, because the group then has a finding that says why.
    fn add_planned(&mut self, outcome: &GroupOutcome) {
        let title = self.group.title();
        if outcome.is_deleted && outcome.machines != Some(0) {
            let message = format!("{title} would be deleted, with its Machines.");
            // The deletion of a whole Cluster is one fact, and not one for each of its groups.
            if !self.cluster.is_deleted {
                self.add(FailOn::Removed, &message);
            }
            self.add_if_control_plane(&message);
            return;
        }
        if outcome.is_replaced {
            let is_count_known = outcome.machines.is_some() && outcome.autoscaler.is_none();
            let machines = if is_count_known {
                words::count(outcome.replaced, "Machine")
            } else {
                "All Machines".to_owned()
            };
            let message = format!("{machines} of {title} would be replaced.");
            self.add(FailOn::Outdated, &message);
            self.add_if_control_plane(&message);
        }
        if outcome.removed > 0 {
            let machines = words::count(outcome.removed, "Machine");
            let message = format!("{title} would lose {machines}.");
            self.add(FailOn::ScaleDown, &message);
            self.add_if_control_plane(&message);
        }
    }

    fn add_current(&mut self) {
        let title = self.group.title();
        let surplus = surplus_machines(self.group);
        if let Some(outdated) = machines_with_verdict(self.group, Verdict::Outdated) {
            let message = format!("{outdated} outdated.");
            self.add(FailOn::Outdated, &message);
            self.add_if_control_plane(&message);
        } else if surplus > 0 {
            // A rollout has surplus Machines too, so these count only if none is outdated.
            let machines = words::count(surplus, "Machine");
            let message = format!("{title} has {machines} more than its desired replicas.");
            self.add(FailOn::ScaleDown, &message);
            self.add_if_control_plane(&message);
        } else if self.group.machines.iter().any(|machine| machine.replaced_by.is_some()) {
            let message = format!("A Machine of {title} is to be replaced by remediation.");
            self.add_if_control_plane(&message);
        }
        if let Some(unknown) = machines_with_verdict(self.group, Verdict::Unknown) {
            self.add(FailOn::Unknown, &format!("It is not known whether {unknown} up to date."));
        }
    }

    /// Whatever takes a Machine from a control plane also matches `--fail-on control-plane`.
    fn add_if_control_plane(&mut self, message: &str) {
        if self.group.control_plane {
            self.add(FailOn::ControlPlane, message);
        }
    }

    fn add(&mut self, condition: FailOn, message: &str) {
        let objects = [self.group.object()];
        let fact = GateFact::new(condition, Some(self.cluster), objects, message.to_owned());
        self.facts.push(GateFact { file: file_that_edits(self.group), ..fact });
    }
}

/// Starts a sentence on the Machines that have the verdict, as in "2 Machines of X are". A group
/// without Machines has a verdict of its own.
fn machines_with_verdict(group: &Group, verdict: Verdict) -> Option<String> {
    let title = group.title();
    match group.count_with_verdict(verdict) {
        0 if group.verdict == Some(verdict) => Some(format!("{title} is")),
        0 => None,
        1 => Some(format!("1 Machine of {title} is")),
        count => Some(format!("{count} Machines of {title} are")),
    }
}

/// Counts the Machines beyond the desired replicas, without those that are already being deleted.
fn surplus_machines(group: &Group) -> usize {
    let Some(desired) = group.desired_replicas else { return 0 };
    let staying = group.machines.iter().filter(|machine| machine.phase != Phase::Draining).count();
    staying.saturating_sub(desired)
}
