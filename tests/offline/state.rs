//! A Cluster's state, and the first screen of a fleet.

use crate::blockers::surging;
use crate::support::run::{Run, assert_says, text};
use crate::support::world::*;

fn state(world: &World) -> String {
    text(&world.report().0["clusters"][0]["state"]).to_owned()
}

fn unreachable(world: World) -> World {
    world.condition(CLUSTER, "RemoteConnectionProbe=False/ProbeFailed", "timeout", 1)
}

fn paused(world: World) -> World {
    world.set(CLUSTER, "spec.paused", true)
}

fn failing(minutes: i64) -> World {
    steady().condition(KCP, "BackupReady=False/NoBucket", "the bucket is gone", minutes)
}

/// One Cluster in each state, the worst first.
fn one_of_each() -> [(&'static str, World); 8] {
    [
        ("deleting", unreachable(surging(40)).set_time(CLUSTER, "metadata.deletionTimestamp", 90)),
        ("unreachable", unreachable(surging(40))),
        ("blocked", surging(40)),
        ("paused", paused(failing(300))),
        ("unhealthy", failing(300)),
        ("rolling", steady().flag_changed().just_now(KCP)),
        ("unknown", steady().other_provider()),
        ("healthy", failing(1)),
    ]
}

#[test]
fn a_cluster_has_the_first_state_that_holds() {
    for (expected, world) in one_of_each() {
        assert_eq!(state(&world), expected);
    }
    assert_eq!(state(&steady().workers_at("v1.33.0")), "unhealthy");
    assert_eq!(state(&steady().silent(WORKER[0], 10)), "unhealthy");
    assert_eq!(state(&steady().remove("KubeadmConfig/*")), "unknown");
    assert_eq!(surging(40).ask(MD).0["clusters"][0]["state"], "blocked");
}

#[test]
fn the_first_screen_has_a_row_for_each_cluster_that_is_not_healthy_and_the_worst_first() {
    let named = one_of_each().map(|(state, world)| world.moved("fleet", &format!("is-{state}")));
    let fleet = named.into_iter().reduce(World::and).unwrap();
    let screen = Run::new(&format!("--from - --at {}", fleet.at))
        .env("COLUMNS", "80")
        .input(fleet.list().to_string())
        .finish()
        .success();
    assert!(
        screen.starts_with("6 of 8 Clusters need attention; 1 rolling, 1 healthy\n"),
        "{screen}"
    );
    assert!(screen.lines().count() <= 60, "{screen}");

    let rows = screen.lines().take(24).filter(|line| line.starts_with("fleet/"));
    let states = Vec::from_iter(rows.filter_map(|row| row.split_whitespace().nth(1)));
    assert_eq!(states, one_of_each().map(|(state, _)| state)[..7]);
    assert_says(&screen, &["90m", "KubeadmControlPlane reports a"]);
    assert!(!screen.contains("the bucket is gone"));
    assert_says(&fleet.text("-o wide"), &["the bucket is gone"]);
}

#[test]
fn a_count_of_machines_does_not_hide_the_state() {
    let deleted = steady().set_time(CLUSTER, "metadata.deletionTimestamp", 90);
    for (world, trouble) in [
        (deleted, "the Cluster is being deleted"),
        (unreachable(steady()), "the Cluster is unreachable"),
        (paused(steady()), "the Cluster is paused"),
    ] {
        for subject in ["prod", MD] {
            let page = world.text(&format!("rollout {subject}"));
            assert_says(page.lines().next().unwrap(), &[trouble]);
        }
    }
}
