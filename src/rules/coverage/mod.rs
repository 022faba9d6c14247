//! What could not be seen, and what that costs.

mod export;
pub mod fleet;
pub mod gaps;
pub mod members;
