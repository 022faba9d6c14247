//! Which groups each edited field bears on, and what it does to them.

pub mod effects;
pub mod reach;
