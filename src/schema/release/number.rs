//! The number of one Cluster API release.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A release `v1.MINOR.PATCH`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(into = "String", try_from = "String")]
#[schemars(with = "String")]
pub struct Release {
    pub minor: u32,
    pub patch: u32,
}

pub const fn v1(minor: u32, patch: u32) -> Release {
    Release { minor, patch }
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
