//! Agreement with what the webhooks and the topology controller of a release make of changes to
//! generated classes.

use crate::support::run::{Report, each, text, verdict};
use crate::support::world::World;
use crate::support::{project, read_packed, write};
use serde_json::Value;

#[test]
fn v1beta2_classes_give_upstreams_outcome() {
    compare("v1.14.0");
}

#[test]
fn v1beta1_classes_give_upstreams_outcome() {
    compare("v1.10.10");
}

fn compare(release: &str) {
    let file = read_packed(&project(&format!("tests/fixtures/classes/{release}.json.gz")));
    let world = |items: &Value| World {
        items: items.as_array().unwrap().clone(),
        at: text(&file["at"]).parse().unwrap(),
    };
    let folder = tempfile::tempdir().unwrap();
    assert!(each(&file, "cases").count() > 20);
    for case in each(&file, "cases") {
        // As JSON, since YAML 1.1 would read some of its strings as booleans.
        let change = write(&folder, "change.json", world(&case["change"]).list().to_string());
        let report = world(&file["bases"][text(&case["base"])])
            .ask(&format!("plan -f {change} -A --capi-version {release}"));
        let about = format!("{}: {}", case["name"], case["about"]);
        case["groups"]
            .as_object()
            .unwrap()
            .values()
            .for_each(|group| compare_group(&report, group, &about));
        let errors = report.codes("error");
        assert!(
            errors.contains(&"refused") == case.get("refused").is_some(),
            "{about}: {errors:?}"
        );
        assert!(
            errors.contains(&"unrenderable") == case.get("stuck").is_some(),
            "{about}: {errors:?}"
        );
        assert!(
            errors.contains(&"endless-rotation") == case.get("loops").is_some(),
            "{about}: {errors:?}"
        );
    }
}

fn compare_group(report: &Report, group: &Value, about: &str) {
    for (name, codes) in group["machines"].as_object().unwrap() {
        let machine = report.machine(&format!("Machine/{name}"));
        if let Some(accepted) = group["accept"].as_array() {
            assert!(
                accepted.contains(&machine["verdict"]),
                "{about}: {name} is {}",
                verdict(machine)
            );
            continue;
        }
        let mut found =
            Vec::from_iter(each(machine, "reasons").map(|reason| reason["code"].clone()));
        found.sort_by_key(Value::to_string);
        assert!(
            machine["verdict"] != "unknown" && found == *codes.as_array().unwrap(),
            "{about}: {name} is {}",
            verdict(machine)
        );
        for sort in ["variables", "patches"].into_iter().filter(|_| !found.is_empty()) {
            let named = Vec::from_iter(
                each(machine, "reasons").flat_map(|reason| each(&reason["via"], sort)),
            );
            assert!(
                each(&group["via"], sort).all(|it| named.contains(&it)),
                "{about}: {name} names the {sort} {named:?}"
            );
        }
    }
}
