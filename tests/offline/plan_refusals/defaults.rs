//! What the server fills in, leaves out and converts, before a plan compares anything.

use crate::plan_files::counts;
use crate::support::class::*;
use crate::support::git_ops::*;
use crate::support::providers::{INVENTORY, K3S, OLD_RKE2, PLANE, TALOS, settled};
use crate::support::world::*;
use serde_json::json;

const CLASS_IN_GIT: [&str; 4] = [CLUSTER, CLASS, CONTROL_PLANE_TEMPLATE, "*/class-*"];

#[test]
fn dropped_replicas_become_one_unless_an_autoscaler_has_the_group() {
    let removed = |base: World| {
        let base = base.set(MD, "spec.replicas", 12);
        base.change_to(&base.clone().unset(MD, "spec.replicas")).0["plan"]["removed"].clone()
    };
    assert_eq!(removed(repository()), 11);
    let size = "cluster.x-k8s.io/cluster-api-autoscaler-node-group";
    let autoscaled = repository().annotate(MD, &format!("{size}-min-size"), "2").annotate(
        MD,
        &format!("{size}-max-size"),
        "20",
    );
    assert_eq!(removed(autoscaled), 0);
}

/// The same class in the layout of v1beta1. It names its templates as before.
fn with_v1beta1_class(world: World) -> World {
    world.edit(CLASS, |class| {
        class["apiVersion"] = "cluster.x-k8s.io/v1beta1".into();
        let worker = "workers.machineDeployments.0";
        for (new, old) in [
            ("controlPlane", "controlPlane"),
            ("controlPlane.machineInfrastructure", "controlPlane.machineInfrastructure"),
            (&format!("{worker}.bootstrap"), &format!("{worker}.template.bootstrap")),
            (&format!("{worker}.infrastructure"), &format!("{worker}.template.infrastructure")),
        ] {
            let reference = take(class, &format!("spec.{new}.templateRef")).unwrap();
            if new != old {
                take(class, &format!("spec.{new}"));
            }
            *place(class, &format!("spec.{old}.ref")) = reference;
        }
    })
}

#[test]
fn a_class_that_moves_to_v1beta2_is_compared_like_any_other() {
    let new = rendered().manifests(&CLASS_IN_GIT);
    let old = with_v1beta1_class(new.clone());
    assert_eq!(old.change_to(&new).edits(), [""; 0]);
    assert_eq!(rendered().plan(&old).edits(), [""; 0]);

    let slower = json!({"template": "9s"});
    let edited = new.set(CLASS, "spec.patches.0.definitions.0.jsonPatches.0.valueFrom", slower);
    assert_eq!(counts(&old.change_to(&edited)), [2, 0, 0]);
}

#[test]
fn a_patch_can_add_to_a_struct_that_only_v1beta1_stores_empty() {
    let plan = |api: &str| {
        let api_version = format!("controlplane.cluster.x-k8s.io/{api}");
        let config = json!({"clusterConfiguration": {"imageRepository": "registry.example"}});
        let base = (rendered().manifests(&CLASS_IN_GIT))
            .set(CONTROL_PLANE_TEMPLATE, "spec.template.spec.kubeadmConfigSpec", config)
            .set(CLASS, "spec.patches.1.definitions.0.jsonPatches", json!([]));
        let names = json!({"template": "[api.example]"});
        let path = "kubeadmConfigSpec/clusterConfiguration/apiServer/certSANs";
        let next = base.clone().patch("names", CONTROL_PLANE_TEMPLATE, path, names);
        let [base, next] = [base, next]
            .map(|it| it.replace("controlplane.cluster.x-k8s.io/v1beta2", &api_version));
        base.change_to(&next)
    };
    assert_eq!(counts(&plan("v1beta1")), [3, 0, 0]);
    plan("v1beta2").assert_finds("unrenderable", &["patch names"]);
}

#[test]
fn an_empty_list_is_kept_or_dropped_by_the_providers_release() {
    for (set, release, field, is_kept) in [
        (OLD_RKE2, "v0.19.0", "spec.files", false),
        (OLD_RKE2, "v0.20.0", "spec.files", true),
        (OLD_RKE2, "v0.20.1", "spec.files", false),
        (TALOS, "v0.5.8", "spec.controlPlaneConfig.controlplane.configPatches", false),
        (TALOS, "v0.5.9", "spec.controlPlaneConfig.controlplane.configPatches", true),
        (K3S, "v0.2.1", "spec.kthreesConfigSpec.files", false),
        (K3S, "v0.3.0", "spec.kthreesConfigSpec.files", true),
    ] {
        let world = settled(set).set(INVENTORY, "version", release);
        let report = world.plan(&world.manifests(&[PLANE]).set(PLANE, field, json!([])));
        assert_eq!(report.codes("error").contains(&"rollout-loop"), is_kept, "{set} {release}");
    }
}

#[test]
fn a_field_that_a_patch_stops_writing_comes_back_as_its_crds_default() {
    let nested = |name: &str, schema| json!({"type": "object", "properties": {name: schema}});
    let spec = json!({"x-kubernetes-preserve-unknown-fields": true, "properties": {
        "tenancy": {"type": "string", "default": "shared"},
    }});
    let schema = nested("spec", nested("template", nested("spec", spec)));
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "devmachinetemplates.infrastructure.cluster.x-k8s.io"},
        "spec": {"versions": [{"name": "v1beta2", "schema": {"openAPIV3Schema": schema}}]},
    });
    let next = rendered().manifests(&CLASS_IN_GIT).with(crd);
    let replaced = |written: &str| {
        let base =
            next.clone().patch("own", MACHINE_TEMPLATE, "tenancy", json!({"template": written}));
        counts(&base.change_to(&next))
    };
    assert_eq!(["shared", "dedicated"].map(replaced), [[0, 0, 0], [2, 0, 0]]);

    let written_out = next.clone().set(MACHINE_TEMPLATE, "spec.template.spec.tenancy", "shared");
    assert_eq!(next.change_to(&written_out).edits(), [""; 0]);
}
