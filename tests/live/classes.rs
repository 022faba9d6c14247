//! A class and its templates, read from a server.

use crate::support::class::*;
use crate::support::run::Run;
use crate::support::server::Server;
use crate::support::world::*;
use crate::support::write;
use serde_json::json;

#[test]
fn a_class_in_another_namespace_is_read_rendered_and_saved() {
    let shared = [CLASS, CONTROL_PLANE_TEMPLATE, "*/class-*"];
    let world =
        shared.iter().fold(rendered(), |world, it| world.set(it, "metadata.namespace", "catalog"));
    let world = world.set(CLUSTER, "spec.topology.classRef.namespace", "catalog");
    let server = Server::with(&world);
    let file = |name: &str, manifests: World| write(&server.folder, name, manifests.yaml());
    let variable = file("cluster.yaml", world.manifests(&[CLUSTER]).set(CLUSTER, BOOT_TIME, "5s"));
    let patch = "spec.patches.0.definitions.0.jsonPatches.0.valueFrom";
    let class =
        file("class.yaml", world.manifests(&[CLASS]).set(CLASS, patch, json!({"template": "9s"})));
    let snapshot = server.tool("snapshot prod -n steady").finish().success();

    // A snapshot masks the control plane's patch, whose Go template has literals.
    let saved = Run::new(&format!("plan --from - -f {variable} -o json")).input(snapshot);
    for (run, control_plane) in [
        (server.tool(&format!("plan -f {variable} -o json")), "up-to-date"),
        (server.tool(&format!("plan prod -n steady -f {variable} -o json")), "up-to-date"),
        (server.tool(&format!("plan -f {class} -o json")), "up-to-date"),
        (saved, "unknown: not-predicted"),
    ] {
        let report = run.finish().report();
        assert_eq!(report.verdicts(), [control_plane, "outdated: infrastructure-template"]);
        assert_eq!(report.changes(WORKER[0])[1]["via"]["patches"], json!(["boot"]));
    }
}

#[test]
fn a_field_that_a_patch_stops_writing_comes_back_as_the_default_of_its_crd() {
    let open = |name: &str, schema| json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": {name: schema}});
    let tenancy = open("tenancy", json!({"type": "string", "default": "shared"}));
    let schema = open("spec", open("template", open("spec", tenancy)));
    for (written, replaced) in [("shared", 0), ("dedicated", 2)] {
        let world = rendered()
            .patch("own", MACHINE_TEMPLATE, "tenancy", json!({"template": written}))
            .set("DevMachineTemplate/prod-md-1", "spec.template.spec.tenancy", written);
        let mut server = Server::empty();
        server.store(&world.items);
        let api_version = "infrastructure.cluster.x-k8s.io/v1beta2";
        server.define(api_version, "DevMachineTemplate", schema.clone());
        server.serve_kinds_of(&world);

        let class = write(&server.folder, "class.yaml", rendered().manifests(&[CLASS]).yaml());
        let report = server.tool(&format!("plan -f {class} -o json")).finish().report();
        assert_eq!([&report.0["plan"]["replaced"], &report.0["plan"]["unknown"]], [replaced, 0]);
    }
}
