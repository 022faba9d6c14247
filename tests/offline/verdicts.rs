//! Agreement with each release's own comparison function.

use crate::support::run::{each, text};
use crate::support::world::World;
use crate::support::{project, read_packed};
use serde_json::Value;
use std::collections::HashMap;

#[test]
fn every_release_and_every_upgrade_gives_upstreams_reasons() {
    let root = project("tests/fixtures/verdicts");
    let mut compared = 0;
    for path in glob::glob(&format!("{}/*.json.gz", root.display())).unwrap().flatten() {
        let file = read_packed(&path);
        let items = each(&file, "cases").flat_map(|case| each(case, "items")).cloned().collect();
        let command = file["upgradeTo"]
            .as_str()
            .map_or("rollout".to_owned(), |target| format!("plan --upgrade-capi {target}"));
        let world = World { items, at: text(&file["at"]).parse().unwrap() };
        let report = world.ask(&format!("{command} --capi-version {}", text(&file["release"])));
        let clusters: HashMap<&str, &Value> =
            each(&report.0, "clusters").map(|it| (text(&it["namespace"]), it)).collect();
        for case in each(&file, "cases") {
            let cluster = clusters[text(&case["items"][0]["metadata"]["namespace"])];
            for (name, codes) in case["reasons"].as_object().unwrap() {
                let machine = each(cluster, "groups")
                    .flat_map(|group| each(group, "machines"))
                    .find(|it| it["name"] == **name)
                    .unwrap();
                let mut found: Vec<&str> =
                    each(machine, "reasons").map(|reason| text(&reason["code"])).collect();
                found.sort();
                let expected: Vec<&str> = codes.as_array().unwrap().iter().map(text).collect();
                let about = format!("{name} in {path:?}: {}", case["about"]);
                assert_eq!(
                    machine["verdict"],
                    if expected.is_empty() { "up-to-date" } else { "outdated" },
                    "{about}"
                );
                // 1.8 names no reason for a worker.
                assert!(
                    found == expected || expected == ["any"],
                    "{found:?} for {expected:?}, {about}"
                );
                compared += 1;
            }
        }
    }
    assert!(compared == 16_213, "{compared} verdicts were compared");
}
