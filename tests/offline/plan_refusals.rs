//! What the webhooks refuse, beside the cases of `decisions.rs`.

use crate::support::class::*;
use crate::support::git_ops::*;
use crate::support::run::assert_says;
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
    plan("AcmeMachineTemplate", "size").assert_finds("refused", &["most providers refuse this"]);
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
    plan("cel.bind(it, self, it < 10)").assert_finds("not-predicted", &["maxAge"]);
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
