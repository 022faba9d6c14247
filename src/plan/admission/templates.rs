//! Templates whose spec cannot be edited. That is for each provider's own webhook to say.

use super::refusal::Refusal;
use crate::plan::proposal::ObjectEdit;
use crate::schema::roles::{self, Mutability};

pub fn validate(edit: &ObjectEdit) -> Result<(), Refusal> {
    let mut certain = edit.fields.iter().filter(|field| field.uncertainty.is_none());
    if !certain.any(|field| field.difference.path.is_under("spec.template.spec")) {
        return Ok(());
    }
    match roles::mutability(&edit.live.kind) {
        Mutability::Mutable { .. } => Ok(()),
        Mutability::Immutable => Err(Refusal::ImmutableTemplate),
        Mutability::LikelyImmutable => Err(Refusal::LikelyImmutableTemplate),
    }
}
