//! One health check's decision on one Machine. Upstream: `needsRemediation` in `machinehealthcheck_targets.go`.

use jiff::{SignedDuration, Timestamp};

use crate::model::{Condition, ConditionRule, HealthCheck, Machine, Status};
use crate::report::{Health, HealthState};
use crate::rules::Context;
use crate::schema::keys;
use crate::schema::release::{Behavior, Release};
use crate::words;

/// The reasons with which a Machine's `NodeReady` copies its Node's `Ready`.
const MIRRORS_NODE: [&str; 3] = ["NodeReady", "NodeNotReady", "NodeReadyUnknown"];

pub fn of(cx: Context, check: &HealthCheck, machine: &Machine) -> Health {
    let releases = cx.options.installation.core.releases;
    let newest = under(cx, check, machine, releases.max);
    let differs = |release: &Release| under(cx, check, machine, *release).state != newest.state;
    if releases.min != releases.max && releases.rule_sets().iter().any(differs) {
        return health(
            HealthState::Unknown,
            format!("the releases {releases} disagree: name yours with --capi-version"),
        );
    }
    newest
}

fn health(state: HealthState, message: impl Into<String>) -> Health {
    Health { state, message: Some(message.into()), ..Health::default() }
}

fn under(cx: Context, check: &HealthCheck, machine: &Machine, release: Release) -> Health {
    let status = &machine.status;
    if machine.fault.is_some() {
        return health(HealthState::Unknown, "the Machine cannot be read");
    }
    if machine.meta.is_annotated(keys::REMEDIATE_MACHINE) {
        return health(HealthState::Unhealthy, format!("it has the annotation {}", keys::REMEDIATE_MACHINE));
    }
    if let Some(failure) = status.failure.as_ref().filter(|_| !release.has(Behavior::IgnoresTerminalFailures)) {
        return health(HealthState::Unhealthy, format!("it has failed: {failure}"));
    }
    let is_gone = |condition: &Condition| matches!(condition.reason.as_str(), "NodeDeleted" | "NodeNotFound");
    let lost_node = (status.has_node && status.condition("NodeHealthy").is_some_and(is_gone) && !machine.is_deleting())
        .then(|| health(HealthState::Unhealthy, "its Node was deleted"));
    match (lost_node, held_back(cx, machine, release)) {
        (Some(lost), _) if !release.has(Behavior::MachineConditionChecks) => lost,
        (_, Some(held)) => held,
        (Some(lost), None) => lost,
        (None, None) => by_timeouts(cx, check, machine, release),
    }
}

/// Nothing is checked until the Cluster's infrastructure is ready, and no worker until its control plane is.
fn held_back(cx: Context, machine: &Machine, release: Release) -> Option<Health> {
    let cluster =
        cx.cluster.resource().filter(|it| !it.status.conditions.is_empty() || !it.status.legacy_conditions.is_empty());
    let Some(cluster) = cluster else {
        return Some(health(HealthState::Unknown, "the Cluster's conditions, which start the clock, are not known"));
    };
    let waits_for = if !machine.is_control_plane() && !cluster.status.holds("ControlPlaneInitialized", release) {
        "the control plane to be initialised"
    } else if !cluster.status.holds("InfrastructureReady", release) {
        "the Cluster's infrastructure to be ready"
    } else {
        return None;
    };
    Some(health(HealthState::NotStarted, format!("the clock has not started: it waits for {waits_for}")))
}

fn by_timeouts(cx: Context, check: &HealthCheck, machine: &Machine, release: Release) -> Health {
    let checks = &check.spec.checks;
    let own_rules =
        checks.unhealthy_machine_conditions.iter().filter(|_| release.has(Behavior::MachineConditionChecks));
    let mut found: Vec<Health> = own_rules
        .filter_map(|rule| timer(cx, rule, machine.status.conditions.iter().find(|it| it.name == rule.name)?, "its"))
        .collect();
    if machine.status.has_node {
        found.extend(checks.unhealthy_node_conditions.iter().filter_map(|rule| node_rule(cx, rule, machine)));
        // Most Node conditions are not mirrored, so the check's own verdict is the only sign of them.
        found.extend(reported_failure(cx, machine).map(|failure| health(HealthState::Unhealthy, failure)));
    } else {
        found.push(startup(cx, check, machine, release));
    }
    let worst = found.into_iter().max_by_key(Health::urgency);
    worst.unwrap_or_else(|| match machine.is_deleting() {
        true => health(HealthState::Unknown, "it is being deleted"),
        false => Health { state: HealthState::Healthy, ..Health::default() },
    })
}

pub fn reported_failure(cx: Context, machine: &Machine) -> Option<String> {
    machine.status.deciding("HealthCheckSucceeded", cx.core_release()).filter(|it| it.is_false()).map(Condition::text)
}

fn timer(cx: Context, rule: &ConditionRule, condition: &Condition, whose: &str) -> Option<Health> {
    let what = format!("{whose} condition {} has been {}{}", rule.name, rule.status, cx.lasting(condition.since));
    let message = format!("{what}, and {} is allowed", words::span(rule.timeout()));
    (condition.status == rule.status)
        .then(|| running_out(cx, HealthState::Failing, condition.since, rule.timeout(), message))
}

fn running_out(
    cx: Context,
    state: HealthState,
    start: Option<Timestamp>,
    timeout: SignedDuration,
    message: String,
) -> Health {
    let deadline = start.and_then(|start| start.checked_add(timeout).ok());
    let state = if deadline.is_some_and(|deadline| deadline < cx.now()) { HealthState::Unhealthy } else { state };
    Health { deadline, ..health(state, message) }
}

fn node_rule(cx: Context, rule: &ConditionRule, machine: &Machine) -> Option<Health> {
    let summary = machine.status.condition("NodeHealthy");
    match machine.status.condition("NodeReady").filter(|_| rule.name == "Ready") {
        Some(mirror) if MIRRORS_NODE.contains(&mirror.reason.as_str()) => timer(cx, rule, mirror, "its Node's"),
        Some(other) => Some(health(HealthState::Unknown, format!("its Node cannot be seen: {}", other.text()))),
        // The summary names each bad condition, without a time of its own.
        None => summary.filter(|summary| !summary.is_true() && summary.message.contains(&rule.name)).map(|summary| {
            health(HealthState::Failing, format!("its Node reports {}; since when is not recorded", summary.text()))
        }),
    }
}

/// The clock starts at the latest of four events.
fn startup(cx: Context, check: &HealthCheck, machine: &Machine, release: Release) -> Health {
    let Some(timeout) = check.spec.startup_timeout() else {
        return health(HealthState::Starting, "it has no Node yet, and the startup timeout is switched off");
    };
    let became_true = |status: &Status, name| status.deciding(name, release).filter(|it| it.is_true())?.since;
    let of_cluster = |name| became_true(&cx.cluster.resource()?.status, name);
    let events = [
        (became_true(&machine.status, "InfrastructureReady"), "its infrastructure became ready"),
        (of_cluster("ControlPlaneInitialized"), "the control plane was initialised"),
        (of_cluster("InfrastructureReady"), "the Cluster's infrastructure became ready"),
        (machine.meta.created, "the Machine was made"),
    ];
    let (start, event) = events.into_iter().max_by_key(|(time, _)| *time).unwrap_or_default();
    let when = start.map(|start| format!(" at {start}")).unwrap_or_default();
    let message = format!("it has no Node; the startup timeout of {} began{when}, when {event}", words::span(timeout));
    running_out(cx, HealthState::Starting, start, timeout, message)
}
