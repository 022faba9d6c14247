//! The series of Cluster API that are known, and ranges of releases.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::behavior::{Behavior, HISTORY};
use super::number::{Release, v1};
use crate::schema::kinds::Api;
use crate::schema::version::Version;

struct Series {
    /// The last release whose source was read.
    last: Release,
    /// The controller-gen version that the series' CRDs name.
    generator: &'static str,
    /// The oldest Kubernetes minor that the series supports in workload clusters.
    oldest_kubernetes: u32,
    /// Each pair is a patch of the series, and the newest Kubernetes minor that is supported from
    /// that patch on.
    newest_kubernetes: &'static [(u32, u32)],
}

const SERIES: &[Series] = &[
    Series {
        last: v1(8, 12),
        generator: "v0.15.0",
        oldest_kubernetes: 25,
        newest_kubernetes: &[(0, 30), (1, 31)],
    },
    Series {
        last: v1(9, 11),
        generator: "v0.16.1",
        oldest_kubernetes: 26,
        newest_kubernetes: &[(0, 31), (1, 32)],
    },
    Series {
        last: v1(10, 10),
        generator: "v0.17.2",
        oldest_kubernetes: 26,
        newest_kubernetes: &[(0, 32), (1, 33)],
    },
    Series {
        last: v1(11, 11),
        generator: "v0.18.0",
        oldest_kubernetes: 28,
        newest_kubernetes: &[(0, 33), (1, 34)],
    },
    Series {
        last: v1(12, 11),
        generator: "v0.19.0",
        oldest_kubernetes: 29,
        newest_kubernetes: &[(0, 34), (1, 35), (11, 36)],
    },
    Series {
        last: v1(13, 5),
        generator: "v0.20.0",
        oldest_kubernetes: 30,
        newest_kubernetes: &[(0, 35), (1, 36)],
    },
    Series {
        last: v1(14, 0),
        generator: "v0.21.0",
        oldest_kubernetes: 31,
        newest_kubernetes: &[(0, 36), (1, 37)],
    },
];

/// Later patches, of which only the release notes and the pull requests are known.
const ANNOUNCED: [Release; 2] = [v1(14, 1), v1(14, 2)];

/// As the start of a range, this also stands for the releases before 1.0.
pub(super) const EARLIEST: Release = v1(0, 0);
pub const OLDEST: Release = v1(SERIES[0].last.minor, 0);
pub const NEWEST: Release = SERIES[SERIES.len() - 1].last;
pub const NEWEST_ANNOUNCED: Release = ANNOUNCED[ANNOUNCED.len() - 1];

impl Release {
    /// A backported behavior has several rows, and the row of the nearest series counts.
    pub fn has(self, wanted: Behavior) -> bool {
        let mut nearest = None;
        for (behavior, since) in HISTORY {
            if *behavior == wanted && since.minor <= self.minor {
                nearest = nearest.max(Some(*since));
            }
        }
        nearest.is_some_and(|since| since <= self)
    }

    /// The API version that the release stores and compares.
    pub fn api(self) -> Api {
        if self.has(Behavior::V1beta2) { Api::V1beta2 } else { Api::V1beta1 }
    }

    /// Whether the release may have fields and rules that are not known here.
    pub fn is_of_a_later_series(self) -> bool {
        self.minor > NEWEST.minor
    }

    /// Whether the release came after the last one of its series whose source was read.
    pub fn is_newer_than_known(self) -> bool {
        self.is_of_a_later_series()
            || SERIES.iter().any(|series| series.last.minor == self.minor && series.last < self)
    }

    /// The last announced release of the series, if this release is a later patch than that.
    pub fn last_known_patch(self) -> Option<Self> {
        let of_series = Self::all_announced().filter(|release| release.minor == self.minor);
        of_series.max().filter(|last| *last < self)
    }

    /// The Kubernetes minors that the release was tested with in workload clusters. A patch can add
    /// one, so this is not known of a later patch.
    pub fn tested_kubernetes(self) -> Option<RangeInclusive<u32>> {
        let series = SERIES.iter().find(|series| series.last.minor == self.minor)?;
        if series.last < self && !ANNOUNCED.contains(&self) {
            return None;
        }
        let (_, newest) =
            series.newest_kubernetes.iter().rev().find(|(patch, _)| *patch <= self.patch)?;
        Some(series.oldest_kubernetes..=*newest)
    }

    pub fn all_known() -> impl Iterator<Item = Self> {
        SERIES
            .iter()
            .flat_map(|series| (0..=series.last.patch).map(|patch| v1(series.last.minor, patch)))
    }

    pub fn all_announced() -> impl Iterator<Item = Self> {
        Self::all_known().chain(ANNOUNCED)
    }
}

impl TryFrom<String> for Release {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Ok(text.parse::<Releases>()?.min)
    }
}

/// The releases that may be running: one, or a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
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

    /// The series whose CRDs were made by this version of controller-gen.
    pub fn built_with(generator: &str) -> Option<Self> {
        let series = SERIES.iter().find(|series| series.generator == generator)?;
        Some(Self::series(series.last.minor))
    }

    /// The known releases that store `api`.
    pub fn storing(api: Api) -> Self {
        let storing: Vec<Release> =
            Release::all_known().filter(|release| release.api() == api).collect();
        Self { min: *storing.first().unwrap_or(&OLDEST), max: *storing.last().unwrap_or(&NEWEST) }
    }

    /// One release for each set of rules in the range, oldest first.
    pub fn rule_sets(self) -> Vec<Release> {
        let mut firsts: Vec<Release> = HISTORY.iter().map(|(_, since)| *since).collect();
        firsts.retain(|since| self.min < *since && *since <= self.max);
        firsts.sort();
        firsts.dedup();
        firsts.insert(0, self.min);
        firsts
    }
}

impl fmt::Display for Releases {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.min == self.max {
            self.min.fmt(f)
        } else if self.min == EARLIEST {
            write!(f, "v1.{} or earlier", self.max.minor)
        } else {
            write!(f, "{} to {}", self.min, self.max)
        }
    }
}

impl FromStr for Releases {
    type Err = String;

    /// `v1.12.3` is one release and `1.12` its whole series.
    fn from_str(text: &str) -> Result<Self, String> {
        match Version::parse(text) {
            Some(Version { major: 1, minor, patch: Some(patch) }) => {
                Ok(Self::exactly(v1(minor, patch)))
            }
            Some(Version { major: 1, minor, patch: None }) => Ok(Self::series(minor)),
            _ => Err(format!("not a Cluster API release such as {NEWEST}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backport_holds_from_its_own_patch_in_each_series() {
        let expected = [
            (8, 12, false),
            (9, 10, false),
            (9, 11, true),
            (10, 4, false),
            (10, 5, true),
            (11, 0, true),
        ];
        for (minor, patch, has) in expected {
            assert_eq!(
                v1(minor, patch).has(Behavior::RolloutAfterIncludesItsInstant),
                has,
                "1.{minor}.{patch}"
            );
        }
    }

    #[test]
    fn each_release_behaves_as_the_rule_set_that_stands_for_it() {
        let rule_sets = Releases::ANY.rule_sets();
        for release in Release::all_known() {
            let stand_in = rule_sets.iter().rfind(|first| **first <= release).unwrap();
            for (behavior, _) in HISTORY {
                assert_eq!(
                    release.has(*behavior),
                    stand_in.has(*behavior),
                    "{behavior:?} in {release}"
                );
            }
        }
    }

    #[test]
    fn a_release_is_one_patch_or_a_whole_series() {
        for (text, expected) in [
            ("v1.12.3", Some("v1.12.3")),
            ("1.12", Some("v1.12.0 to v1.12.11")),
            ("v1.14.0-rc.1", Some("v1.14.0")),
            ("v1.99", Some("v1.99.0")),
            ("v0.3.25", None),
            ("main", None),
        ] {
            let parsed = text.parse::<Releases>().ok().map(|releases| releases.to_string());
            assert_eq!(parsed.as_deref(), expected);
        }
    }
}
