//! An upgrade of a fleet on bare metal, and inputs with ever more hosts and Pods.

use crate::measure::{Contender, compare, cpu, ratio};
use crate::support::capacity::{bare_metal_host, budget, pod};
use crate::support::world::*;
use crate::support::write;
use crate::{CLUSTERS, OVERVIEW, serve};

const FOLDER: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/readiness");
const UPGRADE: &str = "plan -A --to-version v1.34.1 -o json";
const USUAL_HOSTS: usize = 2_000;
const USUAL_PODS: usize = 5_000;

pub fn run() {
    upgrade_of_a_fleet();
    let cluster = steady().on_metal3();
    tenfold("hosts", USUAL_HOSTS, |count| {
        let mut world = cluster.clone();
        for at in 0..count {
            world =
                world.with(bare_metal_host(&format!("spare-{at}"), ["worker", "control"][at % 2]));
        }
        format!("--from {}", write(FOLDER, "hosts.json", world.list().to_string()))
    });
    tenfold("Pods", USUAL_PODS, |count| {
        let mut workload = World { items: cluster.nodes(), at: cluster.at };
        for at in 0..count {
            let app = format!("app-{}", at % 50);
            workload = workload.with(pod(&format!("pod-{at}"), &app));
            if at < 50 {
                workload = workload.with(budget(&app, 2, 2));
            }
        }
        let objects = write(FOLDER, "cluster.json", cluster.list().to_string());
        let workload = write(FOLDER, "pods.json", workload.list().to_string());
        format!("--from {objects} --workload-from {workload}")
    });
    std::fs::remove_dir_all(FOLDER).unwrap();
}

/// All Clusters are in one namespace, so that each group's claim meets every other.
fn upgrade_of_a_fleet() {
    let cluster = steady().on_metal3().with(bare_metal_host("spare-of-prod", "worker"));
    let server = serve(&cluster, CLUSTERS, |it, at| it.moved("fleet", &format!("c{at:03}")));
    let report = server.tool(UPGRADE).finish().report();
    assert_eq!(report.codes("blocker"), ["no-room"; CLUSTERS]);
    let [overview, upgrade] = compare(
        &format!("{CLUSTERS} Clusters with 1,200 hosts"),
        &server,
        [Contender::tool(OVERVIEW, OVERVIEW), Contender::tool(UPGRADE, UPGRADE)],
    );
    ratio("plan --to-version / overview, time", upgrade.seconds, overview.seconds, 3.0);
}

/// `sources` writes the files for a size, and gives the flags that name them.
fn tenfold(what: &str, usual: usize, sources: impl Fn(usize) -> String) {
    let [small, large] = [usual, 10 * usual]
        .map(|size| cpu(&format!("{UPGRADE} {} --at {}", sources(size), steady().at)).seconds);
    println!("\n{usual} and {} {what}", 10 * usual);
    ratio(&format!("plan --to-version, {small:.3} s and {large:.3} s"), large, small, 12.0);
}
