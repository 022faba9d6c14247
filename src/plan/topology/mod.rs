//! What the topology controller writes once a change is stored. Upstream:
//! `core/reconcilers/topology/cluster`.

mod causes;
pub mod new_groups;
pub mod reconcile;
mod rendering;
