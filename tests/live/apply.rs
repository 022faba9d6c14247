//! The merge of `plan -f` against what a server stores after a real `kubectl apply`.

use crate::support::changes::apply;
use crate::support::run::{Run, each, eventually, text};
use crate::support::seeded::{check, keyed};
use crate::support::server::{Server, plural};
use crate::support::world::{steady, take};
use crate::support::write;
use proptest::collection::btree_map;
use proptest::option::of;
use proptest::prelude::*;
use serde_json::{Value, json};
use std::cell::Cell;

const API_VERSION: &str = "bootstrap.cluster.x-k8s.io/v1beta2";
/// One whose fields the tool knows, and one of another provider.
const KINDS: [&str; 2] = ["KubeadmConfigTemplate", "AcmeConfigTemplate"];

fn object(fields: Value) -> Value {
    json!({"type": "object", "properties": fields})
}

fn schema() -> Value {
    let string = json!({"type": "string"});
    let mut user = object(json!({"name": string, "shell": string, "gecos": string}));
    user["required"] = json!(["name"]);
    let mut flag = object(json!({"name": string, "value": string}));
    flag["required"] = json!(["name", "value"]);
    let flags = json!({"type": "array", "items": flag, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name", "value"]});
    let content = object(json!({
        "joinConfiguration": object(json!({"nodeRegistration": object(json!({"kubeletExtraArgs": flags}))})),
        "users": {"type": "array", "items": user, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]},
        "files": {"type": "array", "items": object(json!({"path": string, "owner": string})), "x-kubernetes-list-type": "atomic"},
        "verbosity": {"type": "integer"},
        "format": {"type": "string", "default": "cloud-config"},
    }));
    object(json!({"spec": object(json!({"template": object(json!({"spec": content}))}))}))
}

/// The spec of a template, and under `labels` those of the object.
fn contents() -> impl Strategy<Value = Value> {
    let users = keyed("name", ["ann", "bob", "ops", "root"], |it| {
        [json!({"shell": "sh"}), json!({"shell": "zsh"}), json!({"gecos": "x"})][it as usize]
            .clone()
    });
    let files = keyed("path", ["/a", "/b", "/c", "/d"], |it| json!({"owner": it.to_string()}));
    let flags = keyed(
        "name",
        ["v", "max-pods", "node-labels", "cloud-provider"],
        |it| json!({"value": (it / 2).to_string()}),
    );
    let labels = btree_map("team|tier|zone", "[ab]", 0..3);
    let others = (of(1..3u8), of(Just("ignition")));
    (of(users), of(files), flags, labels, others).prop_map(|(users, files, flags, labels, (verbosity, format))| {
        let mut content = json!({
            "users": users, "files": files, "verbosity": verbosity.unwrap_or(9), "format": format, "labels": labels,
            "joinConfiguration": {"nodeRegistration": {"kubeletExtraArgs": flags}},
        });
        content.as_object_mut().unwrap().retain(|_, field| !field.is_null());
        content
    })
}

fn without_empty_lists(mut object: Value) -> Value {
    let mut content = object["spec"]["template"]["spec"].take();
    content.as_object_mut().unwrap().retain(|_, field| *field != json!([]));
    content["labels"] = object["metadata"]["labels"].take();
    content
}

fn assert_merges_as_the_server(
    server: &Server,
    kind: &str,
    name: &str,
    flags: &str,
    [first, others, next]: [&Value; 3],
) {
    let manifest = |content: &Value| {
        let mut content = content.clone();
        let mut metadata =
            json!({"name": name, "namespace": "steady", "labels": take(&mut content, "labels")});
        metadata["labels"]["cluster.x-k8s.io/cluster-name"] = "prod".into();
        json!({"apiVersion": API_VERSION, "kind": kind, "metadata": metadata, "spec": {"template": {"spec": content}}})
            .to_string()
    };
    let store = |flags: &str, content: &Value| {
        let run = server
            .kubectl(&format!("apply -f - -o json --show-managed-fields {flags}"))
            .input(manifest(content));
        serde_json::from_str::<Value>(&run.finish().success()).unwrap()
    };
    store(flags, first);
    let before = store("--server-side --force-conflicts --field-manager other", others);
    let manager =
        flags.rsplit_once("--field-manager ").map_or("kubectl-client-side-apply", |(_, name)| name);
    let plan = format!("plan -f - -o json --show-secrets --field-manager {manager}");
    let crd = server
        .kubectl(&format!("get crd {}.bootstrap.cluster.x-k8s.io -o json", plural(kind)))
        .finish()
        .success();
    let dump =
        write(&server.folder, "dump.json", steady().with(before.clone()).list().to_string() + &crd);
    let reports = [server.tool(&plan), Run::new(&format!("{plan} --from {dump}"))]
        .map(|run| run.input(manifest(next)).finish().report());
    let stored = without_empty_lists(store(flags, next));
    for report in reports {
        let mut predicted = before.clone();
        each(&report.0["clusters"][0], "edits")
            .for_each(|edit| apply(&mut predicted, text(&edit["path"]), edit));
        assert_eq!(without_empty_lists(predicted), stored, "{kind} {flags}: {:?}", report.edits());
    }
}

#[test]
fn the_merge_gives_the_spec_that_the_server_stores() {
    let mut server = Server::empty();
    KINDS.iter().for_each(|kind| server.define(API_VERSION, kind, schema()));
    server.store(&steady().items);
    server.serve_kinds_of(&steady());
    eventually("discovery", || {
        (server.kubectl("explain acmeconfigtemplates").finish().code == 0).then_some(())
    });
    let made = Cell::new(0);
    let cases = std::env::var("MERGES").map_or(20, |count| count.parse().unwrap());
    check(
        cases,
        (contents(), contents(), contents(), 0..KINDS.len()),
        |(first, others, next, kind)| {
            for flags in ["--server-side --force-conflicts --field-manager git", ""] {
                let name = format!("case-{}", made.replace(made.get() + 1));
                assert_merges_as_the_server(
                    &server,
                    KINDS[kind],
                    &name,
                    flags,
                    [&first, &others, &next],
                );
            }
        },
    );
}
