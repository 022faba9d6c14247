//! Inputs that grow in one way each, read from files. Ten times the objects may take 12 times the
//! CPU.

use crate::measure::{cpu, ratio};
use crate::support::world::*;
use crate::support::write;
use serde_json::{Value, json};

const FOLDER: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/shapes");
const FLAGS: &str = "clusterConfiguration.apiServer.extraArgs";

/// The objects and the manifests of a change to them, as JSON back to back.
struct Files {
    objects: String,
    manifests: String,
}

type Shape = fn(usize) -> Files;

/// Each with the smaller of its two sizes.
const SHAPES: [(&str, usize, Shape); 7] = [
    ("Clusters in one namespace", 300, clusters),
    ("Namespaces", 300, namespaces),
    ("MachineDeployments", 80, deployments),
    ("MachineDeployments of a topology", 80, deployments_of_a_topology),
    ("Old MachineSets with a Machine", 80, old_sets),
    ("Health checks", 80, health_checks),
    ("Flags that differ", 500, flags),
];

pub fn run() {
    for (title, usual, shape) in SHAPES {
        let [small, large] = [usual, 10 * usual].map(|size| {
            let Files { objects, manifests } = shape(size);
            let from =
                format!("--from {} --at {}", write(FOLDER, "objects.json", objects), steady().at);
            let plan = format!("plan -f {}", write(FOLDER, "manifests.json", manifests));
            ["overview", &plan].map(|command| cpu(&format!("{command} {from}")).seconds)
        });
        println!("\n{title}, {usual} and {}", 10 * usual);
        for (at, command) in ["overview", "plan -f"].into_iter().enumerate() {
            ratio(
                &format!("{command}, {:.3} s and {:.3} s", small[at], large[at]),
                large[at],
                small[at],
                12.0,
            );
        }
    }
    yaml_stream();
    std::fs::remove_dir_all(FOLDER).unwrap();
}

fn yaml_stream() {
    let cluster = steady().remove("Provider/*").yaml();
    let stream = copies(&cluster, 200, |text, at| {
        text.replace("namespace: steady", &format!("namespace: team-{at}"))
    });
    let size = stream.len() as f64 / f64::from(1 << 20);
    let used = cpu(&format!("overview --from {}", write(FOLDER, "stream.yaml", stream))).mebibytes;
    println!("\nA stream of YAML documents");
    ratio(&format!("memory, {used:.0} MiB for {size:.0} MiB"), used, size, 4.0);
}

/// One control plane Machine and one worker, with only the managed fields that a plan reads.
fn small() -> World {
    let extra = [CP[1], CP[2], WORKER[1]].map(|machine| format!("*/{}", name(machine)));
    let world = extra.iter().fold(steady(), |world, objects| world.remove(objects));
    let world = [KCP, MD, SET].iter().fold(world, |world, group| world.sized(group, 1));
    let world = ["Machine/*", "KubeadmConfig/*", "DevMachine/*", "DevCluster/*", SET]
        .iter()
        .fold(world, |world, objects| world.unset(objects, "metadata.managedFields"));
    world.set(CLUSTER, "status.controlPlane.replicas", 1).set(CLUSTER, "status.workers.replicas", 1)
}

fn lines(world: &World, selectors: &[&str]) -> String {
    selectors
        .iter()
        .flat_map(|selector| world.all(selector))
        .map(|object| format!("{object}\n"))
        .collect()
}

fn copies(text: &str, count: usize, copy: impl Fn(&str, usize) -> String) -> String {
    (0..count).map(|at| copy(text, at)).collect()
}

fn upgrade_of(world: &World) -> World {
    let manifests = world.manifests(&[KCP, MD, CHECK]);
    manifests.set(KCP, "spec.version", "v1.32.4").set(MD, "spec.template.spec.version", "v1.32.4")
}

fn fleet(count: usize, copy: impl Fn(&str, usize) -> String) -> Files {
    let (inventory, cluster) =
        (lines(&steady(), &["Provider/*"]), small().flag_changed().remove("Provider/*"));
    Files {
        objects: inventory + &copies(&lines(&cluster, &["*/*"]), count, &copy),
        manifests: copies(&lines(&upgrade_of(&cluster), &["*/*"]), count, &copy),
    }
}

fn clusters(count: usize) -> Files {
    fleet(count, |text, at| text.replace("prod", &format!("c{at:04}")))
}

fn namespaces(count: usize) -> Files {
    fleet(count, |text, at| text.replace("\"steady\"", &format!("\"team-{at}\"")))
}

/// The Cluster with `count` copies of the objects `of_group`, each copy under names and labels of
/// its own.
fn groups(cluster: &World, change: &World, of_group: &[&str], count: usize) -> Files {
    let copy = |text: &str, at| {
        let renamed = text
            .replace("prod-md", &format!("prod-md{at}"))
            .replace("prod-health", &format!("health{at}"));
        renamed.replace("general", &format!("pool{at}")).replace("\"md\"", &format!("\"md{at}\""))
    };
    let grown = |world: &World| {
        let is_shared = |object: &&Value| {
            of_group.iter().all(|selector| world.all(selector).all(|it| it != *object))
        };
        let shared: String =
            world.items.iter().filter(is_shared).map(|object| format!("{object}\n")).collect();
        shared + &copies(&lines(world, of_group), count, copy)
    };
    Files { objects: grown(cluster), manifests: grown(change) }
}

fn with_outdated_workers() -> World {
    small().control_plane_at("v1.32.4").rolled(MD, "spec.template.spec.failureDomain", "b")
}

fn deployments(count: usize) -> Files {
    let cluster = with_outdated_workers();
    groups(&cluster, &upgrade_of(&cluster), &["*/prod-md*"], count)
}

fn health_checks(count: usize) -> Files {
    let cluster = with_outdated_workers();
    let change = upgrade_of(&cluster).set(CHECK, "spec.checks.nodeStartupTimeoutSeconds", 900);
    groups(&cluster, &change, &["*/prod-md*", CHECK], count)
}

fn deployments_of_a_topology(count: usize) -> Files {
    const ENTRIES: &str = "spec.topology.workers.machineDeployments";
    let entries = |replicas: u32| -> Value {
        (0..count)
            .map(|at| json!({"class": "any", "name": format!("md{at}"), "replicas": replicas}))
            .collect()
    };
    let cluster =
        small().topology("v1.32.3").set(CLASS, "spec.workers.machineDeployments.0.class", "any");
    let cluster = cluster.set(CLUSTER, ENTRIES, entries(1));
    let change = cluster.manifests(&[CLUSTER]).set(CLUSTER, ENTRIES, entries(2));
    groups(
        &cluster,
        &change.set(CLUSTER, "spec.topology.version", "v1.32.4"),
        &["*/prod-md*"],
        count,
    )
}

fn old_sets(count: usize) -> Files {
    let cluster = with_outdated_workers().sized(MD, count);
    let sets = copies(&lines(&cluster, &["*/prod-md-4l62l*"]), count, |text, at| {
        text.replace("4l62l", &format!("{at:05}"))
    });
    let manifests = lines(&upgrade_of(&cluster), &["*/*"]);
    Files { objects: lines(&cluster.remove("*/prod-md-4l62l*"), &["*/*"]) + &sets, manifests }
}

fn flags(count: usize) -> Files {
    let list = |value: &str| -> Value {
        (0..count).map(|at| json!({"name": format!("flag-{at}"), "value": value})).collect()
    };
    let key = |at| {
        (
            format!(r#"k:{{"name":"flag-{at}","value":"2"}}"#),
            json!({".": {}, "f:name": {}, "f:value": {}}),
        )
    };
    let owned = "metadata.managedFields.0.fieldsV1.f:spec.f:kubeadmConfigSpec.f:clusterConfiguration.f:apiServer.f:extraArgs";
    let in_spec = format!("spec.kubeadmConfigSpec.{FLAGS}");
    let cluster = (small().set("KubeadmConfig/prod-cp-*", &format!("spec.{FLAGS}"), list("1")))
        .set(KCP, owned, (0..count).map(key).collect::<Value>())
        .rolled(KCP, &in_spec, list("2"));
    let change = cluster.manifests(&[KCP]).set(KCP, &in_spec, list("3"));
    Files { objects: lines(&cluster, &["*/*"]), manifests: lines(&change, &["*/*"]) }
}
