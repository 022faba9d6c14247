//! The lists that were read for a scope, from which a store is made.

use std::collections::BTreeSet;

use super::listing::Listing;
use super::planner::ReadPlanner;
use super::read::Importance;
use crate::schema::kinds::{self, GroupKind};
use crate::store::{ReadOutcome, Store};

pub struct Mirror {
    pub(super) listings: Vec<Listing>,
    /// The planner remembers what was asked for, so that a watch can lead to further lists.
    pub(super) planner: ReadPlanner,
}

impl Mirror {
    pub(super) fn outcomes<'a>(
        &'a self,
        kind: &'a GroupKind,
    ) -> impl Iterator<Item = &'a ReadOutcome> {
        self.listings
            .iter()
            .filter(move |listing| listing.read.kind == *kind)
            .map(|listing| &listing.outcome)
    }

    fn essential(&self) -> impl Iterator<Item = &Listing> {
        self.listings.iter().filter(|listing| listing.read.importance == Importance::Essential)
    }

    /// The objects of all lists. Of two lists that hold an object the earlier wins, since it is
    /// closer in time to the objects that refer to it.
    pub fn store(&self) -> Store {
        let mut store = Store::default();
        for listing in self.listings.iter().rev() {
            for object in listing.objects.values() {
                store.insert(object.clone());
            }
        }
        store.coverage = self.listings.iter().rev().map(Listing::coverage).collect();
        store.nameless = self.essential().flat_map(|listing| listing.nameless.clone()).collect();
        store
    }

    /// Only the objects that name a release, and those that show whose release is needed.
    pub fn release_sources(&self) -> Store {
        let mut store = Store::default();
        for listing in &self.listings {
            let kind = &listing.read.kind;
            let is_needed = kinds::RELEASE_SOURCES.contains(kind)
                || *kind == kinds::CLUSTER
                || kind.is_control_plane();
            if is_needed {
                for object in listing.objects.values() {
                    store.insert(object.clone());
                }
            }
        }
        store
    }

    /// Whether this lacks an essential kind that `earlier` could list, as happens while a server
    /// starts.
    pub fn sees_less_than(&self, earlier: &Self) -> bool {
        let listed =
            earlier.listings.iter().filter(|listing| listing.outcome == ReadOutcome::Listed);
        let listed: BTreeSet<&GroupKind> = listed.map(|listing| &listing.read.kind).collect();
        self.essential().any(|listing| {
            listing.outcome != ReadOutcome::Listed && listed.contains(&listing.read.kind)
        })
    }
}
