//! Objects that leave the manifests: `--base`, `--prune` and `--fail-on removed`.

use crate::support::git_ops::*;
use crate::support::providers::{PLANE, hosted};
use crate::support::run::{Report, assert_says, each, text};
use crate::support::world::*;
use serde_json::json;

const FLUX: &str = "kustomize.toolkit.fluxcd.io/name";

fn deleted(report: &Report) -> Vec<&str> {
    each(&report.0["plan"], "deletedObjects").map(text).collect()
}

fn removed(base: &World, next: &World) -> (u64, i32) {
    (
        base.change_to(next).0["plan"]["deleted"].as_u64().unwrap(),
        base.run_change_to(next, "--fail-on removed").code,
    )
}

/// Every object has the label, as controllers copy it to what they make.
fn kept_by(name: &str, world: World) -> World {
    world.label("*/prod*", FLUX, name)
}

#[test]
fn what_leaves_the_manifests_takes_its_machines_with_it() {
    let base = repository();
    assert_eq!(removed(&base, &repository().remove(MD)), (2, 1));
    assert_eq!(removed(&base, &repository().remove(CLUSTER)), (5, 1));
    assert_eq!(removed(&base, &World { items: Vec::new(), ..steady() }), (5, 1));
    assert_eq!(removed(&base, &repository().remove(CHECK)), (0, 0));
    assert_eq!(removed(&base, &repository().set(MD, "spec.replicas", 0)), (0, 0));
    assert_eq!(
        removed(&repository().set(MD, "spec.replicas", 0), &repository().remove(MD)),
        (0, 0)
    );

    let report = base.change_to(&repository().remove(MD).remove(BOOTSTRAP).remove(INFRASTRUCTURE));
    assert_eq!(
        (report.edits(), report.codes("blocker")),
        (vec!["metadata.name: delete".to_owned()], vec![])
    );
    assert_eq!(
        (deleted(&report).len(), &report.group(MD)["edits"][0]["file"]),
        (3, &json!("old/nested/all.yaml"))
    );
}

#[test]
fn a_renamed_group_is_one_deleted_and_one_made() {
    let report = repository().change_to(&repository().set(MD, "metadata.name", "renamed"));
    let totals = ["deleted", "added", "replaced"].map(|field| report.0["plan"][field].clone());
    assert_eq!(
        (totals, &report.group("renamed")["plan"]["new"]),
        ([json!(2), json!(2), json!(0)], &json!(true))
    );
}

#[test]
fn a_renamed_control_plane_is_removed_although_it_has_no_machines() {
    let eks = hosted("AWSManagedControlPlane", json!({"version": "v1.34.0"}), json!({}));
    let base = eks.manifests(&["*/*"]);
    let renamed = base.clone().replace("prod-cp", "renamed");
    assert_eq!(removed(&base, &renamed), (0, 1));
    let page = base.run_change_to(&renamed, "").stdout;
    assert!(page.contains("AWSManagedControlPlane renamed: would be created"), "{page}");
    assert!(!page.contains("spec.replicas"), "{page}");
    assert_eq!(deleted(&base.change_to(&renamed)), ["AWSManagedControlPlane steady/prod-cp"]);
    assert_eq!(removed(&base, &base.clone().set(PLANE, "spec.version", "v1.35.0")), (0, 0));
}

#[test]
fn a_template_may_go_once_nothing_uses_it() {
    let report = repository().change_to(&repository().remove(INFRASTRUCTURE));
    report.assert_finds(
        "template-missing",
        &["prod-md-1 would be deleted while MachineDeployment prod-md uses it"],
    );
    assert_eq!(
        repository().run_change_to(&repository().remove(INFRASTRUCTURE), "--fail-on blocker").code,
        1
    );
    let rotated = repository().change_to(&repository().replace("prod-md-1", "prod-md-2"));
    assert_eq!((rotated.codes("blocker"), deleted(&rotated).len()), (vec![], 2));
}

#[test]
fn a_class_in_use_is_not_deleted() {
    let base = steady()
        .topology("v1.32.3")
        .manifests(&[CLUSTER, CLASS])
        .unset(CLUSTER, "spec.controlPlaneRef");
    assert_eq!(base.run_change_to(&base.clone().remove(CLASS), "--fail-on refused").code, 1);
}

#[test]
fn a_topology_deletes_the_workers_whose_entry_leaves_it() {
    let live = steady().topology("v1.32.3");
    let base = live.manifests(&[CLUSTER]).unset(CLUSTER, "spec.controlPlaneRef");
    for next in [
        base.clone().set(CLUSTER, "spec.topology.workers.machineDeployments", json!([])),
        base.clone().unset(CLUSTER, "spec.topology.workers"),
    ] {
        assert_eq!(removed(&base, &next), (2, 1));
        assert_eq!(live.run_plan(&next, "--fail-on removed").code, 1);
    }
}

#[test]
fn each_applier_has_a_mark_that_keeps_an_object() {
    for (key, value) in [
        ("helm.sh/resource-policy", "keep"),
        ("kustomize.toolkit.fluxcd.io/prune", "disabled"),
        ("argocd.argoproj.io/sync-options", "ServerSideApply=true, Prune=false"),
    ] {
        let (base, next) = (repository().annotate(MD, key, value), repository().remove(MD));
        assert_eq!(removed(&base, &next), (0, 0));
        base.change_to(&next).assert_finds("not-applied", &["prod-md", key]);
    }
    let for_helm = kept_by("fleet", steady()).annotate(MD, "helm.sh/resource-policy", "keep");
    assert_eq!(for_helm.run_plan(&repository().remove(MD), "--prune --fail-on removed").code, 1);
}

#[test]
fn prune_takes_only_what_the_same_owner_applied() {
    let (same, other) = (
        kept_by("fleet", steady().moved("second", "prod")),
        kept_by("other", steady().moved("third", "prod")),
    );
    let pruned = |world: &World, next: &World| {
        deleted(&world.run_plan(next, "--prune -o json").report()).join(", ")
    };
    let world = kept_by("fleet", steady()).and(other);
    assert_eq!(pruned(&world, &repository()), "");
    assert_eq!(pruned(&world, &repository().remove(MD)), "MachineDeployment steady/prod-md");
    assert_eq!(world.plan(&repository().remove(MD)).0["plan"]["deleted"], 0);
    let printed = world.and(same).run_plan(&repository(), "--prune").success();
    assert_says(
        &printed,
        &[
            "1 Cluster would be deleted",
            "Cluster second/prod: would be deleted",
            "Flux Kustomization fleet",
        ],
    );
}

#[test]
fn prune_is_refused_where_the_owner_cannot_be_told() {
    steady()
        .run_plan(&repository(), "--prune")
        .assert_error(&["no object of these manifests names"]);
    let split = kept_by("fleet", steady()).label(MD, FLUX, "workers");
    split
        .run_plan(&repository(), "--prune")
        .assert_error(&["Flux Kustomization fleet and Flux Kustomization workers"]);
    let unexpanded = repository().set(MD, "metadata.name", "${NAME}");
    kept_by("fleet", steady()).run_plan(&unexpanded, "--prune").assert_error(&["not yet expanded"]);
}
