//! `--fail-on unsafe`, `--allow`, and the gate's place in the report.

use serde_json::{Value, json};

use crate::support::class::{self, MACHINE_TEMPLATE};
use crate::support::git_ops::*;
use crate::support::run::{assert_says, each, text};
use crate::support::world::*;

const VERSION: &str = "spec.template.spec.version";
const RELEASED_RECIPE: &str = "--fail-on refused,removed,skew,blocker";

fn exit_code(next: &World, words: &str) -> i32 {
    repository().run_change_to(next, words).code
}

fn gate(next: &World, words: &str) -> Value {
    let printed = repository().run_change_to(next, &format!("{words} -o json")).stdout;
    serde_json::from_str::<Value>(&printed).unwrap()["gate"].take()
}

#[test]
fn unsafe_names_the_condition_that_matched_and_the_allowance_that_accepts_it() {
    for (next, conditions) in [
        (repository().set(KCP, "spec.replicas", 2), vec!["refused"]),
        (repository().remove(MD), vec!["removed"]),
        (repository().set(MD, VERSION, "v1.33.1"), vec!["skew", "blocker"]),
        (repository().remove(BOOTSTRAP), vec!["blocker"]),
        (repository().set("DevCluster/*", "spec.region", "north"), vec!["unknown"]),
    ] {
        let failed = gate(&next, "--fail-on unsafe");
        let matched = Vec::from_iter(each(&failed, "matched"));
        assert_eq!(Vec::from_iter(matched.iter().map(|it| text(&it["condition"]))), conditions);
        assert_eq!((&failed["passed"], exit_code(&next, "--fail-on unsafe")), (&json!(false), 1));

        let allowances: String =
            matched.iter().map(|it| format!(" --allow {}", text(&it["allow"]))).collect();
        let passed = gate(&next, &format!("--fail-on unsafe{allowances}"));
        assert!(
            passed["passed"] == true && each(&passed, "matched").all(|it| it["allowed"] == true)
        );
    }
}

#[test]
fn an_ordinary_rollout_is_safe() {
    let next = repository().set(KCP, "spec.version", "v1.32.5").set(MD, VERSION, "v1.32.5");
    assert_eq!(gate(&next, "--fail-on unsafe")["matched"], json!([]));
}

#[test]
fn an_allowance_takes_only_what_it_names() {
    let next = repository().remove(MD);
    for (allowance, code) in [
        ("removed", 0),
        ("removed=prod-md", 0),
        ("removed=md/prod-md", 0),
        ("removed=machinedeployments.cluster.x-k8s.io/prod-md", 0),
        ("removed=steady/md/prod-md", 0),
        ("removed=cluster/prod", 0),
        ("unsafe=md/prod-md", 0),
        ("removed=md/other", 1),
        ("removed=mp/prod-md", 1),
        ("removed=other/md/prod-md", 1),
        ("unknown=md/prod-md", 1),
        ("removed=", 2),
        ("removd", 2),
    ] {
        assert_eq!(
            exit_code(&next, &format!("--fail-on unsafe --allow {allowance}")),
            code,
            "{allowance}"
        );
    }
    let without_cluster = repository().remove(CLUSTER);
    assert_eq!(exit_code(&without_cluster, "--fail-on unsafe --allow removed=md/prod-md"), 1);
    repository().run_change_to(&next, "--allow removed").assert_error(&["--fail-on"]);
}

#[test]
fn allowing_warnings_allows_no_error() {
    let ahead = steady().workers_at("v1.33.0");
    assert_eq!(ahead.run("versions --fail-on warning --allow warning").code, 1);
    steady().workers_at("v1.31.0").text("versions --fail-on warning --allow warning");
}

#[test]
fn a_doubt_can_be_allowed_and_a_gap_cannot() {
    let old = steady().v1beta1().manifests(&IN_GIT);
    let stuck = old.clone().set(
        MD,
        "spec.strategy.rollingUpdate",
        json!({"maxSurge": 0, "maxUnavailable": 0}),
    );
    for (words, code) in [
        ("refused", 2),
        ("unsafe", 1),
        ("unsafe --allow unknown", 2),
        ("unsafe --allow refused", 0),
        ("unsafe --allow refused=md/prod-md", 0),
    ] {
        assert_eq!(old.run_change_to(&stuck, &format!("--fail-on {words}")).code, code, "{words}");
    }
    let unread = steady()
        .remove("KubeadmConfig/*")
        .run("--fail-on unsafe --allow unsafe --allow unreadable");
    assert_eq!(unread.code, 2);
    assert_says(&unread.stdout, &["The gate cannot pass", "KubeadmConfig"]);
}

#[test]
fn control_plane_and_scale_down_trip_on_their_own_groups() {
    for (next, tripped) in [
        (repository().set(KCP, API_FLAG, "90"), vec!["control-plane"]),
        (repository().set(KCP, "spec.replicas", 1), vec!["control-plane", "scale-down"]),
        (repository().set(KCP, "spec.replicas", 5), vec![]),
        (repository().set(MD, "spec.replicas", 1), vec!["scale-down"]),
        (repository().set(MD, VERSION, "v1.32.2"), vec![]),
        (repository().remove(MD), vec![]),
    ] {
        let trips = |gate: &&str| exit_code(&next, &format!("--fail-on {gate}")) == 1;
        assert_eq!(
            Vec::from_iter(["control-plane", "scale-down"].into_iter().filter(trips)),
            tripped
        );
    }
    steady().text("--fail-on control-plane,scale-down");
    assert_eq!(steady().flag_changed().run("--fail-on control-plane").code, 1);
    assert_eq!(steady().set(MD, "spec.replicas", 1).run("--fail-on scale-down").code, 1);
}

#[test]
fn the_released_recipe_stops_what_would_never_finish() {
    let renewing = repository().set(KCP, "spec.rollout.before.certificatesExpiryDays", 400);
    assert_eq!(exit_code(&renewing, RELEASED_RECIPE), 1);

    let world = class::rendered();
    for (path, variable) in [
        ("no/such/field", "bootTime"),
        ("customImage", "builtin.machineDeployment.infrastructureRef.name"),
    ] {
        let broken =
            world.clone().patch("broken", MACHINE_TEMPLATE, path, json!({"variable": variable}));
        assert_eq!(world.run_plan(&broken.manifests(&[CLASS]), RELEASED_RECIPE).code, 1, "{path}");
    }
}

#[test]
fn a_gate_on_a_code_needs_the_objects_that_its_rule_reads() {
    for (code, objects) in [
        ("template-drift", "KubeadmConfigTemplate/*"),
        ("remediation-short-circuit", CHECK),
        ("failing", "DevCluster/*"),
    ] {
        steady().text(&format!("rollout --fail-on {code}"));
        steady().remove(objects).text("rollout --fail-on outdated");
        let outcome = steady().remove(objects).run(&format!("rollout --fail-on {code}"));
        assert_eq!(outcome.code, 2, "{code}");
        assert_says(&outcome.stderr, &[code, "not read"]);
    }
}

#[test]
fn a_repository_of_classes_alone_passes_once_the_unknown_is_allowed() {
    let classes = class::rendered().manifests(&[CLASS, "*/standard", "*/class-*"]);
    let edited = classes.clone().set(CLASS, "spec.patches.0.enabledIf", "false");
    classes.run_change_to(&classes, "--fail-on unsafe").success();
    assert_ne!(classes.run_change_to(&edited, "--fail-on unsafe").code, 0);
    assert_eq!(classes.run_change_to(&edited, RELEASED_RECIPE).code, 2);
    classes.run_change_to(&edited, "--fail-on unsafe --allow unknown").success();
    classes
        .run_change_to(&edited, "--fail-on unsafe --allow unknown=ClusterClass/standard")
        .success();
}

#[test]
fn a_control_plane_without_a_version_is_a_doubt_only_for_a_change_of_versions() {
    let hosted = repository().set(KCP, "spec", json!({"region": "north"}));
    let hosted = hosted.replace("KubeadmControlPlane", "AWSManagedControlPlane");
    let scaled = hosted.clone().set(MD, "spec.replicas", 3);
    hosted.run_change_to(&scaled, "--fail-on unsafe").success();

    let raised = hosted.clone().set(MD, VERSION, "v1.33.1");
    assert_eq!(hosted.run_change_to(&raised, "--fail-on unsafe").code, 2);
    hosted.run_change_to(&raised, "--fail-on unsafe --allow skew=prod").success();
}

#[test]
fn every_format_has_the_result_and_its_reasons() {
    let world = steady().workers_at("v1.33.0");
    for (format, parts) in [
        ("text", ["The gate failed", "--allow skew=MachineDeployment/prod-md"]),
        ("markdown", ["The gate failed", "prod-md"]),
        ("yaml", ["passed: false", "condition: skew"]),
        ("prometheus", ["capi_explain_gate_passed", "condition=\"skew\""]),
    ] {
        let format = if format == "text" { String::new() } else { format!("-o {format}") };
        assert_says(&world.run(&format!("--fail-on unsafe {format}")).stdout, &parts);
    }
    assert!(world.report().0["gate"].is_null());
}
