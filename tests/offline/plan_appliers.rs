//! What each applier keeps, drops and undoes. `tests/live` has the real kubectl and Helm.

use crate::support::git_ops::*;
use crate::support::run::{Report, assert_says};
use crate::support::world::*;
use serde_json::{Value, json};

const COMMANDS: &str = "spec.kubeadmConfigSpec.preKubeadmCommands";
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const FLUX_SSA: &str = "kustomize.toolkit.fluxcd.io/ssa";

/// A field manager, its operation, and the annotation or label that it stamps.
type Applier = (&'static str, &'static str, &'static str);

const FLUX: Applier = ("kustomize-controller", "Apply", "kustomize.toolkit.fluxcd.io/name");
const HELM_3: Applier = ("helm", "Update", "meta.helm.sh/release-name");
const ARGO_CD: Applier = ("argocd-controller", "Apply", "argocd.argoproj.io/tracking-id");
const ARGO_OPTIONS: &str = "argocd.argoproj.io/sync-options";
const ARGO_HOOK: &str = "argocd.argoproj.io/hook";
const ALL: [Applier; 8] = [
    FLUX,
    HELM_3,
    ("helm", "Apply", "meta.helm.sh/release-name"),
    ("terraform-provider-helm", "Update", "meta.helm.sh/release-name"),
    ("helm-controller", "Update", "helm.toolkit.fluxcd.io/name"),
    ("helm-controller", "Apply", "helm.toolkit.fluxcd.io/name"),
    ("argocd-controller", "Update", "argocd.argoproj.io/tracking-id"),
    ARGO_CD,
];

fn applied_by((manager, operation, stamp): Applier, object: &str) -> World {
    let place = if stamp.contains("fluxcd") { "labels" } else { "annotations" };
    steady().edit(object, |object| {
        object["metadata"][place][stamp] = "fleet".into();
        let entry = &mut object["metadata"]["managedFields"][0];
        (entry["manager"], entry["operation"]) = (manager.into(), operation.into());
        entry["fieldsV1"]["f:metadata"][format!("f:{place}")][format!("f:{stamp}")] = json!({});
    })
}

/// `manager` has since become the owner of the control plane's commands.
fn edited_by(manager: &str, world: World) -> World {
    let fields = json!({"f:spec": {"f:kubeadmConfigSpec": {"f:preKubeadmCommands": {}}}});
    let entry = json!({"manager": manager, "operation": "Update", "apiVersion": world.get(KCP)["apiVersion"], "fieldsV1": fields});
    (world.unset(
        KCP,
        "metadata.managedFields.0.fieldsV1.f:spec.f:kubeadmConfigSpec.f:preKubeadmCommands",
    ))
    .set(KCP, "metadata.managedFields.+", entry)
}

fn control_plane() -> World {
    steady().manifests(&[KCP])
}

fn verdict(report: Report) -> String {
    report.verdict(CP[1])
}

#[test]
fn an_unchanged_manifest_plans_nothing_and_a_dropped_field_goes() {
    for applier in ALL {
        let world = applied_by(applier, KCP);
        assert_eq!(
            world.run_plan(&control_plane(), EVERY_GATE).success().lines().count(),
            1,
            "{applier:?}"
        );
        let dropped = world.plan(&control_plane().unset(KCP, COMMANDS));
        assert!(
            dropped.edits().iter().all(|edit| edit.starts_with(COMMANDS)),
            "{applier:?}: {:?}",
            dropped.edits()
        );
        assert_eq!(verdict(dropped), "outdated: kubeadm-config", "{applier:?}");
    }
}

#[test]
fn flux_undoes_kubectl_unless_it_is_told_not_to() {
    let (in_git, hot_fix) =
        (control_plane().unset(KCP, COMMANDS), edited_by("kubectl-edit", applied_by(FLUX, KCP)));
    assert_eq!(verdict(hot_fix.plan(&in_git)), "outdated: kubeadm-config");
    assert_eq!(verdict(edited_by("k9s", applied_by(FLUX, KCP)).plan(&in_git)), "up-to-date");
    assert_eq!(
        verdict(hot_fix.plan(&in_git.clone().annotate(KCP, FLUX_SSA, "Merge"))),
        "up-to-date"
    );
    let ignored =
        hot_fix.plan(&in_git.annotate(KCP, FLUX_SSA, "IfNotPresent").set(KCP, API_FLAG, "90"));
    ignored.assert_finds("not-applied", &[FLUX_SSA]);
    assert_eq!(verdict(ignored), "up-to-date");
}

#[test]
fn flux_makes_anew_what_it_is_told_to_force() {
    let forced = |object, path, value| {
        let manifests = steady().manifests(&[object]).annotate(
            object,
            "kustomize.toolkit.fluxcd.io/force",
            "enabled",
        );
        let outcome =
            |gate| steady().run_plan(&manifests.clone().set(object, path, value), gate).code;
        ["--fail-on refused", "--fail-on removed"].map(outcome)
    };
    assert_eq!(forced(INFRASTRUCTURE, "spec.template.spec.size", "large"), [0, 0]);
    assert_eq!(
        forced(KCP, "spec.kubeadmConfigSpec.clusterConfiguration.certificatesDir", "/pki"),
        [0, 1]
    );
    assert_eq!(forced(KCP, "spec.version", "v1.34.1"), [0, 1]);
    assert_eq!(forced(KCP, "spec.version", "v1.33.1"), [0, 0]);
}

#[test]
fn flux_reads_if_not_present_on_the_manifest_and_its_other_marks_on_both_sides() {
    let raised = control_plane().set(KCP, "spec.version", "v1.33.1");
    let stored_with = |value| applied_by(FLUX, KCP).annotate(KCP, FLUX_SSA, value);
    assert_eq!(verdict(stored_with("IfNotPresent").plan(&raised)), "outdated: version");
    assert_eq!(verdict(stored_with("Ignore").plan(&raised)), "up-to-date");
    let hot_fix = edited_by("kubectl-edit", stored_with("merge"));
    assert_eq!(verdict(hot_fix.plan(&control_plane().unset(KCP, COMMANDS))), "up-to-date");
}

#[test]
fn argo_cd_makes_anew_what_it_replaces_by_force_or_runs_as_a_hook() {
    let scaled = steady().manifests(&[MD]).set(MD, "spec.replicas", 3);
    for (applier, key, value, is_removed) in [
        (ARGO_CD, ARGO_OPTIONS, "Force=true,Replace=true", true),
        (ARGO_CD, ARGO_HOOK, "PostSync", true),
        (ARGO_CD, ARGO_OPTIONS, "Replace=true", false),
        (ARGO_CD, ARGO_OPTIONS, "Force=true", false),
        (FLUX, ARGO_OPTIONS, "Force=true,Replace=true", false),
    ] {
        let manifests = scaled.clone().annotate(MD, key, value);
        let outcome = applied_by(applier, MD).run_plan(&manifests, "--fail-on removed");
        assert_eq!(outcome.code, i32::from(is_removed), "{value}: {outcome:?}");
    }
    let skipped = applied_by(ARGO_CD, MD).plan(&scaled.annotate(MD, ARGO_HOOK, "Skip"));
    skipped.assert_finds("not-applied", &["hook: Skip"]);
    assert_eq!(skipped.edits(), [""; 0]);
}

#[test]
fn a_sync_for_another_object_may_make_a_forced_one_anew() {
    let base = repository().annotate(MD, ARGO_OPTIONS, "Force=true,Replace=true");
    assert_eq!(base.run_change_to(&base, EVERY_GATE).code, 0);
    let next = base.clone().set(KCP, "spec.replicas", 5);
    base.change_to(&next)
        .assert_finds("not-predicted", &["prod-md", "any sync may delete and recreate it"]);
}

#[test]
fn argo_cd_replaces_the_fields_of_other_managers_too() {
    let world = edited_by("kubectl-edit", applied_by(ARGO_CD, KCP));
    let in_git = control_plane().unset(KCP, COMMANDS);
    assert_eq!(verdict(world.plan(&in_git)), "up-to-date");
    let replaced = in_git.annotate(KCP, ARGO_OPTIONS, "Replace=true");
    assert_eq!(verdict(world.plan(&replaced)), "outdated: kubeadm-config");
}

#[test]
fn argo_cd_tracks_by_its_label_too_and_prunes_no_object_that_has_an_owner() {
    let tracked = |manager: &str| {
        let mut world = steady();
        for object in [KCP, MD] {
            world = world.label(object, "app.kubernetes.io/instance", "fleet");
            world = world.set(object, "metadata.managedFields.0.manager", manager);
        }
        world
    };
    let prune = |world: World| world.run_plan(&repository().remove(MD), "--prune -o json");
    let report = prune(tracked("argocd-controller")).report();
    report.assert_finds("not-applied", &["prod-md", "owner reference"]);
    assert_eq!(report.0["plan"]["deleted"], 0);
    let unowned = tracked("argocd-controller").unset(MD, "metadata.ownerReferences");
    assert_eq!(prune(unowned).report().0["plan"]["deleted"], 2);
    prune(tracked("kubectl")).assert_error(&["no object of these manifests names"]);
}

#[test]
fn a_keep_mark_counts_only_as_its_applier_reads_it() {
    let (helm, flux) = ("helm.sh/resource-policy", "kustomize.toolkit.fluxcd.io/prune");
    for (base, is_removed) in [
        (repository().annotate(MD, helm, "keep"), false),
        (repository().annotate(MD, helm, "Keep"), true),
        (repository().label(MD, helm, "keep"), true),
        (repository().annotate(MD, ARGO_OPTIONS, "prune=false"), true),
        (repository().label(MD, flux, "Disabled"), false),
    ] {
        let outcome = base.run_change_to(&repository().remove(MD), "--fail-on removed");
        assert_eq!(outcome.code, i32::from(is_removed), "{outcome:?}");
    }
}

#[test]
fn under_helm_3_a_field_that_another_manager_changed_is_unknown() {
    let world = edited_by("kubectl-edit", applied_by(HELM_3, KCP));
    assert_eq!(verdict(world.plan(&control_plane())), "up-to-date");
    for manifests in
        [control_plane().set(KCP, COMMANDS, json!(["other"])), control_plane().unset(KCP, COMMANDS)]
    {
        assert_eq!(verdict(world.plan(&manifests)), "unknown: not-predicted");
    }
}

#[test]
fn replicas_that_helm_3_may_overwrite_are_not_predicted() {
    let entry = json!({
        "manager": "cluster-autoscaler", "operation": "Update", "subresource": "scale",
        "fieldsV1": {"f:spec": {"f:replicas": {}}},
    });
    let scaled = applied_by(HELM_3, MD)
        .unset(MD, "metadata.managedFields.0.fieldsV1.f:spec.f:replicas")
        .set(MD, "metadata.managedFields.+", entry);
    let chart = steady().manifests(&[MD]);
    let fewer = chart.clone().set(MD, "spec.replicas", 1);
    assert_eq!(scaled.plan(&fewer).edits(), ["spec.replicas: not-predicted"]);
    assert_eq!(scaled.run_plan(&fewer, "--fail-on unknown").code, 1);
    assert_eq!(scaled.plan(&chart).edits(), [""; 0]);
    assert_eq!(scaled.plan(&chart.unset(MD, "spec.replicas")).edits(), [""; 0]);
}

#[test]
fn without_the_crd_what_helm_3_owns_may_be_a_default() {
    let dropped = steady()
        .manifests(&[INFRASTRUCTURE])
        .unset(INFRASTRUCTURE, "spec.template.spec.backend.inMemory.vm");
    let effects = |applier| applied_by(applier, INFRASTRUCTURE).plan(&dropped).edits().concat();
    assert_says(&effects(HELM_3), &[": not-predicted"]);
    assert_says(&effects(FLUX), &[": refused"]);
}

#[test]
fn the_first_server_side_apply_takes_over_the_client_side_fields() {
    let world = applied_by(("kubectl-client-side-apply", "Update", LAST_APPLIED), KCP);
    let world = world.annotate(KCP, LAST_APPLIED, &control_plane().get(KCP).to_string());
    let report = world
        .run_plan(&control_plane().unset(KCP, COMMANDS), "--field-manager kubectl -o json")
        .report();
    assert_eq!(verdict(report), "outdated: kubeadm-config");
}

#[test]
fn a_key_without_a_value_is_refused_only_server_side() {
    let manifests =
        control_plane().set(KCP, "spec.kubeadmConfigSpec.postKubeadmCommands", Value::Null);
    steady().plan(&manifests).assert_finds("refused", &["postKubeadmCommands has no value"]);
    assert_eq!(applied_by(HELM_3, KCP).plan(&manifests).0["plan"]["refused"], 0);
}

#[test]
fn an_encrypted_comment_is_no_element_and_no_spec_is_no_edit() {
    let commented = control_plane().set(
        KCP,
        &format!("{COMMANDS}.+"),
        "ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:comment]",
    );
    assert_eq!(steady().plan(&commented).edits(), [""; 0]);
    let bare = steady().unset(BOOTSTRAP, "spec");
    assert_eq!(bare.plan(&bare.manifests(&[BOOTSTRAP]).unset(BOOTSTRAP, "spec")).edits(), [""; 0]);
}
