//! The tools that apply manifests, and the one table of how they differ.

use std::fmt;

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
    /// Whether it prunes an object that has an owner reference. Upstream: `GetManagedLiveObjs` in
    /// Argo CD.
    pub prunes_owned_objects: bool,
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

/// An annotation by which an object asks its applier for something.
#[derive(Clone, Copy)]
pub struct Mark {
    pub key: &'static str,
    pub value: &'static str,
    syntax: MarkSyntax,
    /// The applier does not look for it on the stored object.
    is_of_manifest_only: bool,
}

#[derive(Clone, Copy)]
enum MarkSyntax {
    /// A label will do too, and the value's case does not matter. Upstream: `AnyInMetadata` in
    /// Flux's `ssa` package.
    Loose,
    /// One of the values that the annotation lists, in exactly that case.
    Exact,
}

pub struct Marks {
    /// How the keys of the applier's own marks start.
    prefix: Option<&'static str>,
    /// The object is neither created nor updated.
    pub skip: &'static [Mark],
    /// The object is created, and never updated.
    pub create_only: &'static [Mark],
    /// The object stays when it leaves the manifests.
    pub keep: &'static [Mark],
    pub take_nothing_over: &'static [Mark],
    /// The manifest overwrites the object whole.
    pub replace: &'static [Mark],
    /// Where an update is refused, the object is deleted and made anew.
    pub recreate_if_refused: &'static [Mark],
    /// Each time it is applied, an object that has all the marks of one row is deleted and made
    /// anew.
    pub recreate: &'static [&'static [Mark]],
}

pub const CLIENT_SIDE_MANAGER: &str = "kubectl-client-side-apply";

const NO_MARKS: Marks = Marks {
    prefix: None,
    skip: &[],
    create_only: &[],
    keep: &[],
    take_nothing_over: &[],
    replace: &[],
    recreate_if_refused: &[],
    recreate: &[],
};

const fn flux(key: &'static str, value: &'static str) -> Mark {
    Mark { key, value, syntax: MarkSyntax::Loose, is_of_manifest_only: false }
}

const fn annotation(key: &'static str, value: &'static str) -> Mark {
    Mark { key, value, syntax: MarkSyntax::Exact, is_of_manifest_only: false }
}

const fn argo_option(value: &'static str) -> Mark {
    annotation("argocd.argoproj.io/sync-options", value)
}

const fn argo_hook(value: &'static str) -> Mark {
    annotation("argocd.argoproj.io/hook", value).of_manifest_only()
}

const fn helm_hook(value: &'static str) -> Mark {
    annotation("helm.sh/hook", value).of_manifest_only()
}

const FLUX_SSA: &str = "kustomize.toolkit.fluxcd.io/ssa";
const FLUX_DISABLED: Mark = flux("kustomize.toolkit.fluxcd.io/reconcile", "disabled");

/// Upstream: `shouldSkipApply` and `shouldForceApply` in Flux's `ssa` package.
const FLUX_MARKS: Marks = Marks {
    prefix: Some("kustomize.toolkit.fluxcd.io/"),
    skip: &[flux(FLUX_SSA, "ignore"), FLUX_DISABLED],
    create_only: &[flux(FLUX_SSA, "IfNotPresent").of_manifest_only()],
    keep: &[
        flux("kustomize.toolkit.fluxcd.io/prune", "disabled"),
        flux(FLUX_SSA, "ignore"),
        FLUX_DISABLED,
    ],
    take_nothing_over: &[flux(FLUX_SSA, "merge")],
    recreate_if_refused: &[flux("kustomize.toolkit.fluxcd.io/force", "enabled")],
    ..NO_MARKS
};

/// Helm deletes the object of a hook before it runs the hook again. Upstream: `execHook`.
const HELM_MARKS: Marks = Marks {
    prefix: Some("helm.sh/"),
    keep: &[annotation("helm.sh/resource-policy", "keep")],
    recreate: &[&[helm_hook("pre-upgrade")], &[helm_hook("post-upgrade")]],
    ..NO_MARKS
};

/// Argo CD does the same with its hooks, and takes Helm's for its own. Upstream: `applyObject` and
/// `getSyncTasks` in `sync_context.go`.
const ARGO_MARKS: Marks = Marks {
    prefix: Some("argocd.argoproj.io/"),
    skip: &[argo_hook("Skip")],
    keep: &[argo_option("Prune=false")],
    replace: &[argo_option("Replace=true")],
    recreate: &[
        &[argo_option("Replace=true"), argo_option("Force=true")],
        &[argo_hook("PreSync")],
        &[argo_hook("Sync")],
        &[argo_hook("PostSync")],
        &[helm_hook("pre-install")],
        &[helm_hook("post-install")],
        &[helm_hook("pre-upgrade")],
        &[helm_hook("post-upgrade")],
    ],
    ..NO_MARKS
};

pub const KUBECTL: Applier = Applier {
    tool: None,
    title: "kubectl",
    way: Way::ClientSide,
    stamps: &[],
    takes_over: TakesOver::Nothing,
    marks: NO_MARKS,
    prunes_owned_objects: true,
};
const FLUX: Applier = Applier {
    tool: Some(GitOpsTool::FluxKustomization),
    title: "Flux",
    way: Way::ServerSide(Conflicts::Forced),
    stamps: &["kustomize.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/namespace"],
    takes_over: TakesOver::FieldsOf(&["kubectl", "before-first-apply"]),
    marks: FLUX_MARKS,
    ..KUBECTL
};
const HELM_3: Applier = Applier {
    tool: Some(GitOpsTool::Helm),
    title: "Helm 3",
    way: Way::BetweenManifests,
    stamps: &["app.kubernetes.io/managed-by", "meta.helm.sh/"],
    marks: HELM_MARKS,
    ..KUBECTL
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
    marks: ARGO_MARKS,
    prunes_owned_objects: false,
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

impl Applier {
    /// The tool's row for that way of applying, or else its only one.
    pub fn of(tool: Option<GitOpsTool>, is_server_side: bool) -> &'static Self {
        let rows = APPLIERS.iter().filter(|row| row.tool == tool);
        rows.min_by_key(|row| row.is_server_side() != is_server_side).unwrap_or(&APPLIERS[0])
    }

    /// Whether the object has a label or an annotation that is meant for this applier.
    pub fn is_addressed_by(&self, object: &Value) -> bool {
        let Some(prefix) = self.marks.prefix else { return false };
        let maps = ["labels", "annotations"].map(|place| object["metadata"][place].as_object());
        maps.into_iter().flatten().flatten().any(|(key, _)| key.starts_with(prefix))
    }

    pub fn is_server_side(&self) -> bool {
        matches!(self.way, Way::ServerSide(_))
    }

    pub fn is_stamp(&self, key: &str) -> bool {
        self.stamps.iter().any(|stamp| key.starts_with(stamp))
    }
}

/// The first of `marks` that the applier finds on the manifest or on the stored object. Either is
/// null where there is none.
pub fn find_mark(marks: &[Mark], manifest: &Value, stored: &Value) -> Option<Mark> {
    marks.iter().copied().find(|mark| mark.is_set(manifest, stored))
}

impl Mark {
    const fn of_manifest_only(self) -> Self {
        Self { is_of_manifest_only: true, ..self }
    }

    pub fn is_set(&self, manifest: &Value, stored: &Value) -> bool {
        self.is_on(manifest) || (!self.is_of_manifest_only && self.is_on(stored))
    }

    fn is_on(&self, object: &Value) -> bool {
        let value_in = |place| object["metadata"][place][self.key].as_str().unwrap_or_default();
        match self.syntax {
            MarkSyntax::Loose => [value_in("annotations"), value_in("labels")]
                .iter()
                .any(|value| value.eq_ignore_ascii_case(self.value)),
            MarkSyntax::Exact => {
                value_in("annotations").split(',').any(|value| value.trim() == self.value)
            }
        }
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.key, self.value)
    }
}
