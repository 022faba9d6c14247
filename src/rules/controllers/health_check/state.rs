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

/// The health is unknown if the releases that may be running disagree about it.
pub fn health(cx: Context, check: &HealthCheck, machine: &Machine) -> Health {
    let releases = cx.options.installation.core.releases;
    let newest = health_under(cx, check, machine, releases.max);
    if releases.min != releases.max {
        for release in releases.rule_sets() {
            if health_under(cx, check, machine, release).state != newest.state {
                return Health::new(HealthState::Unknown, Symptom::ReleasesDisagree(releases));
            }
        }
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
    let not_started = not_started(cx, machine, release);
    // Older releases notice a deleted Node even before their checks start.
    let looks_for_node = not_started.is_none() || !release.has(Behavior::MachineConditionChecks);
    if looks_for_node && has_lost_node(cx, machine, release) {
        return Health::new(HealthState::Unhealthy, Symptom::NodeDeleted);
    }
    if let Some(health) = not_started {
        return health;
    }
    by_timeouts(cx, check, machine, release)
}

/// Until the control plane is initialized, no Node is looked up. Upstream: `getTargetsFromMHC`.
fn sees_node(cx: Context, machine: &Machine, release: Release) -> bool {
    if let Some(cluster) = cx.cluster.resource()
        && cluster.status.is_false_for_release(conditions::CONTROL_PLANE_INITIALIZED, release)
    {
        return false;
    }
    machine.has_node()
}

/// A Machine with a Node counts as healthy even if its checks have not started. Upstream:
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
    if machine.is_deleting() || !sees_node(cx, machine, release) {
        return false;
    }
    let Some(node_healthy) = machine.status.condition(conditions::NODE_HEALTHY) else {
        return false;
    };
    [reason::NODE_DELETED, reason::NODE_NOT_FOUND].contains(&node_healthy.reason.as_str())
}

/// No Machine is checked until the Cluster's infrastructure is ready, and no worker until its
/// control plane is initialized.
fn not_started(cx: Context, machine: &Machine, release: Release) -> Option<Health> {
    let cluster = match cx.cluster.resource() {
        Some(cluster) if cluster.status.all_conditions().next().is_some() => cluster,
        _ => return Some(Health::new(HealthState::Unknown, Symptom::ClusterConditionsUnknown)),
    };
    if !machine.is_control_plane()
        && !cluster.status.is_true_for_release(conditions::CONTROL_PLANE_INITIALIZED, release)
    {
        return Some(Health::new(HealthState::NotStarted, Symptom::AwaitsControlPlane));
    }
    if !cluster.status.is_true_for_release(conditions::INFRASTRUCTURE_READY, release) {
        return Some(Health::new(HealthState::NotStarted, Symptom::AwaitsInfrastructure));
    }
    None
}

/// Applies each of the check's rules, and returns the worst result. Upstream: `machineChecks` and
/// `nodeChecks`.
fn by_timeouts(cx: Context, check: &HealthCheck, machine: &Machine, release: Release) -> Health {
    let rules = &check.spec.checks;
    let mut results = Vec::new();
    if release.has(Behavior::MachineConditionChecks) {
        for rule in &rules.unhealthy_machine_conditions {
            results.extend(apply_machine_rule(cx, rule, machine));
        }
    }
    if sees_node(cx, machine, release) {
        for rule in &rules.unhealthy_node_conditions {
            results.extend(apply_node_rule(cx, rule, machine));
        }
        results.extend(reported::failure_under(cx, check, machine));
    } else {
        results.push(apply_startup_timeout(cx, check, machine, release));
    }
    match results.into_iter().max_by_key(Health::urgency) {
        Some(worst) => worst,
        None if machine.is_deleting() => Health::new(HealthState::Unknown, Symptom::Deleting),
        None => Health { state: HealthState::Healthy, ..Health::default() },
    }
}

fn apply_machine_rule(cx: Context, rule: &ConditionRule, machine: &Machine) -> Option<Health> {
    let condition =
        machine.status.conditions.iter().find(|condition| condition.name == rule.name)?;
    apply_rule(cx, rule, condition)
}

/// The Node is not read, so the rule is applied to what the Machine mirrors of it.
fn apply_node_rule(cx: Context, rule: &ConditionRule, machine: &Machine) -> Option<Health> {
    if rule.name == conditions::READY
        && let Some(mirror) = machine.status.condition(conditions::NODE_READY)
    {
        if !reported::mirrors_node(mirror) {
            return Some(Health::new(HealthState::Unknown, Symptom::NodeUnseen(mirror.text())));
        }
        return apply_rule(cx, rule, mirror);
    }
    let summary = machine.status.condition(conditions::NODE_HEALTHY)?;
    if !summary.lists_node_condition(&rule.name) {
        return None;
    }
    Some(Health::new(HealthState::Failing, Symptom::NodeSummary(summary.text())))
}

fn apply_rule(cx: Context, rule: &ConditionRule, condition: &Condition) -> Option<Health> {
    if condition.status != rule.status {
        return None;
    }
    let symptom = Symptom::Condition {
        is_of_node: condition.name != rule.name,
        name: rule.name.clone(),
        status: rule.status.clone(),
        lasting: cx.elapsed(condition.since),
        timeout: rule.timeout(),
    };
    let failing = Health::new(HealthState::Failing, symptom);
    Some(with_deadline(cx, failing, condition.since, rule.timeout()))
}

/// The timeout starts at the latest of four events.
fn apply_startup_timeout(
    cx: Context,
    check: &HealthCheck,
    machine: &Machine,
    release: Release,
) -> Health {
    let Some(timeout) = check.spec.startup_timeout() else {
        return Health::new(HealthState::Starting, Symptom::NoNodeAndNoTimeout);
    };
    let cluster = cx.cluster.resource().map(|cluster| &cluster.status);
    let events = [
        (
            true_since(Some(&machine.status), conditions::INFRASTRUCTURE_READY, release),
            "its infrastructure became ready",
        ),
        (
            true_since(cluster, conditions::CONTROL_PLANE_INITIALIZED, release),
            "the control plane was initialised",
        ),
        (
            true_since(cluster, conditions::INFRASTRUCTURE_READY, release),
            "the Cluster's infrastructure became ready",
        ),
        (machine.meta.created, "the Machine was made"),
    ];
    let (start, event) = events.into_iter().max_by_key(|(time, _)| *time).unwrap_or_default();
    let starting = Health::new(HealthState::Starting, Symptom::NoNode { timeout, start, event });
    with_deadline(cx, starting, start, timeout)
}

fn true_since(status: Option<&Status>, name: &str, release: Release) -> Option<Timestamp> {
    let condition = status?.condition_for_release(name, release)?;
    if condition.is_true() { condition.since } else { None }
}

/// The Machine has `health` for as long as the timeout runs, and is unhealthy after that.
fn with_deadline(
    cx: Context,
    mut health: Health,
    start: Option<Timestamp>,
    timeout: SignedDuration,
) -> Health {
    health.deadline = start.and_then(|start| start.checked_add(timeout).ok());
    if health.deadline.is_some_and(|deadline| deadline < cx.now()) {
        health.state = HealthState::Unhealthy;
    }
    health
}
