//! Disruption budgets that would hold a drain. A live test has the API server's own rules.

use crate::support::capacity::{budget, pod};
use crate::support::run::{Outcome, assert_says, each};
use crate::support::world::*;
use crate::support::write;
use serde_json::{Value, json};

/// The workers' Machines are outdated.
fn rolling() -> World {
    steady().rolled(MD, "spec.template.spec.failureDomain", "b")
}

/// A workload cluster whose one budget never lets its Pod go.
fn tight() -> World {
    let items = steady().nodes();
    World { items, ..steady() }.with(budget("ledger", 2, 2)).with(pod("ledger-0", "ledger"))
}

fn run(world: &World, workload: &World, words: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    world.run(&format!("{words} --workload-from {}", write(&folder, "w.yaml", workload.yaml())))
}

/// `blocks`, `not checked` or `drains`.
#[track_caller]
fn answer(world: &World, workload: &World) -> &'static str {
    let report = run(world, workload, "rollout -o json").report();
    let mut unchecked = each(&report.0["clusters"][0], "notChecked");
    match report.codes("blocker").contains(&"drain-will-block") {
        true => "blocks",
        false if unchecked.any(|it| it == "disruption-budgets") => "not checked",
        false => "drains",
    }
}

#[test]
fn a_plan_names_the_budget_the_pod_and_the_node() {
    let report = run(&steady(), &tight(), "plan --to-version v1.33.1 -o json").report();
    report.assert_finds("drain-will-block", &["shop/ledger", "Pod ledger-0", name(WORKER[0])]);
    assert_eq!(answer(&steady(), &tight()), "drains");
    let elsewhere = tight().set("Pod/*", "spec.nodeName", name(CP[0]));
    assert_eq!(answer(&rolling(), &elsewhere), "drains");
}

#[test]
fn a_budget_that_allows_one_disruption_lets_two_nodes_drain_in_turn() {
    let on_both = tight().with(pod("ledger-1", "ledger")).set(
        "Pod/ledger-1",
        "spec.nodeName",
        name(WORKER[1]),
    );
    assert_eq!(answer(&rolling(), &on_both), "blocks");
    let loose = on_both.remove("PodDisruptionBudget/*").with(budget("ledger", 1, 2));
    assert_eq!(answer(&rolling(), &loose), "drains");
}

#[test]
fn budgets_are_not_checked_without_the_workload_cluster_or_without_its_pods() {
    let plan = "plan --to-version v1.33.1";
    assert_says(
        &steady().text(plan),
        &["Not checked: disruption budgets (needs --workload-context)"],
    );
    assert_eq!(steady().run(&format!("{plan} --fail-on drain-will-block")).code, 2);
    assert_eq!(steady().run("--fail-on drain-will-block").code, 0);
    assert_eq!(answer(&rolling(), &tight().remove("Pod/*")), "not checked");
}

#[test]
fn a_drain_that_gives_up_or_is_left_out_is_no_blocker() {
    let timeout = "spec.template.spec.deletion.nodeDrainTimeoutSeconds";
    assert_eq!(answer(&rolling().set(MD, timeout, 600), &tight()), "drains");
    assert_eq!(answer(&rolling().set(MD, timeout, 0), &tight()), "blocks");
    let excluded =
        rolling().annotate(WORKER[0], "machine.cluster.x-k8s.io/exclude-node-draining", "");
    assert_eq!(answer(&excluded, &tight()), "drains");
}

#[test]
fn the_pods_that_a_drain_leaves_alone_do_not_hold_it() {
    let owner = json!([
        {"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "agent", "controller": true},
    ]);
    let of_daemon_set = tight().set("Pod/*", "metadata.ownerReferences", owner);
    let daemon_set = |name: &str| {
        let metadata = json!({"namespace": "shop", "name": name});
        json!({"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": metadata})
    };
    let skipped = tight().label("Pod/*", "cluster.x-k8s.io/drain", "skip");
    for (workload, expected) in [
        (of_daemon_set.clone().with(daemon_set("agent")), "drains"),
        (of_daemon_set.with(daemon_set("another")), "blocks"),
        (tight().annotate("Pod/*", "kubernetes.io/config.mirror", "1"), "drains"),
        (tight().label("Pod/*", "cluster.x-k8s.io/drain", "wait-completed"), "drains"),
        (skipped.clone(), "drains"),
    ] {
        assert_eq!(answer(&rolling(), &workload), expected);
    }
    let before_labels = run(&rolling(), &skipped, "rollout -o json --capi-version v1.8.12");
    before_labels.report().assert_finds("drain-will-block", &["Pod ledger-0"]);
}

#[test]
fn the_first_drain_rule_by_name_that_matches_decides() {
    let rule = |name: &str, behavior: &str, pods: Value| {
        json!({
            "apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "MachineDrainRule",
            "metadata": {"namespace": "steady", "name": name},
            "spec": {"drain": {"behavior": behavior}, "pods": pods},
        })
    };
    let of_tier = json!([{"namespaceSelector": {"matchLabels": {"tier": "data"}}}]);
    let skipping = rolling().with(rule("b", "Skip", of_tier));
    let in_tier = |tier: &str| {
        let metadata = json!({"name": "shop", "labels": {"tier": tier}});
        tight().with(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}))
    };
    assert_eq!(answer(&skipping, &in_tier("data")), "drains");
    assert_eq!(answer(&skipping, &in_tier("web")), "blocks");
    assert_eq!(answer(&skipping, &tight()), "not checked");
    assert_eq!(answer(&skipping.with(rule("a", "Drain", json!([]))), &in_tier("data")), "blocks");
}

#[test]
fn a_budget_that_is_short_of_a_ready_pod_blocks_only_once_that_has_lasted() {
    for (minutes, expected) in [(2, "drains"), (40, "blocks")] {
        let workload = (tight().remove("PodDisruptionBudget/*").with(budget("ledger", 1, 1)))
            .with(pod("ledger-1", "ledger"))
            .condition("Pod/ledger-1", "Ready=False/Crashed", "", minutes);
        assert_eq!(answer(&rolling(), &workload), expected);
    }
}

#[test]
fn the_objects_of_another_cluster_or_for_several_are_an_error() {
    let other = tight().replace("in-memory://", "other://");
    run(&rolling(), &other, "rollout").assert_error(&["none of its Nodes", "steady/prod"]);
    run(&rolling(), &tight().remove("Node/*"), "rollout").assert_error(&["no Nodes"]);
    let two = rolling().and(steady().moved("steady", "test"));
    run(&two, &tight(), "rollout").assert_error(&["2 Clusters were found; give its name"]);
    let broken = tight().set("PodDisruptionBudget/*", "status.expectedPods", "two");
    run(&rolling(), &broken, "rollout").assert_error(&["ledger", "status.expectedPods"]);
    run(&rolling(), &tight(), "snapshot").assert_error(&["reads no workload cluster"]);
}
