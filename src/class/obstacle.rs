//! Why a group's objects cannot be rendered, here or at all.

use std::fmt;

use super::template::Halt;
use super::variables::Invalid;
use crate::schema::references::Reference;
use crate::store::Gap;
use crate::tree::budget::OverBudget;
use crate::tree::path::Path;

/// It names no object of one Cluster, so that Clusters with the same obstacle are told once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    Unseen(Gap),
    /// The class, or one of its templates.
    Missing(Reference),
    NoWorkerClass(String),
    Variables(Invalid),
    Patch {
        patch: String,
        halt: Halt,
    },
    /// The server would refuse what is rendered of this kind.
    Refused {
        kind: String,
        why: String,
    },
    /// The patch, or a value that decides what it does, is masked or encrypted.
    OpaquePatch(String),
    OpaqueField(Path),
    /// The Cluster's defaults or templates are too much to render.
    OverBudget,
    External(String),
    /// The class names a template in one API version, and it was read in another.
    OtherVersion {
        template: Reference,
        version: String,
    },
    /// The live object of this kind is not what the class renders now.
    NotReproduced {
        kind: String,
        path: Path,
    },
    LiveMissing {
        kind: String,
    },
    /// Rendering fails without the change too.
    Already(Box<Obstacle>),
    /// A renamed template lacks a field of the stored one, and who wrote that is not recorded.
    MayBeDefault(Path),
    /// The manifests leave this variable to a default that changes.
    DefaultChanges(String),
    /// A pool's objects are patched in place.
    ProviderDecides {
        kind: String,
    },
}

impl Obstacle {
    /// Whether the topology controller stops at it too, and then writes nothing for the whole
    /// Cluster.
    pub fn stops_controller(&self) -> bool {
        match self {
            Self::Missing(_)
            | Self::NoWorkerClass(_)
            | Self::Variables(_)
            | Self::Refused { .. } => true,
            Self::Patch { halt, .. } => halt.stops_controller(),
            _ => false,
        }
    }

    /// The same, met in the present state.
    pub(super) fn already(self) -> Self {
        if self.stops_controller() && !matches!(self, Self::Missing(_)) {
            Self::Already(self.into())
        } else {
            self
        }
    }
}

impl From<OverBudget> for Obstacle {
    fn from(_: OverBudget) -> Self {
        Self::OverBudget
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unseen(gap) => gap.fmt(f),
            Self::Missing(object) => write!(f, "{object} was not found"),
            Self::NoWorkerClass(name) => write!(f, "the class has no worker class {name}"),
            Self::Variables(invalid) => invalid.fmt(f),
            Self::Patch { patch, halt } => {
                write!(f, "the patch {patch} gives no result, since {halt}")
            }
            Self::Refused { kind, why } => {
                write!(f, "the server would refuse the rendered {kind}: {why}")
            }
            Self::OpaquePatch(patch) => {
                write!(f, "the patch {patch}, or a variable that it reads, is masked or encrypted")
            }
            Self::OpaqueField(path) => {
                write!(f, "the class renders {path} from a value that is masked or encrypted")
            }
            Self::OverBudget => {
                f.write_str("rendering the Cluster takes more work or memory than this tool allows")
            }
            Self::External(patch) => {
                write!(
                    f,
                    "the patch {patch} is external, and its extension may change any template"
                )
            }
            Self::OtherVersion { template, version } => {
                write!(
                    f,
                    "the class renders {template} as {version}, and it was read in another API version"
                )
            }
            Self::NotReproduced { kind, path } => {
                write!(
                    f,
                    "its live {kind} is not what the class renders now: they differ in {path}"
                )
            }
            Self::LiveMissing { kind } => write!(f, "its live {kind} was not found"),
            Self::Already(obstacle) => {
                write!(f, "the Cluster cannot be rendered as it is now: {obstacle}")
            }
            Self::MayBeDefault(path) => {
                write!(
                    f,
                    "the class's new template lacks {path}, which may be a default; export with --show-managed-fields"
                )
            }
            Self::DefaultChanges(name) => write!(
                f,
                "the default of {name} changes; a server-side apply keeps the stored value, and a client-side one does not"
            ),
            Self::ProviderDecides { kind } => {
                write!(f, "its {kind} changes, and the provider decides what follows")
            }
        }
    }
}
