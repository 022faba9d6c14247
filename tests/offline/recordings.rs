//! Agreement with what real controllers did.

use crate::support::project;
use crate::support::run::{Report, each, text, verdict};
use crate::support::world::World;
use serde_json::Value;
use std::path::PathBuf;

struct Recording {
    folder: PathBuf,
    outcome: Value,
}

fn recordings() -> Vec<Recording> {
    let root = project("tests/fixtures/recordings");
    let read = |file: PathBuf| Recording {
        outcome: serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap(),
        folder: file.parent().unwrap().to_owned(),
    };
    let all: Vec<_> = glob::glob(&format!("{}/*/*/outcome.json", root.display()))
        .unwrap()
        .flatten()
        .map(read)
        .collect();
    assert!(!all.is_empty(), "no recordings in {}", root.display());
    all
}

impl Recording {
    fn stages(&self) -> impl Iterator<Item = (&str, World)> {
        self.outcome["takenAt"]
            .as_object()
            .unwrap()
            .keys()
            .map(|stage| (stage.as_str(), World::load(&self.folder, stage)))
    }

    fn assert_agrees(&self, report: &Report, stage: &str) {
        for machine in report.machines() {
            let said = text(&self.outcome["machines"][text(&machine["name"])]["notUpToDate"]);
            let causes = [("Version ", "version"), ("KubeadmConfig is not", "kubeadm-config")];
            let causes: Vec<&str> = causes
                .iter()
                .filter(|(words, _)| said.contains(words))
                .map(|(_, code)| *code)
                .collect();
            let is_settled = causes.is_empty() || ["before", "after"].contains(&stage);
            let expected = if is_settled {
                "up-to-date".to_owned()
            } else {
                format!("outdated: {}", causes.join(", "))
            };
            assert_eq!(
                verdict(machine),
                expected,
                "{} at {stage} of {:?}",
                machine["name"],
                self.folder
            );
        }
    }
}

#[test]
fn every_verdict_is_the_controllers_and_no_alarm_is_false() {
    for recording in recordings() {
        for (stage, world) in recording.stages() {
            let report = world.report();
            assert_eq!(report.machines().count(), world.all("Machine/*").count());
            recording.assert_agrees(&report, stage);
            assert!(
                stage == "pending" || report.codes("blocker").is_empty(),
                "{stage} of {:?}",
                recording.folder
            );
            assert!(
                stage != "after"
                    || !report.codes("notice").iter().any(|code| *code != "scheduled-rollout")
            );
        }
    }
}

#[test]
fn machines_go_in_the_order_given() {
    for recording in recordings() {
        let report = World::load(&recording.folder, "pending").report();
        let place = |name: &Value| {
            report.machines().find(|machine| machine["name"] == *name)?["order"].as_u64()
        };
        let places: Vec<u64> =
            each(&recording.outcome, "deletionOrder").filter_map(place).collect();
        let outdated =
            report.machines().filter(|machine| machine["verdict"] == "outdated").count() as u64;
        assert_eq!(places, Vec::from_iter(1..=outdated), "{:?}", recording.folder);
    }
}

#[test]
fn a_plan_foretells_the_change_and_is_empty_once_it_is_applied() {
    for recording in recordings().iter().filter(|it| {
        it.folder.join("change.yaml").exists() && it.outcome["editedOutsideChange"] == false
    }) {
        let plan = |stage| {
            World::load(&recording.folder, stage)
                .ask(&format!("plan -f {}/change.yaml", recording.folder.display()))
        };
        recording.assert_agrees(&plan("before"), "plan");
        let again = plan("after");
        assert_eq!(
            (again.verdicts(), again.edits()),
            (vec!["up-to-date".to_owned()], vec![]),
            "{:?}",
            recording.folder
        );
    }
}
