//! The main promise of `plan`: `rollout` after a change gives the plan's verdicts, and its findings
//! from specs.

use std::collections::{BTreeMap, BTreeSet};

use proptest::sample::{select, subsequence};
use serde_json::{Value, json};

use crate::support::git_ops::*;
use crate::support::run::{Report, each, text, verdict};
use crate::support::seeded::check;
use crate::support::world::*;

const FLUX_NAME: &str = "kustomize.toolkit.fluxcd.io/name";
const EXTRA: &str = "MachineDeployment/extra";

/// These say what a controller made of a spec, and none has run after the change.
const OBSERVED: [&str; 5] =
    ["stalled", "stale-status", "controller-disagrees", "failing", "unreadable"];

type Edit = fn(World) -> World;

const STATES: [(&str, Edit); 5] = [
    ("settled", |world| world),
    ("outdated", World::outdated),
    ("paused and outdated", |world| world.outdated().set(CLUSTER, "spec.paused", true)),
    ("a minor behind", |world| world.workers_at("v1.31.4")),
    ("with a silent worker", |world| world.silent(WORKER[0], 2)),
];

/// Each is made on the manifests, and on the objects.
const WRITES: [(&str, Edit); 16] = [
    ("raise the control plane", |it| it.set(KCP, "spec.version", "v1.33.1")),
    ("add a command", |it| {
        it.set(KCP, "spec.kubeadmConfigSpec.postKubeadmCommands", json!(["sync"]))
    }),
    ("renew for ever", |it| it.set(KCP, "spec.rollout.before.certificatesExpiryDays", 400)),
    ("name no template", |it| {
        it.set(KCP, "spec.machineTemplate.spec.infrastructureRef.name", "missing")
    }),
    ("unpause", |it| it.set(CLUSTER, "spec.paused", false)),
    ("pause the workers", |it| it.set(MD, "spec.paused", true)),
    ("raise the workers", |it| it.set(MD, "spec.template.spec.version", "v1.33.1")),
    ("scale the workers", |it| it.set(MD, "spec.replicas", 4)),
    ("hurry the check", |it| {
        it.set(CHECK, "spec.checks.unhealthyNodeConditions.0.timeoutSeconds", 60)
    }),
    ("create a group", |it| with_group(it, "extra", "v1.32.3")),
    ("create a group that is ahead", |it| with_group(it, "ahead", "v1.34.0")),
    ("create a Cluster", with_second_cluster),
    ("rotate a template", |it| {
        let template = "spec.template.spec.bootstrap.configRef.name";
        it.copy(BOOTSTRAP, "prod-md-1", "rotated").remove(BOOTSTRAP).set(MD, template, "rotated")
    }),
    ("delete the check", |it| it.remove(CHECK)),
    ("delete the new group", |it| without(it, EXTRA)),
    ("delete the workers", |it| without(without(without(it, MD), SET), ALL_WORKERS)),
];

fn without(world: World, selector: &str) -> World {
    if world.all(selector).next().is_some() { world.remove(selector) } else { world }
}

fn with_group(world: World, name: &str, version: &str) -> World {
    let selector = json!({"pool": name});
    let group = (repository().set(MD, "spec.template.spec.version", version))
        .set(MD, "spec.selector.matchLabels", selector.clone())
        .set(MD, "spec.template.metadata.labels", selector)
        .set(MD, "metadata.name", name);
    world.with(group.get(&format!("MachineDeployment/{name}")))
}

/// Its workers are a minor ahead. The Cluster's controller gives the control plane its owner.
fn with_second_cluster(world: World) -> World {
    let owner =
        json!([{"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "name": "prod"}]);
    let second = (repository().set(MD, "spec.template.spec.version", "v1.33.1")).set(
        KCP,
        "metadata.ownerReferences",
        owner,
    );
    world.and(second.moved("steady", "second"))
}

fn verdicts(report: &Report) -> BTreeMap<String, String> {
    let staying = report.groups().filter(|group| group["plan"]["deleted"] != true);
    let describe = |it: &Value| format!("{}, by {}", verdict(it), it["replacedBy"]);
    let machines = staying.flat_map(|group| each(group, "machines"));
    machines.map(|machine| (text(&machine["name"]).to_owned(), describe(machine))).collect()
}

fn findings_from_specs(report: &Report) -> BTreeSet<String> {
    let findings = report.findings().filter(|it| !OBSERVED.contains(&text(&it["code"])));
    findings.map(|it| format!("{} {}", text(&it["code"]), it["object"]["name"])).collect()
}

#[test]
fn rollout_afterwards_gives_the_verdicts_and_the_findings_of_the_plan() {
    let changes = subsequence(Vec::from_iter(0..WRITES.len()), 1..5);
    check(60, (select(Vec::from_iter(0..STATES.len())), changes), |(state, writes)| {
        let mut before = STATES[state].1(steady());
        for kept in IN_GIT {
            before = before.label(kept, FLUX_NAME, "fleet");
            before = before.label(kept, "kustomize.toolkit.fluxcd.io/namespace", "flux-system");
        }
        let (mut manifests, mut after) = (before.manifests(&IN_GIT), before.clone());
        for write in &writes {
            (manifests, after) = (WRITES[*write].1(manifests), WRITES[*write].1(after));
        }
        let about = (STATES[state].0, Vec::from_iter(writes.iter().map(|write| WRITES[*write].0)));

        let plan = before.run_plan(&manifests, "--prune -o json").report();
        let rollout = after.set_time(KCP, "metadata.managedFields.0.time", 0).report();
        assert_eq!(plan.0["plan"]["refused"], 0, "{about:?}");
        assert_eq!(verdicts(&plan), verdicts(&rollout), "{about:?}");

        let (planned, found) = (findings_from_specs(&plan), findings_from_specs(&rollout));
        assert!(planned.is_superset(&found), "{about:?}: {planned:?} lacks some of {found:?}");
        // Only a plan knows that a replacement is avoidable, or that a template in use is to go.
        let mut extra = planned.difference(&found);
        let is_of_plans =
            |it: &String| it.starts_with("avoidable") || it.starts_with("template-missing");
        assert!(extra.all(is_of_plans), "{about:?}: {planned:?} has more than {found:?}");
    });
}
