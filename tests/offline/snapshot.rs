//! `snapshot`, and reading one back.

use crate::support::run::{Report, Run, assert_says, each, text};
use crate::support::world::*;
use crate::support::{project, write};
use serde_json::{Value, json};

fn reopen(snapshot: &str, words: &str) -> Report {
    Run::new(&format!("{words} --from - -o json")).input(snapshot).finish().report()
}

fn secretive() -> World {
    let world = (steady().outdated().set(KCP, "spec.kubeadmConfigSpec.files.1.content", "password = s3cr3t-two"))
        .set(KCP, "spec.kubeadmConfigSpec.clusterConfiguration.scheduler.extraArgs", json!([{"name": "oidc-client-secret", "value": "s3cr3t-flag"}]))
        .set(KCP, "metadata.managedFields.0.fieldsV1.f:spec.f:kubeadmConfigSpec.f:clusterConfiguration.f:scheduler.f:extraArgs",
            json!({r#"k:{"name":"oidc-client-secret","value":"s3cr3t-flag"}"#: {}}))
        .set("DevMachineTemplate/prod-md-2", "spec.template.spec.userData", "s3cr3t-data")
        .set("DevMachine/*", "spec.notes", "line one\ns3cr3t-note");
    let copy = world.manifests(&[KCP]).get(KCP).to_string();
    world.annotate(KCP, "kubectl.kubernetes.io/last-applied-configuration", &copy).annotate(
        KCP,
        "cluster.x-k8s.io/conversion-data",
        &copy,
    )
}

#[test]
fn a_snapshot_holds_no_secret_and_gives_the_same_verdicts_at_its_own_time() {
    for world in [
        secretive(),
        secretive().v1beta1(),
        steady(),
        steady().v1beta1(),
        steady().remove("KubeadmConfig/*"),
    ] {
        let snapshot = world.text("snapshot");
        assert!(!snapshot.contains("s3cr3t") && !snapshot.contains("rogc9e"), "{snapshot}");
        let (direct, saved) = (world.report(), reopen(&snapshot, "overview"));
        assert_eq!(
            (saved.verdicts(), saved.paths(CP[1]), saved.codes("warning")),
            (direct.verdicts(), direct.paths(CP[1]), direct.codes("warning"))
        );
        assert_eq!(
            (&saved.0["at"], &saved.0["clusterApi"]),
            (&direct.0["at"], &direct.0["clusterApi"])
        );
    }
    assert_eq!(
        reopen(&steady().text("snapshot"), "--at 2030-01-01T00:00:00Z").0["at"],
        "2030-01-01T00:00:00Z"
    );
}

#[test]
fn a_digest_cannot_be_checked_against_a_guess() {
    let digest = || {
        let snapshot = steady().text("snapshot");
        snapshot[snapshot.find("masked:").unwrap()..][..39].to_owned()
    };
    assert_ne!(digest(), digest());
}

#[test]
fn a_snapshot_of_one_cluster_is_no_list_and_holds_no_other() {
    let printed = steady().and(steady().moved("steady", "neighbour")).text("snapshot prod");
    let snapshot: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(
        (&snapshot["kind"], &snapshot["formatVersion"], snapshot.get("items")),
        (&json!("CapiExplainSnapshot"), &json!(2), None)
    );
    assert_eq!(reopen(&printed, "overview"), steady().report());
}

#[test]
fn a_plan_against_a_masked_value_is_unknown() {
    let folder = tempfile::tempdir().unwrap();
    let plan = |manifests: World| {
        reopen(
            &steady().text("snapshot"),
            &format!("plan -f {}", write(&folder, "change.yaml", manifests.yaml())),
        )
    };
    assert_eq!(plan(steady().manifests(&[KCP])).verdict(CP[0]), "unknown: not-predicted");
    assert_eq!(
        plan(steady().manifests(&[KCP]).set(KCP, "spec.version", "v1.32.4")).verdict(CP[0]),
        "outdated: version"
    );
}

#[test]
fn format_1_opens_and_a_later_format_is_refused() {
    let fixture = crate::support::read_packed(&project("tests/fixtures/snapshot-format-1.json.gz"))
        .to_string();
    let report = reopen(&fixture, "overview");
    assert_eq!(
        report.machines().map(|machine| machine["order"].as_u64().unwrap_or(0)).collect::<Vec<_>>(),
        [1, 0, 2, 3, 0, 0]
    );
    assert_eq!(report.verdict("Machine/prod-cp-8lw7w"), "outdated: version");
    assert_eq!((report.machines().count(), &report.0["at"]), (6, &json!("2026-12-26T03:31:11Z")));
    assert_eq!(
        report.0["clusterApi"]["core"],
        json!({"min": "v1.14.0", "max": "v1.14.0", "source": "provider-inventory"})
    );
    let later = Run::new("--from -")
        .input(fixture.replace("\"formatVersion\":1", "\"formatVersion\":999"))
        .finish();
    later.assert_error(&["format 999"]);
    assert_says(&later.stderr, &["upgrade"]);
}

/// A control plane whose Machines were made with the flag `made`, and that now asks for `wanted`.
fn flagged(name: &str, made: &str, wanted: &str) -> World {
    let flags = |value: &str| json!([{"name": name, "value": value}]);
    (steady().set(
        "KubeadmConfig/prod-cp-*",
        "spec.clusterConfiguration.scheduler.extraArgs",
        flags(made),
    ))
    .set(
        KCP,
        "spec.kubeadmConfigSpec.clusterConfiguration.scheduler.extraArgs",
        flags(wanted),
    )
}

#[test]
fn a_digest_differs_from_its_own_snapshots_values_and_may_equal_a_manifests() {
    let snapshot = flagged("site", "maple", "24h").text("snapshot");
    assert_eq!(reopen(&snapshot, "overview").verdict(CP[0]), "outdated: kubeadm-config");

    let folder = tempfile::tempdir().unwrap();
    let edited =
        steady().manifests(&[KCP]).set(KCP, "spec.kubeadmConfigSpec.files.1.content", "24h");
    let manifest = write(&folder, "a.yaml", edited.yaml());
    let plan = reopen(&steady().text("snapshot"), &format!("plan -f {manifest}"));
    assert_eq!(plan.verdict(CP[0]), "unknown: not-predicted");
}

/// The binary of 64ac15f wrote these snapshots, and gave these verdicts on them.
#[test]
fn format_1_of_a_class_and_of_each_provider_opens_whole_with_the_same_verdicts() {
    let recorded = std::fs::read(project("tests/fixtures/snapshots/format-1-verdicts.json"));
    let recorded: Value = serde_json::from_slice(&recorded.unwrap()).unwrap();
    for name in ["class", "rke2", "k3s", "k0s", "talos"] {
        let path = project(&format!("tests/fixtures/snapshots/format-1-{name}.json.gz"));
        let report = reopen(&crate::support::read_packed(&path).to_string(), "rollout -A");
        let mut verdicts = json!({});
        for cluster in each(&report.0, "clusters") {
            for machine in each(cluster, "groups").flat_map(|group| each(group, "machines")) {
                let id = format!("{}/{}", text(&cluster["namespace"]), text(&machine["name"]));
                let mut codes =
                    Vec::from_iter(each(machine, "reasons").map(|it| &it["code"]).map(text));
                codes.sort();
                let verdict = format!("{}: {}", text(&machine["verdict"]), codes.join(", "));
                verdicts[id] = verdict.trim_end_matches(": ").into();
            }
        }
        assert_eq!(verdicts, recorded[name], "{name}");
        assert!(report.findings().all(|finding| finding["code"] != "unreadable"), "{name}");
    }
}

/// The binary of 650713c wrote this snapshot of the example fleet.
#[test]
fn format_2_opens_whole_with_the_same_verdicts_and_findings() {
    let path = project("tests/fixtures/snapshots/format-2-fleet.json.gz");
    let report = reopen(&crate::support::read_packed(&path).to_string(), "rollout -A");
    assert_eq!(report.machines().count(), 10);
    assert_eq!(report.verdicts(), ["outdated: version, kubeadm-config", "up-to-date"]);
    let codes = Vec::from_iter(report.findings().map(|finding| text(&finding["code"])));
    assert_eq!(codes, ["deletion-hook", "kubelet-ahead"]);
}

#[test]
fn a_snapshot_of_one_cluster_holds_unused_templates_and_none_of_another_clusters() {
    let world = steady().copy("DevMachineTemplate/prod-md-1", "prod-md-1", "spare");
    let world = world.unset("DevMachineTemplate/spare", "metadata.ownerReferences");
    let snapshot = world.and(steady().moved("steady", "neighbour")).text("snapshot prod");
    assert!(snapshot.contains("\"spare\"") && !snapshot.contains("neighbour"), "{snapshot}");
}

#[test]
fn a_message_loses_only_its_credential() {
    let message = "cannot pull https://bot:s3cr3t@images.example/a: 401";
    let world = (steady().condition("DevMachine/*", "Ready=False/Failed", message, 5))
        .condition(WORKER[0], "Ready=False/Failed", message, 5)
        .set("DevMachine/*", "status.failureMessage", message)
        .set("DevMachine/*", "status.joinToken", "s3cr3t");
    let snapshot = world.text("snapshot");
    assert!(!snapshot.contains("s3cr3t"), "{snapshot}");
    assert_eq!(snapshot.matches("cannot pull https://bot:***@images.example/a: 401").count(), 11);
}

#[test]
fn field_sets_and_another_providers_copy_keep_their_shape_and_no_secret() {
    let spec =
        json!({"args": ["--token", "s3cr3t-arg"], "mirrors": {"a:s3cr3t-key@registry.example": 1}});
    let fields = json!({"f:args": {r#"v:"s3cr3t-arg""#: {}}, "f:mirrors": {"f:a:s3cr3t-key@registry.example": {}}});
    let copy = r#"{"cni":"calico","etcd":{"password":"s3cr3t-copy"}}"#;
    let snapshot = (steady().set("DevMachine/*", "spec", spec))
        .set("DevMachine/*", "metadata.managedFields", json!([{"fieldsV1": {"f:spec": fields}}]))
        .annotate(CP[0], "controlplane.cluster.x-k8s.io/rke2-server-configuration", copy)
        .text("snapshot");
    assert!(!snapshot.contains("s3cr3t"), "{snapshot}");
    assert_says(
        &snapshot,
        &[
            r#""v:\"masked:"#,
            "\"f:masked:",
            r#"{\"cni\":\"calico\",\"etcd\":{\"password\":\"masked:"#,
        ],
    );
}
