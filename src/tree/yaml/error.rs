//! Why YAML is refused, and the limits that it must keep to.

use std::fmt;

/// Deeper than any CRD, and shallow enough for every later parse.
pub const DEPTH_LIMIT: usize = 100;
pub const ALIAS_LIMIT: usize = 16 << 20;

#[derive(Debug)]
pub enum Error {
    Invalid { line: usize, why: String },
    TooDeep { line: usize },
    TooManyAliases { line: usize },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Invalid { line, why } => {
                write!(f, "invalid or cut-off YAML at line {line}: {why}")
            }
            Self::TooDeep { line } => {
                write!(f, "the YAML at line {line} is nested deeper than {DEPTH_LIMIT} levels")
            }
            Self::TooManyAliases { line } => {
                write!(
                    f,
                    "the YAML's aliases expand past the limit of {} MiB at line {line}",
                    ALIAS_LIMIT >> 20
                )
            }
        }
    }
}

impl std::error::Error for Error {}
