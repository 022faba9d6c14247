//! What the pages say of one Machine at this moment, before any finding is due.

use crate::support::run::{assert_says, text};
use crate::support::world::*;
use serde_json::json;

fn unchecked() -> World {
    steady().checking_control_plane()
}

#[test]
fn a_node_that_has_only_just_stopped_is_not_just_up_to_date() {
    let page = unchecked().silent(WORKER[0], 3).text(WORKER[0]);
    assert_says(
        &page,
        &["up to date; not ready\n", "stopped posting", "No health check covers it"],
    );
    assert_says(&steady().silent(WORKER[0], 3).text(WORKER[0]), &["marks it for replacement"]);
    assert!(!unchecked().silent(WORKER[0], 3).text(WORKER[1]).contains("not ready"));
}

#[test]
fn a_young_failure_of_its_instance_is_quoted_once() {
    let world = steady()
        .condition("DevMachine/prod-md-4l62l-rqpsz", "DiskReady=False/Full", "no space left", 1)
        .condition(
            WORKER[0],
            "InfrastructureReady=False/NotReady",
            "* DiskReady: no space left",
            1,
        );
    let page = world.text(WORKER[0]);
    assert_says(&page, &["reports a failure", "DevMachine has reported DiskReady=False"]);
    assert_eq!(page.matches("no space left").count(), 1, "{page}");
}

#[test]
fn a_young_drain_says_what_it_waits_for_and_what_ends_it() {
    let draining =
        steady().deleting(WORKER[0], "DrainingNode", "* Pod shop/cart-0: cannot evict", 4);
    assert_says(
        &draining.text(WORKER[0]),
        &["draining for 4m: Pod shop/cart-0", "No timeout ends"],
    );
    let summed = draining.clone().condition(WORKER[0], "Ready=False/NotReady", "* Deleting", 4);
    assert!(!summed.text(WORKER[0]).contains("failing"));
    let timed = draining.set(WORKER[0], "spec.deletion.nodeDrainTimeoutSeconds", 600);
    assert_says(&timed.text(WORKER[0]), &[&format!("times out at {}", timed.ago(-6))]);
}

#[test]
fn a_node_is_found_by_its_address_or_its_instance() {
    let world = steady().set(WORKER[0], "spec.providerID", "aws:///us-east-1a/i-0abc").set(
        WORKER[0],
        "status.addresses",
        json!([{"type": "InternalIP", "address": "10.0.3.17"}]),
    );
    for asked in ["node/10.0.3.17", "10.0.3.17", "node/i-0abc", "node/aws:///us-east-1a/i-0abc"] {
        assert_eq!(text(&world.ask(asked).0["focus"]["machine"]), name(WORKER[0]), "{asked}");
    }
    assert_says(&world.text(WORKER[0]), &["aws:///us-east-1a/i-0abc", "10.0.3.17"]);
    world.run("node/10.0.3.1").assert_error(&["no Node"]);
    world.run("md/i-0abc").assert_error(&["no MachineDeployment"]);
}

#[test]
fn remediation_tells_a_dead_machine_that_nothing_covers_from_a_working_one() {
    let page = unchecked().silent(WORKER[0], 3_000).text("remediation");
    assert_says(
        &page,
        &[
            "1 Machine not ready, 3 healthy, 1 without a health check",
            "for 2 days. No health check covers",
        ],
    );
    assert!(!unchecked().text("remediation").contains("not ready"));
}

#[test]
fn wide_versions_count_the_systems_of_each_group() {
    let running = |world: World, machine, kernel: &str| {
        world
            .set(machine, "status.nodeInfo.osImage", "Ubuntu 24.04")
            .set(machine, "status.nodeInfo.kernelVersion", kernel)
            .set(machine, "status.nodeInfo.containerRuntimeVersion", "containerd://2.1.4")
    };
    let world = running(running(steady(), WORKER[0], "6.8.0-87"), WORKER[1], "6.8.0-90");
    let words = Vec::from_iter(world.text("versions -o wide").split_whitespace()).join(" ");
    for kernel in ["6.8.0-87", "6.8.0-90"] {
        assert_says(&words, &[&format!("prod-md 1 {kernel} containerd://2.1.4 Ubuntu 24.04")]);
    }
    assert!(!world.text("versions").contains("Ubuntu"));
}
