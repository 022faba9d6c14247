//! Seeded properties of whole reports.

use crate::support::changes::apply;
use crate::support::run::{Run, text};
use crate::support::seeded::{check, keyed};
use crate::support::world::*;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

const CONFIG: &str = "spec.kubeadmConfigSpec";
const SECRET: &str = "s3cr3t";

fn configs() -> impl Strategy<Value = Value> {
    let flags = keyed(
        "name",
        ["v", "profiling", "a.b", "audit-log-maxage"],
        |it| json!({"value": it.to_string()}),
    );
    let credentials = keyed(
        "name",
        ["oidc-client-secret", "token", "bind-password", "api-key"],
        |it| json!({"value": format!("{SECRET}{it}")}),
    );
    let variables = keyed(
        "name",
        ["A", "B", "HTTP_PROXY", "TZ"],
        |it| json!({"value": format!("{SECRET}{it}")}),
    );
    let files = keyed(
        "path",
        ["/a", "/b.conf", "/c d", "/e"],
        |it| json!({"content": format!("x\n{SECRET}{it}\n"), "permissions": format!("060{it}")}),
    );
    let users = keyed(
        "name",
        ["ann", "bob", "ops", "root"],
        |it| json!({"passwd": format!("{SECRET}{it}"), "inactive": it == 1}),
    );
    let commands = vec((0..3u8).prop_map(|it| format!("run {SECRET}{it}")), 1..4);
    (flags, credentials, variables, files, users, commands, btree_map("[AB]", any::<bool>(), 0..3)).prop_map(
        |(flags, credentials, variables, files, users, commands, gates)| {
            let mut cluster = json!({"apiServer": {"extraArgs": flags, "extraEnvs": variables}, "scheduler": {"extraArgs": credentials}, "featureGates": gates});
            cluster["featureGates"]["ControlPlaneKubeletLocalMode"] = true.into();
            json!({"clusterConfiguration": cluster, "files": files, "users": users, "preKubeadmCommands": commands})
        },
    )
}

fn changed(old: &Value, new: &Value) -> World {
    steady().set("KubeadmConfig/prod-cp-*", "spec", old.clone()).set(KCP, CONFIG, new.clone())
}

#[test]
fn a_config_equals_itself_under_every_family_of_releases() {
    check(12, configs(), |config| {
        let world = changed(&config, &config);
        for world in [world.clone().release("v1.11.3"), world.clone().v1beta1(), world] {
            assert_eq!(world.report().verdict(CP[0]), "up-to-date");
        }
    });
}

/// JSON with the keys of each map rotated by `turn`.
fn rotated(value: &Value, turn: usize) -> String {
    match value {
        Value::Array(list) => {
            format!("[{}]", list.iter().map(|it| rotated(it, turn)).collect::<Vec<_>>().join(","))
        }
        Value::Object(map) => {
            let mut fields: Vec<String> = map
                .iter()
                .map(|(key, it)| format!("{}:{}", json!(key), rotated(it, turn)))
                .collect();
            fields.rotate_left(turn % map.len().max(1));
            format!("{{{}}}", fields.join(","))
        }
        scalar => scalar.to_string(),
    }
}

#[test]
fn the_order_of_keys_and_of_objects_changes_nothing() {
    let places = Just(Vec::from_iter(0..steady().items.len())).prop_shuffle();
    check(12, (configs(), configs(), places, 1..9usize), |(old, new, places, turn)| {
        let world = changed(&old, &new);
        let shuffled: String = places.iter().map(|at| rotated(&world.items[*at], turn)).collect();
        let run =
            Run::new(&format!("--from - --show-secrets -o json --at {}", world.at)).input(shuffled);
        assert_eq!(run.finish().success(), world.text("--show-secrets -o json"));
    });
}

#[test]
fn applying_the_changes_to_the_old_config_gives_the_new_one() {
    check(48, (configs(), configs()), |(mut config, new)| {
        for change in changed(&config, &new).ask("rollout --show-secrets").changes(CP[0]) {
            apply(&mut config, text(&change["path"]), change);
        }
        assert_eq!(config, new);
    });
}

#[test]
fn no_masked_value_appears_in_any_format() {
    check(8, (configs(), configs()), |(old, new)| {
        let (after, before) = (changed(&old, &new), changed(&old, &old));
        for format in ["", "-o wide", "-o json", "-o yaml", "-o markdown"] {
            let outcomes = [
                after.run(format),
                after.clone().v1beta1().run(format),
                before.run_plan(&after.manifests(&[KCP]), format),
            ];
            assert!(
                outcomes.iter().all(|it| it.code == 0
                    && !it.stdout.contains(SECRET)
                    && !it.stderr.contains(SECRET)),
                "{outcomes:?}"
            );
        }
        assert!(
            !after.text("snapshot").contains(SECRET)
                && after.text("--show-secrets").contains(SECRET)
        );
    });
}

fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Array(list) => {
            list.iter().enumerate().map(|(index, it)| (index.to_string(), it)).collect()
        }
        Value::Object(map) => map
            .iter()
            .filter(|(key, _)| *key != "fieldsV1")
            .map(|(key, it)| (key.replace('/', "~1"), it))
            .collect(),
        _ => Vec::new(),
    };
    children.into_iter().for_each(|(step, child)| pointers(child, format!("{at}/{step}"), found));
    found.push(at);
}

/// `MUTATIONS=20000` makes a longer hunt of it.
#[test]
fn a_damaged_dump_or_manifest_never_panics() {
    let strange = [
        json!(null),
        json!(-1),
        json!(4_294_967_295u32),
        json!(1e30),
        json!(""),
        json!("é\u{0}"),
        json!("9999-12-30T00:00:00Z"),
        json!([[]]),
        json!({}),
        json!(true),
    ];
    let world = crate::blockers::surging(20).outdated().topology("v1.33.1").deleting(
        WORKER[0],
        "DrainingNode",
        "Drain not completed yet",
        30,
    );
    let manifests = world.manifests(&[CLUSTER, KCP, MD, CHECK, "KubeadmConfigTemplate/*"]);
    let cases = std::env::var("MUTATIONS").map_or(150, |count| count.parse().unwrap());
    check(
        cases,
        (vec(any::<(Index, Index)>(), 1..12), any::<Index>(), 0..8usize),
        |(damage, cut, command)| {
            let mut damaged = json!(match command {
                0 => manifests.items.clone(),
                _ if cut.index(3) == 0 => world.clone().v1beta1().items,
                _ => world.items.clone(),
            });
            for (place, value) in damage.iter().take(if command == 0 { 2 } else { usize::MAX }) {
                let mut places = Vec::new();
                pointers(&damaged, String::new(), &mut places);
                *damaged.pointer_mut(&places[place.index(places.len() - 1)]).unwrap() =
                    value.get(&strange).clone();
            }
            let damaged = World { items: serde_json::from_value(damaged).unwrap(), at: world.at };
            let outcome = match command {
                0 => world.run_plan(&damaged, ""),
                1 => damaged.run_plan(&manifests, "-o markdown"),
                2 => Run::new("--from -")
                    .input(&damaged.yaml().as_bytes()[..cut.index(damaged.yaml().len())])
                    .finish(),
                _ => damaged.run(
                    [
                        "-o wide",
                        "remediation",
                        "snapshot",
                        "plan --to-version v1.35.0",
                        "plan --upgrade-capi v1.14.0",
                    ][command - 3],
                ),
            };
            assert!(
                outcome.code == 0 || outcome.code == 2 && outcome.stderr.starts_with("error: "),
                "{outcome:?}"
            );
        },
    );
}
