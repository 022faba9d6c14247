//! The topology controller. Upstream: `core/reconcilers/topology/cluster`, and
//! `exp/topology/desiredstate`.

pub mod desired;
pub(super) mod holds;
pub mod origin;
pub(super) mod pending;
pub(super) mod version;
