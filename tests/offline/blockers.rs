//! Each blocker beside its nearest harmless neighbour. The conditions are worded as the controllers
//! word them.

use crate::support::run::assert_says;
use crate::support::world::*;
use serde_json::json;

const PAUSED: &str = "cluster.x-k8s.io/paused";
const HOOK: &str = "pre-drain.delete.hook.machine.cluster.x-k8s.io/backup";

fn due() -> World {
    steady().flag_changed()
}

/// The surge Machine, up to date and without a Node.
pub fn surging(minutes: i64) -> World {
    (due().copy("*/prod-cp-qcgc8", "qcgc8", "surge"))
        .set(
            "KubeadmConfig/prod-cp-surge",
            "spec.clusterConfiguration.apiServer.extraArgs.0.value",
            "90",
        )
        .condition("Machine/prod-cp-surge", "UpToDate=True/UpToDate", "", minutes)
        .without_node("Machine/prod-cp-surge", minutes)
}

#[track_caller]
fn assert_blocks(blocked: World, harmless: World, code: &str, parts: &[&str]) {
    let report = blocked.report();
    assert_eq!(report.causes(), [code]);
    report.assert_finds(code, parts);
    report.assert_finds(code, &["\nkubectl "]);
    assert_eq!(harmless.report().causes(), [""; 0]);
}

#[test]
fn paused() {
    let paused = |world: World| world.set(CLUSTER, "spec.paused", true);
    assert_blocks(
        paused(due()),
        paused(steady()),
        "paused",
        &["replaces 3 Machines", r#"'{"spec":{"paused":false}}'"#],
    );
    assert_blocks(
        due().annotate(KCP, PAUSED, ""),
        due().annotate(CLUSTER, PAUSED, ""),
        "paused",
        &["cluster.x-k8s.io/paused-"],
    );
    let held = steady().set(MD, "spec.paused", true);
    assert_blocks(
        held.clone().rolled(MD, "spec.template.spec.version", "v1.32.4"),
        held,
        "paused",
        &["MachineDeployment prod-md"],
    );
}

#[test]
fn the_first_blocker_hides_later_ones_and_warns_of_the_tool_that_would_undo_it() {
    let world = due()
        .annotate(KCP, PAUSED, "")
        .label(KCP, "kustomize.toolkit.fluxcd.io/name", "fleet")
        .remove("DevMachineTemplate/prod-cp-1");
    assert_blocks(world, due(), "paused", &["Flux Kustomization fleet", "would undo"]);
}

#[test]
fn ownership() {
    assert_blocks(
        due().unset(KCP, "metadata.ownerReferences"),
        due(),
        "no-cluster-owner",
        &["no owner reference"],
    );
    assert_blocks(
        due().unset(CP[0], "metadata.ownerReferences"),
        due(),
        "adoption-pending",
        &["prod-cp-2f7qb"],
    );
    let labelled = |world: World| world.label(WORKER[0], "cluster.x-k8s.io/control-plane", "");
    assert_blocks(labelled(due()), labelled(steady()), "foreign-machine", &["prod-md-4l62l-rqpsz"]);
    let deleting = |world: World| world.set_time(KCP, "metadata.deletionTimestamp", 1);
    assert_blocks(deleting(due()), deleting(steady()), "owner-deleting", &["is being deleted"]);
}

#[test]
fn a_template_is_missing_only_where_others_of_its_kind_were_exported() {
    assert_blocks(
        due().remove("DevMachineTemplate/prod-cp-1"),
        due().remove("DevMachineTemplate/*"),
        "template-missing",
        &["prod-cp-1"],
    );
    let gone = steady().remove("DevMachineTemplate/prod-md-1");
    assert_blocks(
        gone.clone().set(MD, "spec.replicas", 3),
        gone,
        "template-missing",
        &["prod-md-1"],
    );
}

#[test]
fn the_cluster_is_not_ready() {
    let unprovisioned =
        |world: World| world.set(CLUSTER, "status.initialization.infrastructureProvisioned", false);
    assert_blocks(
        unprovisioned(due()),
        unprovisioned(steady()),
        "infrastructure-not-ready",
        &["devclusters"],
    );
    let homeless = |world: World| world.unset(CLUSTER, "spec.controlPlaneEndpoint");
    assert_blocks(
        homeless(due()),
        homeless(steady()),
        "endpoint-missing",
        &["controlPlaneEndpoint"],
    );
}

#[test]
fn what_only_the_controller_sees_counts_while_its_status_is_fresh() {
    for (state, message, code) in [
        (
            "CertificatesAvailable=Unknown/InternalError",
            "Please check controller logs for errors",
            "certificates-unavailable",
        ),
        (
            "EtcdClusterHealthy=Unknown/ConnectionDown",
            "Last successful probe at 2027-02-05T03:00:00Z",
            "connection-down",
        ),
        (
            "EtcdClusterHealthy=False/NotHealthy",
            "Etcd member 1234 does not have a corresponding Machine",
            "etcd-unhealthy",
        ),
    ] {
        let world = due().condition(KCP, state, message, 20);
        assert_blocks(world.clone(), world.set(KCP, "metadata.generation", 2), code, &[message]);
    }
}

#[test]
fn each_stage_of_a_deletion_blocks_after_fifteen_minutes() {
    for (reason, message, code, part) in [
        (
            "WaitingForPreDrainHook",
            "Waiting for pre-drain hooks to succeed (hooks: backup)",
            "deletion-hook",
            "\"backup\", set by backup-operator",
        ),
        (
            "DrainingNode",
            "Drain not completed yet (started at 2027-02-05T03:00:00Z):\n* Pod web/a: deletionTimestamp set, but still not removed from the Node",
            "drain",
            "web/a",
        ),
        (
            "WaitingForVolumeDetach",
            "Waiting for Node volumes to be detached (started at 2027-02-05T03:00:00Z)",
            "volume-detach",
            "volumes",
        ),
        (
            "WaitingForInfrastructureDeletion",
            "Waiting for DevMachine to be deleted",
            "deletion-stuck",
            "DevMachine",
        ),
    ] {
        for machine in [CP[0], WORKER[0]] {
            let after = |minutes| {
                steady()
                    .outdated()
                    .annotate(machine, HOOK, "backup-operator")
                    .deleting(machine, reason, message, minutes)
            };
            assert_blocks(after(15), after(14), code, &[name(machine), part]);
        }
    }
}

#[test]
fn a_drain_with_a_timeout_says_when_it_ends() {
    let world = due().deleting(CP[0], "DrainingNode", "Drain not completed yet", 20).set(
        CP[0],
        "spec.deletion.nodeDrainTimeoutSeconds",
        3600,
    );
    world.report().assert_finds("drain", &[&format!("ends it at {}", world.ago(-40))]);
}

#[test]
fn a_starting_machine_blocks_after_fifteen_minutes_or_once_it_fails() {
    assert_blocks(
        surging(15),
        surging(14),
        "machine-not-ready",
        &["prod-cp-surge has had no Node for 15 minutes"],
    );
    let with = |reason: &str| {
        surging(1).condition(
            "DevMachine/prod-cp-surge",
            &format!("Ready=False/{reason}"),
            "quota exceeded",
            1,
        )
    };
    assert_blocks(
        with("InstanceProvisionFailed"),
        with("Provisioning"),
        "machine-not-ready",
        &["quota exceeded", "describe devmachines"],
    );
    let chain = "Cluster prod → KubeadmControlPlane prod-cp → Machine prod-cp-surge → DevMachine prod-cp-surge";
    assert_says(&with("InstanceProvisionFailed").text("rollout"), &[chain]);
}

#[test]
fn preflight_fails_on_a_bad_condition_and_not_on_a_blink() {
    let with = |state: &str, minutes| due().condition(CP[1], state, "CrashLoopBackOff", minutes);
    let blink = with("SchedulerPodHealthy=Unknown/InspectionFailed", 1);
    assert_blocks(
        with("SchedulerPodHealthy=False/Failed", 1),
        blink,
        "preflight",
        &["prod-cp-q28xg", "SchedulerPodHealthy"],
    );
}

#[test]
fn a_machine_sets_preflight_can_be_skipped() {
    let short = steady().workers_at("v1.31.4").set(MD, "spec.replicas", 3);
    let skipping = short.clone().annotate(
        MD,
        "machineset.cluster.x-k8s.io/skip-preflight-checks",
        "KubeadmVersionSkew",
    );
    assert_blocks(short, skipping, "preflight", &["KubeadmVersionSkew"]);
}

#[test]
fn on_delete() {
    let manual = |world: World| world.set(MD, "spec.rollout.strategy", json!({"type": "OnDelete"}));
    assert_blocks(
        manual(steady().outdated()),
        manual(steady()),
        "on-delete",
        &["delete machines.cluster.x-k8s.io prod-md-4l62l-rqpsz"],
    );
}

#[test]
fn an_in_place_update_that_lasts() {
    let after = |minutes| {
        (due().annotate(CP[0], "in-place-updates.internal.cluster.x-k8s.io/update-in-progress", ""))
            .condition(
                CP[0],
                "Updating=True/InPlaceUpdating",
                "In-place update in progress",
                minutes,
            )
    };
    assert_blocks(after(15), after(14), "in-place-update", &["runtime extension"]);
}

#[test]
fn a_pre_terminate_hook_is_named_and_the_control_planes_own_is_not() {
    let waiting = |minutes| {
        due().deleting(
            CP[0],
            "WaitingForPreTerminateHook",
            "Waiting for pre-terminate hooks",
            minutes,
        )
    };
    assert_blocks(
        waiting(15),
        waiting(14),
        "deletion-hook",
        &["none is left but the control plane's own"],
    );
    let worker = steady().deleting(
        WORKER[0],
        "WaitingForPreTerminateHook",
        "Waiting for pre-terminate hooks",
        15,
    );
    worker.report().assert_finds("deletion-hook", &["but none is left"]);
    let hooked = waiting(15).annotate(
        CP[0],
        "pre-terminate.delete.hook.machine.cluster.x-k8s.io/etcd-backup",
        "",
    );
    hooked.report().assert_finds("deletion-hook", &["for the pre-terminate hook \"etcd-backup\"."]);
}

#[test]
fn a_hooks_value_is_masked_where_it_may_be_secret() {
    let world = (due().annotate(CP[0], HOOK, "https://agent:s3cr3t@backup.example/run")).deleting(
        CP[0],
        "WaitingForPreDrainHook",
        "",
        20,
    );
    assert!(["", "-o json"].iter().all(|format| !world.text(format).contains("s3cr3t")));
    assert_says(
        &world.text("--show-secrets"),
        &["\"backup\", set by https://agent:s3cr3t@backup.example/run"],
    );
}

#[test]
fn v1beta1_tells_the_stage_of_a_deletion_in_a_condition_for_each() {
    let stages = [
        ("PreDrainDeleteHookSucceeded", "deletion-hook"),
        ("DrainingSucceeded", "drain"),
        ("VolumeDetachSucceeded", "volume-detach"),
        ("PreTerminateDeleteHookSucceeded", "deletion-hook"),
    ];
    for (reached, (_, code)) in stages.iter().enumerate() {
        let after = |minutes| {
            let world = due().v1beta1().unset(CP[0], "status.v1beta2").set_time(
                CP[0],
                "metadata.deletionTimestamp",
                60,
            );
            stages[..=reached].iter().enumerate().fold(world, |world, (at, (condition, _))| {
                let status = if at == reached { "False" } else { "True" };
                world.condition(CP[0], &format!("{condition}={status}/Waiting"), "waiting", minutes)
            })
        };
        assert_blocks(after(15), after(14), code, &["prod-cp-2f7qb", "for 15 minutes"]);
    }
}

#[test]
fn each_version_check_of_a_machine_set_is_named() {
    let short = |version| steady().workers_at(version).set(MD, "spec.replicas", 3);
    assert_blocks(short("v1.33.0"), short("v1.32.9"), "preflight", &["KubernetesVersionSkew"]);
    let outside_topology = |world: World| {
        world.topology("v1.32.3").label(MD, "topology.cluster.x-k8s.io/deployment-name", "other")
    };
    assert_blocks(
        outside_topology(short("v1.32.1")),
        outside_topology(short("v1.32.3")),
        "preflight",
        &["ControlPlaneVersionSkew"],
    );
}
