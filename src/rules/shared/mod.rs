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
