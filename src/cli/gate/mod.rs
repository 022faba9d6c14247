//! `--fail-on` and `--allow`. A gate never passes on what it did not see.

mod allowance;
mod condition;
mod decision;
mod doubts;
mod fact;
mod facts;

pub use allowance::Allowance;
pub use condition::{FailOn, FailOnParser, NAMED_CONDITIONS};
pub use decision::{GateRules, blind_spots};
