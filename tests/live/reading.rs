//! A live cluster gives the report that its objects give from a file, at a cost that does not grow
//! with the fleet.

use crate::support::run::{Run, assert_says, text};
use crate::support::server::{Server, free_port};
use crate::support::world::*;
use crate::support::write;
use serde_json::json;

fn assert_same_as_files(server: &Server, world: &World, words: &str) {
    assert_eq!(
        server.tool(&format!("{words} --at {}", world.at)).finish().success(),
        world.text(words),
        "{words}"
    );
}

fn assert_reads_as_files(world: World) -> Server {
    let server = Server::with(&world);
    let change = write(
        &server.folder,
        "change.yaml",
        world.manifests(&[KCP]).set(KCP, "spec.version", "v1.33.1").yaml(),
    );
    for command in [
        "overview -A",
        "rollout prod -n steady",
        "versions -A",
        "remediation -n steady",
        "-A -l env=live",
        "plan --upgrade-capi v1.14.0",
    ] {
        assert_same_as_files(&server, &world, &format!("{command} -o json"));
    }
    assert_same_as_files(&server, &world, &format!("plan -f {change} -o json"));
    assert_same_as_files(&server, &world, "rollout prod -A");
    server
}

#[test]
fn v1beta2_objects() {
    let world = steady()
        .outdated()
        .label(CLUSTER, "env", "live")
        .and(steady().moved("steady", "test"))
        .and(steady().moved("other", "prod"));
    let server = assert_reads_as_files(world);
    server.tool("rollout prdo -n steady").finish().assert_error(&["did you mean prod"]);
    server
        .tool("rollout test")
        .finish()
        .assert_error(&["in namespace default", "test (-n steady)"]);

    let snapshot = server.tool("snapshot -A").finish().success();
    let (saved, live) = (
        Run::new("--from - -o json").input(snapshot.clone()).finish().report(),
        server.tool("-A -o json").finish().report(),
    );
    assert_eq!(
        (saved.verdicts(), saved.codes("warning")),
        (live.verdicts(), live.codes("warning"))
    );
    let refusal = server.kubectl("apply -f -").input(snapshot).finish();
    assert_ne!(refusal.code, 0);
    assert_says(&refusal.stderr, &["CapiExplainSnapshot"]);

    // The command that a report suggests exports all that it needs.
    let lacking = Run::new("--from - -o json").input(
        server.kubectl("get clusters,kubeadmcontrolplanes,machines -A -o yaml").finish().success(),
    );
    let export = server
        .program("sh", "-c")
        .arg(text(&lacking.finish().report().finding("unreadable")["next"]));
    let exported = Run::new("--from - -o json").input(export.finish().success()).finish().report();
    assert_eq!(exported.verdicts(), live.verdicts());
}

#[test]
fn v1beta1_objects() {
    assert_reads_as_files(steady().outdated().label(CLUSTER, "env", "live").v1beta1());
}

#[test]
fn a_filtered_read_finds_what_lacks_the_clusters_label() {
    let unlabelled =
        [KCP, MD, CHECK, SET, CP[1], "KubeadmConfig/prod-cp-2f7qb", "DevMachine/prod-cp-qcgc8"];
    let strip = |object: &mut serde_json::Value| {
        drop(
            object["metadata"]["labels"]
                .as_object_mut()
                .unwrap()
                .remove("cluster.x-k8s.io/cluster-name"),
        )
    };
    let world = unlabelled
        .iter()
        .fold(steady().outdated(), |world, object| world.edit(object, strip))
        .and(steady().moved("steady", "test"));
    let server = Server::with(&world);
    let requests = server.audit(|| {
        assert_same_as_files(&server, &world, "rollout prod -n steady --context audited -o json")
    });
    let of_machines =
        requests.iter().filter(|request| request["objectRef"]["resource"] == "machines");
    assert!(
        of_machines.clone().count() > 0
            && of_machines
                .clone()
                .all(|request| text(&request["requestURI"]).contains("labelSelector"))
    );
    let all =
        server.tool(&format!("rollout -n steady -o json --at {}", world.at)).finish().report();
    assert_eq!(all.0["clusters"][0], world.ask("rollout prod").0["clusters"][0]);
}

#[test]
fn two_clusters_cost_as_many_requests_as_fifty() {
    let cluster =
        |at: usize| steady().outdated().moved(&format!("team-{}", at % 10), &format!("site{at}"));
    let server = Server::with(&cluster(0).and(cluster(1)));
    let count = |clusters: usize| {
        let has_all =
            || server.tool("-A -o json").finish().report().verdicts().len() == 2 * clusters;
        crate::support::run::eventually("the server to have them all", || has_all().then_some(()));
        ["-A", "versions -A", "rollout site1 -n team-1"].map(|words| {
            server
                .audit(|| drop(server.tool(words).arg("--context=audited").finish().success()))
                .len()
        })
    };
    let for_two = count(2);
    (2..50).for_each(|at| server.store(&cluster(at).items));
    assert_eq!(count(50), for_two);
    assert_eq!(for_two, [15, 9, 30]);
}

#[test]
fn a_server_says_whether_it_has_cluster_api_and_which_fields_exist() {
    let mut server = Server::empty();
    server.tool("").finish().assert_error(&["does not serve Cluster API"]);
    let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let spec = json!({"clusterName": {"type": "string"}, "replicas": {"type": "integer"}, "rollout": open, "selector": open, "template": open});
    let schema = json!({"type": "object", "properties": {"spec": {"type": "object", "properties": spec}, "status": open}});
    server.define("cluster.x-k8s.io/v1beta2", "MachineDeployment", schema);
    server.store(&steady().items);
    server.serve_kinds_of(&steady());
    let misspelt = steady().manifests(&[MD]).set(MD, "spec.replica", 9).yaml();
    server
        .tool("plan -f - -o json")
        .input(misspelt)
        .finish()
        .report()
        .assert_finds("unknown-field", &["spec.replica (is replicas meant?)"]);
}

/// One object in an old version keeps the server's cache of its kind from starting. Watches are then
/// refused, while other namespaces can still be listed.
#[test]
fn wait_is_gentle_with_a_server_whose_conversion_webhook_is_down() {
    let world = steady();
    let mut server = Server::with(&world);
    let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let old_version = json!({
        "name": "v1beta1", "served": true, "storage": false, "schema": {"openAPIV3Schema": schema},
    });
    let webhook = json!({
        "conversionReviewVersions": ["v1"],
        "clientConfig": {"url": format!("https://127.0.0.1:{}", free_port())},
    });
    let conversion = json!({"strategy": "Webhook", "webhook": webhook});
    let patch = json!([
        {"op": "add", "path": "/spec/versions/-", "value": old_version},
        {"op": "add", "path": "/spec/conversion", "value": conversion},
    ]);
    let patching = "patch crd kubeadmconfigs.bootstrap.cluster.x-k8s.io --type json -p";
    server.kubectl(patching).arg(patch.to_string()).finish().success();
    server.stop();
    server.store(&[json!({
        "apiVersion": "bootstrap.cluster.x-k8s.io/v1beta1", "kind": "KubeadmConfig",
        "metadata": {"namespace": "elsewhere", "name": "old"},
    })]);
    server.start();
    server.tool("rollout -n steady --wait --timeout 2m").finish().success();

    let requests = server.audit(|| {
        let waiting = "rollout -n steady --wait --for-version 1.99.0 --timeout 20s";
        let outcome = server.tool(waiting).arg("--context=audited").finish();
        assert_says(&outcome.stderr, &["Cannot watch kubeadmconfigs", "the server answers"]);
    });
    let count = |resource: &str| {
        requests.iter().filter(|request| request["objectRef"]["resource"] == resource).count()
    };
    println!("{} requests, {} for kubeadmconfigs", requests.len(), count("kubeadmconfigs"));
    // A list and a watch at the start, and again after 1, 3, 7 and 15 seconds.
    assert!((4..=10).contains(&count("kubeadmconfigs")), "{requests:#?}");
    assert_eq!(count("machines"), 2);
}
