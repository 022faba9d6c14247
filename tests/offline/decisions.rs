//! Agreement with what upstream's own functions decide for generated Clusters. Each case has its
//! objects in `items`, and in `upstream` those answers that the objects show and the controllers do
//! not leave to chance.

use crate::support::run::{each, text};
use crate::support::world::World;
use crate::support::{project, read_packed};
use serde_json::Value;
use std::collections::HashMap;

/// Runs `command` on both releases' files of `topic`, and gives the number of cases. `agree` gets
/// upstream's answer, the report's Cluster, and words that name the case.
fn compare(topic: &str, command: &str, agree: fn(&Value, &Value, &str)) -> usize {
    let mut compared = 0;
    for release in ["v1.10.10", "v1.14.0"] {
        let file =
            read_packed(&project(&format!("tests/fixtures/decisions/{release}-{topic}.json.gz")));
        let items = each(&file, "cases").flat_map(|case| each(case, "items")).cloned().collect();
        let world = World { items, at: text(&file["at"]).parse().unwrap() };
        let manifests =
            each(&file, "cases").filter_map(|case| case.get("manifest")).cloned().collect();
        let words = format!("--capi-version {release} -o json");
        let report = match command {
            "plan" => world.run_plan(&World { items: manifests, at: world.at }, &words).report(),
            _ => world.run(&format!("{command} {words}")).report(),
        };
        let clusters = each(&report.0, "clusters").filter(|it| it["name"] == "prod");
        let clusters: HashMap<&str, &Value> =
            clusters.map(|it| (text(&it["namespace"]), it)).collect();
        for case in each(&file, "cases") {
            let namespace = text(&case["items"][0]["metadata"]["namespace"]);
            agree(
                &case["upstream"],
                clusters[namespace],
                &format!("{release} {namespace}: {}", case["about"]),
            );
            compared += 1;
        }
    }
    compared
}

fn machines(cluster: &Value) -> impl Iterator<Item = &Value> {
    each(cluster, "groups").flat_map(|group| each(group, "machines"))
}

fn named<'a>(mut all: impl Iterator<Item = &'a Value>, name: &str) -> &'a Value {
    all.find(|it| it["name"] == name).unwrap_or_else(|| panic!("no {name}"))
}

fn entries<'a>(
    value: &'a Value,
    field: &str,
) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
    value[field].as_object().into_iter().flatten()
}

fn same_health(upstream: &Value, cluster: &Value, case: &str) {
    for (name, known) in entries(upstream, "machines") {
        let health = &named(machines(cluster), name)["health"];
        if let Some(finding) = known["finding"].as_str() {
            let states = match finding {
                "pending" => vec!["not-started", "starting", "failing"],
                "spared" => vec!["healthy", "not-started"],
                state => vec![state],
            };
            assert!(
                states.contains(&text(&health["state"])),
                "{name} is {finding}, not {health}, in {case}"
            );
            assert!(
                finding != "pending" || health["deadline"] == known["deadline"],
                "{name}'s deadline in {case}"
            );
        }
        if let Some(is_deleted) = known["deleted"].as_bool() {
            assert_eq!(health["remediation"]["allowed"] == true, is_deleted, "{name} in {case}");
        }
    }
    for (name, known) in entries(upstream, "checks") {
        let check = named(each(cluster, "healthChecks"), name);
        known
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(field, value)| assert_eq!(check[field], *value, "{name} in {case}"));
    }
}

fn same_order(upstream: &Value, cluster: &Value, case: &str) {
    let is_leaving =
        |machine: &Value| each(upstream, "leaving").any(|name| *name == machine["name"]);
    let ahead =
        machines(cluster).filter(|it| is_leaving(it) && it["order"].is_u64()).count() as u64;
    let place =
        |name: &str, field: &str| Some(named(machines(cluster), name)[field].as_u64()? - ahead);
    for (name, known) in entries(upstream, "places") {
        let known: Vec<u64> = serde_json::from_value(known.clone()).unwrap();
        let Some(earliest) = place(name, "order") else {
            assert_eq!(named(machines(cluster), name)["verdict"], "up-to-date", "{name} in {case}");
            continue;
        };
        let latest = place(name, "latestOrder").unwrap_or(earliest);
        assert_eq!([earliest, latest], [known[0], known[known.len() - 1]], "{name} in {case}");
    }
    if let Some(known) = upstream["first"].as_array() {
        let first: Vec<&Value> =
            machines(cluster).filter(|it| !is_leaving(it) && it["order"] == ahead + 1).collect();
        assert!(
            !first.is_empty() && first.iter().all(|it| known.contains(&it["name"])),
            "the first in {case}"
        );
    }
    for rounds in each(upstream, "rounds") {
        let rounds: Vec<Vec<String>> = serde_json::from_value(rounds.clone()).unwrap();
        let places = |round: &Vec<String>| {
            Vec::from_iter(round.iter().map(|name| place(name, "order").expect(case)))
        };
        let places: Vec<Vec<u64>> = rounds.iter().map(places).collect();
        assert!(
            places.windows(2).all(|pair| pair[0].iter().max() <= pair[1].iter().min()),
            "{rounds:?} in {case}"
        );
    }
}

fn same_blockers(upstream: &Value, cluster: &Value, case: &str) {
    // No controller ran, so work that nothing holds up has stalled all the same.
    let found = || {
        each(cluster, "findings")
            .filter(|it| it["category"] == "blocker" && it["code"] != "stalled")
    };
    let is_about =
        |finding: &Value, name: &Value| text(&finding["object"]["name"]).starts_with(text(name));
    let has = |pair: &Value| {
        found().any(|it| (pair[0].is_null() || it["code"] == pair[0]) && is_about(it, &pair[1]))
    };
    let group = |name: &Value| named(each(cluster, "groups"), text(name));
    let wait = |name: &Value| text(&group(name)["waitsFor"]);

    assert!(
        upstream["blocked"]
            .as_bool()
            .is_none_or(|is_blocked| is_blocked == found().next().is_some()),
        "{case}"
    );
    assert!(each(upstream, "findings").all(has) && !each(upstream, "never").any(has), "{case}");
    assert!(
        each(upstream, "held")
            .all(|name| !wait(name).is_empty() || found().any(|it| is_about(it, name))),
        "{case}"
    );
    assert!(each(upstream, "free").all(|name| wait(name).is_empty()), "{case}");
    for name in each(upstream, "behind") {
        let waits_for = |other: &Value| other != name && wait(name).contains(text(other));
        assert!(
            each(group(name), "machines").all(|it| it["verdict"] == "outdated"),
            "{name} in {case}"
        );
        if each(upstream, "next").any(|next| next == name) {
            assert!(
                !each(cluster, "groups").any(|other| waits_for(&other["name"])),
                "{name} in {case}"
            );
        }
        let ahead = Vec::from_iter(each(&upstream["after"], text(name)));
        assert!(ahead.is_empty() || ahead.into_iter().any(waits_for), "{name} in {case}");
    }
}

/// An edit is refused exactly if upstream refuses it.
fn same_refusal(upstream: &Value, cluster: &Value, case: &str) {
    let edits = each(cluster, "groups").chain([cluster]).flat_map(|holder| each(holder, "edits"));
    let is_refused = edits.into_iter().any(|edit| edit["effect"] == "refused");
    let is_refused_upstream = each(upstream, "refusedBy").next().is_some();
    assert_eq!(is_refused, is_refused_upstream, "{upstream} in {case}");
}

#[test]
fn edits_are_refused_as_upstreams_webhooks_refuse_them() {
    assert_eq!(compare("refusals", "plan", same_refusal), 469);
}

#[test]
fn health_checks_and_owners_remediate_as_upstream_does() {
    assert_eq!(compare("health", "remediation", same_health), 714);
}

#[test]
fn machines_go_in_upstreams_order() {
    assert_eq!(compare("order", "rollout", same_order), 381);
}

#[test]
fn preflight_checks_and_topologies_hold_what_upstream_holds() {
    assert_eq!(compare("blockers", "rollout", same_blockers), 726);
}
