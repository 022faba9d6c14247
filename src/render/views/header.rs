//! The lines that most pages start with: the subject, the release of Cluster API, and the findings
//! that belong to no Cluster.

use super::findings;
use super::options::ViewOptions;
use crate::render::page::{Block, Tone};
use crate::report::{Cluster, Report};
use crate::schema::installation::{Installation, ReleaseSource};

pub fn with_answer(answer: Block, report: &Report, options: ViewOptions) -> Vec<Block> {
    let mut blocks = vec![answer];
    blocks.extend(release_and_findings(report, options));
    blocks
}

pub fn release_and_findings(report: &Report, options: ViewOptions) -> Vec<Block> {
    let mut blocks = vec![Block::plain(release(report)), Block::BlankLine];
    blocks.extend(findings::list(&report.findings, options));
    blocks.push(Block::BlankLine);
    blocks
}

/// A plan names the release at its end instead, together with all else that it takes for granted.
pub fn release_and_assumptions(report: &Report) -> Block {
    let mut blocks = vec![Block::plain(release(report))];
    if let Some(plan) = &report.plan {
        for assumption in &plan.totals.assumptions {
            blocks.push(Block::item(Tone::Plain, "assumed", assumption));
        }
    }
    Block::Aside("What this plan assumes", blocks)
}

/// Names what a page with one Cluster is about: that Cluster, or one of its groups or Machines.
pub fn subject(report: &Report, cluster: &Cluster) -> String {
    let cluster = format!("Cluster {}", cluster.title());
    let Some(focus) = &report.focus else { return cluster };
    match &focus.machine {
        Some(machine) => format!("Machine {machine} of {cluster}"),
        None => format!("{} of {cluster}", focus.group),
    }
}

/// Names the releases whose rules the report follows, and says how they are known.
pub fn release(report: &Report) -> String {
    let Installation { core, control_plane, providers } = report.cluster_api;
    let core = format!("{}, from {}", core.releases, source(core.source));
    let kubeadm = format!("{}, from {}", control_plane.releases, source(control_plane.source));
    let mut line = format!("Cluster API {core}");
    if kubeadm != core {
        line += &format!("; kubeadm control plane {kubeadm}");
    }
    for provider in providers.iter() {
        if provider.source == ReleaseSource::Manifests {
            line += &format!("; {} {}, assumed", provider.name, provider.releases);
        } else if provider.source.names_the_release() {
            line += &format!("; {} {}", provider.name, provider.releases);
        }
    }
    line
}

fn source(source: ReleaseSource) -> &'static str {
    match source {
        ReleaseSource::Flag => "--capi-version",
        ReleaseSource::ControllerImage => "the controller's image",
        ReleaseSource::ProviderInventory => "clusterctl's inventory",
        ReleaseSource::Operator => "the Cluster API Operator",
        ReleaseSource::CrdAnnotation => "the CRD's annotation",
        ReleaseSource::CrdVersions => "the CRD's versions",
        ReleaseSource::ApiDiscovery => "the API versions served",
        ReleaseSource::ObjectTraces => "the fields that its controllers wrote",
        ReleaseSource::Manifests => "the manifests",
    }
}
