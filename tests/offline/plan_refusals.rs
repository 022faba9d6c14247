//! What the webhooks refuse, beside the cases of `decisions.rs`.

mod defaults;

use crate::support::class::*;
use crate::support::git_ops::*;
use crate::support::providers::{PLANE, hosted};
use crate::support::run::{assert_says, text};
use crate::support::world::*;
use serde_json::json;

#[test]
fn a_machine_template_is_immutable_by_its_provider() {
    let plan = |kind: &str, field: &str| {
        let world = steady().replace("DevMachineTemplate", kind);
        let object = format!("{kind}/prod-md-1");
        world.plan(&world.manifests(&[&object]).set(
            &object,
            &format!("spec.template.spec.{field}"),
            "a",
        ))
    };
    plan("AWSMachineTemplate", "size").assert_finds("refused", &["its spec cannot be edited"]);
    plan("AcmeMachineTemplate", "size").assert_finds("not-predicted", &["may be refused"]);
    assert_says(&plan("Metal3MachineTemplate", "size").edits().concat(), &[": future-only"]);
    assert_says(
        &plan("Metal3MachineTemplate", "automatedCleaningMode").edits().concat(),
        &[": in-place"],
    );
}

#[test]
fn a_rule_holds_from_the_release_that_brought_it_and_is_open_in_a_range() {
    let no_room = json!({"maxSurge": 0, "maxUnavailable": "0%"});
    for (object, path, value, [last_without, first_with]) in [
        (KCP, "spec.version", json!("v1.32.04"), ["v1.13.5", "v1.14.0"]),
        (MD, "spec.strategy.rollingUpdate", no_room, ["v1.10.10", "v1.11.0"]),
        (MD, "spec.template.spec.clusterName", json!("other"), ["v1.10.10", "v1.11.0"]),
        (CLUSTER, "spec.infrastructureRef", json!(null), ["v1.9.11", "v1.10.0"]),
    ] {
        let base = steady().v1beta1().manifests(&IN_GIT);
        let next = base.clone().set(object, path, value);
        let releases = [
            format!("--capi-version {last_without}"),
            format!("--capi-version {first_with}"),
            String::new(),
        ];
        let codes = releases
            .map(|release| base.run_change_to(&next, &format!("--fail-on refused {release}")).code);
        assert_eq!(codes, [0, 1, 2], "{path}");
    }
}

#[test]
fn a_section_of_a_control_planes_config_cannot_be_removed_whole() {
    let next = repository().unset(KCP, "spec.kubeadmConfigSpec.initConfiguration");
    repository().change_to(&next).assert_finds("refused", &["initConfiguration cannot be removed"]);
}

#[test]
fn a_new_object_is_checked_too() {
    let second =
        repository().moved("other", "test").set("KubeadmControlPlane/*", "spec.replicas", 2);
    let report = repository().change_to(&repository().and(second));
    report.assert_finds("refused", &["The new KubeadmControlPlane other/test-cp", "odd number"]);
    assert_eq!(report.0["plan"]["refused"], 1);
}

#[test]
fn a_new_cluster_needs_the_variables_that_its_class_requires() {
    let class = rendered().manifests(&[CLASS, CONTROL_PLANE_TEMPLATE, "*/class-*"]).set(
        CLASS,
        "spec.variables.1.required",
        true,
    );
    let cluster = rendered().manifests(&[CLUSTER]).unset(CLUSTER, "spec.controlPlaneRef");
    let complete = class.clone().and(cluster);
    class.run_change_to(&complete, "--fail-on refused").success();

    let only_boot_time = json!([{"name": "bootTime", "value": "2s"}]);
    let lacking = complete.set(CLUSTER, "spec.topology.variables", only_boot_time);
    class.change_to(&lacking).assert_finds("refused", &["The new Cluster", "variable maxAge"]);
    assert_eq!(class.run_change_to(&lacking, "--fail-on refused").code, 1);
}

#[test]
fn a_blocker_that_a_change_brings_has_lasted_no_time() {
    let report =
        steady().plan(&repository().set(MD, "spec.template.spec.infrastructureRef.name", "typo"));
    assert!(report.finding("template-missing")["since"].is_null());
}

fn with_rule_for_max_age(rule: &str) -> World {
    let place = "spec.variables.1.schema.openAPIV3Schema.x-kubernetes-validations";
    rendered().set(CLASS, place, json!([{"rule": rule}]))
}

/// The exit code of `--fail-on refused` for an edit of the Cluster.
fn gate_on_cluster(world: &World, path: &str, value: impl Into<serde_json::Value>) -> i32 {
    let manifests = world.manifests(&[CLUSTER]).set(CLUSTER, path, value);
    world.run_plan(&manifests, "--fail-on refused").code
}

#[test]
fn a_value_that_breaks_a_cel_rule_is_refused() {
    let world = with_rule_for_max_age("self < 50");
    let report = world.plan(&world.manifests(&[CLUSTER]).set(CLUSTER, MAX_AGE, 60));
    report.assert_finds("refused", &["variable maxAge", "`self < 50`"]);
    assert_eq!(gate_on_cluster(&world, MAX_AGE, 40), 0);

    let only_up = with_rule_for_max_age("self >= oldSelf");
    assert_eq!([20, 40].map(|age| gate_on_cluster(&only_up, MAX_AGE, age)), [1, 0]);
}

#[test]
fn a_new_cel_rule_that_a_stored_value_breaks_stops_the_topology_controller() {
    let plan = |rule: &str| rendered().plan(&with_rule_for_max_age(rule).manifests(&[CLASS]));
    plan("self < 10").assert_finds("unrenderable", &["variable maxAge", "`self < 10`"]);
    assert!(plan("self < 50").codes("error").is_empty());
    let unsupported = plan("cel.bind(it, self, it < 10)");
    assert!(unsupported.findings().any(|it| text(&it["message"]).contains("rules for maxAge")));
}

#[test]
fn a_rule_that_cannot_be_evaluated_leaves_the_gate_undecided_only_for_a_changed_value() {
    let world = with_rule_for_max_age("cel.bind(it, self, it < 50)");
    assert_eq!(gate_on_cluster(&world, MAX_AGE, 60), 2);
    assert_eq!(gate_on_cluster(&world, BOOT_TIME, "5s"), 0);
}

#[test]
fn an_edited_variable_of_an_unseen_class_may_be_refused() {
    let world = rendered().remove(CLASS);
    assert_eq!(gate_on_cluster(&world, MAX_AGE, 60), 2);
    assert_eq!(gate_on_cluster(&world, "spec.topology.controlPlane.replicas", 5), 0);
}

#[test]
fn labels_cidrs_and_image_tags_are_checked() {
    let etcd_tag = "spec.kubeadmConfigSpec.clusterConfiguration.etcd.local.imageTag";
    for (object, path, good, bad, words) in [
        (MD, "metadata.labels.team", "a_B.c", "a b", "label \"team\" in metadata"),
        (MD, "spec.template.metadata.labels.chart", "${CHART}", "web-1.0+2", "label \"chart\""),
        (KCP, "spec.machineTemplate.metadata.labels.tier", "", "a-", "label \"tier\""),
        (CLUSTER, "spec.clusterNetwork.pods.cidrBlocks.+", "fd00::/64", "10.0.0.0", "only CIDRs"),
        (KCP, etcd_tag, "3.5.21-0", "3.5.21+0", "etcd.local.imageTag"),
        (KCP, CORE_DNS_TAG, "v1.11.3-ours.1", "latest", "must be a version"),
    ] {
        let change = |value: &str| repository().set(object, path, value);
        assert_eq!(
            repository().run_change_to(&change(good), "--fail-on refused").code,
            0,
            "{path}"
        );
        repository().change_to(&change(bad)).assert_finds("refused", &[words]);
    }
    let next = repository().annotate(CLUSTER, "team/a/b", "");
    repository().change_to(&next).assert_finds("refused", &["key for an annotation"]);
}

#[test]
fn the_name_of_a_new_object_or_of_new_workers_is_checked() {
    let with_copy = |name: &str| repository().change_to(&repository().copy(MD, "prod-md", name));
    with_copy("prod_md").assert_finds("refused", &["at most 63 lowercase"]);
    with_copy(&"a".repeat(64)).assert_finds("refused", &["at most 63 lowercase"]);
    assert_eq!(with_copy(&"a".repeat(63)).0["plan"]["refused"], 0);

    let with_workers = |name: &str| {
        let entry = json!({"class": "general", "name": name});
        gate_on_cluster(&rendered(), "spec.topology.workers.machineDeployments.+", entry)
    };
    assert_eq!(["gpu", "GPU", "gpu pool"].map(with_workers), [0, 1, 1]);
}

const CORE_DNS_TAG: &str = "spec.kubeadmConfigSpec.clusterConfiguration.dns.imageTag";

#[test]
fn core_dns_moves_only_up_to_a_version_that_the_release_can_migrate_to() {
    let base = repository().set(KCP, CORE_DNS_TAG, "v1.12.0");
    let gate = |next: &World, words: &str| {
        base.run_change_to(next, &format!("--fail-on refused {words}")).code
    };
    for (tag, words, code) in [
        ("v1.12.1", "", 0),
        ("v1.12.0-ours.2", "", 0),
        ("v1.11.3", "", 1),
        ("v1.13.1", "--capi-version v1.11.2", 1),
        ("v1.13.1", "--capi-version v1.11.3", 0),
        ("v1.13.1", "", 2),
        ("v1.12.9", "--capi-version v1.14.0", 1),
        ("v1.15.0", "--capi-version v1.14.0", 2),
    ] {
        assert_eq!(gate(&base.clone().set(KCP, CORE_DNS_TAG, tag), words), code, "{tag} {words}");
    }
    let lowered = base.clone().set(KCP, CORE_DNS_TAG, "v1.11.3");
    let unmanaged = lowered.annotate(KCP, "controlplane.cluster.x-k8s.io/skip-coredns", "");
    assert_eq!(gate(&unmanaged, ""), 0);
}

#[test]
fn the_kind_of_a_kubeadm_section_is_immutable_while_v1beta1_is_stored() {
    let base = steady().v1beta1().manifests(&IN_GIT);
    let field = "spec.kubeadmConfigSpec.initConfiguration.kind";
    let next = base.clone().set(KCP, field, "InitConfiguration");
    let gate = |release: &str| {
        base.run_change_to(&next, &format!("--fail-on refused --capi-version {release}")).code
    };
    assert_eq!(["v1.10.10", "v1.11.0"].map(gate), [1, 0]);
}

#[test]
fn the_version_of_eks_or_aks_cannot_be_lowered() {
    let channel = json!({"autoUpgradeVersion": "v1.34.5"});
    for (kind, status, version, code) in [
        ("AWSManagedControlPlane", json!({}), "v1.33.9", 1),
        ("AWSManagedControlPlane", json!({}), "v1.34.1", 0),
        ("AzureManagedControlPlane", json!({}), "v1.34.1", 1),
        ("AzureManagedControlPlane", json!({}), "v1.34.3", 0),
        ("AzureManagedControlPlane", channel, "v1.34.3", 1),
    ] {
        let world = hosted(kind, json!({"version": "v1.34.2"}), status);
        let report = world.plan(&world.manifests(&[PLANE]).set(PLANE, "spec.version", version));
        assert_eq!(report.0["plan"]["refused"], code, "{kind} to {version}");
    }
}

#[test]
fn a_template_edit_is_refused_only_where_its_provider_is_known_to_refuse_it() {
    let (options, none) = ("instanceMetadataOptions", json!(null));
    let tokens = |value: &str| json!({"httpTokens": value});
    let pairs = |address: &str| json!([{"allowedAddressPairs": [{"ipAddress": address}]}]);
    for (provider, field, old, new, code) in [
        ("AWS", "instanceType", json!("a"), json!("b"), 1),
        ("AWS", "instanceType", json!("a"), json!(""), 1),
        ("AWS", "imageLookupBaseOS", none.clone(), json!(""), 2),
        ("AWS", options, none.clone(), tokens("required"), 0),
        ("AWS", options, tokens("optional"), tokens("required"), 1),
        ("GCP", "ipForwarding", none.clone(), json!("Enabled"), 2),
        ("GCP", "ipForwarding", json!("Enabled"), json!("Disabled"), 1),
        ("CloudStack", "offering", json!({"name": "a"}), json!({"name": "b"}), 1),
        ("CloudStack", "uncompressedUserData", none.clone(), json!(true), 0),
        ("Linode", "tags", json!(["a"]), json!(["a", "b"]), 0),
        ("Linode", "image", none.clone(), json!("a"), 0),
        ("Linode", "image", json!("a"), json!("b"), 1),
        ("OpenStack", "ports", pairs("10.0.0.1"), pairs("10.0.0.2"), 2),
        ("Acme", "size", json!("a"), json!("b"), 2),
    ] {
        let with = |value| {
            repository()
                .set(INFRASTRUCTURE, &format!("spec.template.spec.{field}"), value)
                .replace("DevMachineTemplate", &format!("{provider}MachineTemplate"))
        };
        let plan = with(old).run_change_to(&with(new), "--fail-on refused");
        assert_eq!(plan.code, code, "{provider} {field}: {}", plan.stdout);
    }
}

#[test]
fn writing_out_a_default_is_no_edit_of_a_control_plane_template() {
    let (world, template) = (rendered(), CONTROL_PLANE_TEMPLATE);
    let gate = |format: &str| {
        let field = "spec.template.spec.kubeadmConfigSpec.format";
        let manifests = world.manifests(&[template]).set(template, field, format);
        world.run_plan(&manifests, "--fail-on refused").code
    };
    assert_eq!(["cloud-config", "ignition"].map(gate), [0, 1]);
}
