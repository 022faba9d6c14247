//! A gate is the check that `--fail-on` and `--allow` describe.
//!
//! A gate fails on a fact that matches one of its conditions, unless that fact is allowed. It never
//! passes on what it did not see: it is undecided if an object could not be read, which is a gap,
//! or if a condition may hold without being known to, which is a doubt.

mod allowance;
mod condition;
mod decision;
mod doubts;
mod fact;
mod facts;

pub use allowance::Allowance;
pub use condition::{FailOn, FailOnParser, NAMED_CONDITIONS};
pub use decision::{GateRules, blind_spots};
