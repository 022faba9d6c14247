//! Templates whose spec cannot be edited. That is for each provider's own webhook to say.

use crate::apiserver::refusal::Refusal;
use crate::apiserver::write::Write;
use crate::schema::roles::{self, Mutability};

pub fn validate(write: &Write) -> Result<(), Refusal> {
    let mut certain = write.fields.iter().filter(|field| field.uncertainty.is_none());
    if !certain.any(|field| field.difference.path.is_under("spec.template.spec")) {
        return Ok(());
    }
    match roles::mutability(&write.object.kind) {
        Mutability::Mutable { .. } => Ok(()),
        Mutability::Immutable => Err(Refusal::ImmutableTemplate),
        Mutability::LikelyImmutable => Err(Refusal::LikelyImmutableTemplate),
    }
}
