//! How the running release is found.

use crate::scripted::{Reply, Scripted};
use crate::support::run::text;
use crate::support::server::plural;
use crate::support::world::*;
use serde_json::{Value, json};

pub fn controller(tag: &str, gates: &str) -> Value {
    let image = format!("mirror.localhost:5000/capi/kubeadm-control-plane-controller:{tag}");
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment",
        "metadata": {"name": "manager", "namespace": "capi", "labels": {"cluster.x-k8s.io/provider": "control-plane-kubeadm"}},
        "spec": {"template": {"spec": {"containers": [{"name": "manager", "image": image, "args": [format!("--feature-gates={gates}")]}]}}},
    })
}

fn crd(generator: &str, stored: &str) -> Value {
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "kubeadmcontrolplanes.controlplane.cluster.x-k8s.io", "annotations": {"controller-gen.kubebuilder.io/version": generator}},
        "spec": {"versions": [{"name": stored, "storage": true}]},
    })
}

fn found(world: &World, flags: &str) -> String {
    let report = world.ask(&format!("rollout {flags}"));
    ["min", "max", "source"]
        .map(|field| text(&report.0["clusterApi"]["controlPlane"][field]))
        .join(" ")
}

/// With no trace of a release later than 1.11.
fn traceless() -> World {
    let world =
        steady().remove("Provider/*").unset("*/*", "metadata.managedFields").unset("*/*", "status");
    world.remove("Machine/*")
}

#[test]
fn each_source_is_used_where_no_better_one_exists() {
    let operator = json!({
        "apiVersion": "operator.cluster.x-k8s.io/v1alpha2", "kind": "ControlPlaneProvider", "metadata": {"name": "kubeadm", "namespace": "capi"},
        "spec": {"version": "v1.14.0"}, "status": {"installedVersion": "v1.13.2"},
    });
    let imaged = steady().with(controller("v1.12.3", ""));
    assert_eq!(found(&imaged, "--capi-version 1.11.4"), "v1.11.4 v1.11.4 flag");
    assert_eq!(found(&imaged, ""), "v1.12.3 v1.12.3 controller-image");
    assert_eq!(imaged.report().0["clusterApi"]["core"]["min"], "v1.14.0");
    assert_eq!(
        found(&steady().with(controller("main-abc", "")).with(operator.clone()), ""),
        "v1.14.0 v1.14.0 provider-inventory"
    );
    assert_eq!(found(&traceless().with(operator), ""), "v1.13.2 v1.13.2 operator");
    assert_eq!(
        found(&traceless().with(crd("v0.19.0", "v1beta2")), ""),
        "v1.12.0 v1.12.11 crd-annotation"
    );
    assert_eq!(
        found(&traceless().with(crd("unheard-of", "v1beta2")), ""),
        "v1.11.0 v1.14.0 crd-versions"
    );
    assert_eq!(found(&traceless(), ""), "v1.11.0 v1.14.0 object-traces");
    assert_eq!(found(&steady().remove("Provider/*"), ""), "v1.14.0 v1.14.0 object-traces");
    assert_eq!(
        found(&steady().v1beta1().remove("Provider/*"), ""),
        "v1.9.0 v1.10.10 object-traces"
    );
    let oldest = steady().v1beta1().remove("Provider/*").unset("*/*", "status.v1beta2");
    assert_eq!(found(&oldest, ""), "v1.8.2 v1.8.12 object-traces");
}

#[test]
fn a_server_that_says_nothing_else_still_tells_its_api_version() {
    let server = Scripted::start(|request| {
        let is_listed = |object: &Value| request.is_for(&plural(text(&object["kind"])));
        Some(Reply::List(traceless().items.into_iter().filter(is_listed).collect(), ""))
    });
    let expected = json!({"min": "v1.11.0", "max": "v1.14.0", "source": "api-discovery"});
    assert_eq!(
        server.tool("versions -o json").finish().report().0["clusterApi"]["controlPlane"],
        expected
    );
}

#[test]
fn a_later_release_gets_the_newest_rules_and_a_notice() {
    let report = steady().flag_changed().release("v1.17.1").report();
    assert_eq!(report.verdict(CP[0]), "outdated: kubeadm-config");
    report.assert_finds("unknown-release", &["v1.17.1", "v1.14.0"]);
}
