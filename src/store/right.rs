//! A right that a server refused.

use std::fmt;

use crate::schema::kinds::GroupKind;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Right {
    pub verb: Verb,
    pub kind: GroupKind,
    /// Every namespace, if absent.
    pub namespace: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Verb {
    List,
    Watch,
}

impl Right {
    pub fn to_list(kind: &GroupKind, namespace: Option<&str>) -> Self {
        Self { verb: Verb::List, kind: kind.clone(), namespace: namespace.map(str::to_owned) }
    }
}

impl Verb {
    pub fn name(self) -> &'static str {
        match self {
            Self::List => "list",
            Self::Watch => "watch",
        }
    }
}

/// A right is worded to follow "may not".
impl fmt::Display for Right {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {} in ", self.verb.name(), self.kind.resource())?;
        match &self.namespace {
            Some(namespace) => write!(f, "namespace {namespace}"),
            None => f.write_str("all namespaces"),
        }
    }
}
