//! The tool that keeps an object as its source says, and so would undo a direct edit.

use std::fmt;

use super::meta::Meta;
use crate::schema::keys;
use crate::store::Object;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitOpsOwner {
    pub tool: Tool,
    pub name: String,
    /// Of a Helm release, whose name alone is not unique.
    release_namespace: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Topology,
    FluxHelmRelease,
    FluxKustomization,
    ArgoCd,
    Helm,
}

impl GitOpsOwner {
    /// The nearest one: Flux's HelmRelease also leaves Helm's marks, and a topology copies its
    /// Cluster's.
    pub fn of(meta: &Meta) -> Option<Self> {
        let topology = meta
            .label(keys::TOPOLOGY_OWNED)
            .map(|_| meta.label(keys::CLUSTER_NAME).unwrap_or_default());
        let tracked = meta.annotation(keys::ARGO_TRACKING_ID).and_then(|id| id.split(':').next());
        let names = [
            (Tool::Topology, topology.map(str::to_owned)),
            (Tool::FluxHelmRelease, flux_object(meta, "helm")),
            (Tool::FluxKustomization, flux_object(meta, "kustomize")),
            (
                Tool::ArgoCd,
                tracked.or(meta.label("argocd.argoproj.io/instance")).map(str::to_owned),
            ),
            (Tool::Helm, meta.annotation("meta.helm.sh/release-name").map(str::to_owned)),
        ];
        let (tool, name) = names.into_iter().find_map(|(tool, name)| Some((tool, name?)))?;
        let release_namespace =
            meta.annotation("meta.helm.sh/release-namespace").filter(|_| tool == Tool::Helm);
        Some(Self { tool, name, release_namespace: release_namespace.map(str::to_owned) })
    }

    /// For an object of any kind.
    pub fn of_object(object: &Object) -> Option<Self> {
        Self::of(&Meta::salvage(&object.sections.metadata))
    }

    pub fn warning(&self) -> String {
        format!(
            "Make the change at its source: {self} manages the object and would undo a direct edit"
        )
    }
}

fn flux_object(meta: &Meta, group: &str) -> Option<String> {
    let name = meta.label(&format!("{group}.toolkit.fluxcd.io/name"))?;
    match meta.label(&format!("{group}.toolkit.fluxcd.io/namespace")) {
        Some(namespace) => Some(format!("{namespace}/{name}")),
        None => Some(name.to_owned()),
    }
}

impl fmt::Display for GitOpsOwner {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let tool = match self.tool {
            Tool::Topology => "the topology of Cluster",
            Tool::FluxHelmRelease => "Flux HelmRelease",
            Tool::FluxKustomization => "Flux Kustomization",
            Tool::ArgoCd => "Argo CD application",
            Tool::Helm => "Helm release",
        };
        write!(f, "{tool} {}", self.name)
    }
}
