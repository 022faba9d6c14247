//! What a rollout takes, and a fleet's upgrade on one screen.

use crate::support::capacity::bare_metal_host;
use crate::support::git_ops::repository;
use crate::support::project;
use crate::support::run::{assert_says, each, text};
use crate::support::world::*;
use jiff::Timestamp;
use serde_json::{Value, json};

/// The workers' last rollout made them ten minutes apart, and each took four to start.
fn rolled_before() -> World {
    let mut world = steady().annotate(SET, "machinedeployment.clusters.x-k8s.io/revision", "2");
    for (machine, age) in WORKER.into_iter().zip([100, 90]) {
        world = world.set_time(machine, "metadata.creationTimestamp", age);
        world = world.condition(machine, "Ready=True/Ready", "", age - 4);
    }
    world
}

fn cost_of_new_workers(world: &World, words: &str) -> Value {
    let change = world.manifests(&[MD]).set(MD, "spec.template.spec.failureDomain", "b");
    world.run_plan(&change, words).report().group(MD)["cost"].clone()
}

#[test]
fn the_time_is_that_of_the_last_rollout_or_else_a_lower_bound() {
    let cost = |seconds: u32, at_least: bool| {
        json!({
            "replacements": 2, "atOnce": 1, "extraMachines": 1,
            "seconds": seconds, "atLeast": at_least,
        })
    };
    let never_rolled = rolled_before().unset(SET, "metadata.annotations");
    let paused = rolled_before().set(CLUSTER, "spec.paused", true);
    for (world, expected) in [
        (rolled_before(), cost(1200, false)),
        (never_rolled, cost(480, true)),
        (paused, cost(1200, true)),
    ] {
        assert_eq!(cost_of_new_workers(&world, "-o json"), expected);
    }
    let unmeasured = rolled_before().without_condition(ALL_WORKERS, "Ready");
    assert_eq!(cost_of_new_workers(&unmeasured, "-o json").get("seconds"), None);
}

#[test]
fn a_clusters_time_is_a_lower_bound_where_a_groups_is() {
    let never_rolled = rolled_before().unset(SET, "metadata.annotations");
    for (world, seconds, at_least) in [(rolled_before(), 1200, false), (never_rolled, 480, true)] {
        let change = world.manifests(&[MD]).set(MD, "spec.template.spec.failureDomain", "b");
        let cost = &world.plan(&change).0["clusters"][0]["cost"];
        assert_eq!([&cost["seconds"], &cost["atLeast"]], [&json!(seconds), &json!(at_least)]);
    }
}

#[test]
fn a_plan_that_widens_the_rollout_still_measures_the_last_one_as_it_went() {
    let world = rolled_before();
    let limits = json!({"maxSurge": "25%", "maxUnavailable": "75%"});
    let change = (world.manifests(&[MD]).set(MD, "spec.template.spec.failureDomain", "b")).set(
        MD,
        "spec.rollout.strategy.rollingUpdate",
        limits,
    );
    assert_eq!(
        world.plan(&change).group(MD)["cost"],
        json!({
            "replacements": 2, "atOnce": 2, "extraMachines": 1, "seconds": 600, "atLeast": false,
        })
    );
}

#[test]
fn manifests_alone_give_the_pace_and_no_time() {
    let quarters = json!({"maxSurge": "25%", "maxUnavailable": "25%"});
    let ten = repository().set(MD, "spec.replicas", 10);
    let wide = ten.clone().set(MD, "spec.rollout.strategy.rollingUpdate", quarters);
    // A quarter of ten is rounded up for maxSurge, and down for maxUnavailable.
    for (base, expected) in [(ten, [10, 1, 1]), (wide, [10, 5, 3])] {
        let report = base.change_to(&base.clone().set(MD, "spec.template.spec.failureDomain", "b"));
        let (of_group, of_cluster) = (&report.group(MD)["cost"], &report.0["clusters"][0]["cost"]);
        let pace = ["replacements", "atOnce", "extraMachines"].map(|field| &of_group[field]);
        assert_eq!(pace, expected);
        assert_eq!(of_cluster["replacements"], 10);
        assert_eq!([of_group.get("seconds"), of_cluster.get("seconds")], [None, None]);
    }
}

#[test]
fn a_rollout_says_what_is_left() {
    let world = rolled_before().rolled(MD, "spec.template.spec.failureDomain", "b").just_now(MD);
    assert_says(&world.text("rollout"), &["Remaining: 2 replacements, 1 at a time", "about 20m"]);
    assert_eq!(steady().report().0["clusters"][0].get("cost"), None);
}

#[test]
fn a_rollout_under_way_counts_the_old_machines_at_the_pace_of_the_new_ones() {
    let (second, revision) =
        ("Machine/prod-md-newer-later", "machinedeployment.clusters.x-k8s.io/revision");
    // Of three Machines two have been made, ten minutes apart, and two old ones remain.
    let report = (steady().rolling_workers().with_new_worker(11))
        .copy("*/prod-md-newer-rqpsz", "rqpsz", "later")
        .annotate(NEW_SET, revision, "2")
        .set(MD, "spec.replicas", 3)
        .sized(NEW_SET, 2)
        .condition(NEW_WORKER, "Ready=True/Ready", "", 7)
        .without_node(second, 1)
        // The recorded Machines started in seconds, which would make ten minutes no rollout's pace.
        .without_condition("Machine/prod-md-4l62l-*", "Ready")
        .report();
    let cost = &report.group(MD)["cost"];
    assert_eq!(["replacements", "atOnce", "seconds"].map(|field| &cost[field]), [2, 1, 1200]);
    assert_eq!(report.0["clusters"][0]["cost"]["replacements"], 2);
    assert_eq!(report.group(KCP).get("cost"), None);
}

#[test]
fn an_upgrade_counts_a_machine_once_for_each_step_and_adds_up_their_times() {
    for (flag, replacements) in [("", 8), ("--workers-each-minor", 10)] {
        let words = format!("plan prod --to-version v1.34.1 {flag}");
        let report = rolled_before().ask(&words);
        assert_eq!(report.0["plan"]["replacements"], replacements);
        let seconds: u64 = report.groups().map(|it| it["cost"]["seconds"].as_u64().unwrap()).sum();
        assert_eq!(report.0["clusters"][0]["cost"]["seconds"], seconds);
        let first =
            format!("Plan: 5 Machines would be replaced ({replacements} replacements in all)");
        assert!(rolled_before().text(&words).starts_with(&first));
    }
}

#[test]
fn the_manual_has_each_recordings_estimate_beside_the_time_that_it_took() {
    let page = std::fs::read_to_string(project("docs/readiness.md")).unwrap();
    let mut rows = Vec::new();
    for folder in std::fs::read_dir(project("tests/fixtures/recordings/v1.14.0")).unwrap() {
        let case = folder.unwrap().file_name().into_string().unwrap();
        if !project(&format!("tests/fixtures/recordings/v1.14.0/{case}/rolling.json.gz")).exists() {
            continue;
        }
        let (rolling, settled) = (recorded(&case, "rolling"), recorded(&case, "after").get(KCP));
        let ended = each(&settled["status"], "conditions").find(|it| it["type"] == "RollingOut");
        let ended: Timestamp = text(&ended.unwrap()["lastTransitionTime"]).parse().unwrap();
        let took = ended.duration_since(rolling.at).as_secs();
        let cost = rolling.report().group(KCP)["cost"].clone();
        let (left, seconds) = (&cost["replacements"], cost["seconds"].as_i64().unwrap());
        let word = if cost["atLeast"] == true { "at least" } else { "about" };
        // Its only start-up is that of the Machine which initialised the cluster.
        assert_eq!(seconds > took, case == "single-replica", "{case}: {seconds} s of {took} s");
        rows.push(format!("| `{case}` | {left} | {word} {seconds} s | {took} s |"));
    }
    rows.sort();
    println!("{}", rows.join("\n"));
    assert_eq!(rows.len(), 6);
    assert_says(&page, &[&rows.join("\n")]);
}

fn fleet() -> World {
    let flags = "spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs.+";
    let metal = steady().on_metal3().with(bare_metal_host("spare", "control"));
    let legacy = steady().set(KCP, flags, json!({"name": "cloud-provider", "value": "external"}));
    let paused = steady().set(CLUSTER, "spec.paused", true);
    let paused = paused.condition(CLUSTER, "Paused=True/Paused", "", 47 * 24 * 60);
    let current = steady().control_plane_at("v1.33.1").workers_at("v1.33.1");
    (rolled_before().and(metal.moved("metal", "lisbon")).and(legacy.moved("aws", "legacy")))
        .and(paused.moved("dc1", "intranet"))
        .and(current.moved("dc1", "current"))
}

#[test]
fn a_fleets_upgrade_is_a_go_or_no_go_with_the_stuck_ones_first() {
    insta::assert_snapshot!(fleet().text("plan -A --to-version v1.33.1"));
}

#[test]
fn the_details_of_a_fleets_upgrade_are_behind_a_name_or_a_format() {
    let with = |words: &str| fleet().text(&format!("plan -A --to-version v1.33.1 {words}"));
    for words in ["lisbon", "-o wide"] {
        assert_says(&with(words), &["STEP", "Add or free a matching host"]);
    }
    let page = with("-o markdown");
    assert!(
        page.starts_with("Upgrade to v1.33.1: 1 Cluster is ready, 2 would get stuck"),
        "{page}"
    );
    assert_says(&page, &["| metal/lisbon | stuck |", "| steady/prod | ready |", "matching host"]);
}
