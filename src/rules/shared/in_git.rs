//! Where Flux or Argo CD would undo an edit, the step is to make it in Git.

use crate::analysis::{Finding, Remark};
use crate::model::{GitOpsOwner, GitOpsTool};
use crate::rules::commands;
use crate::rules::context::Options;

/// Replaces a command that would be undone by one that shows where the object's source is.
pub fn redirect_step(finding: &mut Finding, options: &Options) {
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
    let (place, name) = match owner.name.split_once(['/', '_']) {
        Some((namespace, name)) => (format!("--namespace={namespace}"), name),
        None => ("-A".to_owned(), owner.name.as_str()),
    };
    let selector = format!("--field-selector=metadata.name={name}");
    let columns = format!("custom-columns={columns}");
    Some(commands::kubectl(options, ["get", resource, &place, &selector, "-o", &columns]))
}
