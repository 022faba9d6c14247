//! Points an edit at the place where it lasts: Git, where Flux or Argo CD would undo it, or the
//! object that a Cluster is generated from.

use crate::analysis::{Code, Finding, Remark, Severity, Subject};
use crate::model::{Cluster, GitOpsOwner, GitOpsTool};
use crate::rules::commands;
use crate::rules::context::{Context, Options};
use crate::rules::coverage::gaps::Gaps;

/// Replaces a command that would be undone by one that shows where the object's source is.
pub fn redirect_to_git(finding: &mut Finding, options: &Options) {
    for remark in &finding.remarks {
        if let Remark::UndoneBy(owner) = remark
            && let Some(command) = show_source(owner, options)
        {
            finding.next = Some(command);
        }
    }
}

fn show_source(owner: &GitOpsOwner, options: &Options) -> Option<String> {
    let (resource, columns) = match owner.tool {
        GitOpsTool::FluxKustomization => (
            "kustomizations.kustomize.toolkit.fluxcd.io",
            "SOURCE:.spec.sourceRef.name,PATH:.spec.path",
        ),
        GitOpsTool::FluxHelmRelease => (
            "helmreleases.helm.toolkit.fluxcd.io",
            "CHART:.spec.chart.spec.chart,VALUES:.spec.valuesFrom",
        ),
        GitOpsTool::ArgoCd => ("applications.argoproj.io", "REPOSITORY:..repoURL,PATH:..path"),
        // Helm undoes nothing before its next upgrade, and a topology is not in Git.
        GitOpsTool::Helm | GitOpsTool::Topology => return None,
    };
    // Flux puts a slash between a namespace and a name, and Argo CD an underscore.
    let (scope, name) = match owner.name.split_once(['/', '_']) {
        Some((namespace, name)) => (format!("--namespace={namespace}"), name),
        None => ("-A".to_owned(), owner.name.as_str()),
    };
    let selector = format!("--field-selector=metadata.name={name}");
    let columns = format!("custom-columns={columns}");
    Some(commands::kubectl(options, ["get", resource, &scope, &selector, "-o", &columns]))
}

/// For a generated Cluster, says in which object to make the steps of an upgrade.
pub fn where_to_edit_version(cluster: &Cluster, options: &Options) -> Option<Finding> {
    let (source, control_plane) = (cluster.generated_from()?, cluster.control_plane()?);
    let message = format!(
        "Make each step in spec.{} of {} {}, from which {} is generated.",
        control_plane.service().version_field,
        source.kind,
        source.name,
        control_plane.reference,
    );
    let cx = Context { cluster, options, gaps: &Gaps::default() };
    let finding = Finding::new(Code::Prerequisite, Subject::Cluster, message).about(&source);
    Some(finding.severity(Severity::Info).next(cx.edit(&control_plane.reference)))
}
