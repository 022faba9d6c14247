//! What makes two things the same, whatever the words that tell of them.

use std::hash::{DefaultHasher, Hash, Hasher};

/// A digest of typed facts. It can only be compared, so it gives no secret away.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key(u64);

impl Key {
    pub fn of(facts: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        facts.hash(&mut hasher);
        Self(hasher.finish())
    }

    /// Of an enum's variant, without what the variant holds.
    pub fn of_variant<T>(value: &T) -> Self {
        Self::of(std::mem::discriminant(value))
    }
}
