//! Cluster API releases, and all that differs between them. Supporting a new release starts and mostly ends here.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::kinds::Api;
use super::version::Version;

/// A release `v1.MINOR.PATCH`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(into = "String", try_from = "String")]
#[schemars(with = "String")]
pub struct Release {
    pub minor: u32,
    pub patch: u32,
}

pub const fn v1(minor: u32, patch: u32) -> Release {
    Release { minor, patch }
}

struct Series {
    last: Release,
    /// The controller-gen version that the series' CRDs name.
    generator: &'static str,
    oldest_kubernetes: u32,
    /// From which patch on each newest Kubernetes minor is supported.
    newest_kubernetes: &'static [(u32, u32)],
}

const SERIES: &[Series] = &[
    Series { last: v1(8, 12), generator: "v0.15.0", oldest_kubernetes: 25, newest_kubernetes: &[(0, 30), (1, 31)] },
    Series { last: v1(9, 11), generator: "v0.16.1", oldest_kubernetes: 26, newest_kubernetes: &[(0, 31), (1, 32)] },
    Series { last: v1(10, 10), generator: "v0.17.2", oldest_kubernetes: 26, newest_kubernetes: &[(0, 32), (1, 33)] },
    Series { last: v1(11, 11), generator: "v0.18.0", oldest_kubernetes: 28, newest_kubernetes: &[(0, 33), (1, 34)] },
    Series {
        last: v1(12, 11),
        generator: "v0.19.0",
        oldest_kubernetes: 29,
        newest_kubernetes: &[(0, 34), (1, 35), (11, 36)],
    },
    Series { last: v1(13, 5), generator: "v0.20.0", oldest_kubernetes: 30, newest_kubernetes: &[(0, 35), (1, 36)] },
    Series { last: v1(14, 0), generator: "v0.21.0", oldest_kubernetes: 31, newest_kubernetes: &[(0, 36)] },
];

pub const OLDEST: Release = v1(SERIES[0].last.minor, 0);
pub const NEWEST: Release = SERIES[SERIES.len() - 1].last;

/// Something that releases do from some point on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behavior {
    /// v1beta2 is stored and compared, and the new-style conditions drive decisions.
    V1beta2,
    IgnoresHealthCheckTimeout,
    /// `clusterConfiguration` is compared with the KubeadmConfig, and not with an annotation on the Machine.
    ComparesWholeConfig,
    BoundsKubeletLocalMode,
    BootCommands,
    EncryptionAndEnvFiles,
    DiskLayout,
    ContentFormat,
    /// A missing infrastructure template stops a control plane before it compares anything.
    ReadsTemplateToCompare,
    DeletingControlPlaneSkipsTemplate,
    /// The control plane label must have an empty value.
    StrictControlPlaneLabel,
    RanksDomainsByEligibleMachines,
    RanksRemediationByHealth,
    RemediatesAnnotatedFirst,
    TopologyPreflight,
    CertificatesPreflight,
    /// A remediation needs one other Machine whose Pods all run, and its replacement needs no more than that.
    RemediatesBesideOneSoundMachine,
    /// Under any deletion order, a Machine marked for deletion goes before an unhealthy one.
    MarkOutranksHealth,
    /// A MachineDeployment compares four named fields, and no reference's namespace.
    NamedWorkerFields,
    RolloutAfterIncludesItsInstant,
    MachineSetPreflightByDefault,
    BootstrapTemplateSkipsPreflight,
    ChainedUpgrades,
    /// No new topology version is accepted while the last one is on its way, and not only no new minor.
    RefusesAnyChangeInUpgrade,
    InPlaceUpdates,
    /// Health checks can list conditions of the Machine itself.
    MachineConditionChecks,
}

/// When each behavior came. A backported one has a row for each series.
const HISTORY: &[(Behavior, Release)] = &[
    (Behavior::NamedWorkerFields, v1(9, 0)),
    (Behavior::MachineSetPreflightByDefault, v1(9, 0)),
    (Behavior::MarkOutranksHealth, v1(9, 0)),
    (Behavior::RanksDomainsByEligibleMachines, v1(9, 2)),
    (Behavior::RanksRemediationByHealth, v1(9, 5)),
    (Behavior::RefusesAnyChangeInUpgrade, v1(9, 6)),
    (Behavior::RolloutAfterIncludesItsInstant, v1(9, 11)),
    (Behavior::BootCommands, v1(10, 0)),
    (Behavior::TopologyPreflight, v1(10, 0)),
    (Behavior::RemediatesAnnotatedFirst, v1(10, 0)),
    (Behavior::RolloutAfterIncludesItsInstant, v1(10, 5)),
    (Behavior::V1beta2, v1(11, 0)),
    (Behavior::IgnoresHealthCheckTimeout, v1(11, 4)),
    (Behavior::ComparesWholeConfig, v1(12, 0)),
    (Behavior::EncryptionAndEnvFiles, v1(12, 0)),
    (Behavior::ReadsTemplateToCompare, v1(12, 0)),
    (Behavior::ChainedUpgrades, v1(12, 0)),
    (Behavior::InPlaceUpdates, v1(12, 0)),
    (Behavior::MachineConditionChecks, v1(12, 0)),
    (Behavior::BoundsKubeletLocalMode, v1(12, 2)),
    (Behavior::DeletingControlPlaneSkipsTemplate, v1(12, 6)),
    (Behavior::DiskLayout, v1(13, 0)),
    (Behavior::StrictControlPlaneLabel, v1(13, 0)),
    (Behavior::CertificatesPreflight, v1(13, 0)),
    (Behavior::RemediatesBesideOneSoundMachine, v1(13, 0)),
    (Behavior::ContentFormat, v1(14, 0)),
    (Behavior::BootstrapTemplateSkipsPreflight, v1(14, 0)),
];

impl Release {
    pub fn has(self, wanted: Behavior) -> bool {
        let newest_row = HISTORY.iter().rev().find(|(known, since)| *known == wanted && since.minor <= self.minor);
        newest_row.is_some_and(|(_, since)| *since <= self)
    }

    /// The API version that the release stores and compares.
    pub fn api(self) -> Api {
        if self.has(Behavior::V1beta2) { Api::V1beta2 } else { Api::V1beta1 }
    }

    /// Whether the release may have fields and rules that are not known here.
    pub fn is_of_a_later_series(self) -> bool {
        self.minor > NEWEST.minor
    }

    /// The Kubernetes minors that the release was tested with in workload clusters.
    pub fn tested_kubernetes(self) -> Option<RangeInclusive<u32>> {
        let series = SERIES.iter().find(|series| series.last.minor == self.minor)?;
        let (_, newest) = series.newest_kubernetes.iter().rev().find(|(patch, _)| *patch <= self.patch)?;
        Some(series.oldest_kubernetes..=*newest)
    }

    pub fn all_known() -> impl Iterator<Item = Self> {
        SERIES.iter().flat_map(|series| (0..=series.last.patch).map(|patch| v1(series.last.minor, patch)))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "v1.{}.{}", self.minor, self.patch)
    }
}

impl From<Release> for String {
    fn from(release: Release) -> Self {
        release.to_string()
    }
}

impl TryFrom<String> for Release {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Ok(text.parse::<Releases>()?.min)
    }
}

/// The releases that may be running: one, or a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Releases {
    pub min: Release,
    pub max: Release,
}

impl Releases {
    pub const ANY: Self = Self { min: OLDEST, max: NEWEST };

    pub fn exactly(release: Release) -> Self {
        Self { min: release, max: release }
    }

    pub fn series(minor: u32) -> Self {
        let last = SERIES.iter().map(|series| series.last).find(|last| last.minor == minor);
        Self { min: v1(minor, 0), max: last.unwrap_or(v1(minor, 0)) }
    }

    pub fn built_with(generator: &str) -> Option<Self> {
        SERIES.iter().find(|series| series.generator == generator).map(|series| Self::series(series.last.minor))
    }

    /// The known releases that store `api`.
    pub fn storing(api: Api) -> Self {
        let storing = || Release::all_known().filter(|release| release.api() == api);
        Self { min: storing().min().unwrap_or(OLDEST), max: storing().max().unwrap_or(NEWEST) }
    }

    /// One release for each set of rules in the range, oldest first.
    pub fn rule_sets(self) -> Vec<Release> {
        let mut firsts: Vec<Release> = HISTORY.iter().map(|(_, since)| *since).collect();
        firsts.retain(|since| self.min < *since && *since <= self.max);
        firsts.dedup();
        firsts.insert(0, self.min);
        firsts
    }
}

impl fmt::Display for Releases {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.min == self.max { self.min.fmt(f) } else { write!(f, "{} to {}", self.min, self.max) }
    }
}

impl FromStr for Releases {
    type Err = String;

    /// `v1.12.3` is one release and `1.12` its whole series.
    fn from_str(text: &str) -> Result<Self, String> {
        match Version::parse(text) {
            Some(Version { major: 1, minor, patch: Some(patch) }) => Ok(Self::exactly(v1(minor, patch))),
            Some(Version { major: 1, minor, patch: None }) => Ok(Self::series(minor)),
            _ => Err(format!("not a Cluster API release such as {NEWEST}")),
        }
    }
}
