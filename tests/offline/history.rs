//! `history`: what today's objects tell of the past, and what earlier ones add.

use crate::support::run::{Outcome, Report, Run, assert_says, each, text, verdict};
use crate::support::world::*;
use crate::support::write;
use serde_json::json;

const REVISION: &str = "machinedeployment.clusters.x-k8s.io/revision";
const CREATED: &str = "metadata.creationTimestamp";
const VERSION: &str = "spec.template.spec.version";

/// `CODE: REASONS: MACHINES` for each event of the group, the oldest first.
fn events(report: &Report, group: &str) -> Vec<String> {
    let event = |it: &serde_json::Value| {
        let reasons = Vec::from_iter(each(it, "reasons").map(|reason| text(&reason["code"])));
        format!("{}: {}: {}", text(&it["code"]), reasons.join(", "), each(it, "machines").count())
    };
    each(report.group(group), "rollouts").map(event).collect()
}

fn since(base: &str, today: &World, words: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    today.run(&format!("history --base {} {words}", write(&folder, "base.json", base)))
}

/// `NAME VERDICT SUGGESTION` for each Machine that has gone.
fn gone(base: &World, today: &World) -> Vec<String> {
    let report = since(&base.list().to_string(), today, "-o json").report();
    let told = |it: &serde_json::Value| {
        format!("{} {} {}", text(&it["name"]), verdict(it), text(&it["departure"]["code"]))
    };
    report
        .groups()
        .flat_map(|group| each(group, "gone"))
        .map(|it| told(it).trim_end().to_owned())
        .collect()
}

/// The workers went to v1.32.2 ten hours ago, and the old MachineSet is kept.
fn rolled_workers() -> World {
    let world = steady()
        .copy("*/prod-md-4l62l*", "4l62l", "newer")
        .remove("*/prod-md-4l62l-*")
        .sized(SET, 0);
    (world
        .set(NEW_SET, VERSION, "v1.32.2")
        .set(MD, VERSION, "v1.32.2")
        .annotate(NEW_SET, REVISION, "2"))
    .running("Machine/prod-md-newer-*", "v1.32.2")
    .set_time("*/prod-md-newer*", CREATED, 600)
}

#[test]
fn old_machine_sets_tell_when_what_changed_and_who_wrote_it() {
    assert_eq!(
        events(&rolled_workers().ask("history"), MD),
        ["creation: : 0", "rollout: version: 2"]
    );
    insta::assert_snapshot!(rolled_workers().text("history prod"));
    assert_eq!(
        events(&rolled_workers().remove(SET).ask("history"), MD),
        ["rollout-from-pruned: : 2"]
    );
    let replaced_later = rolled_workers().set_time(NEW_WORKER, CREATED, 60);
    assert_eq!(
        events(&replaced_later.ask("history"), MD)[1..],
        ["rollout: version: 1", "addition: : 1"]
    );
}

#[test]
fn since_sets_the_window() {
    let within = |window: &str| {
        events(&rolled_workers().ask(&format!("history --since {window}")), MD).len()
    };
    assert_eq!(["9h", "11h", "60d"].map(within), [0, 1, 2]);
    assert_says(
        &steady().text("history --since 7d"),
        &["no rollout was found since", "keeps no old spec"],
    );
    assert_says(&Run::new("history --since yesterday").finish().stderr, &["12h or 7d"]);
}

#[test]
fn a_control_plane_is_told_by_the_ages_of_its_machines() {
    let of = |world: World| events(&world.ask("history"), KCP);
    assert_eq!(of(steady()), ["creation: : 3"]);
    let renewed =
        steady().set_time(ALL_CP, CREATED, 600).set_time(KCP, "metadata.managedFields.0.time", 605);
    assert_says(
        &renewed.text("history"),
        &["keeps no old spec", "kustomize-controller wrote its spec just before"],
    );
    assert_eq!(of(renewed.set_time(KCP, "spec.rollout.after", 601)), ["rollout: rollout-after: 3"]);
    let record = json!({"machine": "prod-cp-lost", "timestamp": steady().ago(61)}).to_string();
    let remedied = steady().set_time(CP[2], CREATED, 60).annotate(
        CP[2],
        "controlplane.cluster.x-k8s.io/remediation-for",
        &record,
    );
    assert_eq!(of(remedied), ["creation: : 2", "remediation: : 1"]);
    assert_eq!(
        of(recorded("api-server-flag", "rolling")).last().unwrap(),
        "rollout: kubeadm-config: 1"
    );
}

#[test]
fn a_machine_that_has_gone_gets_the_reasons_of_the_later_spec() {
    for today in [rolled_workers(), rolled_workers().remove(SET)] {
        assert_eq!(
            gone(&steady(), &today),
            WORKER.map(|it| format!("{} outdated: version", name(it)))
        );
    }
    let [before, after] = ["before", "after"].map(|stage| recorded("api-server-flag", stage));
    assert_eq!(
        gone(&before, &after).iter().filter(|it| it.ends_with("outdated: kubeadm-config")).count(),
        3
    );
    assert_eq!(gone(&steady(), &steady()), [""; 0]);
    let asked = since(&steady().list().to_string(), &rolled_workers(), WORKER[0]).success();
    assert_says(
        &asked,
        &[
            "Machine prod-md-4l62l-rqpsz of Cluster steady/prod: 1 Machine deleted",
            "v1.32.3 → v1.32.2",
        ],
    );
}

#[test]
fn one_that_went_for_no_such_reason_says_what_the_objects_suggest() {
    let replaced = steady().replace("rqpsz", "other");
    let scaled = steady().remove("*/prod-md-4l62l-rqpsz").sized(MD, 1).sized(SET, 1).set(
        CLUSTER,
        "status.workers.replicas",
        1,
    );
    let deleted = steady().remove("*/prod-md*").set(CLUSTER, "status.workers.replicas", 0);
    for (base, today, suggested) in [
        (steady(), &replaced, "deleted"),
        (steady().silent(WORKER[0], 20), &replaced, "remediation"),
        (steady(), &scaled, "scale-down"),
        (steady(), &deleted, "owner-deleted"),
    ] {
        assert_eq!(gone(&base, today)[0], format!("{} up-to-date {suggested}", name(WORKER[0])));
    }
    assert_says(
        &since(&steady().list().to_string(), &scaled, "").success(),
        &["it was not replaced for a spec change", "from 2 to 1"],
    );
}

#[test]
fn what_was_not_exported_has_not_gone() {
    assert_eq!(gone(&steady(), &steady().remove("Machine/*")), [""; 0]);
    assert_eq!(gone(&steady().and(steady().moved("other", "test")), &steady()), [""; 0]);
    since(&steady().moved("other", "test").list().to_string(), &steady(), "-n steady")
        .assert_error(&["none of the selected Clusters"]);
}

#[test]
fn the_digests_of_two_snapshots_make_no_difference() {
    let folder = tempfile::tempdir().unwrap();
    let [base, today] = [steady(), steady().replace("2f7qb", "other").later(60)]
        .map(|world| world.text("snapshot"));
    let run = |base: &str, today: &str| {
        Run::new(&format!("history -o json --from - --base {}", write(&folder, "base.json", base)))
            .input(today)
            .finish()
    };
    let report = run(&base, &today).report();
    assert_eq!(
        Vec::from_iter(each(report.group(KCP), "gone").map(|it| text(&it["verdict"]))),
        ["unknown"]
    );
    run(&today, &base).assert_error(&["--base has to be earlier"]);
}

#[test]
fn a_machine_older_than_its_machine_set_was_updated_in_place() {
    let page = rolled_workers().set_time(NEW_WORKER, CREATED, 60_000).text("history --since 24h");
    assert_says(&page, &[&format!("Updated in place: {}\n", name(NEW_WORKER)), "Made: "]);
    assert_eq!(page.matches(name(NEW_WORKER)).count(), 1, "{page}");
    assert!(!rolled_workers().text("history").contains("in place"));
}

#[test]
fn an_edit_that_came_after_a_machine_went_is_not_its_cause() {
    let raised = |world: World| world.set(MD, VERSION, "v1.32.4");
    let replaced = steady().replace("rqpsz", "other");
    assert_eq!(
        gone(&steady(), &raised(replaced)),
        [format!("{} up-to-date deleted", name(WORKER[0]))]
    );

    let record = json!({"machine": name(CP[0]), "timestamp": steady().ago(61)}).to_string();
    let remedied = steady()
        .replace(name(CP[0]), "prod-cp-new")
        .annotate("Machine/prod-cp-new", "controlplane.cluster.x-k8s.io/remediation-for", &record)
        .set(KCP, "spec.version", "v1.32.4");
    assert_eq!(gone(&steady(), &remedied), [format!("{} up-to-date remediation", name(CP[0]))]);

    let base = steady().list().to_string();
    let caveat = "may have come after it went";
    assert_says(&since(&base, &raised(rolled_workers()), "").success(), &[caveat]);
    assert!(!since(&base, &rolled_workers(), "").success().contains(caveat));
}

#[test]
fn the_base_gives_the_cause_that_todays_objects_have_lost() {
    let told = |base: World, today: World, group| {
        events(&since(&base.list().to_string(), &today, "-o json").report(), group)
    };
    let pruned = || rolled_workers().remove(SET);
    assert_eq!(told(steady(), pruned(), MD), ["rollout: version: 2"]);
    assert_eq!(told(pruned(), pruned(), MD), ["rollout-from-pruned: : 2"]);

    let [before, after] = ["before", "after"].map(|stage| recorded("api-server-flag", stage));
    assert_eq!(told(before, after, KCP).last().unwrap(), "rollout: kubeadm-config: 3");
}

#[test]
fn a_cluster_that_has_gone_is_named_and_can_be_asked_about() {
    let beside = |namespace| steady().and(steady().moved(namespace, "test")).list().to_string();
    let gone =
        "Cluster steady/test: the Cluster was deleted since the base snapshot, with 5 Machines";
    assert_says(
        &since(&beside("steady"), &steady(), "").success(),
        &["steady/test was deleted", gone],
    );
    assert_says(&since(&beside("steady"), &steady(), "test").success(), &[gone]);

    let not_covered = since(&beside("other"), &steady(), "-o json").report();
    assert_eq!(not_covered.0["history"]["clustersUnseen"], json!(["other/test"]));
    assert_eq!(not_covered.0["history"]["clustersGone"], json!(null));
}
