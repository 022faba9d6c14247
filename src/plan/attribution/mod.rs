//! Works out which groups each edited field affects, and what it does to their Machines.

pub mod affected;
pub mod effects;
