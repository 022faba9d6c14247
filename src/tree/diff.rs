//! The fields in which two JSON values differ.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::lists;
use super::path::{Path, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Op {
    Add,
    Remove,
    Replace,
    Reorder,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub path: Path,
    pub op: Op,
    pub from: Option<Value>,
    pub to: Option<Value>,
    /// Where an added list element stands in the new list.
    pub index: Option<usize>,
}

pub fn diff(old: &Value, new: &Value) -> Vec<Difference> {
    diff_at(Path::default(), Some(old), Some(new))
}

/// Like [`diff`], for values that stand at `path`.
pub fn diff_at(mut path: Path, old: Option<&Value>, new: Option<&Value>) -> Vec<Difference> {
    let mut found = Vec::new();
    compare(&mut path, old, new, &mut found);
    found
}

impl Difference {
    pub fn new(path: Path, from: Option<Value>, to: Option<Value>) -> Self {
        let op = match (&from, &to) {
            (None, _) => Op::Add,
            (_, None) => Op::Remove,
            _ => Op::Replace,
        };
        Self { path, op, from, to, index: None }
    }
}

fn compare(path: &mut Path, old: Option<&Value>, new: Option<&Value>, found: &mut Vec<Difference>) {
    if old == new {
        return;
    }
    // A parent that appears or goes is told by its content, so that a first flag reads like any other.
    let no_fields = Map::new();
    match (old, new) {
        (Some(Value::Object(old)), Some(Value::Object(new))) => compare_objects(path, old, new, found),
        (Some(Value::Object(old)), None) if !old.is_empty() => compare_objects(path, old, &no_fields, found),
        (None, Some(Value::Object(new))) if !new.is_empty() => compare_objects(path, &no_fields, new, found),
        (Some(Value::Array(old)), Some(Value::Array(new))) => compare_lists(path, old, new, found),
        (Some(Value::Array(old)), None) if is_keyed(path, old) => compare_lists(path, old, &[], found),
        (None, Some(Value::Array(new))) if is_keyed(path, new) => compare_lists(path, &[], new, found),
        (Some(Value::Number(old)), Some(Value::Number(new))) if is_same_number(old, new) => {}
        _ => found.push(Difference::new(path.clone(), old.cloned(), new.cloned())),
    }
}

fn is_same_number(old: &serde_json::Number, new: &serde_json::Number) -> bool {
    (old.is_f64() || new.is_f64()) && old.as_f64() == new.as_f64()
}

fn is_keyed(path: &Path, list: &[Value]) -> bool {
    !list.is_empty() && lists::natural_key(path, list.iter()).is_some()
}

fn compare_objects(path: &mut Path, old: &Map<String, Value>, new: &Map<String, Value>, found: &mut Vec<Difference>) {
    let mut names: Vec<&String> = old.keys().chain(new.keys().filter(|name| !old.contains_key(*name))).collect();
    names.sort();
    for name in names {
        path.within(path.entry(name), |path| compare(path, old.get(name), new.get(name), found));
    }
}

fn compare_lists(path: &mut Path, old: &[Value], new: &[Value], found: &mut Vec<Difference>) {
    if let Some(key) = lists::natural_key(path, old.iter().chain(new)) {
        return compare_keyed_lists(path, key, old, new, found);
    }
    let whole = Difference::new(path.clone(), Some(old.into()), Some(new.into()));
    if sorted(old) == sorted(new) {
        found.push(Difference { op: Op::Reorder, ..whole });
    } else if old.len() == new.len() && old.iter().chain(new).all(Value::is_object) {
        for (index, (old, new)) in old.iter().zip(new).enumerate() {
            path.within(Step::Index(index), |path| compare(path, Some(old), Some(new), found));
        }
    } else {
        found.push(whole);
    }
}

fn sorted(list: &[Value]) -> Vec<String> {
    let mut texts: Vec<String> = list.iter().map(Value::to_string).collect();
    texts.sort();
    texts
}

fn compare_keyed_lists(path: &mut Path, key: &str, old: &[Value], new: &[Value], found: &mut Vec<Difference>) {
    let (old_names, new_names) = (lists::element_names(old, key), lists::element_names(new, key));
    let flags = path.last_field().is_some_and(lists::holds_flags)
        && old.iter().chain(new).all(|flag| flag.get("value").is_some());
    let shown = |element| if flags { flag_value(element) } else { element };
    let before: HashMap<&String, &Value> = old_names.iter().zip(old.iter().map(shown)).collect();
    let after: HashMap<&String, &Value> = new_names.iter().zip(new.iter().map(shown)).collect();

    for name in &old_names {
        path.within(Step::Key(name.clone()), |path| match after.get(name) {
            Some(kept) => compare(path, Some(before[name]), Some(kept), found),
            None => found.push(Difference::new(path.clone(), Some(before[name].clone()), None)),
        });
    }
    let old_order: Vec<&str> = old_names.iter().filter(|name| after.contains_key(name)).map(String::as_str).collect();
    let new_order: Vec<&str> = new_names.iter().filter(|name| before.contains_key(name)).map(String::as_str).collect();
    if old_order != new_order {
        let whole = Difference::new(path.clone(), Some(old_order.into()), Some(new_order.into()));
        found.push(Difference { op: Op::Reorder, ..whole });
    }
    for (index, name) in new_names.iter().enumerate().filter(|(_, name)| !before.contains_key(name)) {
        let added =
            path.within(Step::Key(name.clone()), |at| Difference::new(at.clone(), None, Some(after[name].clone())));
        found.push(Difference { index: Some(index), ..added });
    }
}

fn flag_value(flag: &Value) -> &Value {
    &flag["value"]
}
