//! A group that has work due and makes no progress, beside those that only look so.

use crate::support::run::{assert_says, each, text};
use crate::support::world::*;
use serde_json::json;

const NONE: [&str; 0] = [];

fn blockers(world: &World) -> Vec<String> {
    world.report().codes("blocker").into_iter().map(str::to_owned).collect()
}

fn starting_worker(age_in_minutes: i64) -> World {
    steady()
        .rolling_workers()
        .with_new_worker(age_in_minutes)
        .without_node(NEW_WORKER, age_in_minutes)
}

#[test]
fn work_that_has_not_begun_is_a_stall_once_its_time_is_up() {
    let world = steady().flag_changed();
    world.report().assert_finds(
        "stalled",
        &["has 3 Machines to replace", "60 minutes", "not known", "logs -l"],
    );
    assert_eq!(world.ask("rollout --stall-after 61m").codes("blocker"), NONE);
    assert_eq!(blockers(&world.clone().later(-46)), NONE);
    assert_eq!(world.later(-55).ask("rollout --stall-after 5m").codes("blocker"), ["stalled"]);
    assert_eq!(steady().run("rollout --stall-after 0").code, 2);
}

#[test]
fn the_freshest_failing_condition_is_quoted_with_its_object() {
    let world =
        (steady().rolling_workers().condition(MD, "Available=False/NotAvailable", "too few", 10))
            .condition(SET, "QuotaHeld=False/Denied", "older", 50)
            .condition(
                "DevMachine/prod-md-4l62l-xmjrk",
                "DiskAttached=False/Pending",
                "no slot",
                30,
            );
    let report = world.report();
    report.assert_finds(
        "stalled",
        &["DevMachine prod-md-4l62l-xmjrk: DiskAttached=False (no slot)", "describe devmachines"],
    );
    assert_eq!(each(report.finding("stalled"), "chain").count(), 4);
}

#[test]
fn a_group_that_moves_slowly_is_no_stall() {
    assert_eq!(blockers(&steady().rolling_workers().with_new_worker(14)), NONE);
    let rested = steady().rolling_workers().with_new_worker(40);
    assert_eq!(blockers(&rested), ["stalled"]);
    assert_eq!(
        blockers(&rested.clone().deleting(WORKER[0], "DrainingNode", "Drain not completed yet", 5)),
        NONE
    );
    assert_eq!(
        blockers(&rested.clone().condition(SET, "ScalingDown=False/NotScalingDown", "", 1)),
        NONE
    );
    let patient = |seconds: i64| {
        let path = "spec.template.spec.minReadySeconds";
        rested.clone().set(MD, path, seconds).condition(NEW_WORKER, "Ready=True/Ready", "", 35)
    };
    assert_eq!((blockers(&patient(3600)).len(), blockers(&patient(60)).len()), (0, 1));
}

#[test]
fn a_group_that_awaits_its_turn_or_has_just_got_it_is_no_stall() {
    let both = steady().rolled(KCP, "spec.version", "v1.32.4").rolled(
        MD,
        "spec.template.spec.version",
        "v1.32.4",
    );
    let report = both.report();
    let stalled: Vec<_> = report
        .findings()
        .filter(|it| it["code"] == "stalled")
        .map(|it| &it["chain"][1]["name"])
        .collect();
    assert_eq!(stalled, ["prod-cp"]);
    let workers = steady().rolling_workers();
    assert_eq!(
        blockers(&workers.clone().condition(KCP, "RollingOut=False/NotRollingOut", "", 2)),
        NONE
    );
    assert_eq!(blockers(&workers.condition(MD, "Paused=False/NotPaused", "", 2)), NONE);
}

#[test]
fn what_a_plan_brings_has_been_due_for_no_time() {
    let world = steady();
    let report = world.plan(&world.manifests(&[KCP, MD]).set(KCP, API_FLAG, "90").set(
        MD,
        "spec.replicas",
        5,
    ));
    assert_eq!((&report.0["plan"]["replaced"], report.codes("blocker")), (&json!(3), vec![]));
    let stalled = steady().flag_changed();
    let report = stalled.plan(&stalled.manifests(&[MD]).set(MD, "spec.replicas", 5));
    assert_eq!(report.finding("stalled")["preexisting"], true);
}

#[test]
fn a_stale_status_is_a_stall_only_where_the_edit_has_a_time() {
    let unseen = steady().set(KCP, API_FLAG, "90").set(KCP, "metadata.generation", 9);
    assert_eq!(blockers(&unseen.clone().unset(KCP, "metadata.managedFields")), NONE);
    let edited = unseen.set_time(KCP, "metadata.managedFields.0.time", 30);
    edited.report().assert_finds("stalled", &["30 minutes", "has not seen the spec"]);
}

#[test]
fn an_export_without_times_of_edits_still_shows_a_stall_by_its_surge_machine() {
    let timeless = |world: World| {
        world.unset(KCP, "metadata.managedFields").without_condition(ALL_CP, "UpToDate")
    };
    let surged = |minutes| {
        (steady().set(KCP, API_FLAG, "90").copy("*/prod-cp-qcgc8", "qcgc8", "surge"))
            .set(
                "KubeadmConfig/prod-cp-surge",
                "spec.clusterConfiguration.apiServer.extraArgs.0.value",
                "90",
            )
            .set_time("Machine/prod-cp-surge", "metadata.creationTimestamp", minutes)
    };
    assert_eq!(blockers(&timeless(surged(40))), ["stalled"]);
    assert_eq!(blockers(&timeless(surged(10))), NONE);
    assert_eq!(
        blockers(&timeless(surged(40).remove("*/prod-cp-q28xg").set(KCP, "status.replicas", 3))),
        NONE
    );
}

#[test]
fn a_group_that_never_began_or_a_pool_that_never_grew_is_a_stall() {
    let made = |minutes| {
        let mut fresh =
            steady().manifests(&[MD]).replace("\"prod-md\"", "\"prod-new\"").items.remove(0);
        fresh["metadata"]["generation"] = 1.into();
        fresh["metadata"]["creationTimestamp"] = steady().ago(minutes).into();
        steady().with(fresh)
    };
    made(20).report().assert_finds(
        "stalled",
        &["prod-new has 0 replicas instead of the desired 2", "has not seen the spec"],
    );
    assert_eq!(blockers(&made(1)), NONE);
    let pool = |minutes| {
        let pool = made(0)
            .replace("\"kind\":\"MachineDeployment\"", "\"kind\":\"MachinePool\"")
            .get("MachinePool/prod-new");
        (steady().with(pool).set(
            "MachinePool/*",
            "status",
            json!({"observedGeneration": 1, "replicas": 1}),
        ))
        .condition(
            "MachinePool/*",
            "ReplicasReady=False/WaitingForReplicasReady",
            "",
            minutes,
        )
    };
    pool(20).report().assert_finds(
        "stalled",
        &["has 1 replica instead of the desired 2", "ReplicasReady=False"],
    );
    assert_eq!(blockers(&pool(5)), NONE);
}

#[test]
fn any_provider_can_stall() {
    let control_plane = "OtherControlPlane/prod-cp";
    let rolling = |minutes| {
        (steady().other_provider().set(control_plane, "spec.version", "v1.33.1+rke2r1"))
            .condition(control_plane, "RollingOut=True/RollingOut", "", minutes)
            .condition(CP[2], "AgentHealthy=False/PodFailed", "Missing node", 5)
    };
    let report = rolling(20).report();
    report.assert_finds("stalled", &["Machine prod-cp-qcgc8: AgentHealthy=False (Missing node)"]);
    assert_eq!(report.verdict(CP[0]), "unknown: other-provider");
    assert_eq!(blockers(&rolling(10)), NONE);
    assert_eq!(
        blockers(&rolling(20).annotate(control_plane, "cluster.x-k8s.io/paused", "")),
        ["paused"]
    );
}

#[test]
fn scaling_and_a_topologys_version_can_stall() {
    let scaling = |minutes| {
        steady().set(MD, "spec.replicas", 3).condition(MD, "ScalingUp=True/ScalingUp", "", minutes)
    };
    scaling(20).report().assert_finds("stalled", &["has 2 replicas instead of the desired 3"]);
    assert_eq!(blockers(&scaling(1)), NONE);
    let raised = |minutes| {
        steady().topology("v1.32.4").set_time(CLUSTER, "metadata.managedFields.0.time", minutes)
    };
    raised(20)
        .report()
        .assert_finds("stalled", &["prod-cp is next to get the topology's version v1.32.4"]);
    assert_eq!((blockers(&raised(20)).len(), blockers(&raised(1)).len()), (1, 0));
}

#[test]
fn a_young_machine_long_after_the_rollout_began_is_a_startup_loop() {
    starting_worker(6)
        .report()
        .assert_finds("startup-loop", &["prod-md-newer-rqpsz", "health check deletes each"]);
    assert_eq!(blockers(&starting_worker(6).remove(CHECK)), NONE);
    // The first attempt, and one that an old Machine has just made room for.
    assert_eq!(blockers(&starting_worker(59).later(-53)), NONE);
    assert_eq!(
        blockers(&starting_worker(6).condition(SET, "ScalingDown=False/NotScalingDown", "", 7)),
        NONE
    );
    // The replacement of a Machine that had worked.
    assert_eq!(blockers(&steady().without_node(WORKER[0], 6)), NONE);
    let never_whole =
        steady().without_node(WORKER[0], 6).condition(MD, "Available=False/NotAvailable", "", 600);
    assert_eq!(blockers(&never_whole), ["startup-loop"]);
}

#[test]
fn a_control_plane_counts_its_retries() {
    let retry = |count: u32| {
        let record =
            json!({"machine": "prod-cp-gone", "timestamp": steady().ago(7), "retryCount": count});
        steady().without_node(CP[2], 6).annotate(
            CP[2],
            "controlplane.cluster.x-k8s.io/remediation-for",
            &record.to_string(),
        )
    };
    retry(4).report().assert_finds("startup-loop", &["retry 4"]);
    assert_eq!(blockers(&retry(0)), NONE);
}

#[test]
fn another_providers_control_plane_can_loop_too() {
    let (control_plane, surge) = ("OtherControlPlane/prod-cp", "Machine/prod-cp-surge");
    let surging = |minutes| {
        (steady().other_provider().checking_control_plane().set(
            control_plane,
            "spec.version",
            "v1.33.1+rke2r1",
        ))
        .condition(control_plane, "RollingOut=True/RollingOut", "", minutes)
        .copy("*/prod-cp-qcgc8", "qcgc8", "surge")
        .set(surge, "spec.version", "v1.33.1+rke2r1")
        .without_node(surge, 6)
    };
    assert_eq!(blockers(&surging(120)), ["startup-loop"]);
    assert_eq!(blockers(&surging(6)), NONE);
    assert_eq!(blockers(&surging(120).remove("*/prod-cp-2f7qb")), NONE);
}

#[test]
fn the_cause_is_followed_below_the_infrastructure_machine_and_into_a_snapshot() {
    let world = steady().rolling_workers().lacking_address(30);
    let saved = world.text("snapshot");
    let reopened = crate::support::run::Run::new("--from - -o json").input(saved).finish().report();
    for report in [world.report(), reopened] {
        report.assert_finds(
            "machine-not-ready",
            &["Lease rack-1 reports \"the pool is exhausted\"", "describe leases"],
        );
        let chain: Vec<&str> = each(report.finding("machine-not-ready"), "chain")
            .map(|it| text(&it["kind"]))
            .collect();
        assert_eq!(
            chain,
            ["Cluster", "MachineDeployment", "Machine", "DevMachine", "DevClaim", "Lease"]
        );
    }
    let anothers =
        world.set("DevClaim/claim", "metadata.ownerReferences.0.name", "prod-md-4l62l-xmjrk");
    anothers.report().assert_finds("machine-not-ready", &["reports \"WaitingForAddress\""]);
    assert!(!anothers.text("snapshot").contains("exhausted"));
}

#[test]
fn a_hook_names_the_extension_that_serves_it() {
    let held = steady().upgrade_held_by_hook();
    let extension = |name: &str, hook: &str| {
        json!({
            "apiVersion": "runtime.cluster.x-k8s.io/v1beta2", "kind": "ExtensionConfig", "metadata": {"name": name},
            "spec": {"clientConfig": {"service": {"namespace": "tools", "name": name}}},
            "status": {"handlers": [{"name": "handler", "requestHook": {"hook": hook}}]},
        })
    };
    let other = held.with(extension("patcher", "GeneratePatches"));
    other.report().assert_finds("lifecycle-hook", &["find that among", "get extensionconfigs"]);
    let served = other.with(extension("gate", "BeforeClusterUpgrade"));
    served.report().assert_finds(
        "lifecycle-hook",
        &["ExtensionConfig gate serves the hook", "-n tools logs service/gate"],
    );
}

#[test]
fn the_first_three_lines_say_what_is_wrong() {
    for command in ["rollout", "overview"] {
        let page = steady().rolling_workers().lacking_address(30).text(command);
        assert_says(
            &page.lines().take(3).collect::<String>(),
            &["blocked", "the pool is exhausted"],
        );
        assert_eq!(page.matches("the pool is exhausted").count(), 1);
    }
}
