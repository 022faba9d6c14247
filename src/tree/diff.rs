//! The fields in which two JSON values differ.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::lists;
use super::path::{self, Path, Step};
use super::surroundings::{Fields, Outline, Surroundings};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Op {
    Add,
    Remove,
    Replace,
    Reorder,
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub path: Path,
    pub op: Op,
    pub from: Option<Value>,
    pub to: Option<Value>,
    /// Where an added list element stands in the new list.
    pub index: Option<usize>,
    pub surroundings: Surroundings,
}

pub fn diff(old: &Value, new: &Value) -> Vec<Difference> {
    diff_at(Path::default(), Some(old), Some(new))
}

/// Like [`diff`], for values that stand at `path`.
pub fn diff_at(path: Path, old: Option<&Value>, new: Option<&Value>) -> Vec<Difference> {
    let mut walk = DiffWalk { path, surroundings: Surroundings::default(), found: Vec::new() };
    walk.values(old, new);
    walk.found
}

impl Difference {
    pub fn new(path: Path, from: Option<Value>, to: Option<Value>) -> Self {
        let op = match (&from, &to) {
            (None, _) => Op::Add,
            (_, None) => Op::Remove,
            _ => Op::Replace,
        };
        Self { path, op, from, to, index: None, surroundings: Surroundings::default() }
    }
}

/// The same change is the same whatever stands beside it.
impl PartialEq for Difference {
    fn eq(&self, other: &Self) -> bool {
        (&self.path, self.op, &self.from, &self.to, self.index)
            == (&other.path, other.op, &other.from, &other.to, other.index)
    }
}

/// A walk down two values at once.
struct DiffWalk {
    path: Path,
    surroundings: Surroundings,
    found: Vec<Difference>,
}

impl DiffWalk {
    fn values(&mut self, old: Option<&Value>, new: Option<&Value>) {
        if old == new {
            return;
        }
        // A parent that appears or goes is reported by its content, so that a first flag reads like
        // any other.
        match (old, new) {
            (Some(Value::Object(old)), Some(Value::Object(new))) => self.objects(old, new),
            (Some(Value::Object(old)), None) if !old.is_empty() => {
                self.objects(old, &Fields::new())
            }
            (None, Some(Value::Object(new))) if !new.is_empty() => {
                self.objects(&Fields::new(), new)
            }
            (Some(Value::Array(old)), Some(Value::Array(new))) => self.lists(old, new),
            (Some(Value::Array(old)), None) if is_keyed(&self.path, old) => self.lists(old, &[]),
            (None, Some(Value::Array(new))) if is_keyed(&self.path, new) => self.lists(&[], new),
            (Some(Value::Number(old)), Some(Value::Number(new))) if is_same_number(old, new) => {}
            _ => {
                self.record(old.cloned(), new.cloned());
            }
        }
    }

    fn objects(&mut self, old: &Fields, new: &Fields) {
        let mut names: Vec<&String> =
            old.keys().chain(new.keys().filter(|name| !old.contains_key(*name))).collect();
        names.sort();
        let (named, nameless): (Vec<_>, Vec<_>) =
            names.into_iter().partition(|name| path::can_spell(name));
        let outline = Outline::of(old, new);
        for name in named {
            self.within(self.path.entry(name), Some(&outline), |below| {
                below.values(old.get(name), new.get(name))
            });
        }
        // Entries that no path may name are reported together, as a change of the object that holds
        // them.
        if nameless.iter().any(|name| old.get(*name) != new.get(*name)) {
            self.record(Some(entries(old, &nameless)), Some(entries(new, &nameless)));
        }
    }

    fn lists(&mut self, old: &[Value], new: &[Value]) {
        if let Some(key) = lists::natural_key(&self.path, old.iter().chain(new)) {
            return self.keyed_lists(key, old, new);
        }
        if sorted(old) == sorted(new) {
            self.record(Some(old.into()), Some(new.into())).op = Op::Reorder;
        } else if old.len() == new.len() && old.iter().chain(new).all(Value::is_object) {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                self.within(Step::Index(index), None, |below| below.values(Some(old), Some(new)));
            }
        } else {
            self.record(Some(old.into()), Some(new.into()));
        }
    }

    /// Compares the elements that have the same name under `key`. A command-line flag is shown by
    /// its value alone, as it is in the map of v1beta1.
    fn keyed_lists(&mut self, key: &str, old: &[Value], new: &[Value]) {
        let (old_names, new_names) =
            (lists::element_names(old, key), lists::element_names(new, key));
        let are_flags = self.path.last_field().is_some_and(lists::holds_flags)
            && old.iter().chain(new).all(|flag| flag.get("value").is_some());
        let shown = |element| if are_flags { flag_value(element) } else { element };
        let before: HashMap<&String, &Value> =
            old_names.iter().zip(old.iter().map(shown)).collect();
        let after: HashMap<&String, &Value> = new_names.iter().zip(new.iter().map(shown)).collect();

        for name in &old_names {
            self.within(Step::Key(name.clone()), None, |element| match after.get(name) {
                Some(kept) => element.values(Some(before[name]), Some(kept)),
                None => {
                    element.record(Some(before[name].clone()), None);
                }
            });
        }
        self.orders(names_among(&old_names, &after), names_among(&new_names, &before));
        for (index, name) in new_names.iter().enumerate() {
            if before.contains_key(name) {
                continue;
            }
            self.within(Step::Key(name.clone()), None, |element| {
                element.record(None, Some(after[name].clone())).index = Some(index);
            });
        }
    }

    fn orders(&mut self, old_keys: Vec<&str>, new_keys: Vec<&str>) {
        if old_keys != new_keys {
            let reorder = self.record(Some(old_keys.into()), Some(new_keys.into()));
            reorder.op = Op::Reorder;
            reorder.surroundings.lists_keys = true;
        }
    }

    fn within(&mut self, step: Step, outline: Option<&Outline>, compare: impl FnOnce(&mut Self)) {
        self.path.0.push(step);
        self.surroundings.outlines.push(outline.cloned());
        compare(self);
        self.surroundings.outlines.pop();
        self.path.0.pop();
    }

    fn record(&mut self, from: Option<Value>, to: Option<Value>) -> &mut Difference {
        let surroundings = self.surroundings.clone();
        self.found
            .push_mut(Difference { surroundings, ..Difference::new(self.path.clone(), from, to) })
    }
}

/// `1` and `1.0` are the same number. Two integers are never compared as floats, which would round.
fn is_same_number(old: &serde_json::Number, new: &serde_json::Number) -> bool {
    (old.is_f64() || new.is_f64()) && old.as_f64() == new.as_f64()
}

fn is_keyed(path: &Path, list: &[Value]) -> bool {
    !list.is_empty() && lists::natural_key(path, list.iter()).is_some()
}

fn entries(object: &Fields, names: &[&String]) -> Value {
    names.iter().filter_map(|name| Some((name.as_str(), object.get(*name)?.clone()))).collect()
}

fn sorted(list: &[Value]) -> Vec<String> {
    let mut texts: Vec<String> = list.iter().map(Value::to_string).collect();
    texts.sort();
    texts
}

fn names_among<'a>(names: &'a [String], others: &HashMap<&String, &Value>) -> Vec<&'a str> {
    names.iter().filter(|name| others.contains_key(name)).map(String::as_str).collect()
}

fn flag_value(flag: &Value) -> &Value {
    &flag["value"]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::surroundings::Side;
    use super::*;

    fn told(difference: &Difference) -> String {
        let [from, to] = [&difference.from, &difference.to]
            .map(|it| it.as_ref().map_or("-".into(), Value::to_string));
        let index = difference.index.map(|index| format!(" at {index}")).unwrap_or_default();
        format!("{:?} {} {from} {to}{index}", difference.op, difference.path)
    }

    #[test]
    fn each_difference_is_told_at_the_deepest_path_that_names_it() {
        let rows: &[(&str, &str, &[&str])] = &[
            ("{a: 1}", "{a: 1.0}", &[]),
            ("{b: 1, c: 1}", "{a: 1, b: 2}", &["Add a - 1", "Replace b 1 2", "Remove c 1 -"]),
            ("{}", "{a: {b: 1}, c: {}}", &["Add a.b - 1", "Add c - {}"]),
            ("{a: {b: 1}}", "{a: 1}", &[r#"Replace a {"b":1} 1"#]),
            ("{a: [1, 2]}", "{a: [2, 1]}", &["Reorder a [1,2] [2,1]"]),
            ("{a: [1, 2]}", "{a: [1, 3]}", &["Replace a [1,2] [1,3]"]),
            ("{a: [{b: 1}]}", "{a: [{b: 2}]}", &["Replace a[0].b 1 2"]),
            ("{a: [{b: 1}]}", "{a: []}", &[r#"Replace a [{"b":1}] []"#]),
            ("{a: [{name: x, b: 1}]}", "{a: [{name: x, b: 2}]}", &["Replace a[x].b 1 2"]),
            (
                "{a: [{name: x}]}",
                "{a: [{name: x}, {name: x}]}",
                &[r#"Add a[x#2] - {"name":"x"} at 1"#],
            ),
            (
                "{a: [{name: x}, {name: z}]}",
                "{a: [{name: z}, {name: x}]}",
                &[r#"Reorder a ["x","z"] ["z","x"]"#],
            ),
            ("{files: [{path: /a}]}", "{}", &[r#"Remove files[/a] {"path":"/a"} -"#]),
            ("{extraArgs: {v: 1}}", "{extraArgs: {v: 2}}", &["Replace extraArgs[v] 1 2"]),
            ("{}", "{extraArgs: [{name: v, value: 2}]}", &["Add extraArgs[v] - 2 at 0"]),
            (
                "{a: [{name: 'u:p@h', b: 1}]}",
                "{a: [{name: 'u:p@h', b: 2}]}",
                &["Replace a[0].b 1 2"],
            ),
            ("{a: {'u:p@h': 1, b: 1}}", "{a: {b: 1}}", &[r#"Replace a {"u:p@h":1} {}"#]),
        ];
        for (old, new, expected) in rows {
            let [old, new]: [Value; 2] = [old, new].map(|yaml| serde_yaml::from_str(yaml).unwrap());
            assert_eq!(
                diff(&old, &new).iter().map(told).collect::<Vec<_>>(),
                *expected,
                "{old} to {new}"
            );
        }
    }

    #[test]
    fn a_difference_knows_the_scalars_beside_each_step() {
        let patch =
            |path: &str, value: u8| json!({"kind": "a", "list": [{"path": path, "value": value}]});
        let found = diff_at(Path::dotted("spec"), Some(&patch("/old", 1)), Some(&patch("/new", 2)));
        let siblings = |side, steps_back| json!(found[1].surroundings.siblings(side, steps_back));
        assert_eq!(
            found[1],
            Difference::new(found[1].path.clone(), Some(json!(1)), Some(json!(2)))
        );
        assert_eq!(siblings(Side::Old, 0), json!({"path": "/old", "value": 1}));
        assert_eq!(
            [0, 1, 2, 3].map(|steps_back| siblings(Side::New, steps_back)),
            [
                json!({"path": "/new", "value": 2}),
                Value::Null,
                json!({"kind": "a", "list": null}),
                Value::Null
            ]
        );
    }
}
