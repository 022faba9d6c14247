//! A verdict on one Machine, with its grounds.

use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::reason::{Reason, ReasonCode};
use super::unpredicted::Unpredicted;
use crate::schema::providers::{Provider, ProviderReleases};
use crate::schema::references::Reference;
use crate::schema::release::{Release, Releases};
use crate::store::{Gap, GapCause};
use crate::tree::path::Path;
use crate::words;

/// Any reason makes a Machine outdated. Without a reason, any doubt makes its verdict unknown.
#[derive(Clone, Debug, Default)]
pub struct Judgement {
    /// The Machines of a MachineSet share their reasons, which is why each is in an `Arc`.
    pub reasons: Vec<Arc<Reason>>,
    /// What kept a comparison from being made. A report shows only the first.
    pub doubts: Vec<Doubt>,
    pub assumptions: Vec<Assumption>,
    pub note: Option<VerdictNote>,
    pub in_place_support: InPlaceSupport,
}

/// What a Machine's controllers change on it without replacing it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum InPlaceSupport {
    #[default]
    Nothing,
    Version,
    Everything,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    UpToDate,
    Outdated,
    #[default]
    Unknown,
}

/// Why a verdict is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "Cause")]
pub enum UnknownCause {
    Unreadable,
    NotExported,
    OtherProvider,
    ReleaseRange,
    NotPredicted,
}

/// Why a comparison could not be made.
#[derive(Clone, Debug)]
pub enum Doubt {
    Unseen(Gap),
    OwnerMissing(Reference),
    /// The Machine names a MachineSet of another Cluster, or one that does not exist.
    ForeignSet(String),
    /// A provider decides, by rules that are not known here.
    ProviderDecides {
        kind: String,
        /// The version that the Machine has, and the one in its group's spec.
        versions: Option<(String, String)>,
        /// What the Machine's own condition says.
        condition: Option<String>,
    },
    /// A distribution is applying a change, and the objects do not show which Machines have it.
    UpdatedInPlaceBy {
        product: &'static str,
        fields: Vec<Path>,
        state: Option<String>,
    },
    ReleasesDisagree {
        releases: Releases,
        about: Option<Path>,
    },
    /// The provider's release is not stated, and its releases judge the Machine differently.
    ProviderReleasesDisagree(Provider, ProviderReleases),
    /// These fields differ, and the release is newer than those whose rules were read.
    NewerRelease(Release, Vec<Path>),
    /// The topology pins this version, which the group does not have.
    PinnedVersion(String),
    /// These fields are encrypted or masked.
    Opaque(Vec<Path>),
    NotPredicted(Unpredicted),
}

/// A check that the controller itself skips, and counts as a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Assumption {
    NoExpiryDate,
    TemplateGoneInDeletion,
    NoClonedFrom,
    NoKubeadmConfig,
    NoInfrastructureMachine,
    NoAnnotation,
    NoBootstrapConfig,
    NoServerConfigCopy,
}

/// A remark that qualifies a verdict.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum VerdictNote {
    LoneMachine,
    LoneSet,
    /// The Machine's control plane label has a value, so the controller's selector misses it.
    LabelHasValue,
    /// The verdict is unknown, and these fields visibly differ from the spec.
    DiffersIn(Vec<Path>),
    /// The group's rollout strategy or deletion order is not one that is known here.
    UnknownSteps,
    KubeletMayBeStale,
    SomeReleasesAlsoFind(Releases, Vec<ReasonCode>),
}

impl Judgement {
    pub fn unknown(doubt: Doubt) -> Self {
        Self { doubts: vec![doubt], ..Self::default() }
    }

    pub fn unseen(gap: &Gap) -> Self {
        Self::unknown(Doubt::Unseen(gap.clone()))
    }

    pub fn noted(note: VerdictNote) -> Self {
        Self { note: Some(note), ..Self::default() }
    }

    pub fn outdated(reason: Reason) -> Self {
        Self { reasons: vec![Arc::new(reason)], ..Self::default() }
    }

    pub fn assuming(assumption: Assumption) -> Self {
        Self { assumptions: vec![assumption], ..Self::default() }
    }

    /// Combines what two comparisons found.
    pub fn and(mut self, other: Self) -> Self {
        self.reasons.extend(other.reasons);
        self.reasons.sort_by_key(|reason| reason.code());
        self.doubts.extend(other.doubts);
        self.assumptions.extend(other.assumptions);
        self.in_place_support = self.in_place_support.max(other.in_place_support);
        Self { note: self.note.or(other.note), ..self }
    }

    pub fn verdict(&self) -> Verdict {
        if !self.reasons.is_empty() {
            return Verdict::Outdated;
        }
        if self.doubts.is_empty() { Verdict::UpToDate } else { Verdict::Unknown }
    }

    pub fn is_outdated(&self) -> bool {
        self.verdict() == Verdict::Outdated
    }

    /// Whether the Machine is outdated, and its controllers will update it instead of replacing it.
    pub fn is_updated_in_place(&self) -> bool {
        if !self.is_outdated() {
            return false;
        }
        match self.in_place_support {
            InPlaceSupport::Nothing => false,
            InPlaceSupport::Version => {
                self.reasons.iter().all(|reason| reason.code() == ReasonCode::Version)
            }
            InPlaceSupport::Everything => true,
        }
    }

    /// Whether the Machine is outdated, and another has to take its place.
    pub fn needs_replacement(&self) -> bool {
        self.is_outdated() && !self.is_updated_in_place()
    }

    pub fn reason(&self, code: ReasonCode) -> Option<&Reason> {
        self.reasons.iter().map(Arc::as_ref).find(|reason| reason.code() == code)
    }

    /// Why the verdict is unknown, if it is.
    pub fn main_doubt(&self) -> Option<&Doubt> {
        if self.is_outdated() { None } else { self.doubts.first() }
    }
}

impl FromIterator<Judgement> for Judgement {
    fn from_iter<I: IntoIterator<Item = Self>>(checks: I) -> Self {
        checks.into_iter().fold(Self::default(), Self::and)
    }
}

impl Doubt {
    pub fn cause(&self) -> UnknownCause {
        match self {
            Self::Unseen(Gap { cause: GapCause::NotExported, .. }) => UnknownCause::NotExported,
            Self::Unseen(_) | Self::OwnerMissing(_) | Self::ForeignSet(_) => {
                UnknownCause::Unreadable
            }
            Self::ProviderDecides { .. } | Self::UpdatedInPlaceBy { .. } => {
                UnknownCause::OtherProvider
            }
            Self::ReleasesDisagree { .. }
            | Self::ProviderReleasesDisagree(..)
            | Self::NewerRelease(..)
            | Self::PinnedVersion(_) => UnknownCause::ReleaseRange,
            Self::Opaque(_) | Self::NotPredicted(_) => UnknownCause::NotPredicted,
        }
    }

    pub fn gap(&self) -> Option<&Gap> {
        if let Self::Unseen(gap) = self { Some(gap) } else { None }
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unseen(gap) => gap.fmt(f),
            Self::OwnerMissing(owner) => write!(f, "{owner} does not exist"),
            Self::ForeignSet(name) => {
                write!(f, "its MachineSet {name} is not one of this Cluster's")
            }
            Self::ProviderDecides { kind, versions, condition } => {
                write!(f, "the provider of {kind} decides")?;
                if let Some((has, desired)) = versions {
                    write!(f, "; it has {has} and the desired version is {desired}")?;
                }
                if let Some(condition) = condition {
                    write!(f, "; it reports {condition}")?;
                }
                Ok(())
            }
            Self::UpdatedInPlaceBy { product, fields, state } => {
                write!(f, "{product} has not finished configuring the nodes in place")?;
                if !fields.is_empty() {
                    write!(f, ", after a change of {}", words::list(fields))?;
                }
                match state {
                    Some(state) => write!(f, "; it reports: {state}"),
                    None => Ok(()),
                }
            }
            Self::ReleasesDisagree { releases, about } => {
                let about = about.as_ref().map(|path| format!(" about {path}")).unwrap_or_default();
                write!(f, "the releases {releases} disagree{about}: name yours with --capi-version")
            }
            Self::ProviderReleasesDisagree(provider, releases) => write!(
                f,
                "the releases {releases} of the {provider} provider disagree, and neither its \
                 Deployment nor clusterctl's inventory was read to show which one runs"
            ),
            Self::NewerRelease(release, paths) => write!(
                f,
                "it differs in {}, and this tool does not know whether Cluster API {release} \
                 replaces it for that",
                words::list(paths)
            ),
            Self::PinnedVersion(version) => write!(
                f,
                "its entry in the topology pins {version}, and this tool does not know when \
                 Cluster API passes that on"
            ),
            Self::Opaque(paths) => {
                write!(f, "{} is encrypted or masked, and cannot be compared", words::list(paths))
            }
            Self::NotPredicted(why) => why.fmt(f),
        }
    }
}

impl fmt::Display for Assumption {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::NoExpiryDate => "no certificate expiry date is recorded",
            Self::TemplateGoneInDeletion => {
                "the control plane is being deleted and its template is gone"
            }
            Self::NoClonedFrom => "the infrastructure machine has no cloned-from annotations",
            Self::NoKubeadmConfig => "there is no KubeadmConfig to compare",
            Self::NoInfrastructureMachine => {
                "there is no infrastructure machine to name its template"
            }
            Self::NoAnnotation => {
                "without its annotation on the Machine, clusterConfiguration is not compared"
            }
            Self::NoBootstrapConfig => "there is no bootstrap config to compare",
            Self::NoServerConfigCopy => {
                "without its annotation on the Machine, serverConfig is not compared"
            }
        })
    }
}

impl VerdictNote {
    pub fn of_differences(paths: Vec<Path>) -> Option<Self> {
        if paths.is_empty() { None } else { Some(Self::DiffersIn(paths)) }
    }
}

impl fmt::Display for VerdictNote {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::LoneMachine => f.write_str("no controller rolls a Machine that stands alone"),
            Self::LoneSet => {
                f.write_str("a MachineSet that stands alone never replaces its Machines")
            }
            Self::DiffersIn(paths) => {
                write!(f, "it differs from its spec in {}", words::list(paths))
            }
            Self::LabelHasValue => f.write_str(
                "the controller does not see this Machine, because its control-plane label has a \
                 value",
            ),
            Self::KubeletMayBeStale => {
                f.write_str("the cluster's agent is not connected, so this version may be stale")
            }
            Self::UnknownSteps => f.write_str(
                "this tool does not know its rollout strategy or deletion order, so it cannot say \
                 when or how it is replaced",
            ),
            Self::SomeReleasesAlsoFind(releases, codes) => {
                write!(
                    f,
                    "some of the releases {releases} also find: {}",
                    words::list(codes.iter().map(words::code))
                )
            }
        }
    }
}
