//! Why the API server refuses a write, or may refuse it.

use std::fmt;

use super::write::ApplyError;
use crate::analysis::Key;
use crate::class::TemplateError;
use crate::class::variables::VariableError;
use crate::schema::openapi::Undecided;
use crate::schema::references::Reference;
use crate::store::Gap;
use crate::tree::path::Path;
use crate::words;

/// An error refuses the write. Otherwise it is accepted, unless there is a doubt about that.
pub type Validated = Result<Option<RefusalDoubt>, Refusal>;

#[derive(Clone, Hash)]
pub enum Refusal {
    Apply(ApplyError),

    InvalidName {
        longest: usize,
    },
    InvalidEntryName(String),
    InvalidLabel {
        place: String,
        key: String,
    },
    InvalidAnnotation {
        place: String,
        key: String,
    },
    AnnotationValue {
        key: &'static str,
        expected: String,
    },
    NotACidr(&'static str),

    InvalidImageTag(&'static str),
    NotACoreDnsVersion,
    CoreDnsDowngrade(String),
    UnsupportedCoreDns(String),

    NotAVersion(String),
    SkipsMinor {
        old: String,
        new: String,
    },
    SkipsMinorWithoutPlan {
        old: String,
        new: String,
    },
    Downgrade(String),
    /// The version of a hosted control plane is lowered from this one.
    VersionLowered(String),
    NotInClass(String),
    HookPending,
    UpgradeUnfinished {
        version: String,
        group: Reference,
    },

    Variables(VariableError),
    InvalidPatch {
        patch: String,
        fault: PatchFault,
    },
    WorkerClassInUse(String),
    VersionInUse(String),
    /// A template of a class is replaced by one of another kind. The fields are the two kinds.
    IncompatibleTemplate {
        old: String,
        new: String,
    },
    ClassMissing,
    /// The Cluster with this name uses the class.
    ClassInUse(String),
    WorkerClassMissing(String),
    RepeatedEntry(String),
    /// The topology's entry with this name has both replicas and the autoscaler's annotations.
    ReplicasOfAutoscaled(String),
    TopologyAdded,

    Immutable(String),
    Removed(String),
    ImmutableTemplate,
    EtcdMoves,
    BothEtcds,

    NoReplicas,
    EvenReplicas,
    OnlyRollingUpdate,
    SurgeAboveOne,
    ScalesInBelowThree,
    RenewsTooLate(i64),
    NotAnAmount(&'static str),
    NotOneOf {
        what: &'static str,
        known: &'static [&'static str],
    },
    NoRoomToRoll,
    SelectorMisses,
    ClusterNamesDiffer,

    RepeatedFlag(String),
    RepeatedFile(String),
    TwoSources {
        inline: &'static str,
        reference: &'static str,
    },
    SecretUnnamed(&'static str),
    IgnitionWithoutFormat,
    TimeoutsDiffer,
}

#[derive(Clone, Hash)]
pub enum PatchFault {
    RepeatedName,
    InlineOrExternal,
    Template(TemplateError),
    SelectsNothing { kind: String },
    UnknownOperation,
    OutsideSpec,
    TooLong { field: &'static str, most: usize },
    IntoList,
    OneValue,
    UndefinedVariable(String),
}

/// Why it is not known whether the API server accepts a write.
#[derive(Clone)]
pub enum RefusalDoubt {
    /// Some of the releases that may be running refuse the write.
    InSomeReleases(Refusal),
    /// The version skips a minor, which only a ClusterClass that was not seen can allow.
    SkipsMinor(Gap),
    VariableOfUnseenClass {
        name: String,
        gap: Gap,
    },
    UncheckedVariable(Undecided),
    TemplateOfUnknownProvider,
    /// Only some releases of a template's provider let this field change.
    ByProviderRelease(Path),
    /// The provider of an immutable template may count this field's old and new value as equal.
    MayBeNoEdit(Path),
    /// The CoreDNS version is newer than any that is known here.
    NewerCoreDns(String),
    /// The write is refused if a value that is not known is what it seems to be.
    ByUnknownValue(Refusal),
}

impl RefusalDoubt {
    pub(super) fn key(&self) -> Key {
        match self {
            Self::InSomeReleases(refusal) | Self::ByUnknownValue(refusal) => refusal.key(),
            Self::SkipsMinor(gap) => Key::of(gap),
            Self::VariableOfUnseenClass { name, gap } => Key::of((name, gap)),
            Self::NewerCoreDns(version) => Key::of(version),
            Self::TemplateOfUnknownProvider => Key::default(),
            Self::ByProviderRelease(field) | Self::MayBeNoEdit(field) => Key::of(field),
            Self::UncheckedVariable(undecided) => Key::of(undecided),
        }
    }
}

impl fmt::Display for RefusalDoubt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::InSomeReleases(refusal) => {
                write!(f, "in some Cluster API releases {refusal}. Name yours with --capi-version")
            }
            Self::SkipsMinor(gap) => write!(
                f,
                "it skips a minor, which needs a ClusterClass that plans chained upgrades, \
                 and {gap}"
            ),
            Self::VariableOfUnseenClass { name, gap } => {
                write!(f, "only its ClusterClass says what the variable {name} may be, and {gap}")
            }
            Self::NewerCoreDns(version) => write!(
                f,
                "it is not known whether this release of Cluster API can migrate a Corefile to \
                 CoreDNS {version}"
            ),
            Self::TemplateOfUnknownProvider => f.write_str(
                "most providers refuse an edit to a machine template's spec, and this one's rules \
                 are not known. A template with a new name avoids that",
            ),
            Self::ByProviderRelease(field) => {
                write!(f, "only the newest releases of its provider let {field} change")
            }
            Self::MayBeNoEdit(field) => write!(
                f,
                "its spec cannot be edited, but its provider may count {field} as unchanged, since \
                 it is empty or a default"
            ),
            Self::UncheckedVariable(undecided) => write!(f, "the variable {undecided}"),
            Self::ByUnknownValue(refusal) => {
                write!(f, "not every value is known, and it seems that {refusal}")
            }
        }
    }
}

impl Refusal {
    /// Whether the same write is accepted later, once an upgrade that is under way has finished.
    pub fn passes_in_time(&self) -> bool {
        matches!(self, Self::HookPending | Self::UpgradeUnfinished { .. })
    }

    pub fn is_of_immutability(&self) -> bool {
        matches!(self, Self::Immutable(_) | Self::ImmutableTemplate | Self::EtcdMoves)
    }

    pub(super) fn key(&self) -> Key {
        if let Self::UpgradeUnfinished { version, group } = self {
            Key::of((version, &group.kind))
        } else {
            Key::of(self)
        }
    }
}

impl fmt::Display for Refusal {
    #[expect(clippy::too_many_lines, reason = "it has one arm for each refusal")]
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Apply(ApplyError::NoValue(field)) => write!(
                f,
                "{field} has no value, which a server-side apply does not accept. Leave the key out"
            ),
            Self::Apply(ApplyError::Conflict { field, manager }) => {
                write!(f, "{manager} owns {field}, and the applier does not force conflicts")
            }

            Self::InvalidName { longest } => write!(
                f,
                "its name must be at most {longest} lowercase letters and digits, with dashes or \
                 dots between them"
            ),
            Self::InvalidEntryName(name) => write!(
                f,
                "the name {name:?} in its topology must be at most 63 lowercase letters and \
                 digits, with dashes or dots between them"
            ),
            Self::InvalidLabel { place, key } => write!(
                f,
                "the label {key:?} in {place} is invalid: its name and its value must each be at \
                 most 63 letters and digits, with dashes, dots or underscores between them"
            ),
            Self::InvalidAnnotation { place, key } => {
                write!(f, "{key:?} in {place} is not a valid key for an annotation")
            }
            Self::AnnotationValue { key, expected } => {
                write!(f, "the annotation {key} must be {expected}")
            }
            Self::NotACidr(field) => write!(f, "{field} takes only CIDRs, such as 10.0.0.0/16"),

            Self::InvalidImageTag(field) => {
                write!(f, "{field} takes only letters, digits, dashes, dots and underscores")
            }
            Self::NotACoreDnsVersion => {
                f.write_str("the imageTag of CoreDNS must be a version, such as v1.12.1")
            }
            Self::CoreDnsDowngrade(old) => write!(f, "CoreDNS cannot be downgraded from {old}"),
            Self::UnsupportedCoreDns(version) => {
                write!(f, "Cluster API cannot migrate a Corefile to or from CoreDNS {version}")
            }

            Self::NotAVersion(version) => {
                write!(f, "{version:?} is not a version of three numbers, such as v1.34.1")
            }
            Self::SkipsMinor { old, new } => write!(f, "{new} is more than one minor above {old}"),
            Self::SkipsMinorWithoutPlan { old, new } => write!(
                f,
                "{new} is more than one minor above {old}, and the ClusterClass plans no chained \
                 upgrade"
            ),
            Self::Downgrade(old) => write!(f, "a topology cannot be downgraded from {old}"),
            Self::VersionLowered(old) => write!(f, "its version cannot be lowered from {old}"),
            Self::NotInClass(version) => {
                write!(f, "{version} is not among the kubernetesVersions of the ClusterClass")
            }
            Self::HookPending => {
                f.write_str("the AfterClusterUpgrade hook of the last upgrade is still pending")
            }
            Self::UpgradeUnfinished { version, group } => {
                write!(f, "the upgrade to {version} is not finished on {group}")
            }

            Self::Variables(invalid) => invalid.fmt(f),
            Self::InvalidPatch { patch, fault } => {
                write!(f, "the patch {patch} is invalid, since {fault}")
            }
            Self::WorkerClassInUse(name) => {
                write!(f, "a Cluster still uses the worker class {name}")
            }
            Self::VersionInUse(version) => {
                write!(f, "a Cluster is at {version}, which kubernetesVersions lacks")
            }
            Self::IncompatibleTemplate { old, new } => {
                write!(f, "a template of the kind {old} cannot be replaced by a {new}")
            }
            Self::ClassInUse(cluster) => write!(f, "the Cluster {cluster} still uses it"),
            Self::ClassMissing => f.write_str("its ClusterClass does not exist"),
            Self::WorkerClassMissing(name) => {
                write!(f, "its ClusterClass has no worker class {name}")
            }
            Self::RepeatedEntry(name) => write!(f, "two workers of the topology are named {name}"),
            Self::ReplicasOfAutoscaled(name) => write!(
                f,
                "the workers {name} cannot have both replicas and the autoscaler's annotations"
            ),
            Self::TopologyAdded => {
                f.write_str("a Cluster that has no topology cannot be given one")
            }

            Self::Immutable(field) => write!(f, "{field} cannot be changed"),
            Self::Removed(field) => write!(f, "{field} cannot be removed"),
            Self::ImmutableTemplate => f.write_str("its spec cannot be edited. Give it a new name"),
            Self::EtcdMoves => f.write_str("etcd cannot change between external and local"),
            Self::BothEtcds => f.write_str("etcd cannot be both external and local"),

            Self::NoReplicas => f.write_str("a control plane needs at least one replica"),
            Self::EvenReplicas => {
                f.write_str("a control plane with local etcd needs an odd number of replicas")
            }
            Self::OnlyRollingUpdate => {
                f.write_str("a control plane's strategy must be RollingUpdate")
            }
            Self::SurgeAboveOne => f.write_str("a control plane's maxSurge must be 0 or 1"),
            Self::ScalesInBelowThree => f.write_str("a maxSurge of 0 needs at least 3 replicas"),
            Self::RenewsTooLate(days) => {
                write!(f, "certificatesExpiryDays must be at least {days}")
            }
            Self::NotAnAmount(field) => {
                write!(f, "{field} must be a number without quotes, or a percentage")
            }
            Self::NotOneOf { what, known } => {
                write!(f, "{what} must be {}", words::alternatives(known))
            }
            Self::NoRoomToRoll => f.write_str("maxSurge and maxUnavailable cannot both be 0"),
            Self::SelectorMisses => {
                f.write_str("spec.selector does not match the template's labels")
            }
            Self::ClusterNamesDiffer => f.write_str("spec.clusterName differs from the template's"),

            Self::RepeatedFlag(flag) => write!(
                f,
                "the flag {flag} would be in its list twice; if the manifest has it once, another \
                 field manager owns the old value"
            ),
            Self::RepeatedFile(path) => write!(f, "the file {path} is in the list twice"),
            Self::TwoSources { inline, reference } => {
                write!(f, "{inline} and {reference} exclude each other")
            }
            Self::SecretUnnamed(reference) => {
                write!(f, "{reference} needs a Secret's name and key")
            }
            Self::IgnitionWithoutFormat => {
                f.write_str("the ignition section needs format: ignition")
            }
            Self::TimeoutsDiffer => f.write_str(
                "controlPlaneComponentHealthCheckSeconds must be the same in initConfiguration \
                 and joinConfiguration",
            ),
        }
    }
}

impl fmt::Display for PatchFault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::RepeatedName => f.write_str("another patch has the same name"),
            Self::InlineOrExternal => {
                f.write_str("it needs either definitions or an external extension")
            }
            Self::Template(fault) => fault.fmt(f),
            Self::SelectsNothing { kind } => {
                write!(f, "a selector matches no {kind} of that API version in the ClusterClass")
            }
            Self::UnknownOperation => f.write_str("an op is not add, replace or remove"),
            Self::TooLong { field, most } => {
                write!(f, "its {field} is longer than {most} characters")
            }
            Self::OutsideSpec => f.write_str("a path does not start with /spec"),
            Self::IntoList => {
                f.write_str("a path leads into a list, to which it can only prepend or append")
            }
            Self::OneValue => f.write_str(
                "a step needs exactly one of value, valueFrom.variable and valueFrom.template",
            ),
            Self::UndefinedVariable(name) => {
                write!(f, "the class does not define the variable {name}")
            }
        }
    }
}
