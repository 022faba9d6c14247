//! The CoreDNS versions between which each release can migrate a Corefile. They are those of the
//! `coredns/corefile-migration` library in its `go.mod`.

use super::number::{Release, v1};
use super::series::Releases;

/// The minor and the patch of a CoreDNS 1.x.
pub type CoreDnsVersion = (u32, u32);

/// The newest version in the newest library that was read. A later library may have more.
const NEWEST_READ: CoreDnsVersion = (14, 2);

/// Each row has a release, and the newest CoreDNS that its series supports from that release on.
/// That is `None` where the library was not read.
const NEWEST: &[(Release, Option<CoreDnsVersion>)] = &[
    (v1(8, 0), Some((11, 3))),
    (v1(8, 9), Some((12, 0))),
    (v1(8, 12), Some((12, 1))),
    (v1(9, 0), Some((11, 3))),
    (v1(9, 4), Some((12, 0))),
    (v1(9, 7), Some((12, 1))),
    (v1(9, 11), Some((12, 3))),
    (v1(10, 0), Some((12, 1))),
    (v1(10, 5), Some((12, 3))),
    (v1(10, 7), Some((12, 4))),
    (v1(10, 8), Some((13, 1))),
    (v1(11, 0), Some((12, 3))),
    (v1(11, 2), Some((12, 4))),
    (v1(11, 3), Some((13, 1))),
    (v1(11, 6), Some((14, 1))),
    (v1(12, 0), Some((13, 1))),
    (v1(12, 3), Some((14, 1))),
    (v1(12, 5), Some((14, 2))),
    (v1(12, 8), None),
    (v1(13, 0), Some((14, 2))),
    (v1(13, 2), None),
];

/// The number of patches in each minor, from 1.0 on.
const PATCHES: [u32; 15] = [0, 5, 7, 2, 1, 3, 10, 2, 8, 5, 2, 5, 5, 3, 3];
/// The versions within that range which the library does not have.
const LEFT_OUT: [CoreDnsVersion; 7] = [(1, 0), (1, 1), (1, 2), (6, 8), (8, 1), (8, 2), (11, 2)];

/// Whether the release can migrate from and to the version. Returns `None` where that is not known.
pub fn is_supported(release: Release, version: CoreDnsVersion) -> Option<bool> {
    let row = NEWEST.iter().rfind(|(since, _)| *since <= release);
    match row.and_then(|(_, newest)| *newest) {
        Some(newest) if version > newest => Some(false),
        None if version > NEWEST_READ => None,
        _ => {
            let (minor, patch) = version;
            Some(patch < PATCHES[minor as usize] && !LEFT_OUT.contains(&version))
        }
    }
}

/// The releases of the range with which the supported versions change.
pub fn changes_in(range: Releases) -> impl Iterator<Item = Release> {
    let firsts = NEWEST.iter().map(|(since, _)| *since);
    firsts.filter(move |since| range.min < *since && *since <= range.max)
}
