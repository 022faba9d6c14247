//! The two ways in which kubectl and its kin apply a manifest. What a manager owns is given as a
//! partial object.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Map, Value};

use super::shape::{MergeShape, MergeStrategy};

/// Server-side apply with conflicts forced. `own` is what the applier owned, and `others` what the
/// rest own.
pub fn server_side(
    shape: &MergeShape,
    live: Option<&Value>,
    manifest: Option<&Value>,
    own: &[&Value],
    others: &[&Value],
) -> Option<Value> {
    let Some(live) = live else { return manifest.cloned() };
    // A value that the manifest leaves out goes only if the applier alone owned it.
    if manifest.is_none() {
        if own.is_empty() {
            return Some(live.clone());
        }
        if others.is_empty() {
            return None;
        }
    }
    match (shape.merge(live), manifest) {
        (MergeStrategy::ByField, None | Some(Value::Object(_))) => {
            merge_fields(shape, live.as_object()?, manifest, own, others)
        }
        (MergeStrategy::ByKey(keys), None | Some(Value::Array(_))) => {
            Some(merge_elements(shape, &keys, live, manifest, own, others))
        }
        _ => Some(manifest.unwrap_or(live).clone()),
    }
}

fn merge_fields(
    shape: &MergeShape,
    live: &Map<String, Value>,
    manifest: Option<&Value>,
    own: &[&Value],
    others: &[&Value],
) -> Option<Value> {
    let mut names: BTreeSet<&String> = live.keys().collect();
    if let Some(Value::Object(fields)) = manifest {
        names.extend(fields.keys());
    }
    let mut merged = Map::new();
    for name in names {
        let wanted = manifest.and_then(|manifest| manifest.get(name));
        let own: Vec<&Value> = own.iter().filter_map(|part| part.get(name)).collect();
        let others: Vec<&Value> = others.iter().filter_map(|part| part.get(name)).collect();
        if let Some(value) = server_side(&shape.field(name), live.get(name), wanted, &own, &others)
        {
            merged.insert(name.clone(), value);
        }
    }
    if merged.is_empty() && !live.is_empty() && shape.is_variable_value() {
        return None;
    }
    Some(Value::Object(merged))
}

fn merge_elements(
    shape: &MergeShape,
    keys: &[String],
    live: &Value,
    manifest: Option<&Value>,
    own: &[&Value],
    others: &[&Value],
) -> Value {
    let live = Elements::of(Some(live), keys);
    let manifest = Elements::of(manifest, keys);
    let own: Vec<Elements> = own.iter().map(|part| Elements::of(Some(part), keys)).collect();
    let others: Vec<Elements> = others.iter().map(|part| Elements::of(Some(part), keys)).collect();
    let mut merged = Vec::new();
    for identity in merged_order(&live, &manifest) {
        let own: Vec<&Value> = own.iter().filter_map(|part| part.get(identity)).collect();
        let others: Vec<&Value> = others.iter().filter_map(|part| part.get(identity)).collect();
        let (present, wanted) = (live.get(identity), manifest.get(identity));
        if let Some(element) = server_side(&shape.element(), present, wanted, &own, &others) {
            merged.push(element);
        }
    }
    Value::Array(merged)
}

/// The elements of a list by what identifies them. Of two alike, the first counts.
struct Elements<'a> {
    order: Vec<Value>,
    by_identity: HashMap<Value, &'a Value>,
}

impl<'a> Elements<'a> {
    /// An element is identified by the values of its `keys` or, with no keys, by its whole value.
    fn of(list: Option<&'a Value>, keys: &[String]) -> Self {
        let mut elements = Self { order: Vec::new(), by_identity: HashMap::new() };
        let Some(Value::Array(list)) = list else { return elements };
        for element in list {
            let identity: Value = if keys.is_empty() {
                element.clone()
            } else {
                keys.iter().map(|key| element[key].clone()).collect()
            };
            elements.by_identity.entry(identity.clone()).or_insert(element);
            elements.order.push(identity);
        }
        elements
    }

    fn get(&self, identity: &Value) -> Option<&'a Value> {
        self.by_identity.get(identity).copied()
    }
}

/// The manifest's elements keep the manifest's order. The others keep their place among those that
/// did not move.
fn merged_order<'a>(live: &'a Elements, manifest: &'a Elements) -> Vec<&'a Value> {
    let mut shared =
        manifest.order.iter().enumerate().filter(|(_, it)| live.get(it).is_some()).peekable();
    let (mut order, mut placed) = (Vec::new(), 0);
    for element in &live.order {
        if manifest.get(element).is_none() {
            order.push(element);
        } else if let Some((at, _)) = shared.next_if(|(_, next)| *next == element) {
            order.extend(&manifest.order[placed..=at]);
            placed = at + 1;
        }
    }
    order.extend(&manifest.order[placed..]);
    order
}

/// Client-side apply of a custom resource: lists are replaced whole, and what `previous` had and
/// the manifest drops goes.
pub fn client_side(
    live: Option<&Value>,
    manifest: Option<&Value>,
    previous: Option<&Value>,
) -> Option<Value> {
    match (live, manifest) {
        (_, Some(Value::Null)) => None,
        (_, None) if previous.is_some() => None,
        (_, None) => live.cloned(),
        (Some(Value::Object(present)), Some(Value::Object(wanted))) => {
            let added = wanted.keys().filter(|name| !present.contains_key(*name));
            let mut merged = Map::new();
            for name in present.keys().chain(added) {
                let previous = previous.and_then(|previous| previous.get(name));
                if let Some(value) = client_side(present.get(name), wanted.get(name), previous) {
                    merged.insert(name.clone(), value);
                }
            }
            Some(Value::Object(merged))
        }
        _ => manifest.cloned(),
    }
}
