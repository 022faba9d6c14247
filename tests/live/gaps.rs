//! A server that is starting, and the commands that a report suggests for what it did not see.

use crate::support::run::{Run, assert_says, eventually, text};
use crate::support::server::Server;
use crate::support::world::*;
use serde_json::json;
use std::sync::atomic::{AtomicBool, Ordering};

const RESTARTS: usize = 3;

/// Ends the runs also when the test fails.
struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[test]
fn nothing_passes_on_an_outdated_cluster_while_the_server_restarts() {
    let mut server = Server::with(&steady().flag_changed());
    let (kubeconfig, is_over) = (server.path("kubeconfig"), AtomicBool::new(false));
    let run = |words: &str| Run::new(words).env("KUBECONFIG", &kubeconfig);
    let again_and_again = |words: &str| {
        let mut codes = Vec::new();
        while !is_over.load(Ordering::Relaxed) {
            let outcome = run(words).finish();
            assert!(matches!(outcome.code, 1 | 2), "{words}: {outcome:?}");
            codes.push(outcome.code);
        }
        codes
    };
    let mut throughout = run("rollout -A --wait").start();
    throughout.stderr.wait_for("3 Machines outdated");
    std::thread::scope(|scope| {
        let commands = [
            "-A --fail-on outdated",
            "rollout prod -n steady --fail-on outdated",
            "rollout -A --wait --timeout 0",
            "rollout -A --wait --timeout 3s",
        ];
        let runs = commands.map(|words| scope.spawn(move || again_and_again(words)));
        let stop = Stop(&is_over);
        for _ in 0..RESTARTS {
            server.stop();
            server.start();
            eventually("the gate to trip", || (run(commands[0]).finish().code == 1).then_some(()));
        }
        drop(stop);
        let codes = runs.map(|run| run.join().unwrap());
        assert!(codes.iter().all(|codes| codes.len() > 1) && codes[0].contains(&2), "{codes:?}");
    });
    assert!(throughout.is_running());
}

#[test]
fn wait_outlasts_a_server_that_is_down_when_it_starts() {
    let mut server = Server::with(&steady());
    server.stop();
    let waiting = server.tool("rollout prod -n steady --wait").start();
    waiting.stderr.wait_for("Connecting: cannot reach");
    server.start();
    assert_says(&waiting.finish().success(), &["up to date"]);
}

#[test]
fn the_suggested_export_gives_the_report_of_the_server() {
    let world = steady().flag_changed();
    let partial = world.clone().remove("KubeadmConfig/*").report();
    let export = text(&partial.finding("unreadable")["next"]);
    let server = Server::with(&world);
    let check = |source: &str| {
        let words = format!("-A -o json --at {}", world.at);
        let exported = server.program("sh", "-c").arg(export).finish().success();
        let report = Run::new(&format!("{words} --from -")).input(exported).finish().report();
        assert_eq!(report.0["clusterApi"]["core"]["source"], source);
        assert_eq!(report, server.tool(&words).finish().report());
    };
    check("provider-inventory");

    server.undefine("providers.clusterctl.cluster.x-k8s.io");
    server.undefine("machinepools.cluster.x-k8s.io");
    for (provider, image) in
        [("cluster-api", "cluster-api"), ("control-plane-kubeadm", "kubeadm-control-plane")]
    {
        let labels = json!({"cluster.x-k8s.io/provider": provider});
        let pod = json!({"containers": [{"name": "manager", "image": format!("{image}-controller:v1.14.0")}]});
        let controller = json!({
            "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": provider, "labels": labels},
            "spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}},
        });
        server.kubectl("create -n steady -f -").input(controller.to_string()).finish().success();
    }
    check("controller-image");
}
