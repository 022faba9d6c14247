//! What keeps a deleted object in the API server.

use crate::analysis::Remark;
use crate::model::Meta;
use crate::schema::references::Reference;
use crate::words;

/// Names the finalizers of an object that has been deleted.
pub fn holding(object: &Reference, meta: &Meta) -> Option<Remark> {
    if meta.deleted.is_none() || meta.finalizers.is_empty() {
        return None;
    }
    let noun = words::agree(meta.finalizers.len(), "finalizer", "finalizers");
    let names = words::list(&meta.finalizers);
    Some(Remark::Consequence(format!("{object} is held by the {noun} {names}.")))
}
