//! What a management cluster does with a write: merge, default, validate, store.
//!
//! [`apply`] merges a manifest with the stored object and fills in defaults, which gives a
//! [`ObjectWrite`]. [`Server::admit`] shows each write to the webhooks, and stores those that pass.

mod admission;
pub mod appliers;
pub mod apply;
pub mod manifest;
mod refusal;
mod server;
mod webhooks;
mod write;

pub use admission::{Admission, Admitted};
pub use manifest::Manifest;
pub use server::{Server, Timing};
pub use write::{FieldEdit, ObjectWrite, Recreation, WriteOperation, cluster_of};
