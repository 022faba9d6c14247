//! The result of validating a value. Nothing here holds the value, since that may be secret.

use std::fmt;

use crate::tree::path::{self, Path, Step};

/// A value is invalid, or else it is valid apart from any constraint that could not be evaluated.
pub type SchemaResult = Result<Option<Undecided>, SchemaViolation>;

/// A constraint that the value at `path` does not meet.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SchemaViolation {
    pub path: Path,
    pub constraint: Constraint,
}

/// A constraint that cannot be evaluated on the value at `path`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Undecided {
    pub path: Path,
    pub constraint: Constraint,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constraint {
    Keyword(&'static str),
    /// The schema has to have the field.
    KnownField,
    /// Where a single rule is at fault, this holds its `message` or else its text.
    CelRule(Option<String>),
}

impl Undecided {
    pub fn of_defaults(path: Path) -> Self {
        Self { path, constraint: Constraint::Keyword("default") }
    }
}

/// `path` without the names that could hold a credential. Reports do not mask a path.
pub(super) fn printable(path: &Path) -> Path {
    let mut path = path.clone();
    for step in &mut path.0 {
        if step.name().is_some_and(|name| !path::can_spell(name)) {
            *step = Step::Key("…".to_owned());
        }
    }
    path
}

impl fmt::Display for SchemaViolation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.constraint {
            Constraint::KnownField => write!(f, "{} is not in its schema", self.path),
            constraint => write!(f, "{} does not meet {constraint}", self.path),
        }
    }
}

impl fmt::Display for Undecided {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} could not be checked against {}", self.path, self.constraint)
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Keyword(keyword) => write!(f, "the `{keyword}` of its schema"),
            Self::KnownField => f.write_str("the fields of its schema"),
            Self::CelRule(Some(rule)) => write!(f, "the CEL rule `{rule}`"),
            Self::CelRule(None) => f.write_str("the CEL rules of its schema"),
        }
    }
}
