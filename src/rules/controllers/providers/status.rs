//! What the status of a group says where its provider decides, read by that provider's row in
//! `schema/services.rs`.

use super::pools::{self, Pool};
use crate::analysis::{Code, Doubt, Finding, Judgement, ProviderStatus, Unfinished};
use crate::model::{Condition, ControllerKind, Group, Owner, Status};
use crate::rules::controllers::interface::Pass;
use crate::rules::shared::{running, version::differs};
use crate::schema::conditions;
use crate::schema::services::{Ahead, Counts};
use crate::schema::version::{Minor, Version};
use crate::store::Lookup;
use crate::words;

/// The version that the provider brings the group to. Upstream: `getManagedMachinePoolVersion` in
/// CAPZ.
pub fn goal(Pass { cx, group, .. }: Pass) -> Option<String> {
    if let Some(pool) = Pool::of(cx.cluster, group) {
        return pool.goal();
    }
    if pools::has_own_version(group) {
        return None;
    }
    let mut candidates = Vec::from_iter(group.desired_version());
    if group.controller == ControllerKind::Pool
        && group.service().ahead == Ahead::ByChannel
        && let Some(control_plane) = cx.cluster.control_plane().and_then(Group::owner)
    {
        candidates.extend(control_plane.status.auto_upgrade_version.as_deref());
    }
    candidates.into_iter().max_by_key(|version| Version::parse(version)).map(str::to_owned)
}

/// A pool of an unknown kind may well pick its own patch.
pub fn proves_outdated(group: &Group, has: &str, wanted: &str) -> bool {
    let service = group.service();
    service.has_yet_to_reach(has, wanted)
        && (service.is_listed() || group.is_control_plane() || Minor::of(has) != Minor::of(wanted))
}

/// The verdict on a group that has no Machine objects.
pub fn judgement(pass @ Pass { group, .. }: Pass) -> Option<Judgement> {
    if !group.has_no_machine_objects() || group.desired_replicas() == Some(0) {
        return None;
    }
    Some(by_status(pass))
}

/// For a group that is known to have nodes.
pub fn by_status(pass: Pass) -> Judgement {
    pools::with_refreshes(pass, by_versions_and_conditions(pass))
}

fn by_versions_and_conditions(pass @ Pass { cx, group, owner, .. }: Pass) -> Judgement {
    let goal = goal(pass);
    let lagging = lagging(pass).zip(goal.as_deref());
    if let Some((has, wanted)) = lagging
        && proves_outdated(group, has, wanted)
    {
        return Judgement::outdated(differs(Some(has), Some(wanted)));
    }
    if let Some(gap) = pool_status(pass).gap()
        && needs_infrastructure(group)
    {
        cx.gaps.needed(gap);
        return Judgement::unseen(gap);
    }
    let updating = updating(pass);
    let names_version =
        !running::versions(group).counts.is_empty() || group.service().counts == Counts::Nothing;
    if names_version && !owner.is_stale() && lagging.is_none() && updating.is_none() {
        return Judgement::default();
    }
    Judgement::unknown(Doubt::ProviderDecides {
        kind: group.decider().kind.kind.to_string(),
        versions: lagging.map(|(has, wanted)| (has.to_owned(), wanted.to_owned())),
        condition: updating.as_ref().map(Condition::to_string),
    })
}

/// Whether only a pool's infrastructure tells of its updates, or of its version.
fn needs_infrastructure(group: &Group) -> bool {
    group.service().updating.is_some() || pools::has_own_version(group)
}

/// Where the rules cannot be recomputed, only a status that positively says so counts as finished.
pub fn unfinished(pass @ Pass { group, owner, .. }: Pass) -> Option<Unfinished> {
    if let Some(failure) = failure(pass) {
        return Some(Unfinished::StatusSays(format!("a failure: {failure}")));
    }
    if let Some(version) = lagging(pass) {
        return Some(Unfinished::StatusRuns(version.to_owned()));
    }
    if let Some(condition) = updating(pass) {
        return Some(Unfinished::StatusSays(condition.to_string()));
    }
    if needs_infrastructure(group) && pool_status(pass).gap().is_some() {
        return Some(Unfinished::OwnerUnseen);
    }
    let denies = |name| owner.fresh_condition(name).is_some_and(Condition::is_false);
    if affirms(owner, conditions::ROLLING_OUT)
        || denies(conditions::MACHINES_UP_TO_DATE)
        || denies(conditions::MACHINES_SPEC_UP_TO_DATE)
    {
        return Some(Unfinished::StatusRollingOut);
    }
    if group.is_control_plane()
        && group.desired_version().is_some()
        && versions(pass).next().is_none()
    {
        return Some(Unfinished::StatusWithoutVersion);
    }
    if !is_ready(group, owner) {
        return Some(Unfinished::StatusNotReady);
    }
    evidence(pass).is_empty().then_some(Unfinished::StatusOnlyReady)
}

/// What shows that the provider has finished. `status.ready` does not, since many providers set it
/// once and leave it true through every upgrade.
pub fn evidence(pass @ Pass { group, owner, .. }: Pass) -> Vec<String> {
    let mut evidence = Vec::new();
    if goal(pass).is_some()
        && let Some(version) = versions(pass).next()
    {
        evidence.push(format!("version {version}"));
    }
    if !group.machines.is_empty() {
        evidence.push(format!("{} ready", words::count(group.machines.len(), "Machine")));
    } else if let Some(desired) = group.desired_replicas()
        && (owner.status.replicas.is_some() || desired == 0)
    {
        evidence.push(format!("{} ready", words::count(desired, "replica")));
    }
    for name in conditions::TRUE_WHEN_FINISHED {
        if affirms(owner, name) {
            evidence.push(format!("{name}=True"));
        }
    }
    evidence
}

pub fn blocker(pass @ Pass { cx, group, .. }: Pass) -> Option<Finding> {
    let (failure, object) = (failure(pass)?, group.decider());
    let says = format!("{object} reports a failure: {}.", failure.trim_end_matches('.'));
    Some(
        Finding::of_group(Code::ProviderFailed, group, says)
            .about(object)
            .showing(&failure)
            .quoting(&failure)
            .next(cx.describe(object)),
    )
}

pub fn summary(pass @ Pass { group, owner, .. }: Pass) -> ProviderStatus {
    let of_rollout = [
        conditions::ROLLING_OUT,
        conditions::MACHINES_UP_TO_DATE,
        conditions::MACHINES_SPEC_UP_TO_DATE,
    ]
    .map(|name| owner.fresh_condition(name));
    let updating = updating(pass);
    let told = of_rollout.into_iter().chain([updating.as_ref()]).flatten();
    ProviderStatus {
        kind: group.decider().kind.kind.to_string(),
        is_stale: owner.is_stale(),
        replicas: owner.status.replicas.map(|all| (owner.status.ready_replicas.unwrap_or(0), all)),
        conditions: told.map(Condition::to_string).collect(),
    }
}

/// All that the Machines and the status name. Beside an upgrade channel's, `status.version` is not
/// what runs.
fn versions<'a>(Pass { group, owner, .. }: Pass<'a>) -> impl Iterator<Item = &'a str> {
    let lowest =
        owner.status.version.as_deref().filter(|_| owner.status.auto_upgrade_version.is_none());
    running::versions(group).counts.into_iter().map(|(version, _)| version).chain(lowest)
}

fn lagging<'a>(pass: Pass<'a>) -> Option<&'a str> {
    // Instances that were not read are taken to run the MachinePool's version, which they need not.
    if pass.group.assumed().is_some() && pools::has_own_version(pass.group) {
        return None;
    }
    let wanted = goal(pass)?;
    versions(pass).find(|has| pass.group.service().has_yet_to_reach(has, &wanted))
}

/// Of a pool's infrastructure. `Missing` for any other group.
fn pool_status(Pass { cx, group, .. }: Pass) -> Lookup<Status> {
    if *group.decider() == group.reference {
        return Lookup::Missing;
    }
    cx.cluster.provider_object(group.decider()).and_then(|pool| Ok(pool.status()))
}

/// The condition by which the provider tells of its updates.
fn update_condition(pass: Pass) -> Option<Condition> {
    let name = pass.group.service().updating?;
    pool_status(pass).found().unwrap_or(&pass.owner.status).condition(name).cloned()
}

/// The condition that says that the provider is at work, on the group or on a pool's
/// infrastructure.
fn updating(pass: Pass) -> Option<Condition> {
    let pool = pool_status(pass);
    let of_pool = pool.found().and_then(Status::sign_of_work);
    let general = of_pool.or(pass.owner.status.sign_of_work());
    update_condition(pass).filter(Condition::is_true).or(general.cloned())
}

/// A message stays behind in some providers, so it counts only while the object is not ready.
fn failure(pass @ Pass { group, owner, .. }: Pass) -> Option<String> {
    if !group.controller.is_providers() {
        return None;
    }
    let pool = pool_status(pass);
    let status = pool.found().unwrap_or(&owner.status);
    let is_serving = status.ready.unwrap_or_else(|| is_ready(group, owner));
    let has_failed = |it: &Condition| it.is_false() && it.reason.eq_ignore_ascii_case("failed");
    (status.failure.clone().filter(|_| !is_serving))
        .or_else(|| Some(update_condition(pass).filter(has_failed)?.text()))
}

fn is_ready(group: &Group, owner: &Owner) -> bool {
    let status = &owner.status;
    match group.desired_replicas() {
        Some(desired) if status.replicas.is_some() || desired == 0 => {
            let counts = [
                status.replicas,
                status.ready_replicas,
                status.up_to_date_replicas.or(status.replicas),
            ];
            counts.iter().all(|count| count.unwrap_or(0) as usize == desired)
        }
        _ => status.ready.unwrap_or_else(|| {
            affirms(owner, conditions::AVAILABLE) || affirms(owner, conditions::READY)
        }),
    }
}

fn affirms(owner: &Owner, condition: &str) -> bool {
    owner.fresh_condition(condition).is_some_and(Condition::is_true)
}
