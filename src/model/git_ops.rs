//! The tool that keeps an object as its source says, and so would undo a direct edit.

use std::fmt;

use super::managers;
use super::meta::Meta;
use crate::schema::keys;
use crate::schema::kinds::GroupKind;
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

impl Tool {
    /// The tool that goes by this name as a field manager.
    pub fn of_manager(manager: &str) -> Option<Self> {
        match manager {
            "kustomize-controller" => Some(Self::FluxKustomization),
            "helm-controller" => Some(Self::FluxHelmRelease),
            "helm" => Some(Self::Helm),
            "argocd-controller" | "argocd-application-controller" => Some(Self::ArgoCd),
            _ => None,
        }
    }

    /// The tool that an object of this kind tells what to apply.
    pub fn configured_by(kind: &GroupKind) -> Option<Self> {
        match (&*kind.group, &*kind.kind) {
            ("kustomize.toolkit.fluxcd.io", "Kustomization") => Some(Self::FluxKustomization),
            ("helm.toolkit.fluxcd.io", "HelmRelease") => Some(Self::FluxHelmRelease),
            ("argoproj.io", "Application") => Some(Self::ArgoCd),
            _ => None,
        }
    }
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
        let meta = Meta::salvage(&object.sections.metadata);
        Self::of(&meta).or_else(|| Self::by_instance_label(object, &meta))
    }

    /// Before v3, Argo CD tracks its objects by a label that charts set too. So the label counts
    /// only on an object that Argo CD wrote.
    fn by_instance_label(object: &Object, meta: &Meta) -> Option<Self> {
        let name = meta.label("app.kubernetes.io/instance")?.to_owned();
        let entries = managers::entries(object);
        let is_applied_by_argo =
            entries.iter().any(|entry| Tool::of_manager(&entry.manager) == Some(Tool::ArgoCd));
        is_applied_by_argo.then_some(Self { tool: Tool::ArgoCd, name, release_namespace: None })
    }

    /// Whether `object` is the HelmRelease, the Application or the Kustomization that is this
    /// owner. A namespace counts where both state one.
    pub fn is_defined_by(&self, object: &Object) -> bool {
        if Tool::configured_by(&object.kind) != Some(self.tool) {
            return false;
        }
        // Flux's owners are spelt `namespace/name`, and Argo CD's `namespace_name`.
        let (namespace, name) = self.name.split_once(['/', '_']).unwrap_or(("", &self.name));
        name == object.name
            && (namespace == object.namespace
                || namespace.is_empty()
                || object.namespace.is_empty())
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
