//! What one group needs of one stock.

use std::collections::BTreeSet;

use super::inventory::{HostPlace, ProviderHosts};
use super::turnover::Turnover;
use crate::analysis::Turn;
use crate::model::ClusterId;
use crate::rules::context::Depth;
use crate::rules::readiness::work::GroupWork;
use crate::schema::capacity::hosts::HostChoice;
use crate::schema::references::Reference;

pub struct RoomClaim<'a> {
    pub(super) claimant: Claimant,
    /// The namespace and the name that tell the stock from others. Hosts have only a kind.
    pub(super) stock_id: (String, Reference),
    pub(super) stock: Stock<'a>,
    pub(super) turnover: Turnover,
    /// A command that shows the stock.
    pub(super) next: String,
}

pub struct Claimant {
    pub cluster: ClusterId,
    pub group: Reference,
    pub is_control_plane: bool,
    pub is_paused: bool,
    /// It starts only once its own control plane is done.
    pub follows_control_plane: bool,
    pub may_lose_a_machine: bool,
}

pub enum Stock<'a> {
    Hosts(HostStock<'a>),
    Addresses { free: usize },
}

/// The hosts of a place, as one group sees them. Each is a position in `hosts`.
pub struct HostStock<'a> {
    pub hosts: &'a ProviderHosts,
    pub place: &'a HostPlace,
    pub choice: HostChoice,
    /// Those that a new Machine can take now.
    pub free: BTreeSet<usize>,
    /// How many of those no other group can take.
    pub kept_for_it: usize,
    /// Those that its old Machines free for any group.
    pub released: Vec<usize>,
}

impl Claimant {
    pub fn of(work: GroupWork) -> Self {
        let is_control_plane = work.group.is_control_plane();
        let is_later = matches!(work.analysis.tempo.turn, Turn::Later { .. })
            || work.cx.options.depth == Depth::EndOfRoute;
        // The webhook of a control plane refuses a surge of 0 below three replicas.
        let fewest_replicas = if is_control_plane { 3 } else { 1 };
        Self {
            cluster: work.cx.cluster.id(),
            group: work.group.reference.clone(),
            is_control_plane,
            is_paused: work.analysis.is_paused,
            follows_control_plane: is_later && !is_control_plane,
            may_lose_a_machine: work.group.desired_replicas() >= Some(fewest_replicas),
        }
    }
}

impl RoomClaim<'_> {
    pub(super) fn free(&self) -> usize {
        match &self.stock {
            Stock::Hosts(stock) => stock.free.len(),
            Stock::Addresses { free } => *free,
        }
    }
}
