//! `plan -f`: what applying manifests would do.

use crate::support::run::{Report, assert_says};
use crate::support::world::*;
use crate::support::write;
use serde_json::{Value, json};

const VERSION: &str = "spec.version";
const BOOTSTRAP: &str = "KubeadmConfigTemplate/prod-md-1";
const INFRASTRUCTURE: &str = "DevMachineTemplate/prod-md-1";
const IN_GIT: [&str; 6] = [CLUSTER, KCP, MD, CHECK, BOOTSTRAP, "DevMachineTemplate/*"];

pub fn edit(world: &World, object: &str, path: &str, value: impl Into<Value>) -> Report {
    world.plan(&world.manifests(&[object]).set(object, path, value))
}

/// Replaced, updated in place, unknown.
pub fn counts(report: &Report) -> [u64; 3] {
    ["replaced", "updatedInPlace", "unknown"].map(|field| report.0["plan"][field].as_u64().unwrap())
}

#[test]
fn what_is_applied_already_plans_nothing() {
    for world in [steady(), steady().v1beta1()] {
        let report = world.plan(&world.manifests(&IN_GIT));
        assert_eq!(
            (counts(&report), report.edits(), &report.0["plan"]["clustersChanged"]),
            ([0; 3], vec![], &json!(0))
        );
    }
}

#[test]
fn each_changed_field_has_one_effect() {
    for (object, path, value, effect, expected) in [
        (KCP, VERSION, json!("v1.33.1"), "replace", [3, 0, 0]),
        (KCP, VERSION, json!("v1.34.1"), "refused", [0, 0, 0]),
        (KCP, "spec.replicas", json!(5), "scale", [0, 0, 0]),
        (
            KCP,
            "spec.kubeadmConfigSpec.joinConfiguration.discovery.tlsBootstrapToken",
            json!("a"),
            "future-only",
            [0; 3],
        ),
        (
            KCP,
            "spec.kubeadmConfigSpec.clusterConfiguration.dns.imageTag",
            json!("v1.12.0"),
            "in-place",
            [0, 0, 0],
        ),
        (
            KCP,
            "spec.kubeadmConfigSpec.joinConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds",
            json!(9),
            "refused",
            [0, 0, 0],
        ),
        (MD, "spec.template.spec.version", json!("v1.32.4"), "replace", [2, 0, 0]),
        (MD, "spec.template.spec.minReadySeconds", json!(30), "in-place", [0, 2, 0]),
        (BOOTSTRAP, "spec.template.spec.verbosity", json!(5), "future-only", [0, 0, 0]),
        (INFRASTRUCTURE, "spec.template.spec.size", json!("large"), "refused", [0, 0, 0]),
        (KCP, VERSION, json!("${KUBERNETES_VERSION}"), "not-predicted", [0, 0, 3]),
    ] {
        let report = edit(&steady(), object, path, value);
        assert_eq!(
            (report.edits(), counts(&report)),
            (vec![format!("{path}: {effect}")], expected)
        );
    }
}

#[test]
fn scaling_adds_or_removes_machines() {
    let scaled = |replicas: u32| {
        ["added", "removed"]
            .map(|field| edit(&steady(), MD, "spec.replicas", replicas).0["plan"][field].clone())
    };
    assert_eq!([scaled(7), scaled(1)], [[5, 0], [0, 1]]);
}

#[test]
fn a_dropped_field_goes_only_if_the_applier_owned_it() {
    let (world, commands) = (steady(), "spec.kubeadmConfigSpec.preKubeadmCommands");
    let manifests = world.manifests(&[KCP]).unset(KCP, commands);
    assert_eq!(counts(&world.plan(&manifests)), [3, 0, 0]);
    assert_says(
        &world.run_plan(&manifests, "").success(),
        &["server-side as kustomize-controller"],
    );
    assert_eq!(
        counts(&world.run_plan(&manifests, "--field-manager argocd -o json").report()),
        [0; 3]
    );

    let unrecorded = world.clone().unset(KCP, "metadata.managedFields");
    assert_eq!(counts(&unrecorded.plan(&manifests)), [0, 0, 3]);
    let last_applied = |manifest: Value| {
        unrecorded.clone().annotate(
            KCP,
            "kubectl.kubernetes.io/last-applied-configuration",
            &manifest.to_string(),
        )
    };
    assert_eq!(counts(&last_applied(world.manifests(&[KCP]).get(KCP)).plan(&manifests)), [3, 0, 0]);
    assert_eq!(counts(&last_applied(manifests.get(KCP)).plan(&manifests)), [0; 3]);
}

#[test]
fn a_v1beta1_manifest_is_converted_and_defaulted_as_the_server_would() {
    let manifests = steady()
        .v1beta1()
        .manifests(&[KCP, MD])
        .unset(KCP, "spec.rolloutStrategy")
        .set(KCP, VERSION, "1.32.3");
    assert_eq!(steady().plan(&manifests).edits(), [""; 0]);
    let edited = manifests.set(
        KCP,
        "spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs.profiling",
        "true",
    );
    assert_eq!(
        steady().plan(&edited).paths(CP[0]),
        ["clusterConfiguration.apiServer.extraArgs[profiling]"]
    );
}

#[test]
fn what_is_encrypted_or_unexpanded_is_not_predicted() {
    let sops = edit(
        &steady(),
        KCP,
        "spec.kubeadmConfigSpec.files.1.content",
        "ENC[AES256_GCM,data:abc=,iv:def=,tag:ghi=,type:str]",
    );
    let unnamed = edit(&steady(), KCP, "metadata.name", "${CLUSTER_NAME}-cp");
    for report in [sops, unnamed] {
        assert_eq!(report.verdicts(), ["unknown: not-predicted", "up-to-date"]);
        assert!(report.codes("notice").contains(&"not-predicted"));
    }
    assert_eq!(
        counts(&edit(
            &steady(),
            KCP,
            "spec.kubeadmConfigSpec.preKubeadmCommands.+",
            "echo ${HOME}"
        )),
        [3, 0, 0]
    );
}

#[test]
fn an_avoidable_replacement_says_how() {
    edit(&steady(), KCP, "spec.kubeadmConfigSpec.files.0.append", false)
        .assert_finds("avoidable", &["leave the field out"]);
    let renamed =
        steady().manifests(&[MD, INFRASTRUCTURE]).set(INFRASTRUCTURE, "metadata.name", "same");
    let report =
        steady().plan(&renamed.set(MD, "spec.template.spec.infrastructureRef.name", "same"));
    report.assert_finds("avoidable", &["keep the old template's name"]);
    assert_eq!(report.0["plan"]["newObjects"], json!(["DevMachineTemplate steady/same"]));
}

#[test]
fn skew_and_blockers_that_the_change_brings_are_shown() {
    let report = edit(&steady(), MD, "spec.template.spec.version", "v1.33.1");
    assert_eq!(
        (report.codes("error"), report.codes("blocker")),
        (vec!["kubelet-ahead"], vec!["preflight"])
    );
    assert_eq!(
        edit(&steady(), MD, "spec.template.spec.infrastructureRef.name", "typo").codes("blocker"),
        ["template-missing"]
    );
}

#[test]
fn machines_that_were_outdated_already_are_apart_and_trip_no_gate() {
    let world = steady().flag_changed().workers_at("v1.33.0");
    let manifests = world.manifests(&[KCP]).set(KCP, "spec.replicas", 5);
    let printed = world
        .run_plan(&manifests, "--fail-on outdated,skew,blocker,stale,unknown,refused")
        .success();
    assert_says(&printed, &["Plan: 0 Machines would be replaced", "Outdated already: 3 Machines"]);
    assert_eq!(world.plan(&manifests).machine(CP[0])["verdictBefore"], "outdated");
    for (version, gate) in [("v1.33.1", "outdated"), ("v1.34.1", "refused"), ("${V}", "unknown")] {
        assert_eq!(
            steady()
                .run_plan(
                    &steady().manifests(&[KCP]).set(KCP, VERSION, version),
                    &format!("--fail-on {gate}")
                )
                .code,
            1
        );
    }
}

fn fleet(count: usize) -> World {
    (0..count)
        .map(|at| steady().moved(&format!("team-{at}"), &format!("site{at}")))
        .reduce(World::and)
        .unwrap()
}

#[test]
fn clusters_with_the_same_cause_are_told_once() {
    let world = fleet(4);
    let manifests = world.manifests(&["KubeadmControlPlane/*", "MachineDeployment/*"]);
    let manifests = (0..3).fold(manifests, |all, at| {
        all.set(&format!("KubeadmControlPlane/site{at}-cp"), API_FLAG, "90")
    });
    let other = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "other"}});
    let manifests = manifests
        .set("MachineDeployment/site3-md", "spec.template.metadata.labels.team", "a")
        .with(other);
    insta::assert_snapshot!(
        world.run_plan(&manifests, "").success()
            + "\n"
            + &world.run_plan(&manifests, "-o markdown").success()
    );
}

#[test]
fn a_comment_fits_for_any_fleet_and_says_what_it_left_out() {
    let world = fleet(40);
    let manifests = world.manifests(&["KubeadmControlPlane/*"]).edit("*/*", |kcp| {
        let value = kcp["metadata"]["name"].to_string().repeat(900);
        let flags =
            (0..30).map(|at| json!({"name": format!("flag-{at}"), "value": value})).collect();
        *place(kcp, "spec.kubeadmConfigSpec.clusterConfiguration.etcd.local.extraArgs") = flags;
        *place(kcp, API_FLAG) = format!("only-{}", kcp["metadata"]["namespace"]).into();
    });
    let comment = world.run_plan(&manifests, "-o markdown --show-secrets").success();
    assert!(
        comment.len() < 65_000
            && comment.starts_with(
                "Plan: 120 Machines would be replaced; 40 of 40 Clusters would be affected\n"
            )
    );
    assert_says(&comment, &["Left out to fit a comment"]);
    assert_eq!(comment.matches("<details>").count(), comment.matches("</details>").count());
}

#[test]
fn namespaces_come_from_the_manifests_or_from_n() {
    let world = steady().and(steady().moved("other", "prod"));
    let named = steady().manifests(&[KCP]).set(KCP, VERSION, "v1.32.4");
    assert_says(&world.run_plan(&named, "").success(), &["Plan: 3 Machines would be replaced\n"]);
    world.run_plan(&named, "-n other").assert_error(&["in namespace steady, but -n says other"]);
    let bare = named.unset(KCP, "metadata.namespace");
    assert_says(&world.run_plan(&bare, "-n other").success(), &["Cluster other/prod: 3 of 5"]);
    world.run_plan(&bare, "").assert_error(&["has no namespace", "pass -n"]);
    assert_says(&steady().run_plan(&bare, "").success(), &["3 Machines would be replaced"]);
}

#[test]
fn manifests_are_read_as_kubectl_reads_them() {
    let (folder, manifests) =
        (tempfile::tempdir().unwrap(), steady().manifests(&[KCP]).set(KCP, VERSION, "v1.32.4"));
    let dump = write(&folder, "dump.json", steady().list().to_string());
    write(
        &folder,
        "git/base/kustomization.yaml",
        "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n",
    );
    write(
        &folder,
        "git/base/kcp.yaml",
        manifests.yaml().replace("replicas: 3", "replicas: 3.0 # odd"),
    );
    let root = folder.path().display();
    steady().run(&format!("plan -f {root}/git")).assert_error(&["-R"]);
    assert_says(
        &steady().text(&format!("plan -R -f {root}/git")),
        &["3 Machines would be replaced"],
    );
    let piped = crate::support::run::Run::new(&format!("plan -f - --from {dump}"))
        .input(format!("# Source: chart\n---\n{}---\n", manifests.yaml()));
    assert_says(&piped.finish().success(), &["3 Machines would be replaced"]);
}

#[test]
fn a_bad_manifest_is_an_error_with_its_file_and_line() {
    let manifests = steady().manifests(&[MD, KCP]);
    for (path, value, wrong) in
        [("spec.replicas", json!("three"), "three"), (API_FLAG, json!(9090), "9090")]
    {
        let broken = manifests.clone().set(KCP, path, value);
        let line = broken.yaml().lines().position(|line| line.contains(wrong)).unwrap() + 1;
        steady()
            .run_plan(&broken, "")
            .assert_error(&[&format!("change.yaml, line {line}:"), "must be"]);
    }
    let others = World {
        items: vec![json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}})],
        ..steady()
    };
    steady().run_plan(&others, "").assert_error(&["no Cluster API objects"]);
    edit(&steady(), KCP, "spec.kubeadmConfigSpec.preKubeadmComands", json!(["a"]))
        .assert_finds("unknown-field", &["preKubeadmComands"]);
}

#[test]
fn a_flag_that_another_manager_owns_would_be_there_twice() {
    let world = steady();
    let manifests = world.manifests(&[KCP]).set(KCP, API_FLAG, "90");
    world
        .run_plan(&manifests, "--field-manager other -o json")
        .report()
        .assert_finds("refused", &["audit-log-maxage", "twice"]);
    assert_eq!(world.plan(&manifests).codes("error"), [""; 0]);
}

#[test]
fn a_refused_template_counts_once_whoever_uses_it() {
    let shared = steady().and(
        steady()
            .moved("steady", "test")
            .replace("test-md-1", "prod-md-1")
            .remove(INFRASTRUCTURE)
            .remove(BOOTSTRAP),
    );
    let unused = steady()
        .copy(INFRASTRUCTURE, "prod-md-1", "spare")
        .unset("DevMachineTemplate/spare", "metadata.ownerReferences");
    for (world, template) in [(shared, INFRASTRUCTURE), (unused, "DevMachineTemplate/spare")] {
        let manifests =
            world.manifests(&[template]).set(template, "spec.template.spec.size", "large");
        let outcome = world.run_plan(&manifests, "--fail-on refused");
        let first_line = outcome.stdout.lines().next().unwrap();
        assert_eq!(first_line.split("; ").nth(1), Some("1 object would be refused"));
        assert_says(&outcome.stdout, &[name(template), "spec.template.spec.size"]);
        assert_eq!(outcome.code, 1);
    }
}

#[test]
fn only_the_top_replicas_of_another_provider_count_machines() {
    let (world, control_plane) = (steady().other_provider(), "OtherControlPlane/prod-cp");
    assert_eq!(edit(&world, control_plane, "spec.replicas", 5).edits(), ["spec.replicas: scale"]);
    let nested = "spec.serverConfig.dns.replicas";
    assert_eq!(
        edit(&world, control_plane, nested, 4).edits(),
        [format!("{nested}: not-predicted")]
    );
}

#[test]
fn an_old_blocker_is_preexisting_whatever_its_words_unless_it_holds_up_more() {
    let flux = "kustomize.toolkit.fluxcd.io/name";
    let paused = (steady().annotate(KCP, "cluster.x-k8s.io/paused", "").label(KCP, flux, "fleet"))
        .set("KubeadmConfig/prod-cp-2f7qb", "spec.verbosity", 5);
    let manifests = paused.manifests(&[KCP]).label(KCP, flux, "renamed");
    assert_eq!(paused.run_plan(&manifests, "--fail-on blocker").code, 0);
    assert_eq!(
        paused.run_plan(&manifests.set(KCP, VERSION, "v1.32.4"), "--fail-on blocker").code,
        1
    );
}

#[test]
fn a_machine_that_becomes_unknown_no_longer_waits() {
    let report = edit(&steady().rolled(KCP, VERSION, "v1.32.4"), KCP, VERSION, "${VERSION}");
    let machine = report.machine(CP[0]);
    assert_eq!(
        (report.verdict(CP[0]).as_str(), &machine["phase"]),
        ("unknown: not-predicted", &json!("done"))
    );
    assert!(machine["order"].is_null() && report.group(KCP)["progress"].is_null());
}

#[test]
fn clusters_with_different_values_are_told_apart() {
    let world = fleet(2);
    let with = |values: [&str; 2]| {
        let manifests = world.manifests(&["KubeadmControlPlane/*"]);
        let manifests = (0..2)
            .fold(manifests, |all, at| all.set(&format!("*/site{at}-cp"), API_FLAG, values[at]));
        world.run_plan(&manifests, "").success().contains("2 Clusters with the same cause")
    };
    assert_eq!(
        [with(["1", "1"]), with(["site0-a", "site1-a"]), with(["-1", "1"])],
        [true, true, false]
    );
}
