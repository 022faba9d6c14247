//! Reads the status of a group whose provider decides about its Machines. The provider's row in
//! `schema/services` says what the status means.

use super::pools::{self, ProviderPool};
use crate::analysis::{Code, Doubt, Finding, Judgement, ProviderStatus, Unfinished};
use crate::model::{Condition, ControllerKind, Group, Owner, Status};
use crate::rules::controllers::interface::Pass;
use crate::rules::shared::{running, version::differs};
use crate::schema::conditions;
use crate::schema::services::{VersionPrecision, WhenAhead};
use crate::schema::version::{Minor, Version};
use crate::store::Lookup;
use crate::words;

/// Returns the verdict on a group that has no Machine objects.
pub fn judgement(pass: Pass) -> Option<Judgement> {
    if !pass.group.has_no_machine_objects() || pass.group.desired_replicas() == Some(0) {
        return None;
    }
    Some(by_status(pass))
}

/// Judges a group that is known to have nodes.
pub fn by_status(pass: Pass) -> Judgement {
    pools::with_refreshes(pass, by_versions_and_conditions(pass))
}

fn by_versions_and_conditions(pass: Pass) -> Judgement {
    let Pass { cx, group, owner, .. } = pass;
    let versions = lagging_version(pass).map(str::to_owned).zip(target_version(pass));
    if let Some((running, target)) = &versions
        && proves_outdated(group, running, target)
    {
        return Judgement::outdated(differs(Some(running), Some(target)));
    }
    if let Some(gap) = pool_status(pass).gap()
        && needs_infrastructure(group)
    {
        cx.gaps.note_essential(gap);
        return Judgement::unseen(gap);
    }
    let updating = updating_condition(pass);
    let reports_version = !running::versions(group).counts.is_empty()
        || group.service().precision == VersionPrecision::Nothing;
    if reports_version && !owner.is_stale() && versions.is_none() && updating.is_none() {
        return Judgement::default();
    }
    Judgement::unknown(Doubt::ProviderDecides {
        kind: group.managing_object().kind.kind.to_string(),
        versions,
        condition: updating.as_ref().map(Condition::to_string),
    })
}

/// Returns the version that the provider brings the group to. Upstream:
/// `getManagedMachinePoolVersion` in CAPZ.
pub fn target_version(pass: Pass) -> Option<String> {
    let Pass { cx, group, .. } = pass;
    if let Some(pool) = ProviderPool::of(cx.cluster, group) {
        return pool.target_version();
    }
    if pools::has_own_version(group) {
        return None;
    }
    let mut candidates = Vec::from_iter(group.desired_version());
    if group.controller == ControllerKind::Pool
        && group.service().when_ahead == WhenAhead::ByChannel
        && let Some(control_plane) = cx.cluster.control_plane().and_then(Group::owner)
    {
        candidates.extend(control_plane.status.auto_upgrade_version.as_deref());
    }
    candidates.into_iter().max_by_key(|version| Version::parse(version)).map(str::to_owned)
}

/// A pool of an unknown kind may pick its own patch release, so there only another minor is proof.
pub fn proves_outdated(group: &Group, running: &str, target: &str) -> bool {
    let service = group.service();
    let follows_patch = service.is_listed() || group.is_control_plane();
    service.has_yet_to_reach(running, target)
        && (follows_patch || Minor::of(running) != Minor::of(target))
}

/// Whether only a pool's infrastructure reports its updates, or its version.
fn needs_infrastructure(group: &Group) -> bool {
    group.service().updating.is_some() || pools::has_own_version(group)
}

/// Says what is left to do. The provider's rules are not known, so the group counts as finished
/// only if its status positively says so.
pub fn unfinished(pass: Pass) -> Option<Unfinished> {
    let Pass { group, owner, .. } = pass;
    if let Some(failure) = failure(pass) {
        return Some(Unfinished::ProviderReports(format!("a failure: {failure}")));
    }
    if let Some(version) = lagging_version(pass) {
        return Some(Unfinished::StatusRuns(version.to_owned()));
    }
    if let Some(condition) = updating_condition(pass) {
        return Some(Unfinished::ProviderReports(condition.to_string()));
    }
    if needs_infrastructure(group) && pool_status(pass).gap().is_some() {
        return Some(Unfinished::OwnerUnseen);
    }
    if reports_true(owner, conditions::ROLLING_OUT)
        || reports_false(owner, conditions::MACHINES_UP_TO_DATE)
        || reports_false(owner, conditions::MACHINES_SPEC_UP_TO_DATE)
    {
        return Some(Unfinished::StatusRollingOut);
    }
    if group.is_control_plane()
        && group.desired_version().is_some()
        && reported_versions(pass).next().is_none()
    {
        return Some(Unfinished::StatusWithoutVersion);
    }
    if !is_ready(group, owner) {
        return Some(Unfinished::StatusNotReady);
    }
    if evidence(pass).is_empty() {
        return Some(Unfinished::StatusOnlyReady);
    }
    None
}

/// Lists what shows that the provider has finished. `status.ready` does not, since many providers
/// set it once and leave it true through every upgrade.
pub fn evidence(pass: Pass) -> Vec<String> {
    let Pass { group, owner, .. } = pass;
    let mut evidence = Vec::new();
    if target_version(pass).is_some()
        && let Some(version) = reported_versions(pass).next()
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
        if reports_true(owner, name) {
            evidence.push(format!("{name}=True"));
        }
    }
    evidence
}

pub fn blocker(pass: Pass) -> Option<Finding> {
    let failure = failure(pass)?;
    let object = pass.group.managing_object();
    let message = format!("{object} reports a failure: {}.", failure.trim_end_matches('.'));
    let finding = Finding::of_group(Code::ProviderFailed, pass.group, message).about(object);
    Some(finding.with_values(&failure).quoting(&failure).next(pass.cx.describe(object)))
}

pub fn summary(pass: Pass) -> ProviderStatus {
    let Pass { group, owner, .. } = pass;
    let mut shown = Vec::new();
    for name in [
        conditions::ROLLING_OUT,
        conditions::MACHINES_UP_TO_DATE,
        conditions::MACHINES_SPEC_UP_TO_DATE,
    ] {
        shown.extend(owner.fresh_condition(name).map(Condition::to_string));
    }
    shown.extend(updating_condition(pass).as_ref().map(Condition::to_string));
    ProviderStatus {
        kind: group.managing_object().kind.kind.to_string(),
        is_stale: owner.is_stale(),
        replicas: owner.status.replicas.map(|all| (owner.status.ready_replicas.unwrap_or(0), all)),
        conditions: shown,
    }
}

/// Returns every version that the Machines and the status name.
fn reported_versions<'a>(pass: Pass<'a>) -> impl Iterator<Item = &'a str> {
    let status = &pass.owner.status;
    // Once an upgrade channel has set its own version, `status.version` is not what runs.
    let in_status = match status.auto_upgrade_version {
        Some(_) => None,
        None => status.version.as_deref(),
    };
    running::versions(pass.group).counts.into_iter().map(|(version, _)| version).chain(in_status)
}

/// Returns the first reported version that has yet to reach the target.
fn lagging_version<'a>(pass: Pass<'a>) -> Option<&'a str> {
    // Instances that were not read are assumed to run the MachinePool's version, which they need
    // not.
    if pass.group.assumed().is_some() && pools::has_own_version(pass.group) {
        return None;
    }
    let target = target_version(pass)?;
    reported_versions(pass).find(|version| pass.group.service().has_yet_to_reach(version, &target))
}

/// Returns the status of a pool's infrastructure, and `Missing` for any other group.
fn pool_status(pass: Pass) -> Lookup<Status> {
    let Pass { cx, group, .. } = pass;
    if *group.managing_object() == group.reference {
        return Lookup::Missing;
    }
    cx.cluster.provider_object(group.managing_object()).and_then(|pool| Ok(pool.status()))
}

/// Returns the condition in which this provider reports its updates, whatever its status.
fn provider_update_condition(pass: Pass) -> Option<Condition> {
    let name = pass.group.service().updating?;
    pool_status(pass).found().unwrap_or(&pass.owner.status).condition(name).cloned()
}

/// Returns a condition which says that the provider is at work, on the group or on a pool's
/// infrastructure.
fn updating_condition(pass: Pass) -> Option<Condition> {
    if let Some(condition) = provider_update_condition(pass)
        && condition.is_true()
    {
        return Some(condition);
    }
    let pool = pool_status(pass);
    let of_pool = pool.found().and_then(Status::unfinished_condition);
    of_pool.or(pass.owner.status.unfinished_condition()).cloned()
}

fn failure(pass: Pass) -> Option<String> {
    let Pass { group, owner, .. } = pass;
    if !group.controller.is_run_by_provider() {
        return None;
    }
    let pool = pool_status(pass);
    let status = pool.found().unwrap_or(&owner.status);
    // Some providers never clear the message, so it counts only while the object is not ready.
    if let Some(failure) = &status.failure
        && !status.ready.unwrap_or(is_ready(group, owner))
    {
        return Some(failure.clone());
    }
    let update = provider_update_condition(pass)?;
    if update.is_false() && update.reason.eq_ignore_ascii_case("failed") {
        return Some(update.text());
    }
    None
}

fn is_ready(group: &Group, owner: &Owner) -> bool {
    let status = &owner.status;
    if let Some(desired) = group.desired_replicas()
        && (status.replicas.is_some() || desired == 0)
    {
        let up_to_date = status.up_to_date_replicas.or(status.replicas);
        let counts = [status.replicas, status.ready_replicas, up_to_date];
        return counts.iter().all(|count| count.unwrap_or(0) as usize == desired);
    }
    if let Some(ready) = status.ready {
        return ready;
    }
    reports_true(owner, conditions::AVAILABLE) || reports_true(owner, conditions::READY)
}

fn reports_true(owner: &Owner, condition: &str) -> bool {
    owner.fresh_condition(condition).is_some_and(Condition::is_true)
}

fn reports_false(owner: &Owner, condition: &str) -> bool {
    owner.fresh_condition(condition).is_some_and(Condition::is_false)
}
