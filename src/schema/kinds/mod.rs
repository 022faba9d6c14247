//! Kinds and API versions.

mod api_version;
mod follow_ups;
mod group_kind;

pub use api_version::*;
pub use follow_ups::*;
pub use group_kind::*;
