//! The releases of control plane providers, and what can differ between their rules.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    /// The controller compares Machines by the rules that are known here.
    KnownRules,
    ServesV1beta2,
    /// The controller sets `UpToDate` on its Machines.
    WritesUpToDate,
    Remediates,
    /// A Machine's version without the build is another version.
    ComparesBuilds,
    InPlaceUpdates,
    /// The controller converts a copy of a config that an earlier API version wrote, before it
    /// compares it.
    ConvertsOldCopies,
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
        Self::parse(&text).ok_or("not a provider release such as v0.25.0")
    }
}
