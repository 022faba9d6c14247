//! The merges, by table.

use serde_json::{Value, json};

use super::merge::{client_side, server_side};
use super::shape::MergeShape;
use crate::schema::kinds;

fn gates(names: &str) -> Value {
    let gates: Vec<Value> = names.chars().map(|name| json!({"conditionType": name})).collect();
    json!({"readinessGates": gates})
}

fn merged(live: &Value, manifest: &Value, previous: &Value, other: &Value) -> Value {
    let recorded = Default::default();
    let shape = MergeShape::root(&kinds::MACHINE, "cluster.x-k8s.io/v1beta2", None, &recorded);
    server_side(&shape, Some(live), Some(manifest), &[previous], &[other]).unwrap()
}

#[test]
fn server_side_a_dropped_field_goes_only_if_the_applier_alone_owned_it() {
    let live = json!({"a": 1, "b": 2, "list": [1, 2]});
    for (manifest, previous, other, expected) in [
        (json!({"a": 9}), json!({"a": 1}), json!({}), json!({"a": 9, "b": 2, "list": [1, 2]})),
        (json!({"a": 1}), json!({"a": 1, "b": 2}), json!({}), json!({"a": 1, "list": [1, 2]})),
        (json!({"a": 1}), json!({"a": 1, "b": 2}), json!({"b": 2}), live.clone()),
        (json!({"b": 9}), json!({}), json!({"b": 2}), json!({"a": 1, "b": 9, "list": [1, 2]})),
        (
            json!({"list": [3]}),
            json!({}),
            json!({"list": [1, 2]}),
            json!({"a": 1, "b": 2, "list": [3]}),
        ),
    ] {
        assert_eq!(
            merged(&live, &manifest, &previous, &other),
            expected,
            "{manifest} after {previous}"
        );
    }
}

#[test]
fn server_side_a_keyed_list_takes_the_manifests_order_around_the_elements_of_others() {
    for (live, manifest, previous, other, expected) in [
        ("ab", "ba", "ab", "", "ba"),
        ("ab", "acb", "ab", "", "acb"),
        ("abc", "ac", "abc", "", "ac"),
        ("axb", "ab", "ab", "x", "axb"),
        ("axb", "ba", "ab", "x", "xba"),
        ("xa", "ab", "a", "x", "xab"),
        ("ax", "b", "a", "x", "xb"),
    ] {
        let found = merged(&gates(live), &gates(manifest), &gates(previous), &gates(other));
        assert_eq!(found, gates(expected), "{manifest} on {live}");
    }
}

#[test]
fn client_side_a_field_goes_if_it_was_applied_before_or_is_null() {
    let live = json!({"a": 1, "b": {"c": 2, "d": 3}, "list": [1, 2]});
    for (manifest, previous, expected) in [
        (json!({}), json!({}), live.clone()),
        (json!({"b": {}}), json!({"a": 1, "b": {"c": 2}}), json!({"b": {"d": 3}, "list": [1, 2]})),
        (json!({"b": null, "list": [3]}), json!({}), json!({"a": 1, "list": [3]})),
    ] {
        assert_eq!(
            client_side(Some(&live), Some(&manifest), Some(&previous)),
            Some(expected),
            "{manifest}"
        );
    }
}
