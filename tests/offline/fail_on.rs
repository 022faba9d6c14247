//! Scope, `--fail-on` and the exit codes.

use crate::support::run::{Run, assert_says, each, text};
use crate::support::world::*;

const ALL: [&str; 6] = ["outdated", "skew", "blocker", "stale", "unknown", "refused"];

fn tripped(world: &World, command: &str) -> Vec<&'static str> {
    let code = |gate: &&str| world.run(&format!("{command} --fail-on {gate}")).code;
    ALL.into_iter().filter(|gate| [false, true][code(gate) as usize]).collect()
}

#[test]
fn each_gate_trips_on_its_own_condition_under_every_command() {
    for command in ["", "rollout", "versions", "remediation"] {
        assert_eq!(tripped(&steady().workers_at("v1.31.0"), command), [""; 0]);
        assert_eq!(tripped(&steady().flag_changed().later(-55), command), ["outdated"]);
        assert_eq!(tripped(&steady().workers_at("v1.33.0"), command), ["skew"]);
        assert_eq!(
            tripped(&steady().workers_at("v1.31.0").set(MD, "spec.replicas", 3), command),
            ["blocker"]
        );
        assert_eq!(tripped(&steady().set(MD, "metadata.generation", 2), command), ["stale"]);
        assert_eq!(
            tripped(&steady().replace("KubeadmControlPlane", "OtherControlPlane"), command),
            ["unknown"]
        );
    }
}

#[test]
fn a_gate_can_be_a_severity_or_a_code() {
    let tripped = |world: World| {
        let gates = ["warning", "error", "kubeadm-join", "kubelet-ahead", "end-of-life"];
        Vec::from_iter(
            gates
                .into_iter()
                .filter(|gate| world.run(&format!("versions --fail-on {gate}")).code == 1),
        )
    };
    assert_eq!(tripped(steady()), ["end-of-life"]);
    assert_eq!(tripped(steady().workers_at("v1.31.0")), ["warning", "kubeadm-join", "end-of-life"]);
    assert_eq!(
        tripped(steady().workers_at("v1.33.0")),
        ["warning", "error", "kubelet-ahead", "end-of-life"]
    );
}

#[test]
fn a_gate_never_passes_on_what_it_did_not_see() {
    for (world, command) in [
        (steady(), "rollout -n elsewhere"),
        (steady(), "rollout -l env=none"),
        (steady().remove("KubeadmConfig/*"), "rollout"),
        (steady().remove(ALL_WORKERS), "rollout"),
        (steady().remove("*/prod-md*"), "rollout"),
        (steady().remove(MD), "rollout"),
        (steady().set(CP[0], "spec.version", 7), "rollout"),
        (steady().remove(CHECK), "remediation"),
    ] {
        let report = world.text(command);
        let gated = world.run(&format!("{command} --fail-on outdated"));
        assert_eq!(gated.code, 2);
        assert_says(&gated.stdout, &[&report, "The gate cannot pass"]);
        assert_says(&gated.stderr, &["--fail-on"]);
    }
    assert_eq!(steady().remove("KubeadmConfig/*").run("versions --fail-on skew").code, 0);
}

#[test]
fn names_namespaces_and_labels_select_clusters() {
    let world = steady()
        .label(CLUSTER, "env", "live")
        .and(steady().moved("other", "prod"))
        .and(steady().moved("other", "test"));
    let selected = |words: &str| {
        each(&world.ask(words).0, "clusters")
            .map(|it| format!("{}/{}", text(&it["namespace"]), text(&it["name"])))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(selected("versions"), "other/prod other/test steady/prod");
    assert_eq!(selected("rollout prod"), "other/prod steady/prod");
    assert_eq!(selected("-n other rollout"), "other/prod other/test");
    assert_eq!(selected("rollout prod -n other -A"), "other/prod steady/prod");
    assert_eq!(selected("-l env=live"), "steady/prod");
    assert_eq!(selected("rollout -l env!=live"), "other/prod other/test");
    for (selector, expected) in
        [("env in (live,test)", "steady/prod"), ("env notin (live)", "other/prod other/test")]
    {
        let run =
            Run::new("versions --from - -o json -l").arg(selector).input(world.list().to_string());
        let report = run.finish().report();
        let names = each(&report.0, "clusters")
            .map(|it| format!("{}/{}", text(&it["namespace"]), text(&it["name"])));
        assert_eq!(names.collect::<Vec<_>>().join(" "), expected);
    }
    world
        .run("rollout prdo -n other")
        .assert_error(&["no Cluster \"prdo\" in namespace other", "did you mean prod"]);
    world.run("rollout test -n steady").assert_error(&["test (-n other)"]);
}

#[test]
fn a_mistake_in_the_flags_is_exit_2_and_names_the_flag() {
    for (words, part) in [
        ("--at yesterday", "RFC 3339"),
        ("--capi-version banana", "release"),
        ("--fail-on everything", "outdated"),
        ("--fail-on skew,certificate-expires", "did you mean certificates-expire?"),
        ("-l a(b", "a=b"),
        ("plan", "--to-version"),
        ("plan --to-version 2.0", "Kubernetes version"),
        ("rollout --timeout 5m", "--wait"),
        ("rollout --wait --from x", "--from"),
        ("snapshot --show-secrets", "masked"),
        ("plan -f - --from -", "-f and --from cannot both read standard input"),
        ("plan -f - --base -", "-f and --base cannot both"),
        ("history --base - --from -", "--base and --from cannot both"),
        ("--from - --workload-from -", "--from and --workload-from cannot both"),
    ] {
        let outcome = Run::new(words).finish();
        assert_eq!((outcome.code, outcome.stdout.as_str()), (2, ""), "{words}");
        assert_says(&outcome.stderr, &[part]);
    }
}
