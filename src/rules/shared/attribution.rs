//! The field managers behind the changes of an owner's spec.

use jiff::Timestamp;

use crate::analysis::{Reason, Writer};
use crate::model::Owner;
use crate::model::managers::{self, Entry};
use crate::tree::path::Path;

pub struct Attribution(Vec<Entry>);

impl Attribution {
    /// This parses `managedFields`, so it is done only for an owner that has something to explain.
    pub fn of(owner: &Owner) -> Self {
        Self(managers::entries(&owner.object).into_iter().filter(Entry::writes_spec).collect())
    }

    /// Names the manager behind each change. `places` are the fields of the owner that the paths
    /// may start below.
    pub fn sign(&self, mut reason: Reason, places: &[&str]) -> Reason {
        // The paths inside a template are that object's, and not the owner's.
        for change in reason.changes.iter_mut().filter(|change| !change.path().is_under("spec")) {
            change.writer = self.writer(change.path(), places);
        }
        reason
    }

    fn writer(&self, path: &Path, places: &[&str]) -> Option<Writer> {
        let paths =
            places.iter().map(|place| Path([Path::dotted(place).0, path.0.clone()].concat()));
        let claims = paths.flat_map(|path| {
            self.0.iter().map(move |entry| (entry.owns(&path), entry.reach(&path), entry))
        });
        let (owns_field, _, entry) = claims
            .filter(|(_, reach, _)| *reach > 1)
            .max_by_key(|(owns, reach, entry)| (*owns, *reach, entry.time))?;
        Some(Writer { name: entry.manager.clone(), last_wrote: entry.time, owns_field })
    }

    pub fn replicas_writer(&self) -> Option<Writer> {
        self.writer(&Path::dotted("replicas"), &["spec"]).filter(|writer| writer.owns_field)
    }

    /// When the spec was last written, as far as `managedFields` tell.
    pub fn last_edit(&self) -> Option<Timestamp> {
        self.0.iter().filter_map(|entry| entry.time).max()
    }
}
