//! The topology controller. Upstream: `core/reconcilers/topology/cluster`, and `exp/topology/desiredstate`.

pub mod desired;
mod extensions;
pub(super) mod holds;
pub(super) mod pending;
pub(super) mod version;
