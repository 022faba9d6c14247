//! How RKE2, Talos, k3s and k0s roll: their order, their gates, their hooks and their remediation.

use crate::support::providers::*;
use crate::support::run::{assert_says, text};
use crate::support::world::{World, steady};
use serde_json::{Value, json};

const NONE: [&str; 0] = [];
const MARK: &str = "cluster.x-k8s.io/delete-machine";

/// Every Machine is outdated.
fn rolling(name: &str) -> World {
    let world = settled(name);
    let version = text(&world.get(PLANE)["spec"]["version"]).replace("32.4", "32.5");
    world.set(PLANE, "spec.version", version)
}

/// The same, with one Machine above the replicas, so that the next step is a deletion.
fn at_peak(name: &str) -> World {
    rolling(name).set(PLANE, "spec.replicas", 2)
}

fn order(world: &World) -> [Value; 3] {
    let report = world.report();
    MEMBERS.map(|machine| report.machine(machine)["order"].clone())
}

fn unhealthy(name: &str) -> World {
    let selector = json!({"matchLabels": {"cluster.x-k8s.io/control-plane": ""}});
    let spec = json!({"clusterName": "prod", "selector": selector});
    (settled(name).with(object("cluster.x-k8s.io/v1beta2", "MachineHealthCheck", "check", spec)))
        .annotate(MEMBERS[1], "cluster.x-k8s.io/remediate-machine", "")
}

#[test]
fn a_healthy_cluster_of_each_provider_takes_one_line() {
    for name in SETS {
        let world = settled(name);
        assert_eq!(world.text("rollout").lines().count(), 1, "{}", world.text("rollout"));
        assert!(world.report().0["clusters"][0].get("unfinished").is_none());
    }
}

#[test]
fn marks_and_failure_domains_count_only_where_the_provider_heeds_them() {
    let domains = json!([{"name": "a", "controlPlane": true}, {"name": "b", "controlPlane": true}]);
    for (name, marked, spread) in [(RKE2, 1, 2), (K3S, 1, 2), (TALOS, 1, 1), (K0S, 3, 1)] {
        assert_eq!(order(&rolling(name)), [1, 2, 3], "{name}");
        assert_eq!(order(&rolling(name).annotate(MEMBERS[2], MARK, ""))[2], marked, "{name}");
        let in_domains =
            (rolling(name).set("Cluster/prod", "status.failureDomains", domains.clone()))
                .set("Machine/*", "spec.failureDomain", "b")
                .set(MEMBERS[0], "spec.failureDomain", "a");
        assert_eq!(order(&in_domains)[0], spread, "{name}");
    }
    assert_eq!(
        order(&rolling(RKE2).condition(MEMBERS[2], "EtcdMemberHealthy=False/Down", "", 60)),
        [1, 2, 3]
    );
}

#[test]
fn preflight_demands_a_healthy_agent_of_all_but_the_machine_that_goes() {
    for name in [RKE2, K3S] {
        let sick = |world: World, machine| {
            world.condition(machine, "AgentHealthy=False/Down", "no answer", 60).report()
        };
        assert_eq!(rolling(name).report().causes(), NONE);
        sick(rolling(name), MEMBERS[0])
            .assert_finds("preflight", &["AgentHealthy=False", "No Machine is added"]);
        assert_eq!(sick(at_peak(name), MEMBERS[0]).causes(), NONE);
        sick(at_peak(name), MEMBERS[1])
            .assert_finds("preflight", &["prod-cp-first is deleted next", MARK]);
    }
    let without_etcd =
        |name| rolling(name).without_condition("Machine/*", "EtcdMemberHealthy").report();
    assert_eq!(
        (without_etcd(K3S).causes(), without_etcd(RKE2).causes()),
        (vec![], vec!["preflight"])
    );
}

#[test]
fn talos_checks_etcd_only_before_a_deletion_and_keeps_its_only_machine() {
    let sick = |world: World| {
        world.condition(PLANE, "EtcdClusterHealthyCondition=False/Unhealthy", "", 60).report()
    };
    assert_eq!(sick(rolling(TALOS)).causes(), NONE);
    sick(at_peak(TALOS))
        .assert_finds("etcd-unhealthy", &["No Machine is removed", "control-plane-talos"]);

    let alone = rolling(TALOS).remove(MEMBERS[1]).remove(MEMBERS[2]).sized(PLANE, 1);
    assert_eq!(alone.report().causes(), NONE);
    let no_surge = alone.set(PLANE, "spec.rolloutStrategy.rollingUpdate.maxSurge", 0);
    no_surge.report().assert_finds("preflight", &["never deletes its only Machine"]);

    let on_delete = rolling(TALOS).set(PLANE, "spec.rolloutStrategy.type", "OnDelete");
    assert_eq!(
        (on_delete.report().causes(), order(&on_delete)[0].is_null()),
        (vec!["on-delete"], true)
    );
}

#[test]
fn k0s_waits_only_for_its_newest_machine() {
    let unavailable =
        |machine| rolling(K0S).condition(machine, "Available=False/NotReady", "", 60).report();
    assert_eq!(unavailable(MEMBERS[0]).causes(), NONE);
    unavailable(MEMBERS[2]).assert_finds("preflight", &["prod-cp-newest", "the newest Machine"]);
}

#[test]
fn k0s_updates_only_a_version_in_place() {
    let in_place = rolling(K0S).set(PLANE, "spec.updateStrategy", "InPlace");
    assert_says(&in_place.text("rollout"), &["3 of 3 Machines will be updated in place"]);
    let report = in_place.report();
    assert!(
        report.machines().all(|it| it["inPlace"] == "due"
            && it["order"].is_null()
            && it["replacedBy"].is_null())
    );
    assert_eq!(report.group(PLANE)["progress"]["peakExtra"], 0);

    let reconfigured = in_place.set(PLANE, "spec.k0sConfigSpec.workingDir", "/opt");
    assert_eq!(order(&reconfigured), [1, 2, 3]);
    let peak = |world: World| world.report().group(PLANE)["progress"]["peakExtra"].clone();
    assert_eq!(peak(reconfigured.clone()), 1);
    assert_eq!(peak(reconfigured.set(PLANE, "spec.updateStrategy", "RecreateDeleteFirst")), 0);
}

#[test]
fn a_k0s_controller_needs_no_node_and_an_old_update_in_place_is_no_skew() {
    let controllers = (settled(K0S)
        .replace("--enable-worker", "--verbose")
        .unset("Machine/*", "status"))
    .set("Machine/*", "status.initialization.infrastructureProvisioned", true);
    assert_eq!(controllers.text("rollout").lines().count(), 1, "{}", controllers.text("rollout"));
    let late = controllers.unset(MEMBERS[2], "status.initialization").report();
    late.assert_finds("machine-not-ready", &["prod-cp-newest has not been provisioned"]);

    let updated = (settled(K0S).set(INVENTORY, "version", "v2.0.3").set(
        "Machine/*",
        "spec.version",
        "v1.31.1+k0s.0",
    ))
    .set("Machine/*", "status.nodeInfo.kubeletVersion", "v1.32.4+k0s")
    .report();
    assert_eq!(
        (updated.codes("warning"), updated.0["clusters"][0].get("unfinished")),
        (vec![], None)
    );
}

#[test]
fn a_providers_own_hook_is_told_from_anothers() {
    let hook = "pre-terminate.delete.hook.machine.cluster.x-k8s.io";
    for (name, key, said) in [
        (RKE2, format!("{hook}/rke2-cleanup"), "the RKE2 control plane's own"),
        (K3S, hook.to_owned(), "the k3s control plane's own"),
        (K0S, format!("{hook}/kcp-cleanup"), "the k0s control plane's own"),
        (RKE2, hook.to_owned(), "hook without a name, set by backup"),
    ] {
        let world = settled(name).deleting(MEMBERS[0], "WaitingForPreTerminateHook", "", 60);
        world.annotate(MEMBERS[0], &key, "backup").report().assert_finds("deletion-hook", &[said]);
    }
}

#[test]
fn a_pause_or_a_missing_template_holds_up_each_provider() {
    for name in SETS {
        assert_eq!(settled(name).set("Cluster/prod", "spec.paused", true).report().causes(), NONE);
        assert_eq!(
            rolling(name).set("Cluster/prod", "spec.paused", true).report().causes(),
            ["paused"]
        );
        let renamed = rolling(name).set("DevMachineTemplate/*", "metadata.name", "other");
        assert_eq!(renamed.report().causes(), ["template-missing"], "{name}");
    }
}

#[test]
fn each_provider_remediates_by_its_own_guards() {
    let remedy = |world: World| {
        text(&world.report().machine(MEMBERS[1])["health"]["remediation"]["message"]).to_owned()
    };
    let (goes, never, quorum) =
        ("deletes and replaces it", "its kind of owner never", "lose quorum");
    for (name, alone, beside_sick_member) in
        [(RKE2, goes, quorum), (K3S, goes, quorum), (K0S, goes, goes), (TALOS, never, never)]
    {
        assert_says(&remedy(unhealthy(name)), &[alone]);
        let sick = unhealthy(name).condition(MEMBERS[0], "EtcdMemberHealthy=False/Down", "", 60);
        assert_says(&remedy(sick), &[beside_sick_member]);
    }
    assert_says(&remedy(unhealthy(OLD_RKE2).set(INVENTORY, "version", "v0.14.0")), &[never]);

    let record =
        json!({"machine": "gone", "timestamp": settled(K3S).ago(5), "retryCount": 1}).to_string();
    let retried = unhealthy(K3S).annotate(
        MEMBERS[1],
        "controlplane.cluster.x-k8s.io/remediation-for",
        &record,
    );
    assert_says(
        &remedy(retried.clone().set(PLANE, "spec.remediationStrategy.retryPeriod", "10m")),
        &["600 seconds apart"],
    );
    assert_says(
        &remedy(retried.set(PLANE, "spec.remediationStrategy.maxRetry", 1)),
        &["maxRetry is 1"],
    );
}

#[test]
fn an_empty_list_is_a_rollout_that_never_ends() {
    for (name, field) in [
        (RKE2, "spec.serverConfig.tlsSan"),
        (TALOS, "spec.controlPlaneConfig.controlplane.strategicPatches"),
        (K3S, "spec.kthreesConfigSpec.files"),
        (K0S, "spec.k0sConfigSpec.files"),
    ] {
        settled(name)
            .set(PLANE, field, json!([]))
            .report()
            .assert_finds("rollout-loop", &["never ends", field]);
    }
    let uncompared = settled(K0S).set(PLANE, "spec.k0sConfigSpec.k0s.spec.api.sans", json!([]));
    assert_eq!(uncompared.report().codes("notice"), NONE);
}

/// The workers of `steady` with another provider's template, and what it made.
fn workers(kind: &str, template: Value, made: Value) -> World {
    (steady().set("KubeadmConfigTemplate/*", "spec.template.spec", template).set(
        "KubeadmConfigTemplate/*",
        "metadata.generation",
        2,
    ))
    .set("KubeadmConfig/prod-md-*", "spec", made)
    .set("KubeadmConfig/prod-md-*", "kind", kind)
    .set("Machine/prod-md-*", "spec.bootstrap.configRef.kind", kind)
    .replace("KubeadmConfigTemplate", &format!("{kind}Template"))
}

#[test]
fn a_workers_config_drifts_only_by_what_its_template_has_gained_or_lost() {
    let agent = json!({"agentConfig": {"format": "cloud-config"}, "postRKE2Commands": ["sh /opt/system-agent-install.sh"]});
    let with_turtles = workers("RKE2Config", json!({"files": []}), agent);
    let marked = with_turtles.clone().annotate(
        "RKE2Config/*",
        "cluster-api.cattle.io/turtles-system-agent",
        "",
    );
    assert_eq!(marked.report().codes("notice"), NONE);
    with_turtles.report().assert_finds("template-drift", &["spec.postRKE2Commands"]);

    let made =
        json!({"version": "v1.32.3+k3s1", "serverConfig": {"cloudProviderName": "external"}});
    assert_eq!(workers("KThreesConfig", json!({}), made.clone()).report().codes("notice"), NONE);
    let labelled = workers("KThreesConfig", json!({"agentConfig": {"nodeLabels": ["a=b"]}}), made);
    labelled.report().assert_finds("template-drift", &["spec.agentConfig.nodeLabels"]);
}

#[test]
fn a_field_that_a_controller_fills_in_drifts_where_the_template_sets_it() {
    let made = json!({"version": "v1.31.7+k0s.0"});
    let k0s = |template| workers("K0sWorkerConfig", template, made.clone()).report();
    assert_eq!(k0s(json!({})).codes("notice"), NONE);
    assert_eq!(k0s(json!({"version": "v1.31.7"})).codes("notice"), NONE);
    k0s(json!({"version": "v1.32.3+k0s.0"})).assert_finds("template-drift", &["spec.version"]);

    let endpoint = "joinConfiguration.discovery.bootstrapToken.apiServerEndpoint";
    let kubeadm = |wanted: &str| {
        steady()
            .set("KubeadmConfig/prod-md-*", &format!("spec.{endpoint}"), "old:6443")
            .set("KubeadmConfigTemplate/*", &format!("spec.template.spec.{endpoint}"), wanted)
            .set("KubeadmConfigTemplate/*", "metadata.generation", 2)
            .report()
    };
    assert_eq!(kubeadm("old:6443").codes("notice"), NONE);
    kubeadm("new:6443").assert_finds("template-drift", &[endpoint]);
}

#[test]
fn the_way_to_roll_a_drifted_control_plane_is_its_providers_own() {
    for (name, way) in [(K3S, r#"{"spec":{"rolloutAfter":"#), (RKE2, "under a new name")] {
        let world = settled(name).set("DevMachineTemplate/*", "spec.template.spec.size", "large");
        world.report().assert_finds("template-drift", &["spec.size", way]);
    }
}
