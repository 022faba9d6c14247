//! Judges the claims on each stock together. Groups can share one spare place by turns, as long as
//! each gives back a place that the next can take.

use std::collections::BTreeMap;

use super::claim::{Claimant, HostStock, RoomClaim, Stock};
use crate::analysis::{Code, Finding, Subject};
use crate::model::ClusterId;
use crate::words;

/// `words::Listed` never shows more names than this.
const MOST_RIVALS: usize = 4;

/// Gives a finding for each claim that may not be met, by the Cluster of the claim.
pub fn shortages<'a>(
    claims: impl Iterator<Item = &'a RoomClaim<'a>>,
) -> BTreeMap<ClusterId, Vec<Finding>> {
    let mut by_stock: BTreeMap<_, Vec<(&RoomClaim, Demand)>> = BTreeMap::new();
    for claim in claims {
        by_stock.entry(&claim.stock_id).or_default().push((claim, Demand::of(claim)));
    }
    let mut findings: BTreeMap<ClusterId, Vec<Finding>> = BTreeMap::new();
    for sharing in by_stock.values() {
        for (claim, demand) in sharing {
            if let Some(finding) = shortage(claim, demand.needed, sharing) {
                findings.entry(claim.claimant.cluster.clone()).or_default().push(finding);
            }
        }
    }
    findings
}

/// What a group's rollout does to the free places of a stock.
struct Demand {
    /// The free places without which the rollout cannot finish.
    needed: usize,
    /// The free places that the group takes if it gets there first.
    takes: usize,
    /// The most places that the group leaves free at the end.
    leaves: usize,
}

impl Demand {
    fn of(claim: &RoomClaim) -> Self {
        let turnover = &claim.turnover;
        let takes = turnover.taken_at_once().min(claim.free());
        let mut given_back = turnover.places_given_back();
        if let Stock::Hosts(stock) = &claim.stock {
            given_back = given_back.max(stock.released.len());
        }
        // A group that has no spare of its own gets one by turns, and gives it back.
        let taken_in_all = takes.max(turnover.needed());
        Self {
            needed: turnover.needed(),
            takes: takes.saturating_sub(claim.reserved()),
            leaves: (given_back + taken_in_all).saturating_sub(turnover.places_to_take()),
        }
    }
}

/// `sharing` has all the claims on the stock, `claim` included.
fn shortage(claim: &RoomClaim, needed: usize, sharing: &[(&RoomClaim, Demand)]) -> Option<Finding> {
    let (free, reserved) = (claim.free(), claim.reserved());
    if needed <= reserved {
        return None;
    }
    let earlier = sharing.iter().filter(|(other, _)| may_go_first(other, claim));

    // The groups that go first may take free places for good.
    let mut lost = 0;
    let mut rivals = Vec::new();
    for (other, demand) in earlier.clone() {
        let taken = taken_from(claim, other, demand);
        let returned = returned_to(claim, other, demand.leaves.min(taken));
        if taken > returned {
            lost += taken - returned;
            rivals.push(&other.claimant);
        }
    }

    // They may also free more places than they take.
    let mut left = free.saturating_sub(lost).max(reserved);
    for (other, demand) in earlier {
        if left >= needed {
            break;
        }
        // A group that lacks room itself frees nothing.
        if demand.needed <= other.free() {
            let returned = returned_to(claim, other, demand.leaves);
            left += returned.saturating_sub(taken_from(claim, other, demand));
        }
    }
    if left >= needed {
        return None;
    }
    // The other groups are not to blame if the stock is too small even without them.
    if free < needed {
        rivals.clear();
    }
    Some(finding(claim, needed, &rivals).extent(needed - left))
}

fn may_go_first(other: &RoomClaim, claim: &RoomClaim) -> bool {
    let (own, theirs) = (&claim.claimant, &other.claimant);
    let follows =
        own.is_control_plane && theirs.follows_control_plane && own.cluster == theirs.cluster;
    !std::ptr::eq(claim, other) && !theirs.is_paused && !follows
}

/// How many of the claim's free places the other group may take.
fn taken_from(claim: &RoomClaim, other: &RoomClaim, demand: &Demand) -> usize {
    match (&claim.stock, &other.stock) {
        (Stock::Hosts(own), Stock::Hosts(theirs)) => {
            own.free.intersection(&theirs.free).take(demand.takes).count()
        }
        _ => demand.takes,
    }
}

/// How many of the places that the other group leaves behind the claim can take, up to `most`.
fn returned_to(claim: &RoomClaim, other: &RoomClaim, most: usize) -> usize {
    let (Stock::Hosts(own), Stock::Hosts(theirs)) = (&claim.stock, &other.stock) else {
        return most;
    };
    let suitable =
        theirs.released.iter().filter(|index| own.choice.matches(own.hosts.host(**index)));
    suitable.take(most).count()
}

fn finding(claim: &RoomClaim, needed: usize, rivals: &[&Claimant]) -> Finding {
    let (group, free) = (&claim.claimant.group, claim.free());
    let (noun, way_out) = match claim.stock {
        Stock::Hosts(_) => (words::agree(needed, "host", "hosts"), "Add or free a matching host"),
        Stock::Addresses { .. } => {
            (words::agree(needed, "address", "addresses"), "Add addresses to the pool")
        }
    };
    let mut message = format!("{group} needs {needed} free {noun}");
    if let Stock::Addresses { .. } = claim.stock {
        message += &format!(" in {}", claim.stock_id.object);
    }
    message += &format!(" for its new Machines, and has {free}");
    let mut needs = format!("{needed} free {noun}; has {free}");
    if !rivals.is_empty() {
        let names = rival_names(&claim.claimant.cluster, rivals);
        message +=
            &format!(", but {names} may use that capacity first, and would free nothing suitable");
        needs += " that others may take";
    } else if let Stock::Hosts(stock) = &claim.stock {
        message += &why_other_hosts_fail(stock);
    }
    message += &format!(". {way_out}{}.", advice_without_spare(claim));

    Finding::new(Code::NoRoom, Subject::Group(group.clone()), message)
        .about(group)
        .keyed(&claim.stock_id)
        .since(claim.turnover.waiting_since)
        .with_short_remedy(needs)
        .next(claim.show_stock_command.clone())
}

fn rival_names(own_cluster: &ClusterId, rivals: &[&Claimant]) -> words::Listed<String> {
    let mut names = Vec::new();
    for Claimant { group, cluster, .. } in rivals.iter().take(MOST_RIVALS) {
        if cluster == own_cluster {
            names.push(group.to_string());
        } else {
            names.push(format!("{group} of Cluster {}/{}", cluster.namespace, cluster.name));
        }
    }
    words::Listed::new(names.into_iter(), rivals.len())
}

/// Says why the hosts that are not free do not help. The result continues a sentence.
fn why_other_hosts_fail(stock: &HostStock) -> String {
    let (hosts, kind) = (stock.hosts, &stock.hosts.provider.host.kind);
    let held = stock.scope.held.iter();
    let in_use = held.filter(|index| stock.choice.matches(hosts.host(**index))).count();
    let mut barred = Vec::new();
    for index in &stock.scope.unheld {
        let (name, host) = &hosts.all[*index];
        if stock.choice.matches(host) && !stock.free.contains(index) {
            barred.push(name);
        }
    }
    if in_use + barred.len() == 0 {
        let other = if stock.free.is_empty() { "" } else { " other" };
        return format!(": no{other} {kind} matches its template");
    }
    let mut reasons = Vec::new();
    if in_use > 0 {
        reasons.push(format!("{in_use} {} in use", words::agree(in_use, "is", "are")));
    }
    if !barred.is_empty() {
        let verb = words::agree(barred.len(), "is", "are");
        let names = words::list(barred);
        reasons
            .push(format!("{names} {verb} faulty, out of service or reserved for other Machines"));
    }
    format!(": of the {kind} objects that match its template, {}", reasons.join(", and "))
}

/// Suggests a strategy that needs no spare place, if there is one. The result continues a sentence.
fn advice_without_spare(claim: &RoomClaim) -> &'static str {
    let turnover = &claim.turnover;
    let helps = turnover.limits.unavailable == 0 && turnover.needed_with(1) == 0;
    if !helps || !claim.claimant.may_lose_a_machine {
        return "";
    }
    if claim.claimant.is_control_plane {
        return ", or set maxSurge to 0, so that an old Machine is deleted before its successor is \
                made";
    }
    ", or set maxUnavailable to 1, so that an old Machine is deleted before its successor is ready"
}
