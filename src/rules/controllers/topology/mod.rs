//! The topology controller. Upstream: `core/reconcilers/topology/cluster`, and
//! `exp/topology/desiredstate`.

pub mod desired;
pub mod holds;
pub mod origin;
pub mod pending;
pub mod version;
