//! Asking about one thing: a group, a Machine or a Node.

use crate::blockers::surging;
use crate::support::git_ops::repository;
use crate::support::run::{Report, assert_says, text};
use crate::support::world::*;

fn told(report: Report) -> Vec<String> {
    report.groups().chain(report.machines()).map(|it| text(&it["name"]).to_owned()).collect()
}

fn with_node() -> World {
    steady().set(WORKER[0], "status.nodeRef.name", "ip-10-0-3-17")
}

#[test]
fn each_form_names_one_thing_and_needs_no_command() {
    let worker = ["prod-md", name(WORKER[0])];
    for (words, expected) in [
        ("rollout node/ip-10-0-3-17", &worker[..]),
        ("ip-10-0-3-17", &worker),
        ("machines.cluster.x-k8s.io/prod-md-4l62l-rqpsz", &worker),
        ("remediation prod-md-4l62l-rqpsz", &worker),
        ("-n steady prod-md", &["prod-md", worker[1], name(WORKER[1])]),
        ("versions kcp/prod-cp", &["prod-cp"]),
        ("versions steady/prod", &["prod-cp", "prod-md"]),
    ] {
        assert_eq!(
            told(with_node().and(steady().moved("other", "test")).ask(words)),
            expected,
            "{words}"
        );
    }
    assert_says(
        &steady().text("md/prod-md"),
        &["MachineDeployment prod-md of Cluster steady/prod: 2 Machines up to date"],
    );
}

#[test]
fn a_bare_name_is_a_cluster_first_and_several_matches_are_listed() {
    let namesake = steady().and(steady().moved("other", "prod-md"));
    assert_says(&namesake.text("rollout prod-md"), &["Cluster other/prod-md"]);
    let twice = with_node().and(with_node().moved("steady", "test"));
    twice.run("node/ip-10-0-3-17").assert_error(&[
        "machine/prod-md-4l62l-rqpsz (-n steady, Cluster prod)",
        "machine/test-md",
    ]);
}

#[test]
fn a_miss_says_what_was_meant_and_where() {
    for (words, hint) in [
        ("node/ip-10-0-3-71", "did you mean node/ip-10-0-3-17?"),
        ("prod-md-4l62l", "no control plane, MachineDeployment, MachinePool, Machine or Node has"),
        ("md/prod-dm", "did you mean md/prod-md?"),
        ("rke2controlplane/prod-pc", "no control plane \"prod-pc\"; did you mean kcp/prod-cp?"),
        ("mp/prod-md", "did you mean md/prod-md?"),
        ("node/ip-10-0-3-17 -n other", "did you mean node/ip-10-0-3-17 (-n steady)?"),
        ("other/prod", "did you mean prod (-n steady)?"),
        ("steady/prod -n other", "but -n says other"),
        ("rolout", "did you mean the command rollout?"),
    ] {
        with_node().run(words).assert_error(&[hint]);
    }
    assert_says(&steady().run("rolout prod").stderr, &["rollout"]);
    assert_says(
        &steady().run("prod --fail-on certificates-expir").stderr,
        &["certificates-expire"],
    );
    assert_says(&steady().run("prod --all-namespace").stderr, &["--all-namespaces"]);
}

#[test]
fn a_machines_page_says_whether_why_when_and_what_holds_it() {
    insta::assert_snapshot!(surging(40).text(CP[2]) + "\n" + &surging(40).text(WORKER[0]));
}

#[test]
fn a_gate_follows_the_focus() {
    let tripped =
        |subject: &str, gate: &str| surging(40).run(&format!("{subject} --fail-on {gate}")).code;
    for (subject, expected) in [
        ("prod", [1, 1]),
        ("kcp/prod-cp", [1, 1]),
        (CP[0], [1, 1]),
        (MD, [0, 0]),
        (WORKER[0], [0, 0]),
    ] {
        assert_eq!(
            [tripped(subject, "outdated"), tripped(subject, "blocker")],
            expected,
            "{subject}"
        );
    }
    assert_eq!(steady().remove("KubeadmConfig/*").run("kcp/prod-cp --fail-on outdated").code, 2);
}

#[test]
fn workers_that_wait_for_a_blocked_control_plane_are_held_by_its_blocker() {
    let waiting = surging(40).topology("v1.33.1");
    assert_eq!(waiting.ask(MD).codes("blocker"), waiting.ask("prod").codes("blocker"));
    assert_eq!(waiting.run(&format!("{} --fail-on blocker", WORKER[0])).code, 1);
}

#[test]
fn a_plan_counts_only_what_is_in_focus() {
    let next = repository().set(KCP, API_FLAG, "90");
    for (subject, replaced) in [("prod", 3), (KCP, 3), (CP[0], 1), (MD, 0)] {
        assert_eq!(
            steady().run_plan(&next, &format!("{subject} -o json")).report().0["plan"]["replaced"],
            replaced
        );
    }
    assert_eq!(repository().run_change_to(&next, "md/prod-md --fail-on outdated").code, 0);
}

#[test]
fn a_finding_about_several_machines_is_kept_for_each_and_for_no_other() {
    let not_ready = |world: World, machine| {
        world.condition(machine, "NodeReady=False/NodeNotReady", "kubelet stopped", 300)
    };
    let unchecked = || steady().remove("MachineHealthCheck/*");
    let tripped =
        |world: &World, machine| world.run(&format!("{machine} --fail-on not-ready")).code;

    let both = not_ready(not_ready(unchecked(), WORKER[0]), WORKER[1]);
    assert_eq!(WORKER.map(|machine| tripped(&both, machine)), [1, 1]);
    let one = not_ready(unchecked(), WORKER[0]);
    assert_eq!(WORKER.map(|machine| tripped(&one, machine)), [1, 0]);
}
