//! The topology controller. Upstream: `core/reconcilers/topology/cluster`, and
//! `exp/topology/desiredstate`.

pub mod desired;
pub(in crate::rules) mod holds;
pub mod origin;
pub(in crate::rules) mod pending;
pub(in crate::rules) mod version;
