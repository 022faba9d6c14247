//! `cargo bench`: builds fleets, serves them from a real kube-apiserver, and runs the tool beside
//! its peers.
//!
//! Words after `--` pick scenarios: `fleet`, `large`, `transfer`, `one`, `group`, `class`,
//! `readiness`, and `shapes`, which needs no server.
//! `docs/benchmark.md` has the method.

mod measure;
mod network;
mod readiness;
mod shapes;
#[path = "../../tests/support/mod.rs"]
mod support;

use measure::{Contender, Sample, compare, ratio};
use support::class::{CONTROL_PLANE_TEMPLATE, rendered};
use support::server::Server;
use support::world::{CLASS, CLUSTER, MD, SET, WORKER, World, name, steady};

const CLUSTERS: usize = 200;
const OVERVIEW: &str = "overview -A -o json";
const IN_GIT: [&str; 6] = [
    "Cluster/*",
    "KubeadmControlPlane/*",
    "MachineDeployment/*",
    "MachineHealthCheck/*",
    "DevMachineTemplate/*",
    "KubeadmConfigTemplate/*",
];

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if measure::serve_as_stopwatch(&words) {
        return;
    }
    let is_wanted = |scenario: &str| words.is_empty() || words.iter().any(|word| word == scenario);
    for (state, cluster) in [("up to date", steady()), ("outdated", steady().outdated())] {
        if !is_wanted("fleet") && !is_wanted("large") {
            break;
        }
        let usual = usual_fleet(state, &cluster);
        if is_wanted("large") {
            large_fleet(state, &cluster, usual);
        }
    }
    if is_wanted("transfer") {
        transfer();
    }
    if is_wanted("one") {
        one_among_many();
    }
    if is_wanted("group") {
        one_large_group();
    }
    if is_wanted("class") {
        class_edit();
    }
    if is_wanted("readiness") {
        readiness::run();
    }
    if is_wanted("shapes") {
        shapes::run();
    }
}

/// Built and stored one Cluster at a time, since the large fleet would not fit in memory as a tree.
fn serve(cluster: &World, count: usize, copy: impl Fn(World, usize) -> World) -> Server {
    let mut server = Server::empty();
    (0..count).for_each(|at| server.store(&copy(cluster.clone(), at).items));
    server.serve_kinds_of(cluster);
    server
}

fn in_own_namespace(cluster: World, at: usize) -> World {
    cluster.moved(&format!("team-{at}"), "prod")
}

fn usual_fleet(state: &str, cluster: &World) -> Sample {
    let server = serve(cluster, CLUSTERS, in_own_namespace);
    let lists = network::lists_of(&server, OVERVIEW);
    let kinds: Vec<String> = server
        .served
        .iter()
        .filter(|(_, plural)| lists.iter().any(|it| it.contains(&format!("/{plural}?"))))
        .map(resource)
        .collect();
    let get = format!("get {} -A -o json", kinds.join(","));
    let dump = server.kubectl(&format!("{get} --show-managed-fields")).finish().success();
    let dump = support::write(&server.folder, "dump.json", dump);
    let edited =
        cluster.clone().set("KubeadmControlPlane/*", "spec.version", "v1.33.1").manifests(&IN_GIT);
    let manifests: String =
        (0..CLUSTERS).map(|at| in_own_namespace(edited.clone(), at).yaml()).collect();
    let manifests = support::write(&server.folder, "manifests.yaml", manifests);

    let [overview, kubectl, download, plan, from, jq] = compare(
        &format!("{CLUSTERS} Clusters, 1,000 Machines, {state}"),
        &server,
        [
            Contender::tool(OVERVIEW, OVERVIEW),
            Contender::peer("kubectl get", "kubectl", &get),
            Contender::download(lists),
            Contender::tool("plan -f", &format!("plan -f {manifests} -o json")),
            Contender::tool("--from", &format!("overview -o json --from {dump}")).offline(),
            Contender::peer("jq length", "jq", &format!("length {dump}")).offline(),
        ],
    );
    ratio("overview / kubectl get, time", overview.seconds, kubectl.seconds, 0.15);
    ratio("overview / download, time", overview.seconds, download.seconds, 1.1);
    ratio("overview / kubectl get, memory", overview.mebibytes, kubectl.mebibytes, 0.15);
    ratio("--from / jq length, time", from.seconds, jq.seconds, 1.0);
    ratio("plan -f / overview, time", plan.seconds, overview.seconds, 2.5);
    overview
}

fn resource((api_version, plural): &(String, String)) -> String {
    format!("{plural}.{}", api_version.split('/').next().unwrap())
}

fn large_fleet(state: &str, cluster: &World, usual: Sample) {
    let server = serve(cluster, 10 * CLUSTERS, in_own_namespace);
    let [large] = compare(
        &format!("2,000 Clusters, 10,000 Machines, {state}"),
        &server,
        [Contender::tool(OVERVIEW, OVERVIEW)],
    );
    tenfold(large, usual);
    ratio("memory / 512 MiB", large.mebibytes, 512.0, 1.0);
}

fn tenfold(large: Sample, usual: Sample) {
    ratio("ten times the size, time", large.seconds, usual.seconds, 12.0);
    ratio("ten times the size, memory", large.mebibytes, usual.mebibytes, 12.0);
}

/// The grounds for the page size, and for leaving compression off on loopback.
fn transfer() {
    let server = serve(&steady(), CLUSTERS, in_own_namespace);
    let lists = network::lists_of(&server, OVERVIEW);
    let paged = |size: &str| {
        lists.iter().map(|url| url.replace("limit=500", &format!("limit={size}"))).collect()
    };
    let mut config = server.config();
    config["clusters"][0]["cluster"]["disable-compression"] = false.into();
    let compressed = format!(
        "{OVERVIEW} --kubeconfig {}",
        support::write(&server.folder, "compressed", config.to_string())
    );
    compare(
        "Page size and compression",
        &server,
        [
            Contender::download(paged("100")).titled("download in pages of 100"),
            Contender::download(paged("500")).titled("download in pages of 500"),
            Contender::download(paged("2000")).titled("download in pages of 2,000"),
            Contender::tool("overview, not compressed", OVERVIEW),
            Contender::tool("overview, compressed", &compressed),
        ],
    );
}

fn one_among_many() {
    let server =
        serve(&steady(), CLUSTERS, |cluster, at| cluster.moved("fleet", &format!("c{at:03}")));
    let distant = format!(
        "rollout c100 -n fleet --server https://127.0.0.1:{}",
        network::slow_proxy(server.port)
    );
    let [rollout, clusterctl, _, distant] = compare(
        &format!("One Cluster among {CLUSTERS} in its namespace"),
        &server,
        [
            Contender::tool("rollout CLUSTER", "rollout c100 -n fleet"),
            Contender::peer("clusterctl describe", "clusterctl", "describe cluster c100 -n fleet"),
            Contender::download(network::lists_of(&server, "rollout c100 -n fleet")),
            Contender::tool("rollout CLUSTER, 100 ms away", &distant),
        ],
    );
    ratio("rollout / clusterctl describe, time", rollout.seconds, clusterctl.seconds, 0.45);
    ratio("100 ms away / 1 s", distant.seconds, 1.0, 1.0);
}

fn one_large_group() {
    let [usual, large] = [500, 5_000].map(|replicas| {
        let cluster = steady().outdated().set(MD, "spec.replicas", replicas).set(
            SET,
            "spec.replicas",
            replicas,
        );
        let worker = World {
            items: cluster.all(&format!("*/{}", name(WORKER[0]))).cloned().collect(),
            at: cluster.at,
        };
        let server = serve(&cluster, replicas - 1, |whole, at| match at {
            0 => whole,
            _ => worker.clone().replace("rqpsz", &format!("{at:05}")),
        });
        let title = format!("One MachineDeployment of {replicas} Machines, outdated");
        compare(&title, &server, [Contender::tool(OVERVIEW, OVERVIEW)])[0]
    });
    tenfold(large, usual);
}

/// One class in a namespace of its own, and an edit to it that replaces every Machine.
fn class_edit() {
    const SHARED: [&str; 3] = [CLASS, CONTROL_PLANE_TEMPLATE, "*/class-*"];
    let whole = rendered().set(CLUSTER, "spec.topology.classRef.namespace", "catalog");
    let catalog = whole.manifests(&SHARED).set("*/*", "metadata.namespace", "catalog");
    let cluster = SHARED.iter().fold(whole, |world, shared| world.remove(shared));
    let value =
        |patch: usize| format!("spec.patches.{patch}.definitions.0.jsonPatches.0.valueFrom");
    let edited = (catalog.manifests(&[CLASS]).set(
        CLASS,
        &value(0),
        serde_json::json!({"template": "1{{ .bootTime }}"}),
    ))
    .set(
        CLASS,
        &format!("{}.template", value(1)),
        "{name: audit-log-maxage, value: '{{ mul 2 .maxAge }}'}",
    );
    let [usual, large] = [CLUSTERS, 10 * CLUSTERS].map(|count| {
        let with_catalog =
            |world: World, at| if at == 0 { world.and(catalog.clone()) } else { world };
        let mut server =
            serve(&cluster, count, |world, at| with_catalog(in_own_namespace(world, at), at));
        server.serve_kinds_of(&with_catalog(cluster.clone(), 0));
        let plan = format!(
            "plan -f {} -o json",
            support::write(&server.folder, "class.yaml", edited.yaml())
        );
        assert_eq!(server.tool(&plan).finish().report().0["plan"]["replaced"], 5 * count);
        let contenders =
            [Contender::tool(OVERVIEW, OVERVIEW), Contender::tool("plan -f, a class edit", &plan)];
        let [overview, plan] =
            compare(&format!("{count} Clusters of one class"), &server, contenders);
        ratio("a class edit / overview, time", plan.seconds, overview.seconds, 3.0);
        plan
    });
    tenfold(large, usual);
}
