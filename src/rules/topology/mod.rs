//! The topology controller. Upstream: `core/reconcilers/topology/cluster`, and `exp/topology/desiredstate`.

pub mod desired;
pub(super) mod holds;
pub(super) mod pending;
pub(super) mod version;
