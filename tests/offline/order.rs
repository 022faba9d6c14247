//! Which Machine goes next, and how far a rollout has come.

use crate::support::run::assert_says;
use crate::support::world::*;
use serde_json::json;

pub const MARK: &str = "cluster.x-k8s.io/delete-machine";

pub fn places<const N: usize>(world: &World, machines: [&str; N]) -> [u64; N] {
    let report = world.report();
    machines.map(|machine| report.machine(machine)["order"].as_u64().unwrap_or(0))
}

pub fn in_domains(world: World, domains: [&str; 3]) -> World {
    let listed = json!([{"name": "a", "controlPlane": true}, {"name": "b", "controlPlane": true}, {"name": "c", "controlPlane": true}]);
    let world = world.set(CLUSTER, "status.failureDomains", listed);
    CP.iter()
        .zip(domains)
        .fold(world, |world, (machine, domain)| world.set(machine, "spec.failureDomain", domain))
}

#[test]
fn marked_machines_go_first_then_unhealthy_ones_then_the_oldest() {
    let world = steady().flag_changed();
    assert_eq!(places(&world, CP), [1, 2, 3]);
    let sick = world.condition(
        CP[1],
        "EtcdMemberHealthy=False/NotHealthy",
        "Etcd member reports alarms: NOSPACE",
        3,
    );
    assert_eq!(places(&sick, CP), [2, 1, 3]);
    assert_eq!(places(&sick.annotate(CP[2], MARK, ""), CP), [3, 2, 1]);
}

#[test]
fn the_fullest_failure_domain_loses_first_and_a_tie_is_drawn_by_lot() {
    assert_eq!(places(&in_domains(steady().flag_changed(), ["a", "b", "b"]), CP)[1], 1);
    assert_eq!(places(&in_domains(steady().flag_changed(), ["a", "b", "gone"]), CP)[2], 1);
    let even = in_domains(steady().flag_changed(), ["a", "b", "c"]);
    assert_eq!(
        (places(&even, CP), even.report().machine(CP[0])["latestOrder"].as_u64()),
        ([1, 1, 1], Some(3))
    );
    assert_says(&even.text("rollout"), &["1-3", "picks a failure domain at random"]);
}

#[test]
fn workers_follow_the_delete_annotation_and_the_deletion_order() {
    let world = steady().outdated().set_time(WORKER[1], "metadata.creationTimestamp", 90);
    assert_eq!(places(&world.clone().set(MD, "spec.deletion.order", "Newest"), WORKER), [2, 1]);
    let oldest = world.set(MD, "spec.deletion.order", "Oldest");
    assert_eq!(places(&oldest, WORKER), [1, 2]);
    assert_eq!(places(&oldest.annotate(WORKER[1], MARK, ""), WORKER), [2, 1]);
}

#[test]
fn progress_counts_each_phase_and_the_peak() {
    let rolling = recorded("api-server-flag", "rolling").deleting(
        "Machine/prod-cp-2xz6f",
        "DrainingNode",
        "Drain not completed yet",
        0,
    );
    assert_eq!(
        rolling.report().group(KCP)["progress"],
        json!({"done": 0, "starting": 1, "draining": 1, "waiting": 2, "peakExtra": 1})
    );
    let peak = |group, surge: serde_json::Value| {
        steady()
            .outdated()
            .set(group, "spec.rollout.strategy.rollingUpdate.maxSurge", surge)
            .report()
            .group(group)["progress"]["peakExtra"]
            .clone()
    };
    assert_eq!([peak(KCP, json!(0)), peak(MD, json!("60%")), peak(MD, json!(9))], [0, 2, 2]);
}

#[test]
fn workers_of_equal_priority_go_by_name() {
    const DAY: i64 = 24 * 60;
    let aged = |days: [i64; 2]| {
        (steady().outdated().set(MD, "spec.deletion.order", "Oldest"))
            .set_time(WORKER[0], "metadata.creationTimestamp", days[0] * DAY)
            .set_time(WORKER[1], "metadata.creationTimestamp", days[1] * DAY)
    };
    assert_eq!(places(&aged([100, 200]), WORKER), [2, 1]);
    assert_eq!(places(&aged([100, 200]).annotate(ALL_WORKERS, MARK, ""), WORKER), [1, 2]);
    assert_eq!(places(&aged([400, 500]), WORKER), [1, 2]);
}

#[test]
fn a_terminal_failure_ranks_a_worker_until_1_10() {
    let failed = steady().outdated().set(
        WORKER[1],
        "status.deprecated.v1beta1.failureMessage",
        "the instance is gone",
    );
    let failed = failed.remove(CHECK);
    assert_eq!(places(&failed, WORKER), [1, 2]);
    let lowered = failed.v1beta1().set(WORKER[1], "status.failureMessage", "the instance is gone");
    assert_eq!(places(&lowered.release("v1.10.10"), WORKER), [2, 1]);
}

#[test]
fn unavailable_replicas_of_any_old_set_go_before_available_ones_of_the_oldest() {
    const YOUNGER: &str = "MachineSet/prod-md-young";
    let machines =
        [WORKER[0], WORKER[1], "Machine/prod-md-young-rqpsz", "Machine/prod-md-young-xmjrk"];
    let available = |older: u32, younger: u32| {
        (steady().outdated().copy("*/prod-md-4l62l*", "4l62l", "young"))
            .set_time(YOUNGER, "metadata.creationTimestamp", 600)
            .set(SET, "status.availableReplicas", older)
            .set(YOUNGER, "status.availableReplicas", younger)
    };
    assert_eq!(places(&available(2, 2), machines), [1, 2, 3, 4]);
    assert_eq!(places(&available(2, 1), machines), [2, 3, 1, 4]);
    assert_eq!(places(&available(1, 0).release("v1.11.11"), machines), [1, 4, 2, 3]);
    assert_eq!(places(&available(1, 0).release("v1.12.0"), machines), [3, 4, 1, 2]);
}

#[test]
fn a_control_plane_remediates_before_it_rolls() {
    let sick = steady().flag_changed().checking_control_plane().silent(CP[2], 9);
    assert_eq!(places(&sick, CP), [2, 3, 1]);
    assert_eq!(
        places(&sick.set(CHECK, "spec.remediation.triggerIf.unhealthyLessThanOrEqualTo", 0), CP),
        [1, 2, 3]
    );
}
