//! `rollout --wait` where a provider's status is all that tells of its work.

use crate::rights::{UNCHANGED, grant};
use crate::support::distributions::*;
use crate::support::providers::PLANE;
use crate::support::run::assert_says;
use crate::support::server::Server;
use crate::support::world::*;

const WAIT: &str = "rollout prod -n steady --wait --context reader";

fn with_example_role(world: &World) -> Server {
    let server = Server::with(world);
    grant(&server, UNCHANGED, "clusterrolebinding", ("deployments -A", "yes"));
    server
}

#[test]
fn it_waits_through_an_upgrade_by_rancher() {
    // Rancher's own kinds stand in for the recording's, so that the role has to grant them.
    let settled = rancher()
        .replace("infrastructure.cluster.x-k8s.io", "rke-machine.cattle.io")
        .replace("bootstrap.cluster.x-k8s.io", "rke.cattle.io")
        .replace("KubeadmConfig", "RKEBootstrap");
    let edited = settled.set(RANCHER, "spec.kubernetesVersion", NEW_BUILD);
    let server = with_example_role(&edited);
    let mut waiting = server.tool(WAIT).start();
    waiting.stderr.wait_for("3 Machines outdated");

    let failed = edited.raised().condition(CP[0], "PlanApplied=False/Error", "exit status 1", 0);
    server.store(&failed.items);
    waiting.stderr.wait_for("Rancher's plan has failed");

    let upgraded = (failed.without_condition(CP[0], "PlanApplied"))
        .configured("Machine/*", NEW_BUILD)
        .planner_waits("waiting for probes");
    server.store(&upgraded.items);
    waiting.stderr.wait_for("Ready=Unknown (waiting for probes)");
    assert_ne!(server.tool(&format!("{WAIT} --timeout 3s")).finish().code, 0);
    assert!(waiting.is_running());

    server.store(&upgraded.planner_finished().items);
    let outcome = waiting.finish();
    assert_says(&outcome.stderr, &["Ready=True, its spec is applied", "Finished"]);
    assert_says(&outcome.success(), &["5 Machines up to date"]);
}

#[test]
fn it_waits_for_a_made_up_provider_until_a_condition_says_that_it_is_over() {
    let server = with_example_role(&made_up());
    let mut waiting = server.tool(WAIT).start();
    waiting.stderr.wait_for("says only that it is ready");

    let busy = made_up().condition(PLANE, "Ready=True/Ready", "", 0).condition(
        PLANE,
        "NodesProgressing=True/Rolling",
        "1 of 3",
        0,
    );
    server.store(&busy.items);
    waiting.stderr.wait_for("NodesProgressing=True (1 of 3)");
    assert_ne!(server.tool(&format!("{WAIT} --timeout 3s")).finish().code, 0);
    assert!(waiting.is_running());

    server.store(&busy.condition(PLANE, "NodesProgressing=False/Done", "", 0).items);
    let outcome = waiting.finish();
    assert_says(&outcome.stderr, &["status shows that it has finished: Ready=True", "Finished"]);
    outcome.success();
}
