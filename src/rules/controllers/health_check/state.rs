//! One health check's decision on one Machine. Upstream: `needsRemediation` in
//! `machinehealthcheck_targets.go`.

use jiff::{SignedDuration, Timestamp};

use super::reported;
use crate::analysis::{Health, HealthState, Symptom};
use crate::model::{Condition, ConditionRule, HealthCheck, Machine, Status};
use crate::rules::context::Context;
use crate::schema::conditions::{self, reason};
use crate::schema::keys;
use crate::schema::release::{Behavior, Release};

pub fn health(cx: Context, check: &HealthCheck, machine: &Machine) -> Health {
    let releases = cx.options.installation.core.releases;
    let newest = health_under(cx, check, machine, releases.max);
    let differs =
        |release: &Release| health_under(cx, check, machine, *release).state != newest.state;
    if releases.min != releases.max && releases.rule_sets().iter().any(differs) {
        return Health::new(HealthState::Unknown, Symptom::ReleasesDisagree(releases));
    }
    newest
}

fn health_under(cx: Context, check: &HealthCheck, machine: &Machine, release: Release) -> Health {
    if machine.fault.is_some() {
        return Health::new(HealthState::Unknown, Symptom::MachineUnreadable);
    }
    if machine.meta.is_annotated(keys::REMEDIATE_MACHINE) {
        return Health::new(HealthState::Unhealthy, Symptom::RemediateAnnotation);
    }
    if let Some(failure) = &machine.status.failure
        && !release.has(Behavior::IgnoresTerminalFailures)
    {
        return Health::new(HealthState::Unhealthy, Symptom::TerminalFailure(failure.clone()));
    }
    let node_deleted = has_lost_node(cx, machine, release)
        .then(|| Health::new(HealthState::Unhealthy, Symptom::NodeDeleted));
    let not_started = not_started(cx, machine, release);
    let first = if release.has(Behavior::MachineConditionChecks) {
        not_started.or(node_deleted)
    } else {
        node_deleted.or(not_started)
    };
    first.unwrap_or_else(|| by_timeouts(cx, check, machine, release))
}

/// Until the control plane is initialised, no Node is looked up. Upstream: `getTargetsFromMHC`.
fn sees_node(cx: Context, machine: &Machine, release: Release) -> bool {
    let is_uninitialised = cx
        .cluster
        .resource()
        .is_some_and(|it| it.status.fails(conditions::CONTROL_PLANE_INITIALIZED, release));
    machine.has_node() && !is_uninitialised
}

/// A Machine with a Node counts as healthy also where the check did not look at it. Upstream:
/// `healthCheckTargets`.
pub fn counts_as_healthy(cx: Context, machine: &Machine, health: &Health) -> bool {
    let release = cx.core_release();
    if machine.is_deleting() {
        return false;
    }
    match health.state {
        HealthState::NotStarted => {
            sees_node(cx, machine, release) && !has_lost_node(cx, machine, release)
        }
        state => state == HealthState::Healthy,
    }
}

fn has_lost_node(cx: Context, machine: &Machine, release: Release) -> bool {
    let is_gone = |it: &Condition| {
        [reason::NODE_DELETED, reason::NODE_NOT_FOUND].contains(&it.reason.as_str())
    };
    sees_node(cx, machine, release)
        && !machine.is_deleting()
        && machine.status.condition(conditions::NODE_HEALTHY).is_some_and(is_gone)
}

/// Nothing is checked until the Cluster's infrastructure is ready, and no worker until its control
/// plane is.
fn not_started(cx: Context, machine: &Machine, release: Release) -> Option<Health> {
    let Some(cluster) =
        cx.cluster.resource().filter(|it| it.status.all_conditions().next().is_some())
    else {
        return Some(Health::new(HealthState::Unknown, Symptom::ClusterConditionsUnknown));
    };
    if !machine.is_control_plane()
        && !cluster.status.holds(conditions::CONTROL_PLANE_INITIALIZED, release)
    {
        return Some(Health::new(HealthState::NotStarted, Symptom::AwaitsControlPlane));
    }
    if !cluster.status.holds(conditions::INFRASTRUCTURE_READY, release) {
        return Some(Health::new(HealthState::NotStarted, Symptom::AwaitsInfrastructure));
    }
    None
}

/// Upstream: `machineChecks` and `nodeChecks`.
fn by_timeouts(cx: Context, check: &HealthCheck, machine: &Machine, release: Release) -> Health {
    let (rules, mut found) = (&check.spec.checks, Vec::new());
    if release.has(Behavior::MachineConditionChecks) {
        found.extend(
            rules
                .unhealthy_machine_conditions
                .iter()
                .filter_map(|rule| machine_rule(cx, rule, machine)),
        );
    }
    if sees_node(cx, machine, release) {
        found.extend(
            rules.unhealthy_node_conditions.iter().filter_map(|rule| node_rule(cx, rule, machine)),
        );
        found.extend(reported::failure_under(cx, check, machine));
    } else {
        found.push(startup(cx, check, machine, release));
    }
    match found.into_iter().max_by_key(Health::urgency) {
        Some(worst) => worst,
        None if machine.is_deleting() => Health::new(HealthState::Unknown, Symptom::Deleting),
        None => Health { state: HealthState::Healthy, ..Health::default() },
    }
}

fn machine_rule(cx: Context, rule: &ConditionRule, machine: &Machine) -> Option<Health> {
    timer(cx, rule, machine.status.conditions.iter().find(|condition| condition.name == rule.name)?)
}

fn node_rule(cx: Context, rule: &ConditionRule, machine: &Machine) -> Option<Health> {
    if rule.name == conditions::READY
        && let Some(mirror) = machine.status.condition(conditions::NODE_READY)
    {
        if !reported::mirrors_node(mirror) {
            return Some(Health::new(HealthState::Unknown, Symptom::NodeUnseen(mirror.text())));
        }
        return timer(cx, rule, mirror);
    }
    let summary = machine
        .status
        .condition(conditions::NODE_HEALTHY)
        .filter(|it| it.lists_node_condition(&rule.name))?;
    Some(Health::new(HealthState::Failing, Symptom::NodeSummary(summary.text())))
}

fn timer(cx: Context, rule: &ConditionRule, condition: &Condition) -> Option<Health> {
    if condition.status != rule.status {
        return None;
    }
    let symptom = Symptom::Condition {
        is_nodes: condition.name != rule.name,
        name: rule.name.clone(),
        status: rule.status.clone(),
        lasting: cx.elapsed(condition.since),
        timeout: rule.timeout(),
    };
    Some(running_out(
        cx,
        Health::new(HealthState::Failing, symptom),
        condition.since,
        rule.timeout(),
    ))
}

/// The clock starts at the latest of four events.
fn startup(cx: Context, check: &HealthCheck, machine: &Machine, release: Release) -> Health {
    let Some(timeout) = check.spec.startup_timeout() else {
        return Health::new(HealthState::Starting, Symptom::NoNodeAndNoTimeout);
    };
    let became_true =
        |status: &Status, name| status.deciding(name, release).filter(|it| it.is_true())?.since;
    let of_cluster = |name| became_true(&cx.cluster.resource()?.status, name);
    let events = [
        (
            became_true(&machine.status, conditions::INFRASTRUCTURE_READY),
            "its infrastructure became ready",
        ),
        (of_cluster(conditions::CONTROL_PLANE_INITIALIZED), "the control plane was initialised"),
        (of_cluster(conditions::INFRASTRUCTURE_READY), "the Cluster's infrastructure became ready"),
        (machine.meta.created, "the Machine was made"),
    ];
    let (start, event) = events.into_iter().max_by_key(|(time, _)| *time).unwrap_or_default();
    running_out(
        cx,
        Health::new(HealthState::Starting, Symptom::NoNode { timeout, start, event }),
        start,
        timeout,
    )
}

/// `until_then` is the Machine's health for as long as the timeout runs.
fn running_out(
    cx: Context,
    until_then: Health,
    start: Option<Timestamp>,
    timeout: SignedDuration,
) -> Health {
    let deadline = start.and_then(|start| start.checked_add(timeout).ok());
    let has_run_out = deadline.is_some_and(|deadline| deadline < cx.now());
    Health {
        deadline,
        state: if has_run_out { HealthState::Unhealthy } else { until_then.state },
        ..until_then
    }
}
