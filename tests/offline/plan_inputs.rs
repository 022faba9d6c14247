//! Every difference between two sets of manifests is judged, harmless or not predicted. Each doubt
//! stands beside its harmless neighbour.

use std::os::unix::fs::symlink;

use crate::support::git_ops::*;
use crate::support::run::{Outcome, Run, assert_says};
use crate::support::world::*;
use crate::support::write;
use serde_json::{Value, json};
use tempfile::TempDir;

const GATE: &str = "--fail-on unsafe";
const VERSION: &str = "spec.version";

fn other(api_version: &str, kind: &str, value: &str) -> Value {
    json!({
        "apiVersion": api_version, "kind": kind,
        "metadata": {"name": "web", "namespace": "steady"}, "spec": {"value": value},
    })
}

fn config(kind: &str, name: &str, value: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": kind,
        "metadata": {"name": name, "namespace": "steady"}, "data": {"key": value},
    })
}

fn nothing() -> World {
    World { items: Vec::new(), ..steady() }
}

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        write(&folder, name, content);
    }
    folder
}

fn plan_in(folder: &TempDir, words: &str) -> Outcome {
    let mut run = Run::new(&format!("plan {words} --at {}", steady().at));
    run.command.current_dir(folder);
    run.finish()
}

fn compare(files: &[(&str, &str)]) -> Outcome {
    plan_in(&folder_with(files), &format!("--base old -f new {GATE}"))
}

/// The gate exits with `code`, and the plan says each of `parts`.
#[track_caller]
fn assert_gate(outcome: Outcome, code: i32, parts: &[&str]) {
    let words: Vec<&str> = outcome.stdout.split_whitespace().collect();
    assert_eq!(outcome.code, code, "{outcome:?}");
    assert_says(&words.join(" "), parts);
    assert!(code == 0 || !outcome.stdout.contains("nothing changes"), "{outcome:?}");
}

#[test]
fn a_custom_resource_that_changes_comes_or_goes_is_not_predicted() {
    for (api_version, kind) in [
        ("helm.toolkit.fluxcd.io/v2", "HelmRelease"),
        ("provisioning.cattle.io/v1", "Cluster"),
        ("operator.cluster.x-k8s.io/v1alpha2", "CoreProvider"),
    ] {
        let with = |value| repository().with(other(api_version, kind, value));
        let named = format!("{kind} steady/web");
        for (base, next) in
            [(with("a"), with("b")), (repository(), with("a")), (with("a"), repository())]
        {
            assert_gate(base.run_change_to(&next, GATE), 1, &[&named]);
        }
        assert_gate(with("a").run_change_to(&with("a"), GATE), 0, &["nothing changes"]);
        let report = with("a").change_to(&with("b"));
        assert_eq!(report.finding("not-predicted")["object"], json!({"kind": kind, "name": "web"}));
    }
}

#[test]
fn a_change_to_a_harmless_kind_is_counted_and_passes() {
    let with = |value| {
        repository()
            .with(other("apps/v1", "Deployment", value))
            .with(other("monitoring.coreos.com/v1", "PrometheusRule", value))
            .with(config("ConfigMap", "unused", value))
    };
    assert_gate(with("a").run_change_to(&with("b"), GATE), 0, &["nothing changes", "3 objects"]);
    assert_eq!(with("a").change_to(&with("b")).0["plan"]["harmlessObjects"], 3);
    let controller =
        |value| with(value).label("Deployment/web", "cluster.x-k8s.io/provider", "cluster-api");
    assert_gate(controller("a").run_change_to(&controller("b"), GATE), 1, &["--upgrade-capi"]);
}

#[test]
fn a_config_that_a_judged_object_or_a_custom_resource_reads_is_followed() {
    let file = json!({"path": "/a", "contentFrom": {"secret": {"name": "read", "key": "key"}}});
    let mut release = other("helm.toolkit.fluxcd.io/v2", "HelmRelease", "a");
    release["spec"]["valuesFrom"] = json!([{"kind": "ConfigMap", "name": "read"}]);
    let readers = repository().set(BOOTSTRAP, "spec.template.spec.files.+", file).with(release);
    for (kind, reader) in [("Secret", "KubeadmConfigTemplate"), ("ConfigMap", "HelmRelease")] {
        let with = |name, value| readers.clone().with(config(kind, name, value));
        let changed = with("read", "s3cr3t").run_change_to(&with("read", "hunter2"), GATE);
        assert!(!changed.stdout.contains("s3cr3t") && !changed.stdout.contains("hunter2"));
        assert_gate(changed, 1, &[&format!("{kind} steady/read"), reader]);
        assert_gate(
            with("read", "a").run_change_to(&readers, GATE),
            1,
            &["is no longer in the manifests"],
        );
        assert_gate(with("unread", "a").run_change_to(&with("unread", "b"), GATE), 0, &[]);
    }
}

#[test]
fn a_namespace_takes_its_clusters_with_it() {
    let prune = "kustomize.toolkit.fluxcd.io/prune";
    let namespace =
        |name| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
    let kept = repository().annotate("*/*", prune, "disabled");
    let base = kept.clone().with(namespace("steady"));
    for next in [nothing(), kept.clone()] {
        assert_gate(
            base.run_change_to(&next, GATE),
            1,
            &["1 Cluster would be deleted", "Namespace steady"],
        );
    }
    assert_eq!(base.change_to(&nothing()).0["plan"]["harmlessObjects"], Value::Null);
    let protected = base.annotate("Namespace/*", prune, "disabled");
    assert_gate(protected.run_change_to(&nothing(), GATE), 0, &["would be kept because"]);
    assert_gate(kept.clone().with(namespace("web")).run_change_to(&kept, GATE), 0, &[]);
}

#[test]
fn without_a_base_other_kinds_are_counted_unless_they_apply_the_stored_objects() {
    let manifests = repository().unset("DevCluster/*", "metadata.annotations").with(other(
        "helm.toolkit.fluxcd.io/v2",
        "HelmRelease",
        "a",
    ));
    assert_gate(steady().run_plan(&manifests, GATE), 0, &["1 object", "not compared"]);
    assert_eq!(steady().plan(&manifests).0["plan"]["uncomparedObjects"], 1);

    let released = steady().label(MD, "helm.toolkit.fluxcd.io/name", "web");
    assert_gate(released.run_plan(&manifests, GATE), 1, &["HelmRelease steady/web applies"]);
    let application = nothing().with(other("argoproj.io/v1alpha1", "Application", "a"));
    let synced = steady().annotate(MD, "argocd.argoproj.io/tracking-id", "web:a/B:c/d");
    assert_gate(synced.run_plan(&application, GATE), 1, &["Application steady/web applies"]);
}

#[test]
fn a_field_that_the_kind_lacks_is_never_applied_in_place() {
    let misspelt = "spec.template.spec.failuredomain";
    for (object, path) in [(MD, misspelt), (CHECK, "spec.timeout"), (MD, "replicas")] {
        let next = repository().set(object, path, "a");
        for report in
            [repository().change_to(&next), steady().plan(&next.clone().remove("DevC*/*"))]
        {
            report.assert_finds("unknown-field", &[path]);
            assert_eq!(report.edits(), [""; 0]);
        }
        nothing().change_to(&next).assert_finds("unknown-field", &[path]);
        assert_gate(repository().run_change_to(&next, GATE), 1, &[path]);
    }
    let base = repository().set(MD, misspelt, "a");
    repository().change_to(&base).assert_finds("unknown-field", &["is failureDomain meant?"]);
    assert_gate(base.run_change_to(&repository(), GATE), 0, &["nothing changes"]);
    assert_gate(base.run_change_to(&base.clone().set(MD, "spec.replicas", 3), GATE), 0, &[]);
}

#[test]
fn a_slip_in_the_api_group_is_an_error() {
    for api_version in ["controlplane.cluster.k8s.io/v1beta2", "cluster.x-k8s.io/v1beta2"] {
        let slipped = repository().set(KCP, "apiVersion", api_version);
        steady()
            .run_plan(&slipped, "")
            .assert_error(&[api_version, "belongs to the API group controlplane.cluster.x-k8s.io"]);
    }
}

#[test]
fn two_manifests_of_one_object_have_to_agree() {
    let (same, raised) = (repository().yaml(), repository().set(KCP, VERSION, "v1.33.1").yaml());
    compare(&[("old/a.yaml", &same), ("new/a.yaml", &raised), ("new/b.yaml", &same)])
        .assert_error(&["KubeadmControlPlane steady/prod-cp", "new/a.yaml and new/b.yaml"]);
    let twice = compare(&[("old/a.yaml", &same), ("new/a.yaml", &same), ("new/b.yaml", &same)]);
    assert_gate(twice, 0, &["nothing changes"]);
    let repaired =
        compare(&[("old/a.yaml", &same), ("old/b.yaml", &raised), ("new/b.yaml", &raised)]);
    assert_gate(repaired, 0, &["3 Machines would be replaced", "the manifests differ"]);
}

#[test]
fn a_changed_file_without_an_object_is_named_and_fails_where_a_chart_may_read_it() {
    let release = other("helm.toolkit.fluxcd.io/v2", "HelmRelease", "a");
    for (manifests, code) in [(repository().yaml(), 0), (repository().with(release).yaml(), 1)] {
        let change_to = |file, values| {
            compare(&[
                ("old/a.yaml", &manifests),
                ("old/values.yaml", "workers: 3"),
                ("new/a.yaml", &manifests),
                (file, values),
            ])
        };
        let edited = change_to("new/values.yaml", "workers: 4");
        assert!(!edited.stdout.contains("nothing changes"), "{edited:?}");
        assert!(!edited.stdout.contains("old/values.yaml"), "{edited:?}");
        assert_gate(edited, code, &["new/values.yaml differs"]);
        assert_gate(change_to("new/README.md", ""), code, &["old/values.yaml differs"]);
        assert_gate(change_to("new/values.yaml", "workers: 3"), 0, &["nothing changes"]);
    }
}

#[test]
fn links_are_followed_and_one_that_leads_nowhere_is_an_error() {
    let raised = repository().set(KCP, VERSION, "v1.33.1").yaml();
    let folder = folder_with(&[
        ("old/a.yaml", &repository().yaml()),
        ("new/notes.txt", ""),
        ("teams/a.yaml", &raised),
    ]);
    for (link, target) in [("new/prod", "../teams"), ("teams/loop", "."), ("teams/back", "../new")]
    {
        symlink(target, folder.path().join(link)).unwrap();
    }
    assert_gate(plan_in(&folder, "--base old -f new"), 0, &["3 Machines would be replaced"]);
    symlink("../gone", folder.path().join("new/test")).unwrap();
    plan_in(&folder, "--base old -f new").assert_error(&["new/test", "leads nowhere"]);
}

#[test]
fn a_kustomization_that_does_more_than_list_resources_is_a_gap() {
    let (cluster, workers) = (repository().remove(MD).yaml(), repository().manifests(&[MD]).yaml());
    let both = "resources: [cluster.yaml, workers]";
    let changed_to = |kustomization: &str| {
        compare(&[
            ("old/kustomization.yaml", both),
            ("old/cluster.yaml", &cluster),
            ("old/workers/md.yaml", &workers),
            ("new/kustomization.yaml", kustomization),
            ("new/cluster.yaml", &cluster),
            ("new/workers/md.yaml", &workers),
        ])
    };
    assert_gate(changed_to("resources: [workers/, ./cluster.yaml]"), 0, &["nothing changes"]);
    assert_gate(changed_to(&format!("{both}\npatches: [{{path: a}}]")), 2, &["it has patches"]);
    assert_gate(changed_to("resources: [../old]"), 2, &["a resource that was not read"]);
    assert_gate(
        changed_to("resources: [cluster.yaml]"),
        1,
        &["prod-md is not among the resources"],
    );
}

#[test]
fn subfolders_that_were_left_out_are_named_beside_the_answer() {
    let folder = folder_with(&[
        ("live.json", &steady().list().to_string()),
        ("git/a.yaml", &steady().manifests(&[KCP]).yaml()),
        ("git/workers/a.yaml", &steady().manifests(&[MD]).yaml()),
        ("git/docs/a.md", ""),
    ]);
    let left_out = |flag: &str| {
        let words = format!("-f git --from live.json -o json {flag}");
        plan_in(&folder, &words).report().0["plan"]["subfoldersLeftOut"].take()
    };
    assert_eq!([left_out(""), left_out("-R")], [json!(["git/workers"]), Value::Null]);
    assert_gate(plan_in(&folder, "-f git --from live.json"), 0, &["git/workers", "-R"]);
}

#[test]
fn a_selector_takes_a_cluster_that_matches_before_or_after() {
    let raised = repository().set(KCP, VERSION, "v1.33.1");
    let labelled = |world: World| world.label(CLUSTER, "env", "prod");
    for (base, next) in [(repository(), labelled(raised.clone())), (labelled(repository()), raised)]
    {
        let gate =
            |selector| base.run_change_to(&next, &format!("-l {selector} --fail-on outdated"));
        assert_gate(gate("env=prod"), 1, &["3 Machines would be replaced"]);
        assert_eq!(gate("env=prd").code, 2);
    }
}

#[test]
fn an_edited_class_none_of_whose_clusters_was_seen_is_not_predicted() {
    let class = steady().topology("v1.32.3").manifests(&[CLASS]);
    let edited = class.clone().set(CLASS, "spec.controlPlane.metadata.labels.team", "a");
    for beside in [nothing(), repository()] {
        let report = class.clone().and(beside.clone()).change_to(&edited.clone().and(beside));
        report.assert_finds("not-predicted", &["ClusterClass steady/standard", "no Cluster"]);
        assert_eq!(report.finding("not-predicted")["severity"], "warning");
    }
    assert_gate(class.run_change_to(&class, GATE), 0, &["nothing changes"]);
    assert_gate(class.run_change_to(&edited, GATE), 1, &["ClusterClass steady/standard"]);
    assert_gate(class.run_change_to(&edited, &format!("{GATE} --allow unknown")), 0, &[]);
}

#[test]
fn prune_does_not_pass_on_an_object_in_use_that_it_did_not_see() {
    let world = steady().label("*/prod*", "kustomize.toolkit.fluxcd.io/name", "fleet");
    let (words, next) = (format!("--prune {GATE}"), repository().remove("DevCluster/*"));
    let unseen = world.clone().remove("DevCluster/*");
    assert_gate(unseen.run_plan(&next, &words), 2, &["cannot tell whether DevCluster prod"]);
    assert_gate(world.run_plan(&next, &words), 1, &["DevCluster prod would be deleted"]);
    let of_another = world.label("DevCluster/*", "kustomize.toolkit.fluxcd.io/name", "network");
    assert_gate(of_another.run_plan(&next, &words), 0, &["nothing changes"]);
}

#[test]
fn the_change_that_repairs_the_base_passes_and_is_still_judged() {
    let right = repository().yaml();
    let raised = repository().set(KCP, VERSION, "v1.33.1").yaml();
    let broken = [
        repository().set(MD, "spec.replicas", "two").yaml(),
        repository().set(MD, "kind", "MachineDeploymnet").yaml(),
        repository().set(MD, "apiVersion", "cluster.k8s.io/v1beta2").yaml(),
        repository().set(MD, "apiVersion", "cluster.x-k8s.io/v1").yaml(),
        right.replace("kind: MachineHealthCheck", "kind: [MachineHealthCheck"),
    ];
    for base in &broken {
        let change_to = |next| compare(&[("old/a.yaml", base), ("new/a.yaml", next)]);
        assert_gate(change_to(&right), 0, &["A broken part of --base", "old/a.yaml"]);
        assert_gate(change_to(&raised), 0, &["3 Machines would be replaced"]);
        change_to(base).assert_error(&["new/a.yaml"]);
    }
    let without = |object| repository().remove(object).yaml();
    let deleted = compare(&[("old/a.yaml", &broken[0]), ("new/a.yaml", &without(MD))]);
    assert_gate(deleted, 1, &["Would be deleted: MachineDeployment"]);
    let hidden = compare(&[("old/a.yaml", &broken[4]), ("new/a.yaml", &without(CHECK))]);
    assert_gate(hidden, 1, &["A broken part of --base"]);
}

#[test]
fn the_first_change_of_a_repository_passes() {
    let folder = folder_with(&[
        ("new.yaml", &repository().yaml()),
        ("empty.yaml", ""),
        ("comment.yaml", "# None yet\n---\n"),
        ("others.yaml", &config("ConfigMap", "a", "a").to_string()),
        ("folder/README.md", ""),
    ]);
    for base in ["empty.yaml", "comment.yaml", "others.yaml", "folder", "/dev/null"] {
        let outcome = plan_in(&folder, &format!("--base {base} -f new.yaml {GATE}"));
        assert_gate(outcome, 0, &["1 Cluster would be created"]);
    }
    plan_in(&folder, "--base absent -f new.yaml").assert_error(&["absent"]);
}
