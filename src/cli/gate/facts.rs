//! All that a gate may stop at in a report. In a plan, only what the change brings counts.

use std::collections::HashSet;

use super::condition::FailOn;
use super::fact::Fact;
use crate::report::{
    Category, Cluster, Code, Edit, Effect, Finding, Group, Outcome, Phase, Report, Severity,
    Verdict,
};
use crate::words;

pub fn of_report(report: &Report) -> Vec<Fact> {
    let mut facts = Vec::new();
    facts.extend(report.findings.iter().filter_map(|finding| of_finding(None, finding)));
    if let Some(plan) = &report.plan {
        facts.extend(of_edits(None, None, &plan.edits));
    }
    for cluster in &report.clusters {
        if cluster.is_deleted {
            let message = "The Cluster would be deleted, with all its Machines.".to_owned();
            facts.push(Fact::new(FailOn::Removed, Some(cluster), [], message));
        }
        facts.extend(cluster.findings.iter().filter_map(|it| of_finding(Some(cluster), it)));
        facts.extend(of_edits(Some(cluster), None, &cluster.edits));
        for group in &cluster.groups {
            let matches = match &group.plan {
                Some(outcome) => of_outcome(cluster, group, outcome),
                None => of_group(group),
            };
            for (condition, message) in matches {
                let file = group.edits.iter().find_map(|edit| edit.file.clone());
                facts.push(Fact {
                    file,
                    ..Fact::new(condition, Some(cluster), [group.object()], message)
                });
            }
            facts.extend(of_edits(Some(cluster), Some(group), &group.edits));
        }
    }
    facts
}

fn of_finding(cluster: Option<&Cluster>, finding: &Finding) -> Option<Fact> {
    if finding.preexisting {
        return None;
    }
    let objects = finding.object.iter().chain(&finding.group).cloned();
    let mut fact = Fact::new(FailOn::Code(finding.code), cluster, objects, finding.message.clone());
    fact.conditions.splice(0..0, sort_of(finding));
    fact.may_be = finding.may_be;
    for severity in [Severity::Error, Severity::Warning] {
        if finding.severity.is_at_least(severity) {
            fact.conditions.push(FailOn::Severity(severity));
        }
    }

    let groups = cluster.into_iter().flat_map(|cluster| &cluster.groups);
    let group = groups.into_iter().find(|group| Some(group.object()) == finding.group);
    for edit in group.into_iter().flat_map(|group| &group.edits) {
        fact.file = fact.file.or(edit.file.clone());
        // Whoever accepts an edit that is not predicted accepts that its group is not.
        if finding.code == Code::NotPredicted && edit.effect == Effect::NotPredicted {
            fact.objects.push(edit.object.clone());
        }
    }
    Some(fact)
}

/// The condition that takes findings of this sort, whatever their code.
fn sort_of(finding: &Finding) -> Option<FailOn> {
    match finding.category {
        _ if finding.is_blocker() => Some(FailOn::Blocker),
        _ if finding.is_not_predicted() => Some(FailOn::Unknown),
        Category::Skew if finding.severity == Severity::Error => Some(FailOn::Skew),
        Category::Stale => Some(FailOn::Stale),
        Category::Skew | Category::Blocker | Category::Notice => None,
    }
}

/// One fact for each object that has edits which are not predicted.
fn of_edits(cluster: Option<&Cluster>, group: Option<&Group>, edits: &[Edit]) -> Vec<Fact> {
    let unpredicted = || edits.iter().filter(|edit| edit.effect == Effect::NotPredicted);
    let (mut facts, mut seen) = (Vec::new(), HashSet::new());
    for Edit { object, file, .. } in unpredicted() {
        if !seen.insert(object) {
            continue;
        }
        let paths = unpredicted().filter(|it| it.object == *object).map(|it| &it.change.path);
        let message = format!("The effect of {} in {object} is not predicted.", words::list(paths));
        let objects = [object.clone()].into_iter().chain(group.map(Group::object));
        facts.push(Fact {
            file: file.clone(),
            ..Fact::new(FailOn::Unknown, cluster, objects, message)
        });
    }
    facts
}

/// A group whose outcome is unknown has a finding that says why.
fn of_outcome(cluster: &Cluster, group: &Group, outcome: &Outcome) -> Vec<(FailOn, String)> {
    let (title, mut matches) = (group.title(), Vec::new());
    let machines = |count: usize| match outcome.machines {
        Some(_) if outcome.autoscaler.is_none() => words::count(count, "Machine"),
        _ => "All Machines".to_owned(),
    };
    if outcome.is_deleted && outcome.machines != Some(0) {
        let message = format!("{title} would be deleted, with its Machines.");
        if !cluster.is_deleted {
            matches.push((FailOn::Removed, message.clone()));
        }
        if group.control_plane {
            matches.push((FailOn::ControlPlane, message));
        }
        return matches;
    }
    if outcome.is_replaced {
        let message = format!("{} of {title} would be replaced.", machines(outcome.replaced));
        matches.extend(also_for_control_plane(FailOn::Outdated, group, message));
    }
    if outcome.removed > 0 {
        let message = format!("{title} would lose {}.", words::count(outcome.removed, "Machine"));
        matches.extend(also_for_control_plane(FailOn::ScaleDown, group, message));
    }
    matches
}

fn of_group(group: &Group) -> Vec<(FailOn, String)> {
    let (title, mut matches) = (group.title(), Vec::new());
    let with_verdict = |verdict: Verdict| match group.count(verdict) {
        0 if group.verdict == Some(verdict) => Some(title.clone()),
        0 => None,
        count => Some(format!("{} of {title}", words::count(count, "Machine"))),
    };
    if let Some(outdated) = with_verdict(Verdict::Outdated) {
        let message = format!("The verdict on {outdated} is outdated.");
        matches.extend(also_for_control_plane(FailOn::Outdated, group, message));
    } else if let Some(surplus) = surplus(group) {
        let message =
            format!("{title} has {} above its replicas.", words::count(surplus, "Machine"));
        matches.extend(also_for_control_plane(FailOn::ScaleDown, group, message));
    } else if group.control_plane && group.machines.iter().any(|it| it.replaced_by.is_some()) {
        let message = format!("A health check has a Machine of {title} replaced.");
        matches.push((FailOn::ControlPlane, message));
    }
    if let Some(unknown) = with_verdict(Verdict::Unknown) {
        matches.push((FailOn::Unknown, format!("The verdict on {unknown} is unknown.")));
    }
    matches
}

/// For a group that is not rolling, and so has no Machine above its replicas for that.
fn surplus(group: &Group) -> Option<usize> {
    let staying = group.machines.iter().filter(|it| it.phase != Phase::Draining).count();
    staying.checked_sub(group.desired_replicas?).filter(|surplus| *surplus > 0)
}

fn also_for_control_plane(
    condition: FailOn,
    group: &Group,
    message: String,
) -> Vec<(FailOn, String)> {
    let mut matches = vec![(condition, message.clone())];
    if group.control_plane {
        matches.push((FailOn::ControlPlane, message));
    }
    matches
}
