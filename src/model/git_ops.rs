//! The tool that keeps an object as its source says, and so would undo a direct edit.

use std::fmt;

use super::managers;
use super::meta::Meta;
use crate::schema::keys;
use crate::schema::kinds::GroupKind;
use crate::store::Object;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitOpsOwner {
    pub tool: GitOpsTool,
    pub name: String,
    /// Only a Helm release has this, since its name alone is not unique.
    release_namespace: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GitOpsTool {
    Topology,
    FluxHelmRelease,
    FluxKustomization,
    ArgoCd,
    Helm,
}

impl GitOpsTool {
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

    /// The tool that is told what to apply by objects of this kind.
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
    /// Finds the nearest owner. The order matters, because a topology copies its Cluster's marks,
    /// and Flux's HelmRelease also leaves those of Helm.
    pub fn of(meta: &Meta) -> Option<Self> {
        if meta.label(keys::TOPOLOGY_OWNED).is_some() {
            let cluster = meta.label(keys::CLUSTER_NAME).unwrap_or_default();
            return Some(Self::new(GitOpsTool::Topology, cluster));
        }
        if let Some(name) = flux_object(meta, "helm") {
            return Some(Self::new(GitOpsTool::FluxHelmRelease, name));
        }
        if let Some(name) = flux_object(meta, "kustomize") {
            return Some(Self::new(GitOpsTool::FluxKustomization, name));
        }
        if let Some(name) = argo_application(meta) {
            return Some(Self::new(GitOpsTool::ArgoCd, name));
        }
        Some(Self {
            tool: GitOpsTool::Helm,
            name: meta.annotation("meta.helm.sh/release-name")?.to_owned(),
            release_namespace: meta.annotation("meta.helm.sh/release-namespace").map(str::to_owned),
        })
    }

    fn new(tool: GitOpsTool, name: impl Into<String>) -> Self {
        Self { tool, name: name.into(), release_namespace: None }
    }

    /// Finds the owner of an object of any kind, even a malformed one.
    pub fn of_object(object: &Object) -> Option<Self> {
        let meta = Meta::salvage(&object.sections.metadata);
        Self::of(&meta).or_else(|| Self::by_instance_label(object, &meta))
    }

    /// Before v3, Argo CD tracks its objects by a label that charts set too. So the label counts
    /// only on an object that Argo CD wrote.
    fn by_instance_label(object: &Object, meta: &Meta) -> Option<Self> {
        let name = meta.label("app.kubernetes.io/instance")?;
        for entry in managers::entries(object) {
            if GitOpsTool::of_manager(&entry.manager) == Some(GitOpsTool::ArgoCd) {
                return Some(Self::new(GitOpsTool::ArgoCd, name));
            }
        }
        None
    }

    /// Whether `object` is the HelmRelease, the Application or the Kustomization that is this
    /// owner. A namespace counts where both state one.
    pub fn is_defined_by(&self, object: &Object) -> bool {
        if GitOpsTool::configured_by(&object.kind) != Some(self.tool) {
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

fn argo_application(meta: &Meta) -> Option<&str> {
    match meta.annotation(keys::ARGO_TRACKING_ID) {
        Some(tracking_id) => tracking_id.split(':').next(),
        None => meta.label("argocd.argoproj.io/instance"),
    }
}

/// The name of the object that Flux's controller of `group` applied this one for.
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
            GitOpsTool::Topology => "the topology of Cluster",
            GitOpsTool::FluxHelmRelease => "Flux HelmRelease",
            GitOpsTool::FluxKustomization => "Flux Kustomization",
            GitOpsTool::ArgoCd => "Argo CD application",
            GitOpsTool::Helm => "Helm release",
        };
        write!(f, "{tool} {}", self.name)
    }
}
