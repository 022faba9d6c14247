//! Finding one thing on a server, and waiting for it.

use crate::support::run::{Run, assert_says, eventually};
use crate::support::server::Server;
use crate::support::world::*;

#[test]
fn a_node_is_found_and_completed_and_a_wait_follows_one_thing() {
    let world = steady().flag_changed().set(WORKER[0], "status.nodeRef.name", "ip-10-0-3-17");
    let server = Server::with(&world.clone().and(steady().moved("other", "test")));
    for subject in
        ["node/ip-10-0-3-17 -A", "ip-10-0-3-17 -n steady", "prod-cp -n steady", "steady/prod"]
    {
        assert_eq!(
            server.tool(&format!("{subject} --at {}", world.at)).finish().success(),
            world.text(subject)
        );
    }
    server
        .tool("node/ip-10-0-3-17 -n other")
        .finish()
        .assert_error(&["node/ip-10-0-3-17 (-n steady)"]);
    for (typed, offered) in [
        ("node/ip", "node/ip-10-0-3-17"),
        ("kcp/", "kcp/prod-cp"),
        ("md/", "md/prod-md"),
        ("other/", "other/test"),
    ] {
        let complete = || -> Run { server.tool("__complete rollout -n steady").arg(typed) };
        eventually(offered, || {
            (complete().finish().success() == format!("{offered}\n:4\n")).then_some(())
        });
    }

    server.tool("rollout prod-md -n steady --wait").finish().success();
    let waiting = server.tool(&format!("rollout {} -n steady --wait", CP[0])).start();
    waiting.stderr.wait_for("prod-cp-2f7qb is yet to be replaced");
    server.advance(&world, &world.clone().replace("2f7qb", "other"));
    assert_says(
        &waiting.finish().success(),
        &["Machine prod-cp-2f7qb of Cluster steady/prod: no longer exists"],
    );
}
