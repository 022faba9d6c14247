//! What the tool asks a server for, and what it says with fewer rights.

use crate::support::run::{Report, assert_says, eventually, text};
use crate::support::server::Server;
use crate::support::world::*;
use crate::support::{project, providers, write};
use serde_json::json;

/// Gives `reader` the shipped role after `edit`, through `binding`, and waits until the right named
/// by `probe` has followed.
pub fn grant(server: &Server, edit: (&str, &str), binding: &str, (probe, answer): (&str, &str)) {
    let role = std::fs::read_to_string(project("examples/clusterrole.yaml"))
        .unwrap()
        .replace(edit.0, edit.1);
    server.kubectl("apply -f -").input(role).finish().success();
    server
        .kubectl("delete rolebinding,clusterrolebinding reader -n steady --ignore-not-found")
        .finish()
        .success();
    server
        .kubectl(&format!(
            "create {binding} reader --clusterrole capi-explain --user reader -n steady"
        ))
        .finish()
        .success();
    let answers = |words: &str, answer: &str| {
        server.kubectl(&format!("auth can-i list {words} --context reader")).finish().stdout.trim()
            == answer
    };
    eventually("the role to apply", || {
        (answers("clusters.cluster.x-k8s.io -n steady", "yes") && answers(probe, answer))
            .then_some(())
    });
}

pub const UNCHANGED: (&str, &str) = ("\n", "\n");

#[test]
fn the_shipped_role_gives_a_full_report_and_nothing_but_reads_is_sent() {
    let secret = serde_json::json!({"kind": "Secret", "name": "prod-ca", "apiGroup": ""});
    let world = steady().flag_changed().set(WORKER[0], "spec.bootstrap.configRef", secret);
    let server = Server::with(&world);
    grant(&server, UNCHANGED, "clusterrolebinding", ("deployments -A", "yes"));
    let manifests = world.manifests(&[KCP, MD]).set(MD, "spec.replicas", 3).yaml()
        + "---\n{apiVersion: v1, kind: Secret, metadata: {name: a}}";
    let plan = format!("plan -f {}", write(&server.folder, "change.yaml", manifests));
    let requests = server.audit(|| {
        for words in [
            "overview",
            "rollout prod",
            "versions",
            "remediation",
            &plan,
            "plan --to-version v1.34.0",
            "plan --upgrade-capi v1.14.0",
        ] {
            let report = |user: &str| {
                server
                    .tool(&format!(
                        "{words} -A -o json --as {user} --as-group {user} --at {}",
                        world.at
                    ))
                    .finish()
                    .report()
            };
            assert_eq!(report("reader"), report("system:masters"));
            server.tool(&format!("{words} -A --context reader")).finish().success();
        }
        server.tool("snapshot -A --context reader").finish().success();
        server.tool("__complete rollout -A --context reader").arg("").finish().success();
        assert_eq!(server.tool("rollout -A --wait --timeout 2s --context reader").finish().code, 1);
    });
    let verbs: std::collections::BTreeSet<&str> =
        requests.iter().map(|request| text(&request["verb"])).collect();
    assert_eq!(Vec::from_iter(verbs), ["get", "list", "watch"]);
    assert!(requests.iter().all(|request| !text(&request["requestURI"]).contains("secret")));
}

#[test]
fn fewer_rights_are_named_and_lead_to_no_wrong_claim() {
    let server = Server::with(&steady().flag_changed());
    let ask = |words: &str| server.tool(&format!("{words} --context reader")).finish();
    let report = || -> Report { ask("-n steady -o json").report() };
    let can_i = |words: &str| format!("kubectl --context=reader auth can-i {words}");
    ask("-A").assert_error(&[
        "may not list clusters.cluster.x-k8s.io in all namespaces",
        &can_i("list clusters.cluster.x-k8s.io -A"),
    ]);
    let impersonated = server.tool("-n steady --as nobody").finish();
    impersonated
        .assert_error(&["kubectl --as=nobody auth can-i list clusters.cluster.x-k8s.io -n steady"]);

    grant(&server, UNCHANGED, "rolebinding", ("deployments -A", "no"));
    assert_eq!(report().verdicts(), ["outdated: kubeadm-config", "up-to-date"]);
    assert_eq!(report().0["clusterApi"]["controlPlane"]["source"], "object-traces");
    report().assert_finds(
        "unreadable",
        &["deployments.apps", "providers.clusterctl.cluster.x-k8s.io", "--capi-version"],
    );
    report().assert_finds("unreadable", &[&can_i("list deployments.apps -A")]);
    assert_eq!(ask("rollout prod -n steady --fail-on skew").code, 0);

    for (edit, resource, verdicts) in [
        (
            (" bootstrap.cluster.x-k8s.io,", ""),
            "kubeadmconfigs.bootstrap.cluster.x-k8s.io",
            &["unknown: unreadable", "up-to-date"][..],
        ),
        (
            (" machinesets,", ""),
            "machinesets.cluster.x-k8s.io",
            &["outdated: kubeadm-config", "unknown: unreadable"],
        ),
        ((" machines,", ""), "machines.cluster.x-k8s.io", &[]),
    ] {
        grant(&server, edit, "clusterrolebinding", (&format!("{resource} -n steady"), "no"));
        assert_eq!(report().verdicts(), verdicts);
        report().assert_finds(
            "unreadable",
            &[&format!("may not list {resource}"), &can_i(&format!("list {resource} -n steady"))],
        );
        let asked =
            server.program("sh", "-c").arg(text(&report().finding("unreadable")["next"])).finish();
        assert_eq!(asked.stdout, "no\n");
        let gated = ask("rollout -n steady --fail-on outdated");
        assert!(
            gated.code == 2 && !gated.stdout.lines().next().unwrap().contains("up to date"),
            "{gated:?}"
        );
    }

    grant(
        &server,
        ("[list, watch]", "[list]"),
        "clusterrolebinding",
        ("machines.cluster.x-k8s.io -A", "yes"),
    );
    let waited = ask("rollout -A --wait");
    assert!(waited.code == 2 && waited.stderr.contains("needs the right to watch"), "{waited:?}");
    assert_says(&ask("rollout -n steady --wait").stderr, &[&can_i("watch "), " -n steady\n"]);
}

#[test]
fn the_shipped_role_reads_a_cluster_of_each_provider() {
    let gke = providers::hosted(
        "GCPManagedControlPlane",
        json!({"version": "1.35.1"}),
        json!({"version": "1.35.1", "ready": true}),
    );
    let gke = gke.with_pool("GCPManagedMachinePool", "v1.35.1", "v1.35.1-gke.1200000");
    let mut world = steady().with_external_etcd().and(gke.moved("gke", "prod"));
    for name in [providers::RKE2, providers::TALOS, providers::K3S, providers::K0S] {
        let namespace = name.split('-').next().unwrap();
        let cluster =
            providers::settled(name).moved(namespace, "prod").remove("Provider/cluster-api");
        let cluster = cluster.set(providers::MEMBERS[0], "spec.version", "v1.32.3");
        // One server has one version of each kind.
        let core = |kind| format!(r#""apiVersion":"{kind}cluster.x-k8s.io/v1beta"#);
        let cluster = ["", "infrastructure."]
            .iter()
            .fold(cluster, |it, kind| it.replace(&(core(kind) + "1"), &(core(kind) + "2")));
        world.items.extend(cluster.items);
    }
    let server = Server::with(&world);
    grant(&server, UNCHANGED, "clusterrolebinding", ("deployments -A", "yes"));
    let read = |words: &str| {
        server
            .tool(&format!("rollout {words} -o json --context reader --at {}", world.at))
            .finish()
            .report()
    };

    let report = read("-A");
    assert_eq!(report.0["clusterApi"]["providers"].as_array().unwrap().len(), 4);
    assert_eq!(
        report.findings().filter(|finding| finding["code"] == "unreadable").count(),
        0,
        "{:#}",
        report.0
    );
    assert_eq!(report.group("nodes")["verdict"], "up-to-date");
    assert_eq!(report.group("etcd")["desiredReplicas"], 1);
    assert_eq!(report.verdicts(), world.report().verdicts());
    for namespace in ["rke2", "talos", "k3s", "k0s"] {
        assert_eq!(
            read(&format!("prod -n {namespace}")).verdicts(),
            ["outdated: version", "up-to-date"]
        );
    }
}

#[test]
fn an_infrastructure_cluster_is_followed_where_it_may_be_read_and_is_no_gap_elsewhere() {
    let failing = steady().flag_changed().set(
        "DevCluster/prod",
        "status.failureMessage",
        "the network is gone",
    );
    let server = Server::with(&failing);
    let report = || server.tool("-A -o json --context reader").finish().report();
    let probe = "devclusters.infrastructure.cluster.x-k8s.io -A";

    let others = "[kubeadmcontrolplanes, kubeadmconfigs, kubeadmconfigtemplates, devmachines, \
                  devmachinetemplates]";
    grant(&server, (r#"["*"]"#, others), "clusterrolebinding", (probe, "no"));
    assert!(report().findings().all(|it| it["code"] != "unreadable" && it["code"] != "failing"));
    grant(&server, UNCHANGED, "clusterrolebinding", (probe, "yes"));
    report().assert_finds("failing", &["the network is gone"]);

    let waiting = server.tool("rollout -A --wait --context reader").start();
    waiting.stderr.wait_for("outdated");
    server.advance(&failing, &steady());
    assert!(!waiting.finish().success().contains("the network is gone"));
}

#[test]
fn the_shipped_role_reads_the_host_of_a_stuck_metal3_machine() {
    let mut host = providers::object("metal3.io/v1alpha1", "BareMetalHost", "rack-4", json!({}));
    host["status"] = json!({"errorMessage": "the checksum does not match"});
    let instance = format!("DevMachine/{}", name(WORKER[0]));
    let world = steady().remove(CHECK).without_node(WORKER[0], 60).with(host);
    let world = world.annotate(&instance, "metal3.io/BareMetalHost", "steady/rack-4");
    let server = Server::with(&world);
    grant(&server, UNCHANGED, "clusterrolebinding", ("baremetalhosts.metal3.io -A", "yes"));
    let report = server.tool(&format!("-A -o json --context reader --at {}", world.at)).finish();
    report.report().assert_finds("machine-not-ready", &["BareMetalHost rack-4", "checksum"]);
}
