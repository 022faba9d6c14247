//! Predicts what a change would do. Every kind of plan is a list of writes, and `forecast.rs` takes
//! them all through the same steps: the API server admits the writes, the controllers act on them,
//! the rules analyse the result, and that is compared with the analysis before.

mod attribution;
mod avoidable;
pub mod base;
mod capacity;
mod change;
mod compare;
mod cost;
mod deletion;
mod forecast;
mod members;
mod outcome;
pub mod proposal;
mod stale_image;
mod topology;
mod totals;

pub use forecast::forecast;
pub use proposal::Manifests;
