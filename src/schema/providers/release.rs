//! The releases of control plane providers, and all that differs between their rules.

use std::fmt;
use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Provider;
use crate::schema::version::Version;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(into = "String", try_from = "String")]
#[schemars(with = "String")]
pub struct ProviderRelease(pub u16, pub u16, pub u16);

/// The releases that may be running: one, or a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct ProviderReleases {
    pub min: ProviderRelease,
    pub max: ProviderRelease,
}

/// Something that a provider's releases do from some point on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProviderBehavior {
    /// It compares Machines by the rules that are known here.
    KnownRules,
    ServesV1beta2,
    /// It sets `UpToDate` on its Machines.
    WritesUpToDate,
    Remediates,
    /// A Machine's version without the build is another version.
    ComparesBuilds,
    InPlaceUpdates,
}

const HISTORY: &[(Provider, ProviderBehavior, ProviderRelease)] = &[
    (Provider::Rke2, ProviderBehavior::KnownRules, ProviderRelease(0, 12, 0)),
    (Provider::Rke2, ProviderBehavior::Remediates, ProviderRelease(0, 15, 0)),
    (Provider::Rke2, ProviderBehavior::ServesV1beta2, ProviderRelease(0, 22, 0)),
    (Provider::Rke2, ProviderBehavior::WritesUpToDate, ProviderRelease(0, 22, 0)),
    (Provider::Rke2, ProviderBehavior::ComparesBuilds, ProviderRelease(0, 25, 0)),
    (Provider::Rke2, ProviderBehavior::InPlaceUpdates, ProviderRelease(0, 25, 0)),
    (Provider::Talos, ProviderBehavior::KnownRules, ProviderRelease(0, 5, 8)),
    (Provider::K3s, ProviderBehavior::KnownRules, ProviderRelease(0, 2, 1)),
    (Provider::K0s, ProviderBehavior::ServesV1beta2, ProviderRelease(2, 0, 0)),
    (Provider::K0s, ProviderBehavior::KnownRules, ProviderRelease(2, 0, 4)),
    (Provider::K0s, ProviderBehavior::WritesUpToDate, ProviderRelease(2, 0, 4)),
];

/// The releases whose defaulting webhook leaves out the empty lists and maps of what it is given.
/// controller-runtime did so up to its v0.19, and later does so only if it is asked to.
const DROP_EMPTY_VALUES: &[(Provider, RangeInclusive<ProviderRelease>)] = &[
    (Provider::Rke2, ProviderRelease(0, 0, 0)..=ProviderRelease(0, 19, u16::MAX)),
    (Provider::Rke2, ProviderRelease(0, 20, 1)..=ProviderRelease(u16::MAX, 0, 0)),
    (Provider::Talos, ProviderRelease(0, 0, 0)..=ProviderRelease(0, 5, 8)),
    (Provider::K3s, ProviderRelease(0, 0, 0)..=ProviderRelease(0, 2, 1)),
];

impl Provider {
    pub fn drops_empty_values(self, release: ProviderRelease) -> bool {
        DROP_EMPTY_VALUES.iter().any(|(it, releases)| *it == self && releases.contains(&release))
    }

    /// The first release that has the behavior, if any does.
    pub fn since(self, wanted: ProviderBehavior) -> Option<ProviderRelease> {
        HISTORY
            .iter()
            .find(|(provider, behavior, _)| (*provider, *behavior) == (self, wanted))
            .map(|row| row.2)
    }
}

impl ProviderRelease {
    pub fn parse(text: &str) -> Option<Self> {
        let Version { major, minor, patch } = Version::parse(text)?;
        Some(Self(major.try_into().ok()?, minor.try_into().ok()?, patch?.try_into().ok()?))
    }
}

impl fmt::Display for ProviderRelease {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "v{}.{}.{}", self.0, self.1, self.2)
    }
}

impl fmt::Display for ProviderReleases {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.min == self.max {
            self.min.fmt(f)
        } else {
            write!(f, "{} to {}", self.min, self.max)
        }
    }
}

impl From<ProviderRelease> for String {
    fn from(release: ProviderRelease) -> Self {
        release.to_string()
    }
}

impl TryFrom<String> for ProviderRelease {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not a release of three numbers")
    }
}
