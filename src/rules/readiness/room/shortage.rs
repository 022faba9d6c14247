//! Judges the claims on each stock together. Groups can share one spare by turns, as long as each
//! gives back something that the next can take.

use std::collections::BTreeMap;

use super::claim::{Claimant, HostStock, RoomClaim, Stock};
use crate::analysis::{Code, Finding, Subject};
use crate::model::ClusterId;
use crate::words;

/// As many as a list in words ever names.
const MOST_RIVALS: usize = 4;

/// A finding for each claim that may not be met, by the Cluster that it is for.
pub fn shortages(claims: &[RoomClaim]) -> BTreeMap<ClusterId, Vec<Finding>> {
    let mut by_stock: BTreeMap<_, Vec<(&RoomClaim, Appetite)>> = BTreeMap::new();
    for claim in claims {
        by_stock.entry(&claim.stock_id).or_default().push((claim, Appetite::of(claim)));
    }
    let mut findings: BTreeMap<ClusterId, Vec<Finding>> = BTreeMap::new();
    for sharing in by_stock.values() {
        for (claim, appetite) in sharing {
            if let Some(finding) = shortage(claim, appetite.needed, sharing) {
                findings.entry(claim.claimant.cluster.clone()).or_default().push(finding);
            }
        }
    }
    findings
}

/// What a group's rollout does to the free places of a stock.
struct Appetite {
    needed: usize,
    /// The free places that it takes if it gets there first.
    takes: usize,
    /// The most that it then leaves behind.
    leaves: usize,
}

impl Appetite {
    fn of(claim: &RoomClaim) -> Self {
        let turnover = &claim.turnover;
        let takes = turnover.taken_at_once().min(claim.free());
        let mut given_back = turnover.places_given_back();
        let mut own = 0;
        if let Stock::Hosts(stock) = &claim.stock {
            given_back = given_back.max(stock.released.len());
            own = stock.kept_for_it;
        }
        // A group that has no spare of its own gets one by turns, and gives it back.
        let taken_in_all = takes.max(turnover.needed());
        Self {
            needed: turnover.needed(),
            takes: takes.saturating_sub(own),
            leaves: (given_back + taken_in_all).saturating_sub(turnover.places_to_take()),
        }
    }
}

fn shortage(
    claim: &RoomClaim,
    needed: usize,
    sharing: &[(&RoomClaim, Appetite)],
) -> Option<Finding> {
    let (free, own) = (claim.free(), kept_for(claim));
    if needed <= own {
        return None;
    }
    let (mut lost, mut rivals) = (0, Vec::new());
    for (other, appetite) in sharing.iter().filter(|(other, _)| may_go_first(other, claim)) {
        let taken = taken_from(claim, other, appetite);
        let returned = returned_to(claim, other, appetite.leaves.min(taken));
        if taken > returned {
            lost += taken - returned;
            rivals.push(&other.claimant);
        }
    }
    let mut left = free.saturating_sub(lost).max(own);
    for (other, appetite) in sharing.iter().filter(|(other, _)| may_go_first(other, claim)) {
        if left >= needed {
            break;
        }
        // A group that lacks room itself frees nothing.
        if appetite.needed <= other.free() {
            let returned = returned_to(claim, other, appetite.leaves);
            left += returned.saturating_sub(taken_from(claim, other, appetite));
        }
    }
    if left >= needed {
        return None;
    }
    let rivals = if free < needed { &[][..] } else { &rivals };
    Some(finding(claim, needed, rivals).extent(needed - left))
}

fn kept_for(claim: &RoomClaim) -> usize {
    match &claim.stock {
        Stock::Hosts(stock) => stock.kept_for_it,
        Stock::Addresses { .. } => 0,
    }
}

fn may_go_first(other: &RoomClaim, claim: &RoomClaim) -> bool {
    let (own, theirs) = (&claim.claimant, &other.claimant);
    let follows =
        own.is_control_plane && theirs.follows_control_plane && own.cluster == theirs.cluster;
    !std::ptr::eq(claim, other) && !theirs.is_paused && !follows
}

/// How many of the claim's free places the other group may take.
fn taken_from(claim: &RoomClaim, other: &RoomClaim, appetite: &Appetite) -> usize {
    match (&claim.stock, &other.stock) {
        (Stock::Hosts(own), Stock::Hosts(theirs)) => {
            own.free.intersection(&theirs.free).take(appetite.takes).count()
        }
        _ => appetite.takes,
    }
}

/// How many of the places that the other group leaves behind the claim can take, up to `most`.
fn returned_to(claim: &RoomClaim, other: &RoomClaim, most: usize) -> usize {
    let (Stock::Hosts(own), Stock::Hosts(theirs)) = (&claim.stock, &other.stock) else {
        return most;
    };
    let suitable = theirs.released.iter().filter(|at| own.choice.matches(own.hosts.host(**at)));
    suitable.take(most).count()
}

fn finding(claim: &RoomClaim, needed: usize, rivals: &[&Claimant]) -> Finding {
    let (Claimant { group, cluster, .. }, free) = (&claim.claimant, claim.free());
    let (what, place, way_out) = match &claim.stock {
        Stock::Hosts(_) => {
            (words::count(needed, "free host"), String::new(), "Add or free a matching host")
        }
        Stock::Addresses { .. } => (
            format!("{needed} free {}", words::agree(needed, "address", "addresses")),
            format!(" in {}", claim.stock_id.1),
            "Add addresses to the pool",
        ),
    };
    let mut says = format!("{group} needs {what}{place} for its new Machines, and has {free}");
    let mut needs = format!("{what}; has {free}");
    if let (Stock::Hosts(stock), []) = (&claim.stock, rivals) {
        says += &other_hosts(stock);
    }
    if !rivals.is_empty() {
        let mut names = Vec::new();
        for rival in rivals.iter().take(MOST_RIVALS) {
            let ClusterId { namespace, name } = &rival.cluster;
            let place = format!(" of Cluster {namespace}/{name}");
            names.push(format!(
                "{}{}",
                rival.group,
                if rival.cluster == *cluster { "" } else { &place }
            ));
        }
        let names = words::Listed::new(names.into_iter(), rivals.len());
        says += &format!(", but {names} may be first, and would free none that it can take");
        needs += " that others may take";
    }
    says += &format!(". {way_out}{}.", without_spare(claim));

    Finding::new(Code::NoRoom, Subject::Group(group.clone()), says)
        .about(group)
        .keyed(&claim.stock_id)
        .since(claim.turnover.waiting_since)
        .needing(needs)
        .next(claim.next.clone())
}

/// Why the other hosts do not help. Its words continue a sentence.
fn other_hosts(stock: &HostStock) -> String {
    let (hosts, kind) = (stock.hosts, &stock.hosts.provider.host.kind);
    let matches = |at: &&usize| stock.choice.matches(hosts.host(**at));
    let in_use = stock.place.held.iter().filter(matches).count();
    let mut barred = Vec::new();
    for at in stock.place.unheld.iter().filter(matches) {
        if !stock.free.contains(at) {
            barred.push(&hosts.all[*at].0);
        }
    }
    if in_use + barred.len() == 0 {
        let other = if stock.free.is_empty() { "" } else { " other" };
        return format!(": no{other} {kind} matches its template");
    }
    let verb = words::agree(in_use, "is", "are");
    let mut why =
        format!(": of the {kind} objects that match its template, {in_use} {verb} in use");
    if !barred.is_empty() {
        let verb = words::agree(barred.len(), "is", "are");
        let names = words::list(barred);
        why += &format!(", and {names} {verb} faulty, out of service or kept for another group");
    }
    why
}

/// The way out that needs no new place, where there is one.
fn without_spare(claim: &RoomClaim) -> &'static str {
    let turnover = &claim.turnover;
    let helps = turnover.limits.unavailable == 0 && turnover.needed_with(1) == 0;
    if !helps || !claim.claimant.may_lose_a_machine {
        return "";
    }
    if claim.claimant.is_control_plane {
        return ", or set maxSurge to 0, so that an old Machine goes before its successor is made";
    }
    ", or set maxUnavailable to 1, so that an old Machine goes before its successor is ready"
}
