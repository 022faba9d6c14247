//! Where a condition does not hold as far as is known, and may hold all the same. Unlike something
//! that could not be read, such a doubt can be allowed.

use super::condition::FailOn;
use super::fact::Fact;
use crate::report::{
    Category, Cluster, Effect, Group, ObjectName, Plan, PlanKind, Report, Verdict,
};

pub fn about(condition: FailOn, report: &Report) -> Vec<Fact> {
    let mut doubts = Vec::new();
    if let FailOn::Code(code) = condition {
        let of_fleet = report.findings.iter().map(|finding| (None, finding));
        let of_clusters = report.clusters.iter().flat_map(|cluster| {
            cluster.findings.iter().map(move |finding| (Some(cluster), finding))
        });
        for (cluster, finding) in of_fleet.chain(of_clusters) {
            if finding.may_be == Some(code) && !finding.preexisting {
                let (object, message) = (finding.object.clone(), finding.message.clone());
                doubts.push(Fact::new(condition, cluster, object, message));
            }
        }
    }
    for cluster in report.clusters.iter().filter(|it| report.plan.is_none() || it.is_changed) {
        if is_about_skew(condition) && !cluster.is_skew_known {
            doubts.push(unknown_skew(condition, cluster));
        }
        for group in &cluster.groups {
            if let Some(message) = about_group(condition, group) {
                doubts.push(Fact::new(condition, Some(cluster), [group.object()], message));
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

fn unknown_skew(condition: FailOn, cluster: &Cluster) -> Fact {
    let message = format!(
        "The skew of Cluster {} is unknown, since not all its Kubernetes versions are known.",
        cluster.title()
    );
    let mut doubt = Fact::new(condition, Some(cluster), [], message);
    doubt.conditions.push(FailOn::Unknown);
    doubt
}

fn about_group(condition: FailOn, group: &Group) -> Option<String> {
    let is_unknown = match &group.plan {
        Some(outcome) => outcome.is_unknown,
        None => group.verdict == Some(Verdict::Unknown) || group.count(Verdict::Unknown) > 0,
    };
    let mut unpredicted = group.edits.iter().filter(|edit| edit.effect == Effect::NotPredicted);
    let may_scale = unpredicted.any(|edit| edit.change.path.ends_with(".replicas"));
    let title = group.title();
    match condition {
        FailOn::ControlPlane if group.control_plane && (is_unknown || may_scale) => {
            Some(format!("Whether a Machine of {title} goes is not known."))
        }
        FailOn::ScaleDown if may_scale => Some(format!("The replicas of {title} are not known.")),
        _ => None,
    }
}

/// Where a plan has no Cluster, each object that changes may serve one that is kept elsewhere.
pub fn without_clusters(Plan { totals, edits }: &Plan) -> Vec<Fact> {
    let mut objects = Vec::from_iter(edits.iter().map(|edit| edit.object.clone()));
    objects.dedup();
    objects.extend(totals.deleted_references.iter().map(ObjectName::from));
    let mut doubts = Vec::new();
    for object in objects {
        let message = format!("No Cluster is in scope to show what the change to {object} does.");
        doubts.push(Fact::new(FailOn::Unknown, None, [object], message));
    }
    // With the wrong context or the wrong files, every manifest looks new.
    if totals.kind == PlanKind::Files && !totals.new_objects.is_empty() {
        let message = "No Cluster is in scope, and the manifests match no object.".to_owned();
        doubts.push(Fact::new(FailOn::Unknown, None, [], message));
    }
    doubts
}
