//! What a plan cannot work out.

use std::fmt;

use crate::class::Obstacle;
use crate::schema::release::Releases;
use crate::tree::path::Path;

/// Why a plan cannot tell what a group's spec will be.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Unpredicted {
    Class(Obstacle),
    Field(Path, Uncertainty),
    UnknownTopologyField(Path),
    /// This field changes in a group without Machines, whose provider has rules of its own.
    ProviderField(Path),
    /// The topology leaves this field to a ClusterClass that was not seen.
    LeftToClass(Path),
    /// This manifest may be for the group, since its name is not yet expanded.
    Manifest(String),
    /// The upgrade goes to a series of Cluster API whose rules are not known.
    Release(Releases),
    /// The change lets a group's rollouts go on, and its Machines were not read.
    HeldBack,
}

/// Why the value that a manifest would give a field is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Uncertainty {
    Opaque,
    Placeholder,
    OtherApiVersion,
    OwnerUnrecorded,
    ProviderDefault,
    MaybeCrdDefault,
    ChangedByHand,
}

impl fmt::Display for Unpredicted {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Class(obstacle) => obstacle.fmt(f),
            Self::Field(path, why) => write!(f, "{path} cannot be compared, since {why}"),
            Self::UnknownTopologyField(path) => {
                write!(f, "what the topology controller does with {path} is not known")
            }
            Self::ProviderField(path) => {
                write!(f, "its provider decides what a change of {path} replaces")
            }
            Self::LeftToClass(path) => {
                write!(f, "{path} would come from the ClusterClass, which was not seen")
            }
            Self::Release(target) => {
                write!(f, "this tool does not know the rules of Cluster API {target}")
            }
            Self::HeldBack => f.write_str(
                "its rollouts were held back until now, and only its Machines can show which of \
                 them are outdated",
            ),
            Self::Manifest(title) => write!(f, "the manifest {title} may apply to it"),
        }
    }
}

impl Uncertainty {
    pub fn description(self) -> &'static str {
        match self {
            Self::Opaque => "it is encrypted or masked",
            Self::Placeholder => "it is encrypted or not yet expanded",
            Self::OtherApiVersion => "the manifest is in another API version than the object",
            Self::OwnerUnrecorded => "the manifest leaves it out, and who owns it is not recorded",
            Self::ProviderDefault => "the provider may fill this in again as a default",
            Self::MaybeCrdDefault => "it may be a default of the CRD, which was not seen",
            Self::ChangedByHand => {
                "another manager changed it, and Helm overwrites that only if the chart changed it \
                 too"
            }
        }
    }
}

impl fmt::Display for Uncertainty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.description())
    }
}
