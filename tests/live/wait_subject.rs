//! What `rollout --wait` says of the thing that it waits for.

use crate::support::run::assert_says;
use crate::support::server::Server;
use crate::support::terminal::in_terminal;
use crate::support::world::*;

const DELETED: &str = "metadata.deletionTimestamp";

#[test]
fn nothing_is_finished_that_is_being_deleted_or_is_not_ready() {
    let probe = "RemoteConnectionProbe=False/ProbeFailed";
    let worlds = [
        ("fine", steady()),
        ("going", steady().set_time(CLUSTER, DELETED, 1)),
        ("shrinking", steady().set_time(MD, DELETED, 1)),
        ("silent", steady().checking_control_plane().silent(WORKER[0], 1)),
        ("unreachable", steady().condition(CLUSTER, probe, "", 1)),
        ("unavailable", steady().condition(CLUSTER, "Available=False/NotAvailable", "a gate", 1)),
    ];
    let moved = worlds.map(|(namespace, world)| world.moved(namespace, "prod"));
    let server = Server::with(&moved.into_iter().reduce(World::and).unwrap());
    for (namespace, subject, code) in [
        ("fine", "prod", 0),
        ("going", "prod", 1),
        ("going", WORKER[0], 1),
        ("shrinking", MD, 1),
        ("shrinking", WORKER[0], 1),
        ("shrinking", KCP, 0),
        ("silent", WORKER[0], 1),
        ("silent", WORKER[1], 0),
        ("unreachable", MD, 1),
        ("unavailable", "prod", 1),
        ("unavailable", MD, 0),
    ] {
        let words = format!("rollout {subject} -n {namespace} --wait --timeout 0");
        let outcome = server.tool(&words).finish();
        assert_eq!(outcome.code, code, "{words}: {outcome:?}");
    }
}

#[test]
fn the_version_is_that_of_the_group_in_focus_and_a_cluster_names_those_left_behind() {
    let server = Server::with(&steady().control_plane_at("v1.32.4"));
    let wait =
        |words: &str| server.tool(&format!("rollout -A --wait --timeout 0 {words}")).finish();
    assert_eq!(wait("md/prod-md --for-version v1.32.3").code, 0);
    assert_eq!(wait("md/prod-md --for-version v1.32.4").code, 1);
    let whole = wait("prod --for-version v1.32.4");
    assert_eq!(whole.code, 0);
    assert_says(&whole.stderr, &["MachineDeployment prod-md is still on v1.32.3"]);
    assert!(!whole.stderr.contains("prod-cp"), "{whole:?}");
}

#[test]
fn progress_says_how_many_replacements_are_left() {
    let server = Server::with(&steady().rolled(MD, "spec.template.spec.failureDomain", "b"));
    let outcome = server.tool("rollout prod -A --wait --timeout 2s").finish();
    assert_eq!(outcome.code, 1);
    assert_says(&outcome.stderr, &["remaining: 2 replacements"]);
}

#[test]
fn eighty_columns_keep_the_machine_its_stage_its_time_and_the_cause() {
    let cause = "* Pod shop/cart-0: cannot evict pod as it would violate the pod's disruption \
                 budget. The disruption budget cart needs 5 healthy pods";
    let now = World { at: jiff::Timestamp::now(), ..steady() };
    let server = Server::with(&now.deleting(WORKER[0], "DrainingNode", cause, 4));
    let screen = in_terminal(server.tool("rollout prod -A --wait --timeout 2s")).finish().stdout;
    let status = screen.split("\x1b[J").find(|drawn| drawn.contains("draining for")).unwrap();
    let status = anstream::adapter::strip_str(status).to_string();
    assert!(status.lines().all(|line| line.chars().count() <= 80), "{status}");
    let words = Vec::from_iter(status.split_whitespace()).join(" ");
    assert_says(&words, &[name(WORKER[0]), "draining for 4m", "shop/cart-0", "5 healthy pods"]);
}
