//! What the preflight checks of a control plane and of a MachineSet let through, and what is to be done where they fail.

use crate::order::MARK;
use crate::support::world::*;
use serde_json::json;

fn blockers(world: &World) -> String {
    world.report().codes("blocker").join(" ")
}

fn crashing(world: World, machine: &str) -> World {
    world.condition(machine, "SchedulerPodHealthy=False/Failed", "CrashLoopBackOff", 30)
}

#[test]
fn a_scale_down_exempts_the_machine_that_it_removes() {
    let shrinking = || steady().set(KCP, "spec.replicas", 1);
    assert_eq!(blockers(&crashing(shrinking(), CP[1])), "preflight");
    assert_eq!(blockers(&crashing(shrinking(), CP[0])), "");
    assert_eq!(blockers(&crashing(shrinking(), CP[1]).annotate(CP[1], MARK, "")), "");
}

#[test]
fn the_replacement_of_a_remediated_machine_waits_for_etcds_quorum() {
    let record = json!({"machine": name(CP[0]), "timestamp": steady().ago(60)}).to_string();
    let short = steady().remove(CP[0]).set(KCP, "status.replicas", 2).set(CLUSTER, "status.controlPlane.replicas", 2);
    let short = short.annotate(KCP, "controlplane.cluster.x-k8s.io/remediation-in-progress", &record);
    assert_eq!(blockers(&crashing(short.clone(), CP[1])), "");
    let fragile = short.condition(CP[1], "EtcdMemberHealthy=Unknown/InspectionFailed", "Failed to connect to etcd", 50);
    fragile.report().assert_finds("preflight", &[name(CP[1]), "would risk etcd's quorum"]);
}

#[test]
fn a_machine_set_can_skip_a_check_for_itself_and_not_for_its_successor() {
    let short = steady().workers_at("v1.31.4").set(MD, "spec.replicas", 3);
    let skipping = short.annotate(SET, "machineset.cluster.x-k8s.io/skip-preflight-checks", "All");
    assert_eq!(blockers(&skipping), "");
    assert_eq!(blockers(&skipping.rolled(MD, "spec.template.spec.version", "v1.31.5")), "preflight");
}
