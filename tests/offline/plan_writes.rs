//! What counts in a plan: new Clusters, Machines that a change sets going, and groups whose
//! Machines were not read.

use serde_json::{Value, json};

use crate::support::class::{self, MACHINE_TEMPLATE};
use crate::support::git_ops::*;
use crate::support::run::{Report, assert_says, verdict};
use crate::support::world::*;

const VERSION: &str = "spec.template.spec.version";
const TIMEOUT: &str = "spec.checks.unhealthyNodeConditions.0.timeoutSeconds";
const POOL: &str = "MachinePool/pool";
const EVERYTHING: &str = "--fail-on unsafe,outdated,control-plane,scale-down,warning";

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap()
}

/// Replaced, and outdated already.
fn counts(report: &Report) -> [&Value; 2] {
    ["replaced", "alreadyOutdated"].map(|count| &report.0["plan"][count])
}

fn second_cluster() -> World {
    repository().moved("steady", "second")
}

#[test]
fn a_valid_new_cluster_passes_every_gate() {
    let next = repository().and(second_cluster());
    let printed = repository().run_change_to(&next, EVERYTHING).success();
    assert_says(first_line(&printed), &["5 added", "1 Cluster would be created"]);
    assert_says(&printed, &["Cluster steady/second: would be created, with 5 Machines"]);
    steady().run_plan(&second_cluster(), EVERYTHING).success();
    steady().run_plan(&repository().moved("elsewhere", "second"), EVERYTHING).success();
}

#[test]
fn a_new_cluster_has_the_skew_and_the_blockers_that_an_old_one_would() {
    let ahead = second_cluster().set("MachineDeployment/*", VERSION, "v1.33.1");
    for report in [repository().change_to(&repository().and(ahead.clone())), steady().plan(&ahead)]
    {
        assert_eq!(report.codes("error"), ["kubelet-ahead"]);
        assert_eq!(report.codes("blocker"), ["preflight"]);
    }
    let report = steady().plan(&second_cluster().remove("KubeadmConfigTemplate/*"));
    assert_eq!(report.codes("blocker"), ["template-missing"]);
}

#[test]
fn a_new_cluster_is_rendered_from_its_class() {
    let class = |world: World| world.manifests(&[CLASS, "*/standard", "*/class-*"]);
    let cluster = class::rendered().manifests(&[CLUSTER]).unset(CLUSTER, "spec.controlPlaneRef");
    let add_cluster =
        |class: World, words: &str| class.run_change_to(&class.clone().and(cluster.clone()), words);

    let report = add_cluster(class(class::rendered()), &format!("{EVERYTHING} -o json")).report();
    assert_eq!(report.0["plan"]["added"], 5);

    let into_nothing = json!({"variable": "bootTime"});
    let broken = class::rendered().patch("broken", MACHINE_TEMPLATE, "no/such/field", into_nothing);
    assert_eq!(add_cluster(class(broken), "-o json").report().codes("error"), ["unrenderable"]);

    let own_name = json!({"variable": "builtin.machineDeployment.infrastructureRef.name"});
    let endless = class::rendered().patch("name", MACHINE_TEMPLATE, "customImage", own_name);
    assert_eq!(
        add_cluster(class(endless), "-o json").report().codes("error"),
        ["endless-rotation"]
    );
}

#[test]
fn a_refused_new_group_adds_no_machine() {
    let group = repository().manifests(&[MD]).set(MD, "metadata.name", "extra");
    assert_eq!(steady().plan(&group).0["plan"]["added"], 2);
    let report = steady().plan(&group.set("*/extra", "spec.selector.matchLabels.other", "label"));
    assert_eq!([&report.0["plan"]["refused"], &report.0["plan"]["added"]], [1, 0]);
}

#[test]
fn a_new_group_that_only_some_releases_refuse_does_not_pass() {
    let old = steady().v1beta1().manifests(&IN_GIT);
    let group = old.manifests(&[MD]).set(MD, "metadata.name", "extra");
    let stuck =
        json!({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0, "maxUnavailable": 0}});
    let add = |group: World| old.run_change_to(&old.clone().and(group), "--fail-on refused").code;
    assert_eq!(add(group.clone()), 0);
    assert_eq!(add(group.set("*/extra", "spec.strategy", stuck)), 2);
}

#[test]
fn lifting_a_hold_replaces_the_machines_that_it_held() {
    let on_delete = json!({"type": "OnDelete"});
    for (object, field, held, free, machines) in [
        (CLUSTER, "spec.paused", json!(true), json!(false), 5),
        (MD, "spec.paused", json!(true), json!(false), 2),
        (MD, "spec.rollout.strategy", on_delete, json!({"type": "RollingUpdate"}), 2),
    ] {
        let world = steady().outdated().set(object, field, held);
        let still_held = world.manifests(&[object]).label(object, "team", "a");
        assert_eq!(counts(&world.plan(&still_held)), [0, 5], "{field}");

        let lifted = world.manifests(&[object]).set(object, field, free);
        let report = world.plan(&lifted);
        assert_eq!(counts(&report), [machines, 5 - machines], "{field}");
        assert_eq!(report.machine(WORKER[0])["replaced"], true);
        assert!(report.edits().iter().any(|edit| edit.ends_with(": replace")), "{field}");
        assert_eq!(world.run_plan(&lifted, "--fail-on outdated").code, 1);
    }
}

#[test]
fn unpausing_a_settled_cluster_replaces_nothing() {
    let world = steady().set(CLUSTER, "spec.paused", true);
    let unpaused = world.manifests(&[CLUSTER]).set(CLUSTER, "spec.paused", false);
    assert_says(&world.run_plan(&unpaused, EVERYTHING).success(), &["Would be applied in place"]);
}

#[test]
fn manifests_alone_cannot_show_what_an_unpause_replaces() {
    let paused = repository().set(MD, "spec.paused", true);
    assert_eq!(verdict(paused.change_to(&repository()).group(MD)), "unknown: not-predicted");
    repository().run_change_to(&paused, EVERYTHING).success();
    paused.run_change_to(&paused, EVERYTHING).success();
}

#[test]
fn supplying_a_missing_template_starts_the_rollout_that_waited_for_it() {
    let world = steady().outdated();
    let template = world.manifests(&["DevMachineTemplate/prod-md-2"]);
    assert_eq!(counts(&world.remove("DevMachineTemplate/prod-md-2").plan(&template)), [2, 3]);
}

#[test]
fn a_health_check_that_would_fire_replaces_machines() {
    let world = steady().set(CHECK, TIMEOUT, 86_400).silent(ALL_WORKERS, 30);
    let world = world.set(CHECK, "spec.remediation.triggerIf.unhealthyLessThanOrEqualTo", "100%");
    let with_timeout = |seconds: u32| world.manifests(&[CHECK]).set(CHECK, TIMEOUT, seconds);
    world.run_plan(&with_timeout(7200), "--fail-on outdated").success();

    let outcome = world.run_plan(&with_timeout(300), "--fail-on outdated");
    assert_eq!(outcome.code, 1);
    assert_says(
        &outcome.stdout,
        &["Plan: 2 Machines would be replaced", "2 unhealthy Machines deleted"],
    );
    assert!(!outcome.stdout.contains("Would be applied in place"), "{}", outcome.stdout);
}

#[test]
fn a_renewal_that_never_ends_is_found_with_machines_and_without() {
    let renewing =
        |days: u32| repository().set(KCP, "spec.rollout.before.certificatesExpiryDays", days);
    for (days, errors) in [(30, vec![]), (400, vec!["rollout-loop"])] {
        assert_eq!(steady().plan(&renewing(days)).codes("error"), errors);
        assert_eq!(repository().change_to(&renewing(days)).codes("error"), errors);
    }
}

fn with_pool(version: &str, autoscaler_max: &str) -> World {
    let nodes = json!({"apiGroup": "infrastructure.cluster.x-k8s.io", "kind": "AWSMachinePool", "name": "nodes"});
    let machine = json!({"version": version, "bootstrap": {"dataSecretName": ""}, "infrastructureRef": nodes});
    let pool = json!({
        "apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "MachinePool",
        "metadata": {"name": "pool", "namespace": "steady"},
        "spec": {"clusterName": "prod", "template": {"spec": machine}},
    });
    let nodes = json!({
        "apiVersion": "infrastructure.cluster.x-k8s.io/v1beta2", "kind": "AWSMachinePool",
        "metadata": {"name": "nodes", "namespace": "steady"}, "spec": {},
    });
    let size = |bound| format!("cluster.x-k8s.io/cluster-api-autoscaler-node-group-{bound}-size");
    let world = repository().with(pool).with(nodes).annotate(POOL, &size("min"), "0");
    world.annotate(POOL, &size("max"), autoscaler_max)
}

#[test]
fn a_pool_that_an_autoscaler_may_have_filled_is_not_taken_for_empty() {
    let raised = |max| with_pool("v1.31.4", max).change_to(&with_pool("v1.32.3", max));
    assert_eq!(verdict(raised("20").group(POOL)), "outdated: version");
    assert_eq!(verdict(raised("0").group(POOL)), "up-to-date");
}

#[test]
fn a_group_of_any_size_is_judged_by_a_sample() {
    let large = repository().set(MD, "spec.replicas", 2_000_000);
    let report = large.change_to(&large.clone().set(MD, VERSION, "v1.32.2"));
    assert_eq!(report.0["plan"]["replaced"], 2_000_000);
    assert_eq!(report.machines().count(), 0);
}

#[test]
fn an_object_is_deleted_although_its_reference_moves_to_a_successor() {
    let pool_nodes = "spec.template.spec.infrastructureRef.name";
    for (object, holder, reference, gate) in [
        (KCP, CLUSTER, "spec.controlPlaneRef.name", "removed"),
        ("DevCluster/*", CLUSTER, "spec.infrastructureRef.name", "blocker"),
        ("AWSMachinePool/nodes", POOL, pool_nodes, "removed"),
    ] {
        let old = with_pool("v1.32.3", "20");
        let next = old.clone().set(holder, reference, "next").set(object, "metadata.name", "next");
        assert_eq!(old.run_change_to(&next, &format!("--fail-on {gate}")).code, 1, "{object}");
    }
}

#[test]
fn the_same_manifests_twice_have_nothing_to_apply_in_place() {
    let labelled = repository().set(MD, "spec.template.metadata.labels.team", "a");
    assert!(labelled.change_to(&labelled).groups().all(|group| group["inPlace"].is_null()));
}

#[test]
fn an_upgrade_path_meets_the_blockers_that_a_manifest_would() {
    let unhealthy = "SchedulerPodHealthy=False/Failed";
    for (world, blockers) in [
        (steady(), vec![]),
        (steady().set(CLUSTER, "spec.paused", true), vec!["paused", "paused"]),
        (steady().condition(CP[0], unhealthy, "CrashLoopBackOff", 600), vec!["preflight"]),
        (steady().set(MD, "spec.rollout.strategy", json!({"type": "OnDelete"})), vec!["on-delete"]),
    ] {
        let report = world.ask("plan --to-version v1.35.0");
        assert_eq!(report.codes("blocker"), blockers);
        assert_eq!(report.codes("error"), [""; 0]);
    }
}

#[test]
fn the_first_line_counts_all_that_the_plan_holds() {
    let line =
        |next: World| first_line(&repository().run_change_to(&next, "").success()).to_owned();
    assert_says(&line(repository().set(MD, "spec.replicas", 1)), &["1 removed"]);
    assert_says(&line(repository().set(MD, VERSION, "v1.33.1")), &["1 skew error", "1 blocker"]);

    let unpredicted = line(repository().set("DevCluster/*", "spec.region", "north"));
    assert_says(&unpredicted, &["the effect of 1 change is not predicted"]);
    assert!(!unpredicted.contains("unknown"), "{unpredicted}");
    assert_says(&unpredicted, &["Plan: 0 Machines would be replaced as far as is known"]);
}
