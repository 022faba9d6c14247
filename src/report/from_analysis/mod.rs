//! Turns an analysis into a report, which nothing else does. It puts typed values into words, and
//! masks what may be secret.

mod causes;
mod cluster;
mod findings;
mod forecast;
mod history;
mod lines;
mod machine;
mod masking;
mod reasons;

pub use cluster::of_analysis;
pub use forecast::of_forecast;
pub use history::of_history;
pub use masking::Secrets;
