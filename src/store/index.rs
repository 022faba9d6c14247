//! All the reads of a store, so that those of one place are found without a look at the others.

use std::ops::Deref;

use super::coverage::Coverage;
use crate::schema::kinds::GroupKind;

/// Sorted by kind, namespace and filter, whatever order the lists arrived in.
#[derive(Clone, Debug, Default)]
pub struct CoverageIndex(Vec<Coverage>);

impl CoverageIndex {
    /// The reads of `kind` in all namespaces, and then those in this one.
    pub fn concerning(&self, kind: &GroupKind, namespace: &str) -> impl Iterator<Item = &Coverage> {
        self.at((kind, None)).iter().chain(self.at((kind, Some(namespace))))
    }

    fn at(&self, wanted: (&GroupKind, Option<&str>)) -> &[Coverage] {
        let start = self.partition_point(|read| place(read) < wanted);
        let end = self.partition_point(|read| place(read) <= wanted);
        &self[start..end]
    }
}

fn place(read: &Coverage) -> (&GroupKind, Option<&str>) {
    (&read.kind, read.namespace.as_deref())
}

impl FromIterator<Coverage> for CoverageIndex {
    fn from_iter<T: IntoIterator<Item = Coverage>>(reads: T) -> Self {
        let mut reads = Vec::from_iter(reads);
        reads.sort_by(|one, other| (place(one), &one.filter).cmp(&(place(other), &other.filter)));
        Self(reads)
    }
}

impl Deref for CoverageIndex {
    type Target = [Coverage];

    fn deref(&self) -> &[Coverage] {
        &self.0
    }
}
