//! Why the objects that a class gives a group cannot be predicted.

use std::fmt;

use super::template::TemplateError;
use super::variables::VariableError;
use crate::schema::references::Reference;
use crate::store::{Gap, Lookup};
use crate::tree::budget::OverBudget;
use crate::tree::path::Path;

/// Either the topology controller would fail, or this tool lacks something. An obstacle names no
/// object of a single Cluster, so that all Clusters with the same obstacle are reported together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    /// An object that is needed could not be read.
    NotRead(Gap),
    /// The class, or one of its templates, does not exist.
    Missing(Reference),
    NoWorkerClass(String),
    InvalidVariables(VariableError),
    PatchError {
        patch: String,
        error: TemplateError,
    },
    /// The API server would refuse the rendered object of this kind.
    Refused {
        kind: String,
        reason: String,
    },
    /// The patch, or a value that decides what it does, is masked or encrypted.
    OpaquePatch(String),
    /// The field is rendered from a masked or encrypted value, so it may or may not change.
    OpaqueField(Path),
    /// The Cluster's defaults or templates are too much to render.
    OverBudget,
    /// A Runtime Extension computes this patch.
    ExternalPatch(String),
    /// The class names a template in one API version, and it was read in another.
    OtherApiVersion {
        template: Reference,
        version: String,
    },
    /// The live object of this kind is not what the class renders without the change.
    LiveDiffers {
        kind: String,
        path: Path,
    },
    LiveMissing {
        kind: String,
    },
    /// Rendering fails without the change too.
    Preexisting(Box<Obstacle>),
    /// A renamed template lacks a field of the stored one, and who wrote that is not recorded.
    MayBeDefault(Path),
    /// The manifests leave this variable to a default that changes.
    DefaultChanges(String),
    /// A MachinePool's objects are patched in place, and its provider decides what that replaces.
    ProviderDecides {
        kind: String,
    },
}

impl Obstacle {
    /// Whether the topology controller fails at it too, and then writes nothing for the whole
    /// Cluster.
    pub fn stops_controller(&self) -> bool {
        match self {
            Self::Missing(_)
            | Self::NoWorkerClass(_)
            | Self::InvalidVariables(_)
            | Self::Refused { .. } => true,
            Self::PatchError { error, .. } => error.stops_controller(),
            _ => false,
        }
    }

    /// Marks a failure of the controller that was met before the change, so that the change is not
    /// blamed for it.
    pub(super) fn into_preexisting(self) -> Self {
        if self.stops_controller() && !matches!(self, Self::Missing(_)) {
            Self::Preexisting(self.into())
        } else {
            self
        }
    }
}

/// The object that `lookup` found, or else the obstacle that its absence is.
pub fn require<T>(lookup: Lookup<T>, if_missing: impl FnOnce() -> Obstacle) -> Result<T, Obstacle> {
    match lookup {
        Lookup::Found(found) => Ok(found),
        Lookup::Missing => Err(if_missing()),
        Lookup::Unknown(gap) => Err(Obstacle::NotRead(gap)),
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
            Self::NotRead(gap) => gap.fmt(f),
            Self::Missing(object) => write!(f, "{object} was not found"),
            Self::NoWorkerClass(name) => write!(f, "the ClusterClass has no worker class {name}"),
            Self::InvalidVariables(invalid) => invalid.fmt(f),
            Self::PatchError { patch, error } if error.stops_controller() => {
                write!(f, "the patch {patch} fails, since {error}")
            }
            Self::PatchError { patch, error } => {
                write!(f, "the result of the patch {patch} cannot be predicted, since {error}")
            }
            Self::Refused { kind, reason } => {
                write!(f, "the API server would refuse the rendered {kind}: {reason}")
            }
            Self::OpaquePatch(patch) => {
                write!(f, "the patch {patch}, or a variable that it reads, is masked or encrypted")
            }
            Self::OpaqueField(path) => {
                write!(f, "the ClusterClass sets {path} from a value that is masked or encrypted")
            }
            Self::OverBudget => {
                f.write_str("rendering the Cluster takes more work or memory than this tool allows")
            }
            Self::ExternalPatch(patch) => write!(
                f,
                "the patch {patch} is external, and its Runtime Extension may change any template"
            ),
            Self::OtherApiVersion { template, version } => write!(
                f,
                "the ClusterClass uses {template} as {version}, but that template was read in \
                 another API version"
            ),
            Self::LiveDiffers { kind, path } => write!(
                f,
                "its live {kind} already differs from what the ClusterClass renders, in {path}"
            ),
            Self::LiveMissing { kind } => write!(f, "its live {kind} was not found"),
            Self::Preexisting(obstacle) => {
                write!(f, "the Cluster cannot be rendered even without this change: {obstacle}")
            }
            Self::MayBeDefault(path) => write!(
                f,
                "the ClusterClass's new template lacks {path}, which may be a default; to find \
                 out, export the objects with --show-managed-fields"
            ),
            Self::DefaultChanges(name) => write!(
                f,
                "the default of the variable {name} would change; a server-side apply would keep \
                 the Cluster's stored value, and a client-side apply would not"
            ),
            Self::ProviderDecides { kind } => write!(
                f,
                "its {kind} would change, and the provider decides whether that replaces Machines"
            ),
        }
    }
}
