//! What all the types of a report share.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::schema::references::Reference;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct ObjectName {
    pub kind: String,
    pub name: String,
}

impl From<&Reference> for ObjectName {
    fn from(reference: &Reference) -> Self {
        Self { kind: reference.kind.kind.to_string(), name: reference.name.clone() }
    }
}

impl fmt::Display for ObjectName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.name)
    }
}

/// Lets serde leave out a flag that is not set.
pub fn is_false(flag: &bool) -> bool {
    !flag
}
