//! One list to ask a server for, and how much depends on it.

use crate::schema::kinds::{self, GroupKind};
use crate::store::Filter;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Read {
    pub kind: GroupKind,
    pub namespace: Option<String>,
    pub filter: Filter,
    /// The API version to prefer over the server's choice.
    pub version: Option<String>,
    pub importance: Importance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Importance {
    Essential,
    /// It only adds detail, so that whatever becomes of it ends no run and holds up none for long.
    Optional,
}

impl Read {
    pub fn new(kind: &GroupKind, namespace: Option<String>, filter: Filter) -> Self {
        let importance = if kinds::RELEASE_SOURCES.contains(kind) {
            Importance::Optional
        } else {
            Importance::Essential
        };
        Self { kind: kind.clone(), namespace, filter, version: None, importance }
    }

    pub fn crd(of: &GroupKind) -> Self {
        Self::new(&kinds::CRD, None, Filter::Name(of.resource()))
    }
}
