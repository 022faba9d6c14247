//! What a ClusterClass renders: in plans and rollouts, over a fleet, from manifests alone, and with
//! secrets.

use crate::plan_files::{counts, edit};
use crate::support::class::*;
use crate::support::providers::{self, MEMBERS, PLANE, RKE2};
use crate::support::run::{Report, Run, assert_says};
use crate::support::world::*;
use crate::support::write;
use serde_json::{Value, json};

const DURATION: &str = "spec.template.spec.backend.inMemory.vm.provisioning.startupDuration";
const LIVE_TEMPLATE: &str = "DevMachineTemplate/prod-md-1";
const BOOT_VALUE: &str = "spec.patches.0.definitions.0.jsonPatches.0.valueFrom";
const REPLICAS: &str = "spec.topology.workers.machineDeployments.0.replicas";
const PASSWORD: &str = "spec.topology.variables.2.value";

fn go(template: &str) -> Value {
    json!({"template": template})
}

fn plan_class(world: &World, change: impl FnOnce(World) -> World) -> Report {
    world.plan(&change(world.clone()).manifests(&[CLASS]))
}

fn note<'a>(report: &'a Report, machine: &str) -> &'a str {
    assert_eq!(report.verdict(machine), "unknown: not-predicted");
    report.machine(machine)["note"].as_str().unwrap()
}

#[test]
fn a_variable_replaces_the_groups_whose_patches_read_it_and_says_how() {
    let world = rendered();
    let report = edit(&world, CLUSTER, BOOT_TIME, "5s");
    assert_eq!(report.verdicts(), ["up-to-date", "outdated: infrastructure-template"]);
    assert_eq!(report.edits(), ["spec.topology.variables[bootTime].value: replace"]);
    let change = report.changes(WORKER[0])[1];
    assert_eq!([&change["path"], &change["from"], &change["to"]], [DURATION, "2s", "5s"]);
    assert_eq!(change["via"], json!({"variables": ["bootTime"], "patches": ["boot"]}));

    let text = world.run_plan(&world.manifests(&[CLUSTER]).set(CLUSTER, MAX_AGE, 60), "").success();
    assert_says(
        &text,
        &[
            "3 Machines would be replaced",
            "variable maxAge → patch audit",
            "extraArgs[audit-log-maxage]",
        ],
    );
}

#[test]
fn a_million_is_printed_as_go_prints_it() {
    assert_eq!(edit(&rendered(), CLUSTER, MAX_AGE, 1_000_000).changes(CP[0])[0]["to"], "1e+06");
}

#[test]
fn a_block_at_the_end_of_a_template_gains_no_line_break() {
    let block = go("name: audit-log-maxage\nvalue: |\n  {{ .maxAge }}");
    let report =
        edit(&rendered(), CLASS, "spec.patches.1.definitions.0.jsonPatches.0.valueFrom", block);
    assert_eq!(counts(&report), [0, 0, 0]);
}

#[test]
fn what_renders_the_same_replaces_nothing_and_needs_no_template() {
    let bare = rendered().remove("*/class-*").remove(CONTROL_PLANE_TEMPLATE);
    for (object, path, value) in [
        (CLASS, "spec.patches.0.description", json!("Slow machines")),
        (CLASS, "spec.variables.0.schema.openAPIV3Schema.default", json!("9s")),
        (CLASS, BOOT_VALUE, go("{{ .bootTime | trim }}")),
        (CLUSTER, REPLICAS, json!(4)),
    ] {
        let manifests = bare.manifests(&[object]).set(object, path, value);
        assert_eq!(bare.run_plan(&manifests, "--fail-on outdated,unknown").code, 0, "{path}");
    }
    assert_says(
        note(&edit(&bare, CLUSTER, BOOT_TIME, "5s"), WORKER[0]),
        &["DevMachineTemplate class-workers"],
    );
}

#[test]
fn scaling_replaces_machines_if_a_patch_reads_the_replicas_and_may_if_the_class_is_unseen() {
    let world = rendered().set(CLASS, BOOT_VALUE, go("{{ .builtin.machineDeployment.replicas }}s"));
    let report = edit(&world, CLUSTER, REPLICAS, 3);
    assert_eq!(
        report.changes(WORKER[0])[1]["via"]["variables"],
        json!(["builtin.machineDeployment.replicas"])
    );
    assert_eq!(counts(&edit(&world.remove(CLASS), CLUSTER, REPLICAS, 3)), [0, 0, 2]);
}

#[test]
fn a_group_whose_live_objects_are_not_reproduced_is_unknown_and_the_field_is_named() {
    let drifted = rendered().set(LIVE_TEMPLATE, DURATION, "3s");
    assert_says(note(&edit(&drifted, CLUSTER, BOOT_TIME, "3s"), WORKER[0]), &[DURATION]);
    assert_eq!(counts(&edit(&drifted, CLUSTER, MAX_AGE, 60)), [3, 0, 0]);
    let other =
        rendered().set("KubeadmConfigTemplate/prod-md-1", "spec.template.spec.verbosity", 5);
    assert_says(note(&edit(&other, CLUSTER, BOOT_TIME, "3s"), WORKER[0]), &["verbosity"]);
}

#[test]
fn what_is_not_rendered_is_named_and_a_new_version_is_certain_all_the_same() {
    for (template, words) in [
        ("{{ abbrev 9 .bootTime }}", "uses abbrev"),
        ("{{ shuffle .bootTime }}", "uses shuffle, which gives another result each time"),
        ("{{ range until 99999 }}{{ end }}{{ .bootTime }}", "more work, memory or depth"),
    ] {
        let world = rendered().set(CLASS, BOOT_VALUE, go(template));
        assert_says(
            note(&edit(&world, CLUSTER, BOOT_TIME, "5s"), WORKER[0]),
            &["patch boot", words],
        );
        assert_eq!(counts(&edit(&world, CLUSTER, MAX_AGE, 60)), [3, 0, 0]);
    }
    let extended = rendered().set(
        CLASS,
        "spec.patches.+",
        json!({"name": "ext", "external": {"generatePatchesExtension": "a.b"}}),
    );
    assert_says(note(&edit(&extended, CLUSTER, REPLICAS, 3), CP[0]), &["patch ext is external"]);
    assert_eq!(counts(&edit(&extended, CLUSTER, "spec.topology.version", "v1.32.4")), [5, 0, 0]);
    assert_eq!(counts(&edit(&extended, CLASS, "spec.patches.2.description", "Ours")), [0, 0, 0]);
}

#[test]
fn a_patch_that_fails_holds_up_every_group_and_a_bad_value_is_refused() {
    let world = rendered();
    let broken = world.clone().patch("late", BOOTSTRAP_TEMPLATE, "files/-", go("path: /etc/late"));
    let report = world.plan(&broken.manifests(&[CLASS, CLUSTER]).set(CLUSTER, MAX_AGE, 60));
    report.assert_finds("unrenderable", &["patch late", "/spec/template/spec/files/-"]);
    assert_eq!(report.verdicts(), ["up-to-date"]);

    edit(&world, CLUSTER, BOOT_TIME, "soon")
        .assert_finds("refused", &["variable bootTime", "`pattern`"]);
    edit(&world, CLASS, BOOT_VALUE, go("{{ toYaml . }}"))
        .assert_finds("refused", &["patch boot", "toYaml"]);
}

#[test]
fn a_template_that_holds_its_own_name_rotates_for_ever_and_one_that_holds_its_neighbours_does_not()
{
    let holding = |reference: &str| {
        let name = json!({"variable": format!("builtin.machineDeployment.{reference}.name")});
        plan_class(&rendered(), |world| world.patch("names", MACHINE_TEMPLATE, "tag", name))
    };
    holding("infrastructureRef")
        .assert_finds("endless-rotation", &["patch names", "MachineDeployment prod-md"]);
    let once = holding("bootstrap.configRef");
    assert_eq!((counts(&once), once.codes("error")), ([2, 0, 0], vec![]));
}

#[test]
fn a_paused_cluster_is_outdated_after_a_class_edit() {
    let report = edit(&rendered().set(CLUSTER, "spec.paused", true), CLASS, BOOT_VALUE, go("9s"));
    assert_eq!(report.verdict(WORKER[0]), "outdated: infrastructure-template");
    assert!(report.codes("blocker").contains(&"paused"));
}

#[test]
fn a_class_edit_reaches_every_namespace_is_told_once_and_says_whom_a_scope_hides() {
    let tenant = |name: &str| {
        let own = rendered()
            .remove(CLASS)
            .remove("*/class-*")
            .remove(CONTROL_PLANE_TEMPLATE)
            .moved(name, name);
        own.set("Cluster/*", "spec.topology.classRef.namespace", "steady")
    };
    let fleet = rendered().and(tenant("east")).and(tenant("west"));
    let change = fleet.manifests(&[CLASS]).set(CLASS, BOOT_VALUE, go("9s"));
    let text = fleet.run_plan(&change, "").success();
    assert_says(&text, &["6 Machines would be replaced", "3 Clusters with the same cause"]);
    assert_eq!(text.matches("startupDuration").count(), 1);

    let of_east = fleet.run_plan(&change, "east -A -o json").report();
    assert_eq!(counts(&of_east), [2, 0, 0]);
    of_east.assert_finds("not-predicted", &["also used by steady/prod and west/west"]);
}

#[test]
fn a_v1beta1_template_is_patched_in_its_own_layout() {
    const SELECTOR: &str = "spec.patches.2.definitions.0.selector.apiVersion";
    const V1BETA1: &str = "bootstrap.cluster.x-k8s.io/v1beta1";
    let flag = "joinConfiguration/nodeRegistration/kubeletExtraArgs/max-pods";
    let world = (rendered().variable("maxPods", json!({"type": "string"}), "110"))
        .patch("pods", BOOTSTRAP_TEMPLATE, flag, json!({"variable": "maxPods"}))
        .set(CLASS, SELECTOR, V1BETA1)
        .set(CLASS, "spec.workers.machineDeployments.0.bootstrap.templateRef.apiVersion", V1BETA1);
    let report = edit(&world, CLUSTER, "spec.topology.variables.2.value", "200");
    assert_eq!(
        report.paths(WORKER[0])[1],
        "spec.template.spec.joinConfiguration.nodeRegistration.kubeletExtraArgs[max-pods]"
    );

    let unconverted =
        rendered().set(MACHINE_TEMPLATE, "apiVersion", "infrastructure.cluster.x-k8s.io/v1beta1");
    assert_says(
        note(&edit(&unconverted, CLUSTER, BOOT_TIME, "5s"), WORKER[0]),
        &["another API version"],
    );
}

#[test]
fn a_patch_to_a_templates_metadata_takes_effect_with_the_upgrade_to_1_14() {
    let labelling = rendered().patch("label", MACHINE_TEMPLATE, "", go("labels: {team: a}"));
    let world = labelling.set(
        CLASS,
        "spec.patches.2.definitions.0.jsonPatches.0.path",
        "/spec/template/metadata",
    );
    let upgraded =
        |world: &World| counts(&world.ask("plan --capi-version v1.13.0 --upgrade-capi v1.14.0"));
    assert_eq!([upgraded(&world), upgraded(&rendered())], [[2, 0, 0], [0, 0, 0]]);
}

#[test]
fn a_renamed_template_without_a_field_that_may_be_a_default_is_unknown_unless_its_writer_is_recorded()
 {
    const TENANCY: &str = "spec.template.spec.tenancy";
    let written = rendered().manifests(&[MACHINE_TEMPLATE]).get(MACHINE_TEMPLATE).to_string();
    let world = (rendered().set(MACHINE_TEMPLATE, TENANCY, "shared").set(
        MACHINE_TEMPLATE,
        "metadata.uid",
        "1",
    ))
    .set(LIVE_TEMPLATE, TENANCY, "shared");
    let renamed = (rendered().manifests(&[CLASS, MACHINE_TEMPLATE]).set(
        MACHINE_TEMPLATE,
        "metadata.name",
        "next",
    ))
    .set(CLASS, "spec.workers.machineDeployments.0.infrastructure.templateRef.name", "next");
    assert_says(note(&world.plan(&renamed), WORKER[0]), &[TENANCY, "may be a default"]);
    let recorded = world.annotate(
        MACHINE_TEMPLATE,
        "kubectl.kubernetes.io/last-applied-configuration",
        &written,
    );
    assert_eq!(counts(&recorded.plan(&renamed)), [0, 0, 0]);
}

#[test]
fn a_pool_is_left_to_its_provider_where_what_it_gets_changes() {
    let pool = (rendered().with(crate::workers::pool()))
        .label("MachinePool/spot", "topology.cluster.x-k8s.io/owned", "")
        .label("MachinePool/spot", "topology.cluster.x-k8s.io/pool-name", "spot")
        .set(
            CLUSTER,
            "spec.topology.workers.machinePools",
            json!([{"class": "general", "name": "spot"}]),
        )
        .set(
            CLASS,
            "spec.workers.machinePools",
            rendered().get(CLASS)["spec"]["workers"]["machineDeployments"].take(),
        );
    let after = |world: &World| {
        edit(world, CLUSTER, BOOT_TIME, "5s").group("MachinePool/spot")["verdict"].clone()
    };
    let selector = "spec.patches.0.definitions.0.selector.matchResources.machinePoolClass.names";
    assert_eq!(
        [after(&pool), after(&pool.set(CLASS, selector, json!(["gen*"])))],
        ["up-to-date", "unknown"]
    );
}

#[test]
fn another_providers_control_plane_is_patched_and_judged_by_its_own_rules() {
    let world = providers::settled(RKE2);
    let (plane, cluster) = (world.get(PLANE), world.get("Cluster/*"));
    let template = json!({"apiVersion": plane["apiVersion"], "kind": "RKE2ControlPlaneTemplate", "name": "standard"});
    let metadata = json!({"name": "standard", "namespace": cluster["metadata"]["namespace"]});
    let selector = json!({"apiVersion": template["apiVersion"], "kind": template["kind"], "matchResources": {"controlPlane": true}});
    let step = json!({"op": "add", "path": "/spec/template/spec/preRKE2Commands", "value": ["sysctl --system"]});
    let world = (world
        .with(json!({"apiVersion": template["apiVersion"], "kind": template["kind"], "metadata": metadata})))
    .set("RKE2ControlPlaneTemplate/*", "spec.template.spec", plane["spec"].clone())
    .with(json!({"apiVersion": cluster["apiVersion"], "kind": "ClusterClass", "metadata": metadata}))
    .set(CLASS, "spec.controlPlane.templateRef", template)
    .set("Cluster/*", "spec.topology", json!({"classRef": {"name": "standard"}, "version": plane["spec"]["version"]}))
    .label(PLANE, "topology.cluster.x-k8s.io/owned", "");
    let patch =
        json!({"name": "tune", "definitions": [{"selector": selector, "jsonPatches": [step]}]});
    let report = edit(&world, CLASS, "spec.patches.+", patch);
    assert_eq!(report.verdict(MEMBERS[0]), "outdated: bootstrap-config");
    assert_eq!(report.changes(MEMBERS[0])[0]["via"]["patches"], json!(["tune"]));
}

#[test]
fn a_rollout_names_the_variable_only_where_the_class_explains_the_difference() {
    let rolling =
        |variable: u32| rendered().set(CLUSTER, MAX_AGE, variable).rolled(KCP, API_FLAG, "60");
    assert_eq!(
        rolling(60).report().changes(CP[0])[0]["via"],
        json!({"variables": ["maxAge"], "patches": ["audit"]})
    );
    assert_says(&rolling(60).text("rollout"), &["variable maxAge → patch audit"]);
    assert_eq!(rolling(30).report().changes(CP[0])[0].get("via"), None);
}

#[test]
fn manifests_alone_tell_what_a_variable_or_a_template_replaces() {
    let base = rendered().manifests(&[CLUSTER, CLASS, CONTROL_PLANE_TEMPLATE, "*/class-*"]);
    let planned = |base: &World, next: World| {
        let folder = tempfile::tempdir().unwrap();
        let [base, next] = [("base.yaml", base), ("next.yaml", &next)]
            .map(|(name, it)| write(&folder, name, it.yaml()));
        counts(&Run::new(&format!("plan --base {base} -f {next} -o json")).finish().report())
    };
    assert_eq!(planned(&base, base.clone()), [0, 0, 0]);
    assert_eq!(planned(&base, base.clone().set(CLUSTER, BOOT_TIME, "5s")), [2, 0, 0]);
    assert_eq!(planned(&base, base.clone().set(CLUSTER, MAX_AGE, 60)), [3, 0, 0]);
    assert_eq!(
        planned(&base, base.clone().set(BOOTSTRAP_TEMPLATE, "spec.template.spec.verbosity", 5)),
        [2, 0, 0]
    );

    const DEFAULT: &str = "spec.variables.0.schema.openAPIV3Schema.default";
    let defaulted = base.set(CLASS, DEFAULT, "2s").set(
        CLUSTER,
        "spec.topology.variables",
        json!([{"name": "maxAge", "value": 30}]),
    );
    assert_eq!(planned(&defaulted, defaulted.clone().set(CLASS, DEFAULT, "5s")), [0, 0, 2]);
}

/// The password lands, in capitals, in a flag whose name and values look harmless.
fn with_password() -> World {
    let flag = go("name: audit-log-maxage\nvalue: {{ .password | upper }}");
    (rendered().variable("password", json!({"type": "string"}), "walnut"))
        .set(CLASS, "spec.patches.1.definitions.0.jsonPatches.0.valueFrom", flag)
        .edit("*/prod-cp*", |it| {
            *it = serde_json::from_str(
                &it.to_string().replace(r#""value":"30""#, r#""value":"WALNUT""#),
            )
            .unwrap()
        })
}

#[track_caller]
fn assert_hides(text: &str) {
    assert!(
        !["walnut", "hazel"].iter().any(|secret| text.to_lowercase().contains(secret)),
        "{text}"
    );
}

#[test]
fn what_is_made_of_a_secret_variable_is_masked_wherever_it_lands() {
    let world = with_password();
    let change = world.manifests(&[CLUSTER]).set(CLUSTER, PASSWORD, "hazel");
    assert_hides(&world.run_plan(&change, "-o json").success());
    assert_says(&world.run_plan(&change, "--show-secrets").success(), &[r#""WALNUT" → "HAZEL""#]);

    let rolling = world.clone().set(CLUSTER, PASSWORD, "hazel").rolled(KCP, API_FLAG, "HAZEL");
    assert_eq!(rolling.report().verdict(CP[0]), "outdated: kubeadm-config");
    ["rollout -o json", "snapshot"].iter().for_each(|words| assert_hides(&rolling.text(words)));

    for template in ["{{ .password | upper }}: 1", "{{ fail .password }}", "[{{ .password }}"] {
        let patched =
            world.clone().patch("more", MACHINE_TEMPLATE, "tags", go(template)).manifests(&[CLASS]);
        let text = world.run_plan(&patched, "-o json").success();
        assert_says(&text, &["more"]);
        assert_hides(&text);
    }
}

#[test]
fn from_a_snapshot_a_masked_variable_is_unknown_and_the_others_are_rendered() {
    let world = with_password();
    let snapshot = world.text("snapshot");
    let planned = |manifests: World| {
        let folder = tempfile::tempdir().unwrap();
        let words =
            format!("plan --from - -o json -f {}", write(&folder, "change.yaml", manifests.yaml()));
        counts(&Run::new(&words).input(snapshot.clone()).finish().report())
    };
    assert_eq!(planned(world.manifests(&[CLUSTER])), [0, 0, 3]);
    assert_eq!(planned(world.manifests(&[CLUSTER]).set(CLUSTER, BOOT_TIME, "5s")), [2, 0, 3]);
}
