//! Reads a management cluster.
//!
//! To follow a read, start at `reading.rs`. `planner.rs` decides which lists it needs, `paging.rs`
//! fetches one of them, and `requests.rs` sends each request.

mod address;
mod backoff;
mod certificates;
mod classes;
mod client;
mod collection;
mod credentials;
mod discovery;
mod fault;
pub mod flags;
pub mod kubeconfig;
mod listing;
mod mirror;
mod page;
mod paging;
mod planner;
mod pool;
mod proxy;
mod read;
mod reading;
mod reflector;
mod requests;
mod retries;
mod session;
mod transport;
mod watch;
mod workload;

pub use backoff::Backoff;
pub use credentials::Prompts;
pub use fault::{Denied, is_transient, retry_after};
pub use mirror::Mirror;
pub use planner::Wants;
pub use session::Session;
pub use watch::{Interruption, Watch};
pub use workload::WorkloadList;
