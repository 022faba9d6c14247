//! The tools that apply manifests, and the one table of how they differ.

use serde_json::Value;

use crate::model::GitOpsTool;
use crate::schema::keys;

pub struct Applier {
    /// None for kubectl.
    pub tool: Option<GitOpsTool>,
    pub title: &'static str,
    pub way: Way,
    /// The starts of the labels and annotations that it adds at every apply, which no manifest has.
    pub stamps: &'static [&'static str],
    /// Whose fields it makes its own before it applies, so that those which the manifest lacks go.
    pub takes_over: TakesOver,
    pub marks: Marks,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// A patch from the last-applied annotation, the manifest and the object.
    ClientSide,
    /// A patch from the old manifest to the new, whatever has become of the object.
    BetweenManifests,
    ServerSide(Conflicts),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conflicts {
    Forced,
    Fail,
}

#[derive(Clone, Copy)]
pub enum TakesOver {
    Nothing,
    /// Upstream: `migrateToSSAIfNecessary` in kubectl's `apply.go`.
    ClientSideFields,
    /// Those of the managers whose names start so. Upstream: `ApplyCleanupOptions` in Flux's `ssa`
    /// package.
    FieldsOf(&'static [&'static str]),
}

/// A label or an annotation, and one of the values that it lists.
pub type Mark = (&'static str, &'static str);

/// The marks by which an object asks its applier for something.
pub struct Marks {
    pub skip: &'static [Mark],
    /// Not to be deleted when it leaves the manifests.
    pub keep: &'static [Mark],
    pub take_nothing_over: &'static [Mark],
    /// To be deleted and made anew where an update is refused.
    pub remake: &'static [Mark],
}

pub const CLIENT_SIDE_MANAGER: &str = "kubectl-client-side-apply";

const NO_MARKS: Marks = Marks { skip: &[], keep: &[], take_nothing_over: &[], remake: &[] };
const FLUX_SSA: &str = "kustomize.toolkit.fluxcd.io/ssa";
const FLUX_DISABLED: Mark = ("kustomize.toolkit.fluxcd.io/reconcile", "disabled");

pub const KUBECTL: Applier = Applier {
    tool: None,
    title: "kubectl",
    way: Way::ClientSide,
    stamps: &[],
    takes_over: TakesOver::Nothing,
    marks: NO_MARKS,
};
const FLUX: Applier = Applier {
    tool: Some(GitOpsTool::FluxKustomization),
    title: "Flux",
    way: Way::ServerSide(Conflicts::Forced),
    stamps: &["kustomize.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/namespace"],
    takes_over: TakesOver::FieldsOf(&["kubectl", "before-first-apply"]),
    marks: Marks {
        skip: &[(FLUX_SSA, "ignore"), (FLUX_SSA, "IfNotPresent"), FLUX_DISABLED],
        keep: &[
            ("kustomize.toolkit.fluxcd.io/prune", "disabled"),
            (FLUX_SSA, "ignore"),
            FLUX_DISABLED,
        ],
        take_nothing_over: &[(FLUX_SSA, "merge")],
        remake: &[("kustomize.toolkit.fluxcd.io/force", "enabled")],
    },
};
const HELM_3: Applier = Applier {
    tool: Some(GitOpsTool::Helm),
    title: "Helm 3",
    way: Way::BetweenManifests,
    stamps: &["app.kubernetes.io/managed-by", "meta.helm.sh/"],
    takes_over: TakesOver::Nothing,
    marks: Marks { keep: &[("helm.sh/resource-policy", "keep")], ..NO_MARKS },
};
const HELM_RELEASE: Applier = Applier {
    tool: Some(GitOpsTool::FluxHelmRelease),
    title: "a HelmRelease",
    stamps: &["app.kubernetes.io/managed-by", "meta.helm.sh/", "helm.toolkit.fluxcd.io/name"],
    ..HELM_3
};
const ARGO_CD: Applier = Applier {
    tool: Some(GitOpsTool::ArgoCd),
    title: "Argo CD",
    stamps: &[
        keys::ARGO_TRACKING_ID,
        "argocd.argoproj.io/installation-id",
        "argocd.argoproj.io/instance",
        "app.kubernetes.io/instance",
    ],
    marks: Marks { keep: &[("argocd.argoproj.io/sync-options", "Prune=false")], ..NO_MARKS },
    ..KUBECTL
};

pub static APPLIERS: [Applier; 9] = [
    KUBECTL,
    Applier {
        way: Way::ServerSide(Conflicts::Forced),
        takes_over: TakesOver::ClientSideFields,
        ..KUBECTL
    },
    FLUX,
    HELM_3,
    Applier { title: "Helm 4", way: Way::ServerSide(Conflicts::Fail), ..HELM_3 },
    HELM_RELEASE,
    Applier { way: Way::ServerSide(Conflicts::Forced), ..HELM_RELEASE },
    ARGO_CD,
    Applier {
        way: Way::ServerSide(Conflicts::Forced),
        takes_over: TakesOver::ClientSideFields,
        ..ARGO_CD
    },
];

/// The field managers that name their tool.
const MANAGERS: [(&str, GitOpsTool); 5] = [
    ("kustomize-controller", GitOpsTool::FluxKustomization),
    ("helm-controller", GitOpsTool::FluxHelmRelease),
    ("helm", GitOpsTool::Helm),
    ("argocd-controller", GitOpsTool::ArgoCd),
    ("argocd-application-controller", GitOpsTool::ArgoCd),
];

pub fn tool_of(manager: &str) -> Option<GitOpsTool> {
    MANAGERS.iter().find(|(name, _)| *name == manager).map(|(_, tool)| *tool)
}

impl Applier {
    pub fn of(tool: Option<GitOpsTool>, is_server_side: bool) -> &'static Self {
        let rows = || APPLIERS.iter().filter(|row| row.tool == tool);
        rows()
            .find(|row| row.is_server_side() == is_server_side)
            .or_else(|| rows().next())
            .unwrap_or(&APPLIERS[0])
    }

    pub fn is_server_side(&self) -> bool {
        matches!(self.way, Way::ServerSide(_))
    }

    pub fn is_stamp(&self, key: &str) -> bool {
        self.stamps.iter().any(|stamp| key.starts_with(stamp))
    }
}

/// The key of the first of `marks` that the object has.
pub fn find_mark(marks: &[Mark], object: &Value) -> Option<&'static str> {
    let has = |(key, wanted): &&Mark| {
        let values = ["annotations", "labels"]
            .map(|place| object["metadata"][place][key].as_str().unwrap_or_default());
        values
            .iter()
            .flat_map(|value| value.split(','))
            .any(|value| value.trim().eq_ignore_ascii_case(wanted))
    };
    marks.iter().find(has).map(|(key, _)| *key)
}
