//! Kubernetes versions in every provider's spelling, and the policy that limits them.

use std::fmt;

use jiff::civil::{Date, date};

/// The numbers of a version. Vendor suffixes such as `+rke2r1` and `-eks-a737599` say nothing about
/// skew.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
    /// EKS names its versions without a patch.
    pub patch: Option<u32>,
}

impl Version {
    /// This is as lenient as Cluster API: it ignores spaces, a leading `v` and leading zeros. A
    /// version without a patch cannot have a suffix.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let text = text.strip_prefix('v').unwrap_or(text);
        let (numbers, suffix) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
        // Sixteen bits leave room for arithmetic on any version that is accepted.
        let numbers = numbers.split('.').map(|digits| digits.parse::<u16>().ok().map(u32::from));
        match numbers.collect::<Option<Vec<u32>>>()?[..] {
            [major, minor] if suffix.is_empty() => Some(Self { major, minor, patch: None }),
            [major, minor, patch] => {
                let is_semver = semver::Version::parse(&format!("0.0.0{suffix}")).is_ok();
                is_semver.then_some(Self { major, minor, patch: Some(patch) })
            }
            _ => None,
        }
    }

    /// Whether both name one release. The patch counts only where both have one.
    pub fn agrees_with(self, other: Self) -> bool {
        if self.patch.is_some() && other.patch.is_some() {
            return self == other;
        }
        (self.major, self.minor) == (other.major, other.minor)
    }
}

/// Whether two spellings name one release.
pub fn same_release(a: &str, b: &str) -> bool {
    if a == b {
        return true;
    }
    let (Some(a), Some(b)) = (Version::parse(a), Version::parse(b)) else { return false };
    a.agrees_with(b)
}

/// Whether Cluster API takes `to` to be above `from`. A pre-release is below its release, and of
/// two builds that are not numbers, each is above the other. Upstream: `Compare` with
/// `WithBuildTags`, in `util/version/version.go`.
pub fn is_upgrade(from: &str, to: &str) -> bool {
    let (Some(from), Some(to)) = (as_semver(from), as_semver(to)) else { return false };
    if to.cmp_precedence(&from).is_ne() || to.build.is_empty() || from.build.is_empty() {
        return to > from;
    }
    let mut build_parts = from.build.split('.').zip(to.build.split('.'));
    if let Some((_, to_part)) = build_parts.find(|(from_part, to_part)| from_part != to_part)
        && to_part.parse::<u64>().is_err()
    {
        return true;
    }
    to > from
}

fn as_semver(text: &str) -> Option<semver::Version> {
    let Version { major, minor, patch } = Version::parse(text)?;
    let suffix = text.find(['-', '+']).map_or("", |start| text[start..].trim_end());
    semver::Version::parse(&format!("{major}.{minor}.{}{suffix}", patch.unwrap_or(0))).ok()
}

/// What follows the numbers and their `+` or `-`.
pub fn suffix(text: &str) -> Option<&str> {
    text.split_once(['+', '-']).map(|(_, suffix)| suffix)
}

pub fn has_patch(text: &str) -> bool {
    Version::parse(text).is_some_and(|version| version.patch.is_some())
}

/// Whether a spec that says `written` needs no edit to ask for `target`. Controllers compare
/// versions as strings, so another suffix is another version. Where either has no patch, the minor
/// decides.
pub fn is_already_set_to(written: &str, target: &str) -> bool {
    if !has_patch(written) || !has_patch(target) {
        return same_release(written, target);
    }
    written.trim_start_matches('v') == target.trim_start_matches('v')
}

/// Whether `desired` is the version that someone waits for. A vendor's suffix counts only where
/// they named one.
pub fn is_awaited(desired: &str, awaited: &str) -> bool {
    if awaited.contains(['+', '-']) {
        return desired.trim_start_matches('v') == awaited.trim_start_matches('v');
    }
    same_release(desired, awaited)
}

/// The minor of Kubernetes `v1.MINOR`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Minor(pub u32);

/// A Kubernetes version as it is spelt, with its minor.
#[derive(Clone, Copy, Hash)]
pub struct KubeVersion<'a> {
    pub text: &'a str,
    pub minor: Minor,
}

impl<'a> KubeVersion<'a> {
    pub fn new(text: &'a str) -> Option<Self> {
        Minor::of(text).map(|minor| Self { text, minor })
    }
}

impl fmt::Display for KubeVersion<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.text)
    }
}

/// The day on which upstream support ends, for each Kubernetes minor.
const END_OF_LIFE: [(u32, Date); 18] = [
    (20, date(2022, 2, 28)),
    (21, date(2022, 6, 28)),
    (22, date(2022, 12, 8)),
    (23, date(2023, 2, 28)),
    (24, date(2023, 7, 28)),
    (25, date(2023, 10, 28)),
    (26, date(2024, 2, 28)),
    (27, date(2024, 7, 16)),
    (28, date(2024, 10, 22)),
    (29, date(2025, 2, 28)),
    (30, date(2025, 7, 15)),
    (31, date(2025, 11, 11)),
    (32, date(2026, 2, 28)),
    (33, date(2026, 6, 28)),
    (34, date(2026, 10, 27)),
    (35, date(2027, 2, 28)),
    (36, date(2027, 6, 28)),
    (37, date(2027, 10, 28)),
];

impl Minor {
    pub fn of(text: &str) -> Option<Self> {
        match Version::parse(text)? {
            Version { major: 1, minor, .. } => Some(Self(minor)),
            _ => None,
        }
    }

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }

    /// By how many minors this one is ahead of `other`.
    pub fn minors_ahead_of(self, other: Self) -> u32 {
        self.0.saturating_sub(other.0)
    }

    /// By how many minors an API server may be ahead of a kubelet of this minor.
    pub fn max_skew(self) -> u32 {
        if self.0 >= 25 { 3 } else { 2 }
    }

    pub fn is_too_old_for(self, api_server: Self) -> bool {
        api_server.minors_ahead_of(self) > self.max_skew()
    }

    /// The day by which upstream support ended, or is planned to.
    pub fn end_of_life(self) -> Option<Date> {
        END_OF_LIFE.iter().find(|(minor, _)| *minor >= self.0).map(|(_, day)| *day)
    }
}

impl fmt::Display for Minor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "v1.{}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_providers_spelling_is_parsed_and_nothing_else() {
        for (text, expected) in [
            ("v1.32.3", Some((1, 32, Some(3)))),
            (" 1.32.03 ", Some((1, 32, Some(3)))),
            ("1.32", Some((1, 32, None))),
            ("v1.32.3+rke2r1", Some((1, 32, Some(3)))),
            ("v1.32.3-eks-a737599", Some((1, 32, Some(3)))),
            ("v1.33.0-rc.1+build.5", Some((1, 33, Some(0)))),
            ("4.14.5", Some((4, 14, Some(5)))),
            ("v1.32-eks", None),
            ("v1.32.3+", None),
            ("v1.32.3.4", None),
            ("v1.70000.0", None),
            ("v1", None),
            ("latest", None),
            ("", None),
        ] {
            assert_eq!(
                Version::parse(text).map(|version| (version.major, version.minor, version.patch)),
                expected,
                "{text:?}"
            );
        }
    }

    #[test]
    fn a_suffix_counts_for_a_spec_always_and_for_a_wait_where_it_is_named() {
        for (has, wanted, [same, asked, awaited]) in [
            ("v1.35.2", "v1.35.2", [true, true, true]),
            ("1.35.2", "v1.35.2", [true, true, true]),
            ("v1.35.2", "v1.35", [true, true, true]),
            ("1.35", "v1.35.2", [true, true, true]),
            ("v1.35.2+a.1", "v1.35.2", [true, false, true]),
            ("v1.35.2+a.1", "v1.35.2+a.2", [true, false, false]),
            ("v1.35.0-rc.0", "v1.35.0-rc.1", [true, false, false]),
            ("v1.35.1", "v1.35.2", [false, false, false]),
        ] {
            let found = [
                same_release(has, wanted),
                is_already_set_to(has, wanted),
                is_awaited(has, wanted),
            ];
            assert_eq!(found, [same, asked, awaited], "{has} for {wanted}");
        }
    }

    #[test]
    fn a_kubelet_may_be_three_minors_behind_from_1_25_and_two_before() {
        for (kubelet, server, is_too_old) in
            [(25, 28, false), (25, 29, true), (24, 26, false), (24, 27, true), (33, 32, false)]
        {
            assert_eq!(
                Minor(kubelet).is_too_old_for(Minor(server)),
                is_too_old,
                "{kubelet} beside {server}"
            );
        }
    }

    #[test]
    fn an_upgrade_goes_by_numbers_then_pre_releases_then_builds() {
        for (from, to, expected) in [
            ("v1.32.3", "v1.32.4", true),
            ("v1.32.4", "v1.32.3", false),
            ("1.32", "v1.32.0", false),
            ("v1.32.4-eks-a737599", "v1.32.4", true),
            ("v1.32.4+k3s1", "v1.32.4", false),
            ("v1.32.4", "v1.32.4+k3s1", true),
            ("v1.32.4+k0s.10", "v1.32.4+k0s.9", false),
            ("v1.32.4+rke2r2", "v1.32.4+rke2r1", true),
            ("v1.32.4+rke2r1", "v1.32.4+rke2r1", false),
            ("latest", "v1.32.4", false),
        ] {
            assert_eq!(is_upgrade(from, to), expected, "{from} to {to}");
        }
    }
}
