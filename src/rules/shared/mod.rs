//! Rules that several controllers have in common.

pub mod attribution;
pub mod extensions;
pub mod finalizers;
pub mod hold;
pub mod in_git;
pub mod in_place;
pub mod inspection;
pub mod missing_template;
pub mod owner_deleting;
pub mod paused;
pub mod propagation;
pub mod releases;
pub mod remediation;
pub mod rollout_after;
pub mod rotation;
pub mod running;
pub mod source;
pub mod strategy;
pub mod upgrading;
pub mod version;
