//! A Cluster that is generated from another object, which is the one to edit.

use crate::analysis::{Code, Finding, Severity, Subject};
use crate::model::Cluster;
use crate::rules::context::{Context, Options};
use crate::rules::coverage::gaps::Gaps;

/// Where to make the steps of an upgrade.
pub fn edit_of_source(cluster: &Cluster, options: &Options) -> Option<Finding> {
    let (source, control_plane) = (cluster.generated_from()?, cluster.control_plane()?);
    let says = format!(
        "Make each step in spec.{} of {} {}, from which {} is generated.",
        control_plane.service().version_field,
        source.kind,
        source.name,
        control_plane.reference,
    );
    let cx = Context { cluster, options, gaps: &Gaps::default() };
    let finding = Finding::new(Code::Prerequisite, Subject::Cluster, says).about(&source);
    Some(finding.severity(Severity::Info).next(cx.edit(&control_plane.reference)))
}
