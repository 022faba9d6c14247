//! Tests of pruning, defaulting and validation by a schema.

use serde_json::{Value, json};

use super::cel::CelRules;
use super::outcome::Constraint;
use super::*;
use crate::tree::budget::Budget;
use crate::tree::path::Path;

fn validated(schema: &Value, value: &Value) -> SchemaResult {
    validate(schema, value, &mut Path::dotted("it"), &Budget::default())
}

fn by_rule(rule: &str, value: &Value, old: Option<&Value>) -> SchemaResult {
    let rules = CelRules::compile(&json!({"x-kubernetes-validations": [{"rule": rule}]})).unwrap();
    rules.check(value, old, &Path::dotted("it"), &Budget::default())
}

#[test]
fn each_keyword_takes_one_value_and_refuses_its_neighbour() {
    let id_or_name = json!([{"required": ["id"]}, {"required": ["name"]}]);
    let open = |mut schema: Value| {
        schema["x-kubernetes-preserve-unknown-fields"] = true.into();
        schema
    };
    for (schema, good, bad, keyword) in [
        (json!({"type": "integer"}), json!(3.0), json!(1.5), "type"),
        (
            json!({"x-kubernetes-int-or-string": true}),
            json!("80%"),
            json!(true),
            "x-kubernetes-int-or-string",
        ),
        (json!({"enum": ["a", 1]}), json!(1.0), json!("b"), "enum"),
        (json!({"maxLength": 2}), json!("éé"), json!("abc"), "maxLength"),
        (json!({"pattern": r"^\d+$"}), json!("12"), json!("v12"), "pattern"),
        (json!({"format": "cidr"}), json!("fd00::/64"), json!("10.0.0.0/33"), "format"),
        (json!({"format": "ipv4"}), json!("10.0.0.01"), json!("10.0.0"), "format"),
        (
            json!({"format": "uuid4"}),
            json!("0a1b2c3d-0000-4000-8000-0123456789ab"),
            json!("0a1b"),
            "format",
        ),
        (json!({"minimum": 10, "exclusiveMinimum": true}), json!(11), json!(10), "minimum"),
        (json!({"maximum": 10}), json!(10), json!(10.5), "maximum"),
        (json!({"uniqueItems": true, "items": {}}), json!([1, 2]), json!([1, 1]), "uniqueItems"),
        (json!({"items": {"minLength": 1}}), json!(["a"]), json!(["a", ""]), "minLength"),
        (
            open(json!({"oneOf": id_or_name})),
            json!({"id": 1}),
            json!({"id": 1, "name": 1}),
            "oneOf",
        ),
        (json!({"not": {"enum": [0]}}), json!(1), json!(0), "not"),
        (json!({"properties": {"a": {}}}), json!({"a": 1}), json!({"b": 1}), "properties"),
        (
            open(json!({"properties": {"a": {}}})),
            json!({"b": {"c": 1}}),
            json!({"a": {"c": 1}}),
            "properties",
        ),
        (
            json!({"additionalProperties": {"type": "string"}}),
            json!({"a": "1"}),
            json!({"a": 1}),
            "type",
        ),
        (json!({"format": "hostname"}), json!("a-1.example.com"), json!("a b"), "format"),
        (json!({"format": "uri"}), json!("https://a.example:1/b?c=d"), json!("a"), "format"),
    ] {
        let constraint = match keyword {
            "properties" => Constraint::KnownField,
            _ => Constraint::Keyword(keyword),
        };
        assert_eq!(validated(&schema, &good), Ok(None), "{schema}");
        assert_eq!(validated(&schema, &bad).unwrap_err().constraint, constraint, "{schema}");
    }
}

#[test]
fn defaults_reach_through_maps_lists_and_other_defaults() {
    let sized = json!({"properties": {"size": {"default": 1}}});
    let schema = json!({"properties": {
        "list": {"items": sized},
        "map": {"additionalProperties": sized},
        "made": {"default": {}, "properties": sized["properties"]},
        "absent": sized,
    }});
    let mut value = json!({"list": [{}, {"size": 0}], "map": {"a": {}}});
    fill_defaults(&schema, &mut value, &Budget::default()).unwrap();
    let one = json!({"size": 1});
    assert_eq!(value, json!({"list": [one, {"size": 0}], "map": {"a": one}, "made": one}));
}

#[test]
fn what_cannot_be_evaluated_is_undecided() {
    for (schema, value) in [
        (json!({"type": "integer"}), json!("ENC[1]")),
        (json!({"type": "integer"}), json!("${COUNT}")),
        (json!({"format": "isbn"}), json!("1")),
        (json!({"format": "email"}), json!("A <a@b.example>")),
        (json!({"pattern": r"\Qa\E"}), json!("a")),
        (json!({"not": {"format": "isbn"}}), json!("1")),
    ] {
        assert!(validated(&schema, &value).unwrap().is_some(), "{schema}");
    }
    assert_eq!(validated(&json!({"type": "string"}), &json!("ENC[1]")), Ok(None));
    assert_eq!(validated(&json!({"format": "of-our-own"}), &json!("a")), Ok(None));
}

#[test]
fn a_rule_takes_one_value_and_refuses_its_neighbour() {
    let named = |names: &[&str]| Value::from_iter(names.iter().map(|it| json!({"name": it})));
    for (rule, good, bad) in [
        ("self.min <= self.max", json!({"min": 1, "max": 1}), json!({"min": 2, "max": 1})),
        ("!has(self.a) || self.a > 1", json!({}), json!({"a": 1})),
        ("isCIDR(self)", json!("10.0.0.0/8"), json!("10.0.0.0")),
        ("self.split('.').all(part, size(part) < 3)", json!("ab.cd"), json!("ab.cde")),
        (
            "self.all(a, self.exists_one(b, a.name == b.name))",
            named(&["a", "b", "c", "d", "e", "f", "g", "h"]),
            named(&["a", "b", "a"]),
        ),
    ] {
        assert_eq!(by_rule(rule, &good, None), Ok(None), "{rule}");
        let message = by_rule(rule, &bad, None).unwrap_err().to_string();
        assert_eq!(message, format!("it does not meet the CEL rule `{rule}`"));
    }
}

#[test]
fn a_rule_that_reads_the_old_value_runs_only_if_there_is_one() {
    let with_old = |old: Option<&Value>| by_rule("self == oldSelf", &json!("a"), old);
    assert_eq!([with_old(None), with_old(Some(&json!("a")))], [Ok(None), Ok(None)]);
    assert!(with_old(Some(&json!("b"))).is_err());
    assert!(with_old(Some(&json!("ENC[b]"))).unwrap().is_some());
}

#[test]
fn a_rule_that_is_unsupported_or_too_costly_is_undecided() {
    let numbers = Value::from_iter(0..300);
    for (rule, value) in [
        ("self.all(a, self.all(b, self.all(c, a + b + c >= 0)))".to_owned(), &numbers),
        (format!("size(['a']{}) > 0", ".map(it, it + it + it + it + it)".repeat(16)), &numbers),
        ("size(lists.range(1000000000)) > 0".to_owned(), &numbers),
        ("self.sortBy(it, it) == self".to_owned(), &numbers),
        ("Some{a: 1} == self".to_owned(), &numbers),
        ("self ==".to_owned(), &numbers),
        ("self.all(".to_owned(), &numbers),
        ("self == 'a".to_owned(), &numbers),
        (String::new(), &numbers),
        (format!("{}1{}", "(".repeat(400), ")".repeat(400)), &numbers),
        (format!("{}1{}", "[".repeat(90), "]".repeat(90)), &numbers),
        (format!("0{} == 0", "+0".repeat(490)), &numbers),
        (format!("0{} == 0", "+0".repeat(50_000)), &numbers),
        ("size(self) == 1".to_owned(), &json!("é")),
        ("self != 'a'".to_owned(), &json!("ENC[a]")),
    ] {
        assert!(by_rule(&rule, value, None).unwrap().is_some(), "{rule}");
    }
}

#[test]
fn a_failed_rule_is_named_by_its_message_and_never_by_the_value() {
    let rule = json!({"rule": "self == 'a'", "message": "must be a", "messageExpression": "self"});
    let schema = json!({"properties": {"pin": {"x-kubernetes-validations": [rule]}}});
    let (rules, path) = (CelRules::compile(&schema).unwrap(), Path::dotted("it"));
    let checked = rules.check(&json!({"pin": "4711"}), None, &path, &Budget::default());
    assert_eq!(checked.unwrap_err().to_string(), "it.pin does not meet the CEL rule `must be a`");
}
