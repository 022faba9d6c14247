//! Rules that several controllers have in common.

pub mod attribution;
pub mod edit_source;
pub mod hold;
pub mod in_place;
pub mod inspection;
pub mod paused;
pub mod releases;
pub mod remediation;
pub mod rollout_after;
pub mod rotation;
pub mod running;
pub mod stops;
pub mod upgrading;
pub mod version;

pub use in_place as strategy;
pub use inspection as extensions;
pub use inspection as finalizers;
pub use stops as missing_template;
pub use stops as owner_deleting;
