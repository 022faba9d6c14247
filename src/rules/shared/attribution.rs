//! Finds the field managers behind the changes of an owner's spec.

use jiff::Timestamp;

use crate::analysis::{Reason, Writer};
use crate::model::Owner;
use crate::model::managers::{self, ManagedFieldsEntry};
use crate::tree::path::Path;

/// The entries of an owner's `managedFields` that write its spec.
pub struct Attribution(Vec<ManagedFieldsEntry>);

impl Attribution {
    /// This parses `managedFields`, so it is done only for an owner that has something to explain.
    pub fn of(owner: &Owner) -> Self {
        Self(
            managers::entries(&owner.object)
                .into_iter()
                .filter(ManagedFieldsEntry::writes_spec)
                .collect(),
        )
    }

    /// Names the field manager behind each change. A change's path is relative to one of
    /// `prefixes`, which are fields of the owner.
    pub fn with_writers(&self, mut reason: Reason, prefixes: &[&str]) -> Reason {
        for change in &mut reason.changes {
            // A path that starts with `spec` is a field of a template, and not of the owner.
            if !change.path().is_under("spec") {
                change.writer = self.writer(change.path(), prefixes);
            }
        }
        reason
    }

    /// Prefers a manager that owns the field, then the one whose fields come nearest to it, and
    /// then the one that wrote last.
    fn writer(&self, path: &Path, prefixes: &[&str]) -> Option<Writer> {
        let mut best = None;
        let mut best_rank = None;
        for prefix in prefixes {
            let field = Path([Path::dotted(prefix).0, path.0.clone()].concat());
            for entry in &self.0 {
                let (owns_field, shared_steps) = (entry.owns(&field), entry.reach(&field));
                let rank = Some((owns_field, shared_steps, entry.time));
                // Every entry shares the first step, which is `spec`.
                if shared_steps > 1 && rank >= best_rank {
                    best = Some((entry, owns_field));
                    best_rank = rank;
                }
            }
        }
        let (entry, owns_field) = best?;
        Some(Writer { name: entry.manager.clone(), last_wrote: entry.time, owns_field })
    }

    pub fn replicas_writer(&self) -> Option<Writer> {
        self.writer(&Path::dotted("replicas"), &["spec"]).filter(|writer| writer.owns_field)
    }

    /// When the spec was last written, according to `managedFields`.
    pub fn last_edit(&self) -> Option<Timestamp> {
        self.0.iter().filter_map(|entry| entry.time).max()
    }
}
