//! A gate never passes on what it did not see. Each gap stands beside its harmless neighbour.

use crate::support::run::{Outcome, Run, assert_says, text};
use crate::support::world::*;
use crate::support::write;
use serde_json::{Value, json};

#[track_caller]
fn assert_gap(outcome: Outcome, told: &str) {
    assert_eq!(outcome.code, 2, "{outcome:?}");
    assert_says(&outcome.stdout, &["Cluster"]);
    assert_says(&outcome.stderr, &["--fail-on could not be checked", told]);
}

fn gate(world: &World) -> Outcome {
    world.run("--fail-on outdated")
}

/// A snapshot of a server that lists every kind of `steady`, and answers 404 for `unserved`.
fn gate_on_server(world: &World, unserved: &[&str], words: &str) -> Outcome {
    let mut snapshot: Value = serde_json::from_str(&world.text("snapshot")).unwrap();
    let pools = json!({"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "MachinePool"});
    let read = |object: &Value| {
        let outcome =
            if unserved.contains(&text(&object["kind"])) { "not-served" } else { "listed" };
        let group = text(&object["apiVersion"]).split('/').next();
        json!({"group": group, "kind": object["kind"], "filter": "all", "outcome": outcome})
    };
    snapshot["coverage"] =
        steady().with(pools).items.iter().chain(&world.items).map(read).collect();
    snapshot["objects"]
        .as_array_mut()
        .unwrap()
        .retain(|object| !unserved.contains(&text(&object["kind"])));
    Run::new(&format!("{words} --fail-on outdated --from -")).input(snapshot.to_string()).finish()
}

fn without(world: World, machine: &str) -> World {
    world.remove(&format!("*/{}", name(machine)))
}

fn with_pool(replicas: usize) -> World {
    let mut pool = steady().sized(MD, replicas).get(MD);
    (pool["kind"], pool["metadata"]["name"]) = ("MachinePool".into(), "pool".into());
    steady().with(pool).set(CLUSTER, "status.workers.replicas", 2 + replicas)
}

fn hosted() -> World {
    let world = CP.iter().fold(steady(), |world, machine| without(world, machine));
    world.unset(KCP, "spec.machineTemplate").replace("KubeadmControlPlane", "KamajiControlPlane")
}

#[test]
fn a_kind_that_is_not_served_is_a_gap_if_anything_leads_to_it() {
    for kind in [
        "Machine",
        "MachineSet",
        "MachineDeployment",
        "KubeadmControlPlane",
        "KubeadmConfig",
        "DevMachine",
        "DevMachineTemplate",
    ] {
        assert_gap(
            gate_on_server(&steady(), &[kind], ""),
            &format!("does not serve {}s.", kind.to_lowercase()),
        );
    }
    assert_gap(gate_on_server(&hosted(), &["DevMachine"], ""), "does not serve devmachines");
    assert_gap(gate_on_server(&with_pool(3), &["MachinePool"], ""), "counts 5 workers");
    assert_gap(
        gate_on_server(&steady(), &["MachineHealthCheck"], "remediation"),
        "machinehealthchecks",
    );

    gate_on_server(&steady(), &["MachinePool", "MachineHealthCheck"], "").success();
    let unchecked = steady().without_condition("Machine/*", "HealthCheckSucceeded");
    gate_on_server(&unchecked, &["MachineHealthCheck"], "remediation").success();
    let other = steady().replace("Kubeadm", "Other");
    gate_on_server(&other, &["KubeadmControlPlane", "KubeadmConfig", "KubeadmConfigTemplate"], "")
        .success();
}

#[test]
fn a_fresh_count_above_what_was_read_is_a_gap() {
    let stale = |world: World, object| world.set(object, "metadata.generation", 99);
    for (counter, count, told) in [
        (KCP, "status.replicas", "KubeadmControlPlane prod-cp counts 4 Machines, but 3 were read"),
        (MD, "status.replicas", "MachineDeployment prod-md counts 4 Machines, but 2 were read"),
        (SET, "status.replicas", "MachineSet prod-md-4l62l counts 4 Machines"),
        (CLUSTER, "status.workers.replicas", "Cluster prod counts 4 workers"),
    ] {
        let world = steady().set(counter, count, 4);
        assert_gap(gate_on_server(&world, &[], ""), told);
        assert_gap(gate(&world), "may not have been exported");
        let change = world.manifests(&[MD]).set(MD, "spec.replicas", 5);
        assert_gap(world.run_plan(&change, "--fail-on outdated"), "may not have been exported");
        gate(&stale(world, counter)).success();
        gate(&steady().set(counter, count, 1)).success();
    }
    let trailing = steady().set(CLUSTER, "status.controlPlane.replicas", 4);
    gate(&trailing).success();
    assert_gap(gate_on_server(&stale(trailing, KCP), &[], ""), "counts 4 control plane Machines");
}

#[test]
fn pools_and_hosted_control_planes_need_no_machine_objects() {
    for world in [
        with_pool(3),
        hosted(),
        hosted().set("KamajiControlPlane/*", "spec.machineTemplate", json!({})),
    ] {
        gate(&world).success();
        gate_on_server(&world, &[], "").success();
    }
    assert_gap(
        gate_on_server(&with_pool(3).set(CLUSTER, "status.workers.replicas", 6), &[], ""),
        "6 workers",
    );
}

#[test]
fn a_reconciled_topology_has_a_group_for_each_entry() {
    let (entries, entry) =
        ("spec.topology.workers.machineDeployments.+", json!({"class": "general", "name": "gpu"}));
    let world = steady().topology("v1.32.3");
    let short = world.clone().set(CLUSTER, entries, entry.clone());
    assert_gap(gate_on_server(&short, &[], ""), "no MachineDeployment was read for gpu");
    gate(&short.condition(
        CLUSTER,
        "TopologyReconciled=False/MachineDeploymentsCreatePending",
        "",
        0,
    ))
    .success();
    world
        .run_plan(&world.manifests(&[CLUSTER]).set(CLUSTER, entries, entry), "--fail-on outdated")
        .success();
}

#[test]
fn a_running_cluster_needs_its_control_plane_object() {
    let gone = hosted().remove("KamajiControlPlane/*");
    let listed = gone.clone().replace("KamajiControlPlane", "KubeadmControlPlane");
    assert_gap(gate_on_server(&listed, &[], ""), "KubeadmControlPlane prod-cp does not exist");
    for world in [steady(), hosted(), gone] {
        assert_gap(gate(&world.unset(CLUSTER, "spec.controlPlaneRef")), "no controlPlaneRef");
    }

    let deleting = listed.clone().set_time(CLUSTER, "metadata.deletionTimestamp", 1);
    gate_on_server(&deleting.unset(CLUSTER, "status.controlPlane"), &[], "").success();
    gate_on_server(&listed.remove("*/prod-md*").unset(CLUSTER, "status"), &[], "").success();
    let alone = steady()
        .remove(KCP)
        .unset(CLUSTER, "spec.controlPlaneRef")
        .unset(ALL_CP, "metadata.ownerReferences");
    gate(&alone).success();
    let excerpt = hosted().remove("KamajiControlPlane/*").unset(CLUSTER, "spec.controlPlaneRef");
    let excerpt = ["ControlPlaneAvailable", "ControlPlaneReady"]
        .iter()
        .fold(excerpt, |it, kind| it.without_condition(CLUSTER, kind));
    gate(&excerpt.unset(CLUSTER, "status.controlPlane")).success();
}

#[test]
fn a_gate_on_skew_needs_the_versions() {
    let tidied = |machines| steady().unset(machines, "status");
    for world in [
        tidied("*/*"),
        tidied(WORKER[0]),
        hosted()
            .unset("KamajiControlPlane/*", "status.version")
            .unset("KamajiControlPlane/*", "status.versions"),
        steady().workers_at("latest"),
    ] {
        assert_gap(world.run("versions --fail-on skew"), "skew of Cluster steady/prod is unknown");
        assert!(!world.text("versions").contains("within the skew policy"));
        world.run_plan(&world.manifests(&[CHECK]), "--fail-on skew").success();
    }
    assert_eq!(tidied(WORKER[0]).flag_changed().run("--fail-on skew,outdated").code, 1);

    let new = tidied(WORKER[0]).unset(WORKER[0], "spec.providerID").set_time(
        WORKER[0],
        "metadata.creationTimestamp",
        0,
    );
    for world in [new, steady().without_node(WORKER[0], 60), hosted(), with_pool(3)] {
        assert_says(&world.run("versions --fail-on skew").success(), &["within the skew policy"]);
    }
}

#[test]
fn a_table_says_nothing_of_what_came_after_it() {
    let ahead =
        steady().control_plane_at("v1.38.0").workers_at("v1.38.0").later(10 * 365 * 24 * 60);
    assert_eq!(ahead.ask("versions --capi-version v1.14.0").codes("skew"), ["untested-version"]);
    let later_patch = ahead.ask("versions --capi-version v1.14.3");
    assert_eq!(
        (later_patch.codes("skew"), later_patch.codes("notice")),
        (vec![], vec!["unknown-release"])
    );

    let world = steady().control_plane_at("v1.36.0").workers_at("v1.36.0");
    let route = |to: &str, release: &str| {
        world.ask(&format!("plan --to-version {to} --capi-version {release}"))
    };
    route("v1.37.1", "v1.14.0").assert_finds("prerequisite", &["must be v1.14.1 or later"]);
    route("v1.38.1", "v1.14.2")
        .assert_finds("prerequisite", &["a later one has to be installed first"]);
    route("v1.38.1", "v1.14.3").assert_finds(
        "prerequisite",
        &["not know whether Cluster API v1.14.3 supports Kubernetes v1.38"],
    );
    assert_eq!(
        route("v1.37.1", "v1.14.3").findings().filter(|it| it["code"] == "prerequisite").count(),
        0
    );
}

#[test]
fn an_upgrade_to_an_unknown_series_is_not_predicted() {
    let world = steady().flag_changed();
    let unknown = world.ask("plan --upgrade-capi v1.17.0");
    assert_eq!(unknown.verdicts(), ["outdated: kubeadm-config", "unknown: not-predicted"]);
    assert_eq!(world.run("plan --upgrade-capi v1.17.0 --fail-on unknown").code, 1);
    for nearest in [world.ask("plan --upgrade-capi v1.14.3"), world.ask("--capi-version v1.17.0")] {
        assert_eq!(nearest.verdicts(), ["outdated: kubeadm-config", "up-to-date"]);
        nearest.assert_finds("unknown-release", &["newer than this tool knows"]);
    }
}

#[test]
fn the_pause_in_a_move_folder_is_clusterctls_own() {
    let (folder, paused) =
        (tempfile::tempdir().unwrap(), steady().flag_changed().set(CLUSTER, "spec.paused", true));
    assert_eq!(paused.report().codes("blocker"), ["paused"]);
    for object in &paused.items {
        let [namespace, name] = ["namespace", "name"].map(|field| text(&object["metadata"][field]));
        write(
            &folder,
            &format!("{}_{namespace}_{name}.yaml", text(&object["kind"])),
            object.to_string(),
        );
    }
    write(&folder, "notes.yaml", "moved: today");
    let run = |words: &str| {
        Run::new(&format!("{words} --at {} --from", paused.at)).arg(folder.path()).finish()
    };
    let report = run("-o json").report();
    assert_eq!(
        (report.causes(), report.codes("notice")),
        (vec![], vec!["skipped-files", "clusterctl-pause"])
    );
    report.assert_finds("skipped-files", &["--from skipped 1 file "]);
    let saved = Run::new("-o json --from -").input(run("snapshot").success()).finish().report();
    assert_eq!((saved.causes(), saved.codes("notice")), (vec![], vec!["clusterctl-pause"]));
}
