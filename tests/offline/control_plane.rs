//! Why a KubeadmControlPlane replaces a Machine.

use crate::support::run::assert_says;
use crate::support::world::*;
use serde_json::json;

const CONFIG: &str = "spec.kubeadmConfigSpec";
const TEMPLATE: &str = "spec.machineTemplate.spec.infrastructureRef.name";

fn rotated() -> World {
    (steady().copy("DevMachineTemplate/prod-cp-1", "prod-cp-1", "prod-cp-2"))
        .set("DevMachineTemplate/prod-cp-2", "spec.template.spec.size", "large")
        .rolled(KCP, TEMPLATE, "prod-cp-2")
}

#[test]
fn one_edited_flag_is_one_change_with_its_manager() {
    let world = steady().flag_changed();
    let manager =
        json!({"name": "kustomize-controller", "lastWrote": world.ago(60), "ownsField": true});
    let path = "clusterConfiguration.apiServer.extraArgs[audit-log-maxage]";
    assert_eq!(
        world.report().changes(CP[0]),
        [&json!({"path": path, "op": "replace", "from": "30", "to": "90", "manager": manager})]
    );
}

#[test]
fn all_five_triggers_are_given_together() {
    let world = (rotated().flag_changed().set(KCP, "spec.version", "v1.32.4"))
        .set_time(KCP, "spec.rollout.after", 5)
        .set(KCP, "spec.rollout.before.certificatesExpiryDays", 330);
    let all = "outdated: certificate-expiry, rollout-after, version, kubeadm-config, infrastructure-template";
    assert_eq!(world.report().verdicts(), [all, "up-to-date"]);
    assert_eq!(world.v1beta1().report().verdicts(), [all, "up-to-date"]);
}

#[test]
fn a_time_that_has_not_come_is_only_a_notice() {
    for world in [
        steady().set_time(KCP, "spec.rollout.after", -5),
        steady().set(KCP, "spec.rollout.before.certificatesExpiryDays", 320),
    ] {
        let report = world.report();
        assert_eq!(
            (report.verdicts(), report.codes("notice")),
            (vec!["up-to-date".to_owned()], vec!["scheduled-rollout"])
        );
    }
}

#[test]
fn order_and_explicit_defaults_are_called_so_and_count_only_in_v1beta2() {
    let flags = format!("{CONFIG}.clusterConfiguration.apiServer.extraArgs");
    let reordered = steady().edit(KCP, |kcp| place(kcp, &flags).as_array_mut().unwrap().reverse());
    for (world, only) in [
        (reordered, "order"),
        (steady().set(KCP, &format!("{CONFIG}.files.0.append"), false), "explicit-default"),
    ] {
        assert_eq!(world.report().changes(CP[1])[0]["only"], only);
        assert_eq!(world.v1beta1().report().verdicts(), ["up-to-date"]);
    }
}

#[test]
fn text_of_several_lines_gets_a_line_diff_when_it_is_shown() {
    let world = steady().set(
        KCP,
        &format!("{CONFIG}.files.1.content"),
        "[Global]\nuser = other\npassword = s3cr3t-one\n",
    );
    assert_says(
        &world.text("rollout"),
        &["files[/etc/kubernetes/cloud.conf].content", "1 line differs"],
    );
    assert_says(&world.text("rollout --show-secrets"), &["- user = capi\n", "+ user = other\n"]);
}

#[test]
fn a_rotated_template_of_any_provider_is_compared_while_the_old_one_exists() {
    let world = rotated().replace("DevMachine", "AcmeServer");
    assert_eq!(world.report().paths(CP[0]), ["infrastructureRef.name", "spec.template.spec.size"]);
    let gone = world.remove("AcmeServerTemplate/prod-cp-1");
    assert_eq!(gone.report().paths(CP[0]), ["infrastructureRef.name"]);
    assert_says(&gone.text("rollout"), &["the old one is gone"]);
}

#[test]
fn the_tool_that_keeps_the_spec_is_named() {
    let flux = steady().label(KCP, "kustomize.toolkit.fluxcd.io/name", "fleet").label(
        KCP,
        "kustomize.toolkit.fluxcd.io/namespace",
        "flux",
    );
    let argo = steady().annotate(
        KCP,
        "argocd.argoproj.io/tracking-id",
        "fleet:controlplane.cluster.x-k8s.io/KubeadmControlPlane:steady/prod-cp",
    );
    let helm = steady().annotate(KCP, "meta.helm.sh/release-name", "fleet");
    for (world, keeper) in [
        (flux, "Flux Kustomization flux/fleet"),
        (argo, "Argo CD application fleet"),
        (helm, "Helm release fleet"),
    ] {
        assert_says(&world.flag_changed().text("rollout"), &[keeper]);
    }
}

#[test]
fn a_check_that_the_controller_skips_is_an_assumed_match() {
    let report = rotated().unset("DevMachine/prod-cp-2f7qb", "metadata.annotations").report();
    assert_eq!(
        [report.verdict(CP[0]), report.verdict(CP[1])],
        ["up-to-date", "outdated: infrastructure-template"]
    );
    report.assert_finds("assumed-match", &["prod-cp-2f7qb", "cloned-from"]);
}

#[test]
fn only_a_fresh_condition_can_contradict_the_verdict() {
    let contradicted =
        steady().set(KCP, API_FLAG, "90").set_time(KCP, "metadata.managedFields.0.time", 5);
    assert_eq!(contradicted.report().codes("notice"), ["controller-disagrees"]);
    let stale = contradicted.set(KCP, "metadata.generation", 2).report();
    assert_eq!((stale.codes("notice"), stale.codes("stale")), (vec![], vec!["stale-status"]));
    assert_eq!(stale.verdict(CP[0]), "outdated: kubeadm-config");
}

#[test]
fn another_providers_machines_are_unknown_with_their_own_word() {
    let world = steady().other_provider().condition(
        CP[0],
        "UpToDate=False/NotUpToDate",
        "* OtherConfig differs",
        1,
    );
    assert_eq!(world.report().verdicts(), ["unknown: other-provider", "up-to-date"]);
    assert_says(&world.text("rollout"), &["OtherConfig differs"]);
}

#[test]
fn what_was_not_exported_is_unknown_unless_another_reason_is_certain() {
    let world = steady().remove("KubeadmConfig/*");
    assert_eq!(world.report().verdict(CP[0]), "unknown: not-exported");
    world.report().assert_finds(
        "unreadable",
        &["kubectl get ", "kubectl api-resources ", "-e .cluster.x-k8s.io "],
    );
    assert_eq!(
        world.set(KCP, "spec.version", "v1.32.4").report().verdict(CP[0]),
        "outdated: version"
    );
}

#[test]
fn a_machine_that_is_outdated_from_birth_is_a_loop() {
    let mutated =
        steady().set("KubeadmConfig/prod-cp-*", "spec.postKubeadmCommands", json!(["injected"]));
    mutated.report().assert_finds("rollout-loop", &["prod-cp-qcgc8", "postKubeadmCommands"]);
    assert!(
        !mutated
            .set_time(KCP, "metadata.managedFields.0.time", 5)
            .report()
            .codes("notice")
            .contains(&"rollout-loop")
    );
}

#[test]
fn an_in_place_update_is_never_more_than_eligible() {
    let gated = |gate: &str| {
        steady().flag_changed().with(crate::releases::controller("v1.14.0", gate)).report()
    };
    assert_eq!(gated("InPlaceUpdates=true").machine(CP[0])["inPlace"], "eligible");
    assert_eq!(gated("InPlaceUpdates=true").verdict(CP[0]), "outdated: kubeadm-config");
    assert!(gated("InPlaceUpdates=false").machine(CP[0])["inPlace"].is_null());
}
