//! What is read only because something is stuck, and the steps that lead into a workload cluster.

use crate::support::run::{Run, assert_says, eventually, text};
use crate::support::server::Server;
use crate::support::world::*;
use serde_json::json;
use std::collections::BTreeSet;

fn resources_read(server: &Server, words: &str) -> Vec<String> {
    let requests =
        server.audit(|| drop(server.tool(words).arg("--context=audited").finish().success()));
    requests.iter().map(|request| text(&request["objectRef"]["resource"]).to_owned()).collect()
}

#[test]
fn the_chain_is_read_for_a_stuck_machine_alone() {
    let (healthy, stuck) = (steady(), steady().rolling_workers().lacking_address(30));
    let server = Server::with(&stuck);
    let overview = format!("-A --at {}", stuck.at);
    let live = server.tool(&format!("{overview} -o json")).finish().report();
    assert_eq!(live, stuck.report());
    let saved = Run::new("--from - -o json")
        .input(server.tool(&format!("snapshot {overview}")).finish().success());
    for report in [live, saved.finish().report()] {
        report
            .assert_finds("machine-not-ready", &["Lease rack-1 reports \"the pool is exhausted\""]);
    }
    assert_says(
        &server.tool("rollout -A --wait --timeout 0 --stall-after 1s").finish().stdout,
        &["prod-md-newer-rqpsz"],
    );

    let when_stuck = BTreeSet::from_iter(resources_read(&server, &overview));
    let only_starting =
        BTreeSet::from_iter(resources_read(&server, &format!("{overview} --stall-after 2h")));
    assert_eq!(Vec::from_iter(when_stuck.difference(&only_starting)), ["devclaims", "leases"]);
    assert!(!when_stuck.contains("secrets") && !when_stuck.contains("configmaps"));

    server.advance(&stuck, &healthy);
    eventually("the Machine to be gone", || {
        server.tool(&overview).finish().success().contains(": healthy").then_some(())
    });
    assert_eq!(resources_read(&server, &overview).len(), 15);
}

#[test]
fn the_extensions_are_read_for_a_hook_that_blocks() {
    let held = steady().upgrade_held_by_hook();
    let server = Server::with(&held);
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let definition = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "extensionconfigs.runtime.cluster.x-k8s.io", "annotations": {"api-approved.kubernetes.io": "unapproved"}},
        "spec": {
            "group": "runtime.cluster.x-k8s.io", "scope": "Cluster", "names": {"kind": "ExtensionConfig", "plural": "extensionconfigs"},
            "versions": [{"name": "v1beta2", "served": true, "storage": true, "schema": schema}],
        },
    });
    server.kubectl("create -f -").input(definition.to_string()).finish().success();
    let extension = json!({
        "apiVersion": "runtime.cluster.x-k8s.io/v1beta2", "kind": "ExtensionConfig", "metadata": {"name": "gate"},
        "status": {"handlers": [{"name": "wait", "requestHook": {"hook": "BeforeClusterUpgrade"}}]},
    });
    eventually("the kind to be served", || {
        (server.kubectl("create -f -").input(extension.to_string()).finish().code == 0)
            .then_some(())
    });
    let saved = server.tool(&format!("snapshot -A --at {}", held.at)).finish().success();
    let live = server.tool(&format!("-A -o json --at {}", held.at));
    for run in [live, Run::new("--from - -o json").input(saved)] {
        run.finish()
            .report()
            .assert_finds("lifecycle-hook", &["ExtensionConfig gate serves the hook"]);
    }
}

/// The one server stands in for the workload cluster too.
#[test]
fn a_step_in_the_workload_cluster_runs_as_it_is_printed() {
    let world = steady().remove(CHECK).condition(
        WORKER[0],
        "NodeReady=False/NodeNotReady",
        "no network",
        60,
    );
    let server = Server::with(&world);
    let secret = format!(
        "-n steady create secret generic prod-kubeconfig --from-file=value={}",
        server.path("kubeconfig").display()
    );
    server.kubectl(&secret).finish().success();
    let name = world.get(WORKER[0])["status"]["nodeRef"]["name"].clone();
    let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}});
    server.kubectl("create -f -").input(node.to_string()).finish().success();
    let report = server.tool(&format!("-A -o json --at {}", world.at)).finish().report();
    let step = server.program("sh", "-c").arg(text(&report.finding("not-ready")["next"]));
    assert_says(&step.finish().success(), &[text(&name), "Unschedulable"]);
}
