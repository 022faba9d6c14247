//! Whether each new Machine finds a host and its addresses.

use crate::support::capacity::{bare_metal_host, selecting};
use crate::support::run::{Report, Run, assert_says, each, text};
use crate::support::world::*;
use serde_json::{Value, json};

const ROLLING_UPDATE: &str = "spec.rollout.strategy.rollingUpdate";
const TEMPLATE: &str = "spec.template.spec.infrastructureRef.name";

/// The manifests that replace the workers.
fn new_workers(world: &World) -> World {
    world.manifests(&["MachineDeployment/*"]).set("*/*", "spec.template.spec.failureDomain", "b")
}

/// `no-room`, `not checked` or `room`.
#[track_caller]
fn answer(report: &Report) -> &'static str {
    let mut unchecked = each(&report.0, "clusters").flat_map(|it| each(it, "notChecked"));
    match (report.codes("blocker").contains(&"no-room"), unchecked.any(|it| it == "room")) {
        (true, _) => "no-room",
        (false, true) => "not checked",
        (false, false) => "room",
    }
}

#[track_caller]
fn for_new_workers(world: &World) -> &'static str {
    answer(&world.plan(&new_workers(world)))
}

fn with_spare() -> World {
    steady().on_metal3().with(bare_metal_host("spare", "worker"))
}

#[test]
fn a_surge_needs_one_spare_host_and_the_message_has_the_ways_out() {
    let full = steady().on_metal3();
    full.plan(&new_workers(&full)).assert_finds(
        "no-room",
        &["needs 1 free host", "has 0", "2 are in use", "maxUnavailable to 1", "baremetalhosts"],
    );
    assert_eq!(for_new_workers(&with_spare()), "room");
    let wide = with_spare().set(MD, &format!("{ROLLING_UPDATE}.maxSurge"), 2);
    assert_eq!(for_new_workers(&wide), "room");
    assert!(full.report().codes("blocker").is_empty());
}

#[test]
fn the_upgrade_of_a_control_plane_needs_a_spare_that_matches_its_own_template() {
    let upgrade = "plan --to-version v1.33.1";
    let parts = ["KubeadmControlPlane prod-cp needs 1 free host", "3 are in use"];
    with_spare().ask(upgrade).assert_finds("no-room", &parts);
    let with_both = with_spare().with(bare_metal_host("second", "control"));
    assert_eq!(answer(&with_both.ask(upgrade)), "room");
}

#[test]
fn no_spare_is_needed_where_an_old_machine_goes_first() {
    for (surge, unavailable, expected) in
        [(1, "25%", "no-room"), (1, "50%", "room"), (0, "25%", "room")]
    {
        let limits = json!({"maxSurge": surge, "maxUnavailable": unavailable});
        let world = steady().on_metal3().set(MD, ROLLING_UPDATE, limits);
        assert_eq!(for_new_workers(&world), expected, "{surge} {unavailable}");
    }
}

#[test]
fn a_host_without_a_consumer_is_not_always_free() {
    let label = "infrastructure.cluster.x-k8s.io/node-reuse";
    let reuse = |group: &str| json!({"role": "worker", label: group});
    for (path, value, expected) in [
        ("status.errorMessage", json!("no power"), "no-room"),
        ("status.provisioning.state", json!("unmanaged"), "no-room"),
        ("status.provisioning.state", json!("deprovisioning"), "room"),
        ("metadata.annotations", json!({"capm3.metal3.io/unhealthy": ""}), "no-room"),
        ("metadata.annotations", json!({"baremetalhost.metal3.io/paused": ""}), "no-room"),
        ("metadata.namespace", json!("other"), "no-room"),
        ("metadata.labels", json!({"role": "control"}), "no-room"),
        ("metadata.labels", reuse("md-other"), "no-room"),
        ("metadata.labels", reuse("md-prod-md"), "room"),
    ] {
        let world = with_spare().set("BareMetalHost/spare", path, value.clone());
        assert_eq!(for_new_workers(&world), expected, "{path}: {value}");
    }
}

#[test]
fn a_selector_has_the_operators_of_its_provider() {
    for (operator, value, expected) in [
        ("gt", "7", "room"),
        ("lt", "7", "no-room"),
        ("==", "8", "room"),
        ("notin", "8", "no-room"),
        ("near", "8", "not checked"),
    ] {
        let requirement = json!([{"key": "cores", "operator": operator, "values": [value]}]);
        let world = with_spare().label("BareMetalHost/*", "cores", "8").set(
            "Metal3MachineTemplate/prod-md-1",
            "spec.template.spec.hostSelector.matchExpressions",
            requirement,
        );
        assert_eq!(for_new_workers(&world), expected, "{operator}");
    }
}

#[test]
fn a_move_to_other_hosts_needs_one_for_each_replica() {
    let world = (steady().on_metal3().with(bare_metal_host("first", "large")))
        .copy("Metal3MachineTemplate/prod-md-1", "prod-md-1", "prod-md-2")
        .set("Metal3MachineTemplate/prod-md-2", "spec.template.spec", selecting("large"));
    let change = world.manifests(&[MD]).set(MD, TEMPLATE, "prod-md-2");
    world.plan(&change).assert_finds("no-room", &["needs 2 free hosts", "has 1"]);
    // The hosts that old Machines give up do not match the new selector.
    let limits = json!({"maxSurge": 0, "maxUnavailable": 1});
    assert_eq!(answer(&world.plan(&change.clone().set(MD, ROLLING_UPDATE, limits))), "no-room");

    let second = bare_metal_host("second", "large");
    assert_eq!(answer(&world.clone().with(second.clone()).plan(&change)), "room");
    let mut declared = second;
    take(&mut declared, "status");
    assert_eq!(answer(&world.plan(&change.with(declared))), "room");
}

#[test]
fn clusters_share_a_spare_by_turns_unless_the_winner_keeps_its_hosts() {
    let two = with_spare().and(steady().on_metal3().moved("steady", "test"));
    assert_eq!(for_new_workers(&two), "room");
    let keeping = two.set("Metal3MachineTemplate/*", "spec.nodeReuse", true);
    let report = keeping.plan(&new_workers(&keeping));
    report.assert_finds("no-room", &["MachineDeployment test-md of Cluster steady/test"]);
    assert_eq!(answer(&keeping.plan(&new_workers(&keeping).remove("*/test-md"))), "room");
}

#[test]
fn a_rollout_names_the_lack_of_a_host_and_not_a_host_that_its_surge_has_taken() {
    let surging = steady().rolling_workers().with_new_worker(30);
    let waiting = surging.clone().without_node(NEW_WORKER, 30).on_metal3().report();
    assert_says(text(&waiting.0["clusters"][0]["stateReason"]), &["no free host"]);
    assert_eq!(answer(&waiting), "no-room");
    assert_eq!(answer(&surging.on_metal3().report()), "room");
}

#[test]
fn room_is_not_checked_where_hosts_were_not_read_and_a_gate_on_it_cannot_pass() {
    let full = steady().on_metal3();
    let change = new_workers(&full);
    assert_eq!(full.run_plan(&change, "--fail-on no-room").code, 1);
    for unread in ["BareMetalHost/*", "BareMetalHost/of-prod-md-4l62l-rqpsz"] {
        let world = full.clone().remove(unread);
        assert_eq!(for_new_workers(&world), "not checked");
        assert_eq!(world.run_plan(&change, "--fail-on no-room").code, 2);
        let text = world.run_plan(&change, "--fail-on unsafe").success();
        assert_says(&text, &["Not checked: ", "free hosts and addresses"]);
    }
    assert_eq!(steady().run_plan(&new_workers(&steady()), "--fail-on no-room").code, 0);
}

#[test]
fn a_snapshot_keeps_the_hosts() {
    for (world, expected) in [(steady().on_metal3(), "no-room"), (with_spare(), "room")] {
        let saved = world.rolled(MD, "spec.template.spec.failureDomain", "b").text("snapshot");
        assert_eq!(answer(&Run::new("--from - -o json").input(saved).finish().report()), expected);
    }
}

#[test]
fn tinkerbell_takes_hardware_of_any_namespace_that_matches_any_term() {
    let term = |rack: &str| json!({"labelSelector": {"matchLabels": {"rack": rack}}});
    let hardware = |name: &str, labels: Value| {
        json!({
            "apiVersion": "tinkerbell.org/v1alpha1", "kind": "Hardware",
            "metadata": {"namespace": "tink", "name": name, "labels": labels},
        })
    };
    let affinity = json!({"hardwareAffinity": {"required": [term("a"), term("b")]}});
    let mut world = steady().on("Tinkerbell", affinity);
    for machine in WORKER.map(name) {
        let labels = json!({
            "rack": "a",
            "v1alpha1.tinkerbell.org/ownerName": machine,
            "v1alpha1.tinkerbell.org/ownerNamespace": "steady",
        });
        world = world.with(hardware(machine, labels));
    }
    for (rack, expected) in [("b", "room"), ("c", "no-room")] {
        let world = world.clone().with(hardware("spare", json!({"rack": rack})));
        assert_eq!(for_new_workers(&world), expected);
    }
}

#[test]
fn a_control_plane_without_spare_hardware_is_told_before_its_rollout_and_during_it() {
    let with_hardware = |world: World, name: &str, labels: Value| {
        world.with(json!({
            "apiVersion": "tinkerbell.org/v1alpha1", "kind": "Hardware",
            "metadata": {"namespace": "steady", "name": name, "labels": labels},
        }))
    };
    let mut full = steady().on("Tinkerbell", json!({}));
    for machine in CP.into_iter().chain(WORKER).map(name) {
        let labels = json!({
            "v1alpha1.tinkerbell.org/ownerName": machine,
            "v1alpha1.tinkerbell.org/ownerNamespace": "steady",
        });
        full = with_hardware(full, &format!("of-{machine}"), labels);
    }
    let change = full.manifests(&[KCP]).set(KCP, API_FLAG, "90");
    let parts = ["prod-cp needs 1 free host", "Hardware"];
    full.plan(&change).assert_finds("no-room", &parts);
    assert_eq!(answer(&with_hardware(full.clone(), "spare", json!({})).plan(&change)), "room");

    let config = "spec.clusterConfiguration.apiServer.extraArgs.0.value";
    let waiting = full
        .flag_changed()
        .copy("*/prod-cp-qcgc8", "qcgc8", "surge")
        .set("KubeadmConfig/prod-cp-surge", config, "90")
        .without_node("Machine/prod-cp-surge", 30);
    waiting.report().assert_finds("no-room", &parts);
}

#[test]
fn hetzner_takes_no_host_in_maintenance_or_with_the_wrong_disks() {
    let host = |name: &str, spec: Value| {
        json!({
            "apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1", "kind": "HetznerBareMetalHost",
            "metadata": {"namespace": "steady", "name": name}, "spec": spec,
        })
    };
    let mut world = steady().on("HetznerBareMetal", json!({"installImage": {"swraid": 1}}));
    for machine in WORKER.map(name) {
        world = world.with(host(machine, json!({"consumerRef": {"name": machine}})));
    }
    for (spec, expected) in [
        (json!({}), "room"),
        (json!({"maintenanceMode": true}), "no-room"),
        (json!({"rootDeviceHints": {"wwn": "a"}}), "no-room"),
        (json!({"rootDeviceHints": {"raid": {"wwn": ["a", "b"]}}}), "room"),
    ] {
        let world = world.clone().with(host("spare", spec.clone()));
        assert_eq!(for_new_workers(&world), expected, "{spec}");
    }
}

fn pool(name: &str, free: u32, out_of_range: u32) -> Value {
    json!({
        "apiVersion": "ipam.cluster.x-k8s.io/v1alpha2", "kind": "InClusterIPPool",
        "metadata": {"namespace": "steady", "name": name},
        "spec": {"addresses": ["192.0.2.10-192.0.2.20"]},
        "status": {"ipAddresses": {"free": free, "outOfRange": out_of_range}},
    })
}

fn pool_reference() -> Value {
    json!({"apiGroup": "ipam.cluster.x-k8s.io", "kind": "InClusterIPPool", "name": "nodes"})
}

#[test]
fn a_machine_needs_an_address_for_each_entry_that_names_a_pool() {
    let device = json!({"addressesFromPools": [pool_reference()]});
    let world = steady().on("VSphere", json!({"network": {"devices": [device, device]}}));
    let short = world.clone().with(pool("nodes", 1, 0));
    let change = new_workers(&world);
    short.plan(&change).assert_finds("no-room", &["2 free addresses in InClusterIPPool nodes"]);
    assert_eq!(for_new_workers(&world.clone().with(pool("nodes", 2, 0))), "room");
    assert_eq!(for_new_workers(&world.clone().with(pool("nodes", 1, 1))), "room");
    assert_eq!(for_new_workers(&world), "not checked");

    let same = change.and(short.manifests(&["InClusterIPPool/*"]));
    assert_eq!(answer(&short.plan(&same)), "no-room");
    let widened = same.set("InClusterIPPool/*", "spec.addresses.0", "192.0.2.10-192.0.2.40");
    assert_eq!(answer(&short.plan(&widened)), "not checked");
}

#[test]
fn each_provider_names_its_pools_in_its_own_place() {
    let data_template = json!({
        "apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1", "kind": "Metal3DataTemplate",
        "metadata": {"namespace": "steady", "name": "data"},
        "spec": {"networkData": {"networks": {"ipv4": [{"fromPoolRef": pool_reference()}]}}},
    });
    let metal3 = (with_spare().with(data_template))
        .set("Metal3MachineTemplate/prod-md-1", "spec.template.spec.dataTemplate.name", "data")
        .set("Metal3Machine/prod-md-*", "spec.dataTemplate.name", "data");
    let proxmox = |network: Value| steady().on("Proxmox", json!({"network": network}));
    let cluster_pool =
        format!("{}-v4-icip", text(&steady().get("DevCluster/*")["metadata"]["name"]));
    for (world, pool_name) in [
        (metal3, "nodes"),
        (proxmox(json!({"default": {"ipv4PoolRef": pool_reference()}})), "nodes"),
        (proxmox(json!({"networkDevices": [{"ipPoolRef": [pool_reference()]}]})), "nodes"),
        (proxmox(json!({})).set("DevCluster/*", "spec.ipv4Config.prefix", 24), &cluster_pool),
        (steady().on("OpenStack", json!({"floatingIPPoolRef": pool_reference()})), "nodes"),
    ] {
        assert_eq!(for_new_workers(&world.clone().with(pool(pool_name, 0, 0))), "no-room");
        assert_eq!(for_new_workers(&world.with(pool(pool_name, 1, 0))), "room");
    }
}

#[test]
fn a_snapshot_masks_what_a_host_boots_with() {
    let host = "BareMetalHost/spare";
    let world = with_spare().set(host, "spec.bmc.address", "ipmi://admin:hunter2x@192.0.2.1");
    let saved =
        world.set(host, "spec.userData", "#cloud-config\npassword: hunter2x").text("snapshot");
    assert!(saved.contains("\"spare\"") && !saved.contains("hunter2x"));
}
