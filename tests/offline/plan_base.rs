//! `plan --base`, and groups whose Machines are not seen.

use crate::support::git_ops::*;
use crate::support::run::{Report, Run, assert_says, each, text, verdict};
use crate::support::world::*;
use crate::support::{project, read_packed, write};
use serde_json::{Value, json};

const VERSION: &str = "spec.template.spec.version";
const POOL: &str = "MachinePool/pool";

/// `NAME VERDICT REPLACED` for each group.
fn groups(report: &Report) -> Vec<String> {
    report
        .groups()
        .map(|it| format!("{} {} {}", text(&it["name"]), verdict(it), it["plan"]["replaced"]))
        .collect()
}

fn pool(replicas: u32) -> Value {
    let nodes = json!({"apiGroup": "infrastructure.cluster.x-k8s.io", "kind": "AWSMachinePool", "name": "pool"});
    let machine = json!({"version": "v1.32.3", "bootstrap": {"dataSecretName": ""}, "infrastructureRef": nodes});
    json!({
        "apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "MachinePool", "metadata": {"name": "pool", "namespace": "steady"},
        "spec": {"clusterName": "prod", "replicas": replicas, "template": {"spec": machine}},
    })
}

#[test]
fn an_unchanged_repository_is_one_line_and_passes_every_gate() {
    let unexpanded = repository().replace("prod", "${NAME}").replace("v1.32.3", "${VERSION}").set(
        "*/${NAME}-md",
        "spec.replicas",
        "${N}",
    );
    for manifests in [
        repository(),
        steady().v1beta1().manifests(&IN_GIT),
        repository().with(pool(3)),
        unexpanded,
    ] {
        for format in ["", "-o markdown"] {
            let printed =
                manifests.run_change_to(&manifests, &format!("{EVERY_GATE} {format}")).success();
            assert_eq!(printed.lines().count(), 1, "{printed}");
            assert_says(&printed, &["nothing changes in 1 Cluster", "from the manifests", "drift"]);
        }
    }
}

#[test]
fn whatever_spec_is_settled_is_up_to_date_on_its_release() {
    let root = project("tests/fixtures/verdicts");
    for path in glob::glob(&format!("{}/*.json.gz", root.display())).unwrap().flatten() {
        let file = read_packed(&path);
        let items = each(&file, "cases")
            .step_by(12)
            .flat_map(|case| each(case, "items"))
            .cloned()
            .collect();
        let world = World { items, at: text(&file["at"]).parse().unwrap() };
        let manifests =
            world.manifests(&["Cluster/*", "KubeadmControlPlane/*", "MachineDeployment/*"]);
        let words = format!("--capi-version {} -o json", text(&file["release"]));
        let report = manifests.run_change_to(&manifests, &words).report();
        assert!(report.groups().count() > 0);
        report
            .groups()
            .for_each(|group| assert_eq!(verdict(group), "up-to-date", "{group:#} in {path:?}"));
    }
}

#[test]
fn each_group_gets_the_verdict_that_its_machines_would() {
    let hour_ago = steady().ago(60);
    for (object, path, value) in [
        (KCP, "spec.version", json!("v1.33.1")),
        (KCP, API_FLAG, json!("90")),
        (KCP, "spec.kubeadmConfigSpec.clusterConfiguration.dns.imageTag", json!("v1.12.0")),
        (KCP, "spec.kubeadmConfigSpec.joinConfiguration.skipPhases", json!(["preflight"])),
        (KCP, "spec.machineTemplate.spec.infrastructureRef.name", json!("prod-md-1")),
        (KCP, "spec.rollout.after", json!(hour_ago)),
        (MD, VERSION, json!("v1.32.2")),
        (MD, "spec.template.spec.failureDomain", json!("a")),
        (MD, "spec.template.metadata.labels.team", json!("a")),
        (MD, "spec.rollout.after", json!(hour_ago)),
        (MD, "spec.replicas", json!(5)),
        (BOOTSTRAP, "spec.template.spec.verbosity", json!(5)),
    ] {
        let next = repository().set(object, path, value);
        let (live, base) = (
            steady().plan(&next),
            repository().run_change_to(&next, "--capi-version v1.14.0 -o json").report(),
        );
        assert_eq!(base.edits(), live.edits(), "{path}");
        for (group, seen) in base.groups().zip(live.groups()) {
            let worst = each(seen, "machines").map(verdict).min().unwrap();
            assert_eq!(
                (verdict(group), &group["plan"], &group["machines"]),
                (worst, &seen["plan"], &json!([])),
                "{path}"
            );
        }
    }
}

#[test]
fn a_forced_rollout_that_the_base_has_is_over() {
    let base = repository().set_time(KCP, "spec.rollout.after", 600).set_time(
        MD,
        "spec.rollout.after",
        600,
    );
    let next = base.clone().set_time(MD, "spec.rollout.after", 60).set(KCP, "spec.replicas", 5);
    assert_eq!(
        groups(&base.change_to(&next)),
        ["prod-cp up-to-date 0", "prod-md outdated: rollout-after 2"]
    );
}

#[test]
fn a_lone_control_plane_machine_may_be_the_first_or_a_later_one() {
    let base = steady().v1beta1().manifests(&IN_GIT).set(KCP, "spec.replicas", 1);
    for section in ["initConfiguration", "joinConfiguration"] {
        let next = base.clone().set(
            KCP,
            &format!("spec.kubeadmConfigSpec.{section}.skipPhases"),
            json!(["a"]),
        );
        let report = base.run_change_to(&next, "--capi-version v1.10.10 -o json").report();
        assert_eq!(groups(&report)[0], "prod-cp outdated: kubeadm-config 1");
    }
}

#[test]
fn gates_go_by_the_verdict_of_a_group() {
    let base = repository().with(pool(17));
    for (object, path, value, tripped) in [
        (MD, VERSION, "v1.32.2", [1, 0]),
        (MD, VERSION, "${VERSION}", [0, 1]),
        (POOL, VERSION, "v1.32.2", [1, 0]),
        (POOL, "spec.template.spec.infrastructureRef.name", "other", [0, 1]),
        (POOL, "spec.template.metadata.labels.team", "a", [0, 0]),
    ] {
        let next = base.clone().set(object, path, value);
        let codes = ["outdated", "unknown"]
            .map(|gate| base.run_change_to(&next, &format!("--fail-on {gate}")).code);
        assert_eq!(codes, tripped, "{path} of {object}");
    }
    let unexpanded = base.clone().set(MD, VERSION, "${VERSION}");
    assert_eq!(verdict(unexpanded.change_to(&base).group(MD)), "unknown: not-predicted");
}

#[test]
fn an_autoscaled_group_loses_all_its_machines_however_many() {
    let size = |bound| format!("cluster.x-k8s.io/cluster-api-autoscaler-node-group-{bound}-size");
    let base = repository().unset(MD, "spec.replicas").annotate(MD, &size("min"), "0").annotate(
        MD,
        &size("max"),
        "10",
    );
    let next = base.clone().set(MD, VERSION, "v1.32.2");
    let printed = base.run_change_to(&next, "").success();
    assert_says(
        &printed,
        &[
            "Plan: 1 or more Machines would be replaced",
            "all Machines (autoscaled, 0 to 10) would be replaced",
        ],
    );
    assert_eq!(base.change_to(&next).group(MD)["plan"]["autoscaler"], json!({"min": 0, "max": 10}));
    let idle = repository().set(MD, "spec.replicas", 0);
    assert_eq!(idle.run_change_to(&idle.clone().set(MD, VERSION, "v1.32.2"), EVERY_GATE).code, 0);
}

#[test]
fn the_releases_are_those_that_the_manifests_allow() {
    let oldest =
        |base: &World, next: &World| base.change_to(next).0["clusterApi"]["core"]["min"].clone();
    let (old, newest) =
        (steady().v1beta1().manifests(&IN_GIT), repository().replace("v1.32.3", "v1.36.1"));
    assert_eq!(
        [oldest(&old, &old), oldest(&old, &repository()), oldest(&newest, &newest)],
        ["v1.8.0", "v1.11.0", "v1.12.2"]
    );
    assert_eq!(groups(&newest.change_to(&newest))[0], "prod-cp up-to-date 0");
    assert_eq!(old.change_to(&repository()).0["plan"]["replaced"], 0);
}

#[test]
fn adding_a_cluster_passes_every_gate() {
    let nothing = World { items: Vec::new(), ..steady() };
    let second = repository().moved("other", "test");
    for (base, next) in [(nothing, repository()), (repository(), repository().and(second.clone()))]
    {
        assert_says(
            &base.run_change_to(&next, EVERY_GATE).success(),
            &["; 1 Cluster would be created"],
        );
    }
    assert_eq!(steady().run_plan(&second, EVERY_GATE).code, 0);
    assert_eq!(steady().run_plan(&second.remove("Cluster/*"), EVERY_GATE).code, 2);
}

#[test]
fn groups_are_judged_without_their_cluster_or_their_templates() {
    let base = steady().manifests(&[KCP, MD]);
    let next = base.clone().set(KCP, API_FLAG, "90").set(
        MD,
        "spec.template.spec.infrastructureRef.name",
        "elsewhere",
    );
    let report = base.change_to(&next);
    assert_eq!(
        groups(&report),
        ["prod-cp outdated: kubeadm-config 3", "prod-md outdated: infrastructure-template 2"]
    );
    assert_eq!((report.codes("blocker"), report.codes("warning")), (vec![], vec![]));
    let typo = repository().set(MD, "spec.template.spec.infrastructureRef.name", "typo");
    assert_eq!(repository().change_to(&typo).codes("blocker"), ["template-missing"]);
}

#[test]
fn n_is_for_the_manifests_that_have_no_namespace() {
    let base =
        repository().unset("*/*", "metadata.namespace").and(repository().moved("other", "test"));
    let report = base.run_change_to(&base, "-n fleet -o json").report();
    assert_eq!(
        Vec::from_iter(each(&report.0, "clusters").map(|it| text(&it["namespace"]))),
        ["fleet", "other"]
    );
}

#[test]
fn a_pipe_is_read_and_an_empty_one_is_a_command_that_failed() {
    let folder = tempfile::tempdir().unwrap();
    let next = write(&folder, "new.yaml", repository().set(KCP, API_FLAG, "90").yaml());
    let run = |script: &str| {
        let mut run =
            Run::program("bash", "-c").arg(format!("\"$0\" plan -f {next} --base {script}"));
        run = run.arg(crate::support::run::BINARY).input(repository().yaml());
        run.finish()
    };
    ["-", "<(cat)"]
        .iter()
        .for_each(|base| assert_says(&run(base).success(), &["3 Machines would be replaced"]));
    run("<(false)").assert_error(&["is empty, as after a command that failed"]);
}

#[test]
fn a_group_without_machine_objects_counts_by_its_replicas() {
    let raised = |world: &World, group| world.manifests(&[group]).set(group, VERSION, "v1.32.2");
    let unexported = steady().remove("Machine/*");
    let report = unexported.plan(&raised(&unexported, MD));
    assert_eq!(
        (report.edits(), groups(&report)[1].as_str()),
        (vec![format!("{VERSION}: replace")], "prod-md outdated: version 2")
    );
    assert_eq!(unexported.run_plan(&raised(&unexported, MD), "--fail-on blocker").code, 2);

    let pooled = steady().with(pool(17));
    let totals = pooled.plan(&raised(&pooled, POOL)).0["plan"].clone();
    assert_eq!(totals["replaced"].as_u64().unwrap() + totals["unknown"].as_u64().unwrap(), 17);
}

#[test]
fn a_raised_version_that_keeps_the_old_image_is_warned_of() {
    let image = "spec.template.spec.image";
    let base = repository().set("DevMachineTemplate/prod-cp-1", image, "ubuntu-2404-kube-v1.32.3");
    let next = base.clone().set(KCP, "spec.version", "v1.33.1");
    base.change_to(&next)
        .assert_finds("stale-image", &["prod-cp would go to v1.33.1", image, "prod-cp-1"]);
    let rotated = next.replace("prod-cp-1", "prod-cp-2").set(
        "DevMachineTemplate/prod-cp-2",
        image,
        "ubuntu-2404-kube-v1.33.1",
    );
    assert!(!base.change_to(&rotated).codes("warning").contains(&"stale-image"));
}

#[test]
fn a_comment_has_the_answer_then_the_worst_groups_then_the_details() {
    let base = repository().copy(MD, "\"name\":\"prod-md\"", "\"name\":\"spare\"").with(pool(17));
    let next = (base.clone().remove("MachineDeployment/spare").set(POOL, "spec.replicas", 20))
        .replace("prod-md-1", "prod-md-2")
        .set("DevMachineTemplate/prod-md-2", "spec.template.spec.size", "large")
        .set(KCP, "spec.machineTemplate.metadata.annotations.team", "a|b");
    insta::assert_snapshot!(base.run_change_to(&next, "-o markdown").success());
}
