//! `rollout --wait`.

use crate::support::run::{assert_says, eventually, text};
use crate::support::server::Server;
use crate::support::terminal::in_terminal;
use crate::support::world::*;

#[test]
fn it_returns_only_after_the_rollout_and_outlasts_a_restart() {
    let [before, pending, rolling, after] =
        ["before", "pending", "rolling", "after"].map(|stage| recorded("api-server-flag", stage));
    let mut server = Server::with(&pending);
    assert!(
        pending.all("Machine/*").eq(before.all("Machine/*")),
        "every Machine still says that it is up to date"
    );

    let timed_out = server.tool("rollout prod -A --wait --timeout 2s -o json").finish();
    assert_eq!(timed_out.code, 1);
    assert_says(&timed_out.stdout, &["\"outdated\""]);

    let mut waiting = server.tool("rollout prod -A --wait --context audited").start();
    waiting.stderr.wait_for("3 Machines outdated (3 waiting)");
    let requests = server.audit(|| {
        server.advance(&pending, &rolling);
        waiting.stderr.wait_for("(1 starting, 3 waiting)");
    });
    assert!(requests.iter().all(|request| text(&request["verb"]) == "watch"), "{requests:#?}");

    server.stop();
    waiting.stderr.wait_for("Reconnecting");
    assert!(waiting.is_running());
    server.advance(&rolling, &after);
    server.start();
    assert_says(&waiting.finish().success(), &["3 Machines up to date"]);
}

#[test]
fn it_waits_for_the_version_and_for_ready_replicas_and_says_where_it_goes_by_a_status() {
    let foreign = |world: World| {
        world.moved("foreign", "prod").replace("KubeadmControlPlane", "AcmeControlPlane")
    };
    let server = Server::with(&steady().and(foreign(steady())));
    server.tool("rollout -n steady --wait --timeout 0").finish().success();
    server.tool("rollout -n empty --wait").finish().assert_error(&["no Cluster"]);

    let waiting = server.tool("rollout -n steady --wait --for-version 1.32.4").start();
    waiting.stderr.wait_for("not yet v1.32.4");
    // Objects are stored one by one, so the worker fails before the version comes.
    let with_unready_worker =
        |world: World| world.condition(WORKER[0], "Available=False/NotReady", "", 0);
    server.store(&with_unready_worker(steady()).items);
    waiting.stderr.wait_for("1 of 2 Machines is ready");
    let upgraded = steady().control_plane_at("v1.32.4");
    server.store(&with_unready_worker(upgraded.clone()).items);
    assert_eq!(
        server.tool("rollout -n steady --wait --for-version 1.32.4 --timeout 3s").finish().code,
        1
    );
    server.store(&upgraded.items);
    waiting.finish().success();

    server.store(&foreign(steady().set(KCP, "metadata.generation", 2)).items);
    let stale = || server.tool("versions -n foreign --fail-on stale").finish().code == 1;
    eventually("the edit to arrive", || stale().then_some(()));
    let waiting = in_terminal(server.tool("rollout -n foreign --wait")).start();
    waiting.stdout.wait_for("\x1b[Jforeign/prod: AcmeControlPlane prod-cp: its status is stale");
    server.store(&foreign(steady()).items);
    assert_says(
        &waiting.finish().success(),
        &["not known whether AcmeControlPlane prod-cp is up to date, so only its status shows"],
    );
}
