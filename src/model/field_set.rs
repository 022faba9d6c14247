//! The fields that one manager owns, as its `fieldsV1` spells them. Kubernetes: `fieldpath.Set` in
//! structured-merge-diff.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::tree::lists;
use crate::tree::path::{Path, Step};

/// The keys by whose value a [`Path`] names a list element.
const NAMING_KEYS: [&str; 4] = ["name", "key", "conditionType", "path"];

/// One place in an object, with what is owned below it.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "BTreeMap<String, FieldSet>")]
pub struct FieldSet {
    /// The set names nothing below this place, so all of its value is owned.
    is_whole: bool,
    fields: HashMap<String, FieldSet>,
    elements: Vec<(ElementId, FieldSet)>,
    /// The position in `elements` for each name that a [`Path`] may use.
    named: HashMap<String, usize>,
}

/// What identifies an element of a list.
#[derive(Debug)]
pub enum ElementId {
    /// The fields that identify an object, from `k:{"name":"a"}`.
    Keys(Value),
    /// The element itself, from `v:"a"`.
    Value(Value),
}

impl From<BTreeMap<String, FieldSet>> for FieldSet {
    fn from(members: BTreeMap<String, FieldSet>) -> Self {
        let mut set = Self { is_whole: members.is_empty(), ..Self::default() };
        for (member, below) in members {
            let Some((prefix, rest)) = member.split_once(':') else { continue };
            if prefix == "f" {
                set.fields.insert(rest.to_owned(), below);
                continue;
            }
            match (prefix, serde_json::from_str(rest)) {
                ("k", Ok(keys)) => set.add_keyed(keys, below),
                ("v", Ok(value)) => set.elements.push((ElementId::Value(value), below)),
                _ => {}
            }
        }
        set
    }
}

impl FieldSet {
    fn add_keyed(&mut self, keys: Value, below: Self) {
        for name in NAMING_KEYS.iter().filter_map(|key| keys[key].as_str()) {
            self.named.entry(name.to_owned()).or_insert(self.elements.len());
        }
        self.elements.push((ElementId::Keys(keys), below));
    }

    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        self.fields.get(name)
    }

    /// Follows a path of field names, and returns the set below the last.
    pub fn nested(&self, names: &[&str]) -> Option<&Self> {
        names.iter().try_fold(self, |set, name| set.field(name))
    }

    pub fn fields(&self) -> impl Iterator<Item = (&String, &Self)> {
        self.fields.iter()
    }

    pub fn elements(&self) -> &[(ElementId, Self)] {
        &self.elements
    }

    /// How many steps of `path` the set follows. A set that owns a whole value reaches everything
    /// below it.
    pub fn reach(&self, path: &Path) -> usize {
        let mut set = self;
        for (depth, step) in path.0.iter().enumerate() {
            let Some(below) = set.below(step) else { return depth };
            if below.is_whole {
                break;
            }
            set = below;
        }
        path.0.len()
    }

    fn below(&self, step: &Step) -> Option<&Self> {
        let name = step.name()?;
        if let Step::Key(_) = step
            && let Some(position) = self.named.get(lists::unnumbered(name))
        {
            let (_, below) = &self.elements[*position];
            return Some(below);
        }
        self.field(name)
    }

    /// The part of `value` that the set names.
    pub fn part_of(&self, value: &Value) -> Value {
        match value {
            Value::Object(fields) if !self.is_whole => {
                let mut part = Map::new();
                for (name, field) in fields {
                    if let Some(below) = self.field(name) {
                        part.insert(name.clone(), below.part_of(field));
                    }
                }
                Value::Object(part)
            }
            Value::Array(list) if !self.is_whole => Value::Array(self.elements_of(list)),
            whole => whole.clone(),
        }
    }

    /// The owned part of each owned element, with its keys.
    fn elements_of(&self, list: &[Value]) -> Vec<Value> {
        let by_id: HashMap<&Value, &Self> =
            self.elements.iter().map(|(id, below)| (id.value(), below)).collect();
        // An element that lacks an optional key is identified by its other keys.
        let key_sets: BTreeSet<Vec<&str>> =
            self.elements.iter().map(|(id, _)| id.key_names()).collect();
        let mut owned = Vec::new();
        for element in list {
            for key_names in &key_sets {
                let id = id_of(element, key_names);
                let Some(below) = by_id.get(&id) else { continue };
                let mut part = below.part_of(element);
                if let (Value::Object(part), Value::Object(keys)) = (&mut part, id) {
                    part.extend(keys);
                }
                owned.push(part);
                break;
            }
        }
        owned
    }
}

impl ElementId {
    /// The names of the fields that identify the element. There are none where its value does.
    pub fn key_names(&self) -> Vec<&str> {
        match self {
            Self::Keys(Value::Object(keys)) => keys.keys().map(String::as_str).collect(),
            _ => Vec::new(),
        }
    }

    fn value(&self) -> &Value {
        let (Self::Keys(value) | Self::Value(value)) = self;
        value
    }
}

fn id_of(element: &Value, key_names: &[&str]) -> Value {
    if key_names.is_empty() {
        return element.clone();
    }
    key_names.iter().map(|name| (*name, element[name].clone())).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn set() -> FieldSet {
        let fields = json!({
            "f:whole": {},
            "f:some": {".": {}, "f:a": {}},
            "f:keyed": {r#"k:{"name":"a"}"#: {".": {}, "f:size": {}}},
            "f:set": {r#"v:"x""#: {}},
        });
        FieldSet::deserialize(fields).unwrap()
    }

    #[test]
    fn a_set_picks_its_fields_and_elements() {
        let value = json!({
            "whole": {"a": [1]},
            "some": {"a": 1, "b": 2},
            "keyed": [{"name": "b", "size": 1}, {"name": "a", "size": 2, "fast": true}],
            "set": ["x", "y"],
            "other": 1,
        });
        let part = json!({
            "whole": {"a": [1]},
            "some": {"a": 1},
            "keyed": [{"name": "a", "size": 2}],
            "set": ["x"],
        });
        assert_eq!(set().part_of(&value), part);
    }

    #[test]
    fn a_set_follows_a_path_as_far_as_it_owns_it() {
        let reach = |dotted| set().reach(&Path::dotted(dotted));
        assert_eq!(["whole.a.b", "some.a", "some.b", "other"].map(reach), [3, 2, 1, 0]);
        let element = |name: &str| {
            set().reach(&Path(vec![Step::Field("keyed".to_owned()), Step::Key(name.to_owned())]))
        };
        assert_eq!(["a", "b"].map(element), [2, 1]);
    }
}
