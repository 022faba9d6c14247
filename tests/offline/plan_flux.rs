//! Flux's `${VAR}`: substituted where its value is among the manifests, and else not predicted.

use crate::support::git_ops::*;
use crate::support::run::assert_says;
use crate::support::world::*;
use serde_json::{Value, json};

const KUSTOMIZATION: &str = "Kustomization/fleet";
const SANS: &str = "spec.kubeadmConfigSpec.clusterConfiguration.apiServer.certSANs";
const COMMAND: &str = "spec.kubeadmConfigSpec.preKubeadmCommands.0";

fn kustomization(post_build: Value) -> Value {
    json!({
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization",
        "metadata": {"name": "fleet", "namespace": "flux-system"},
        "spec": {"path": "./clusters", "postBuild": post_build},
    })
}

fn source(kind: &str, version: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": kind, "metadata": {"name": "values", "namespace": "flux-system"},
        "data": {"VERSION": version},
    })
}

fn with_variable() -> World {
    repository().set(KCP, "spec.version", "${VERSION}")
}

fn inline(version: &str) -> World {
    with_variable().with(kustomization(json!({"substitute": {"VERSION": version}})))
}

fn from(kind: &str) -> World {
    with_variable()
        .with(kustomization(json!({"substituteFrom": [{"kind": kind, "name": "values"}]})))
}

#[test]
fn a_changed_value_is_judged_where_it_goes() {
    let from_config = |version| from("ConfigMap").with(source("ConfigMap", version));
    let by_path = |version| inline(version).set(KUSTOMIZATION, "spec.path", "./nested");
    for with in [&inline as &dyn Fn(_) -> World, &from_config, &by_path] {
        let report = with("v1.32.3").change_to(&with("v1.33.1"));
        assert_eq!(report.edits(), ["spec.version: replace"]);
        assert!(!report.codes("notice").contains(&"not-predicted"));
        assert_eq!(steady().plan(&with("v1.33.1")).verdict(CP[0]), "outdated: version");
        assert_eq!(steady().plan(&with("v1.32.3")).verdict(CP[0]), "up-to-date");
    }
}

#[test]
fn a_value_is_read_as_yaml_and_an_escape_is_undone() {
    let manifests = steady()
        .manifests(&[KCP])
        .set(KCP, "spec.replicas", "${COUNT}")
        .set(KCP, COMMAND, "echo $${HOME} ${UNSET:=default}")
        .with(kustomization(json!({"substitute": {"COUNT": "5"}})));
    let live = steady().set(KCP, COMMAND, "echo ${HOME} default");
    assert_eq!(live.plan(&manifests).edits(), ["spec.replicas: scale"]);
    let disabled = manifests.annotate(KCP, "kustomize.toolkit.fluxcd.io/substitute", "disabled");
    assert_says(&live.plan(&disabled).edits().concat(), &["spec.replicas: not-predicted"]);
}

#[test]
fn a_change_that_cannot_be_followed_into_the_manifests_is_not_predicted() {
    let base = inline("v1.32.3");
    let in_secret = |version| from("Secret").with(source("Secret", version));
    let unused = base.clone().set(KUSTOMIZATION, "spec.postBuild.substitute.ELSEWHERE", "a");
    let moved = base.clone().set(KUSTOMIZATION, "spec.path", "./other");
    for (old, new, named) in [
        (&in_secret("djEuMzIuMw=="), in_secret("djEuMzMuMQ=="), "Secret flux-system/values"),
        (&base, unused, "Kustomization flux-system/fleet"),
        (&base, moved, "Kustomization flux-system/fleet"),
    ] {
        let outcome = old.run_change_to(&new, "--fail-on unknown");
        assert_eq!(outcome.code, 1, "{outcome:?}");
        assert_says(&outcome.stdout, &[named]);
        assert!(!outcome.stdout.contains("v1.33.1") && !outcome.stdout.contains("djEu"));
    }
    let slower = base.clone().set(KUSTOMIZATION, "spec.interval", "1h");
    assert_says(&base.run_change_to(&slower, EVERY_GATE).success(), &["nothing changes"]);
    assert_eq!(steady().plan(&from("ConfigMap")).verdict(CP[0]), "unknown: not-predicted");
}

#[test]
fn the_variables_of_another_kustomization_than_the_objects_own_are_in_doubt() {
    let applied_by = |name| steady().label(KCP, "kustomize.toolkit.fluxcd.io/name", name);
    let manifests = inline("v1.32.3").remove("DevCluster/*");
    let codes = ["fleet", "other"].map(|it| applied_by(it).run_plan(&manifests, EVERY_GATE).code);
    assert_eq!(codes, [0, 1]);
}

#[test]
fn without_its_value_a_variable_that_flux_applied_is_not_predicted() {
    let live =
        steady().set(KCP, SANS, json!(["api.example.com"])).set(KCP, COMMAND, "echo ${HOME}");
    let edits = |path, value: Value, words: &str| {
        let manifests = live.manifests(&[KCP]).set(KCP, path, value);
        live.run_plan(&manifests, &format!("-o json {words}")).report().edits().concat()
    };
    assert_says(&edits(SANS, json!(["api.${DOMAIN}"]), ""), &["certSANs", ": not-predicted"]);
    assert_says(&edits(SANS, json!(["www.${DOMAIN}"]), ""), &[": replace"]);
    assert_says(
        &edits(SANS, json!(["api.${DOMAIN}"]), "--field-manager argocd-controller"),
        &[": replace"],
    );
    assert_eq!(edits(COMMAND, json!("echo $${HOME}"), ""), "");
    assert_eq!(edits(COMMAND, json!("echo ${HOME}"), ""), "");
    assert_says(&edits(COMMAND, json!("echo ${HOME} again"), ""), &[": replace"]);
}

#[test]
fn a_kustomization_that_forces_makes_a_refused_object_anew() {
    let removed = |is_forced: bool| {
        let with = |version| inline(version).set(KUSTOMIZATION, "spec.force", is_forced);
        with("v1.32.3").run_change_to(&with("v1.34.1"), "--fail-on removed").code
    };
    assert_eq!([removed(false), removed(true)], [0, 1]);
}
