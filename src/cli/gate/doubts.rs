//! Finds the doubts of a gate: the places where a `--fail-on` condition may hold, but is not known
//! to. `--allow` can excuse a doubt, whereas it never excuses an object that could not be read.

use super::condition::FailOn;
use super::fact::GateFact;
use super::facts;
use crate::report::{
    Category, Cluster, Code, Edit, Effect, Group, ObjectName, Plan, PlanKind, Report, Verdict,
};

pub fn of_condition(condition: FailOn, report: &Report) -> Vec<GateFact> {
    let mut doubts = match condition {
        FailOn::Code(code) => uncertain_findings(code, report),
        _ => Vec::new(),
    };
    for cluster in facts::clusters_that_count(report) {
        if is_about_skew(condition) && !cluster.is_skew_known {
            doubts.push(unknown_skew(condition, cluster));
        }
        for group in &cluster.groups {
            if let Some(message) = doubt_about_group(condition, group) {
                doubts.push(GateFact::new(condition, Some(cluster), [group.object()], message));
            }
        }
    }
    doubts
}

/// Finds the findings that would have `code` if they were certain, such as a write that may be
/// refused.
fn uncertain_findings(code: Code, report: &Report) -> Vec<GateFact> {
    let mut findings_by_cluster = vec![(None, &report.findings)];
    for cluster in &report.clusters {
        findings_by_cluster.push((Some(cluster), &cluster.findings));
    }
    let mut doubts = Vec::new();
    for (cluster, findings) in findings_by_cluster {
        for finding in findings {
            if finding.possible_code == Some(code) && !finding.preexisting {
                let (object, message) = (finding.object.clone(), finding.message.clone());
                doubts.push(GateFact::new(FailOn::Code(code), cluster, object, message));
            }
        }
    }
    doubts
}

fn is_about_skew(condition: FailOn) -> bool {
    match condition {
        FailOn::Code(code) => code.definition().category == Category::Skew,
        other => other == FailOn::Skew,
    }
}

fn unknown_skew(condition: FailOn, cluster: &Cluster) -> GateFact {
    let message = format!(
        "The skew of Cluster {} is unknown, since not all its Kubernetes versions are known.",
        cluster.title()
    );
    let mut doubt = GateFact::new(condition, Some(cluster), [], message);
    // `--allow unknown` covers this doubt too.
    doubt.conditions.push(FailOn::Unknown);
    doubt
}

/// Says why `condition` may hold for the group, or returns None if there is no doubt.
fn doubt_about_group(condition: FailOn, group: &Group) -> Option<String> {
    let is_unknown = match &group.plan {
        Some(planned) => planned.is_unknown,
        None => {
            group.verdict == Some(Verdict::Unknown)
                || group.count_with_verdict(Verdict::Unknown) > 0
        }
    };
    let may_scale = group.edits.iter().any(is_unpredicted_scaling);
    let title = group.title();
    match condition {
        FailOn::ControlPlane if group.control_plane && (is_unknown || may_scale) => {
            Some(format!("It is not known whether a Machine of {title} is replaced or removed."))
        }
        FailOn::ScaleDown if may_scale => {
            Some(format!("It is not known how many replicas {title} would have."))
        }
        _ => None,
    }
}

fn is_unpredicted_scaling(edit: &Edit) -> bool {
    edit.effect == Effect::NotPredicted && edit.change.path.ends_with(".replicas")
}

/// If a plan has no Cluster, each object that it changes may be used by a Cluster whose manifests
/// are kept elsewhere.
pub fn of_plan_without_clusters(Plan { totals, edits }: &Plan) -> Vec<GateFact> {
    let mut changed = Vec::from_iter(edits.iter().map(|edit| edit.object.clone()));
    changed.dedup();
    changed.extend(totals.deleted_references.iter().map(ObjectName::from));
    let mut doubts = Vec::new();
    for object in changed {
        let message = format!(
            "No Cluster was found, so it is not known what the change to {object} would do."
        );
        doubts.push(GateFact::new(FailOn::Unknown, None, [object], message));
    }
    // With the wrong context or the wrong files, every manifest looks new.
    if totals.kind == PlanKind::Files && !totals.new_objects.is_empty() {
        let message =
            "No Cluster was found, and no manifest matches an existing object.".to_owned();
        doubts.push(GateFact::new(FailOn::Unknown, None, [], message));
    }
    doubts
}
