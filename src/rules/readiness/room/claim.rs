//! Defines a claim: what one group needs of one stock, which is a set of hosts or an IP pool.

use std::collections::BTreeSet;

use super::inventory::{HostScope, ProviderHosts};
use super::turnover::Turnover;
use crate::analysis::RolloutTurn;
use crate::model::ClusterId;
use crate::rules::context::Depth;
use crate::rules::readiness::work::GroupWork;
use crate::schema::capacity::hosts::HostChoice;
use crate::schema::references::Reference;

pub struct RoomClaim<'a> {
    pub(super) claimant: Claimant,
    pub(super) stock_id: StockId,
    pub(super) stock: Stock<'a>,
    pub(super) turnover: Turnover,
    pub(super) show_stock_command: String,
}

/// Claims with the same ID compete with each other.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StockId {
    /// Empty for a stock that all namespaces share.
    pub namespace: String,
    /// The IP pool. For hosts, this has their kind and no name.
    pub object: Reference,
}

/// The group that makes a claim.
pub struct Claimant {
    pub cluster: ClusterId,
    pub group: Reference,
    pub is_control_plane: bool,
    pub is_paused: bool,
    /// The group starts to roll only once its own control plane is done.
    pub follows_control_plane: bool,
    /// The group has enough replicas to delete a Machine before it makes the successor.
    pub may_lose_a_machine: bool,
}

pub enum Stock<'a> {
    Hosts(HostStock<'a>),
    Addresses { free: usize },
}

/// The hosts in one scope, as one group sees them. Each number is an index into `hosts`.
pub struct HostStock<'a> {
    pub hosts: &'a ProviderHosts,
    pub scope: &'a HostScope,
    pub choice: HostChoice,
    /// The hosts that a new Machine can take now.
    pub free: BTreeSet<usize>,
    /// How many of the free hosts are reserved for this group.
    pub reserved: usize,
    /// The hosts that the group's old Machines will free for any group.
    pub released: Vec<usize>,
}

impl Claimant {
    pub fn of(work: GroupWork) -> Self {
        let is_control_plane = work.group.is_control_plane();
        let is_later = matches!(work.analysis.pace.turn, RolloutTurn::Later { .. })
            || work.cx.options.depth == Depth::EndOfUpgradePath;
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
    /// How many of the free places no other group can take.
    pub(super) fn reserved(&self) -> usize {
        match &self.stock {
            Stock::Hosts(stock) => stock.reserved,
            Stock::Addresses { .. } => 0,
        }
    }

    pub(super) fn free(&self) -> usize {
        match &self.stock {
            Stock::Hosts(stock) => stock.free.len(),
            Stock::Addresses { free } => *free,
        }
    }
}
