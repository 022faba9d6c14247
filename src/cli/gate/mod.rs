//! `--fail-on` and `--allow`. A gate never passes on what it did not see.

mod allowance;
pub mod condition;
mod decision;
mod doubts;
mod fact;
mod facts;

pub use allowance::Allowance;
pub use condition::FailOn;
pub use decision::{GateRules, blind_spots};
