//! The two ways in which kubectl and its kin apply a manifest. What a manager owns is given as a partial object.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::shape::{Merge, Shape};

/// The part of `live` that a `fieldsV1` set names.
pub fn owned_part(live: &Value, fields: &Value) -> Value {
    let Some(members) = fields.as_object().filter(|members| !members.is_empty()) else { return live.clone() };
    match live {
        Value::Object(present) => {
            let owned = present.iter().filter_map(|(name, field)| {
                Some((name.clone(), owned_part(field, members.get(&format!("f:{name}"))?)))
            });
            Value::Object(owned.collect())
        }
        Value::Array(list) => {
            let keyed: Vec<(Value, &Value)> = members
                .iter()
                .filter_map(|(member, below)| Some((serde_json::from_str(member.get(2..)?).ok()?, below)))
                .collect();
            let owned = |element: &Value| {
                let is_it = |key: &Value| {
                    key.as_object()
                        .map_or(key == element, |key| key.iter().all(|(name, value)| element[name] == *value))
                };
                let (key, below) = keyed.iter().find(|(key, _)| is_it(key))?;
                let mut part = owned_part(element, below);
                part.as_object_mut()
                    .into_iter()
                    .for_each(|part| part.extend(key.as_object().cloned().unwrap_or_default()));
                Some(part)
            };
            Value::Array(list.iter().filter_map(owned).collect())
        }
        scalar => scalar.clone(),
    }
}

/// Server-side apply with conflicts forced. `previous` is what the applier owned, and `others` what the rest own.
pub fn server_side(
    shape: &Shape,
    live: Option<&Value>,
    manifest: Option<&Value>,
    previous: Option<&Value>,
    others: &[&Value],
) -> Option<Value> {
    let Some(present) = live.filter(|_| manifest.is_some() || previous.is_some()) else {
        return manifest.or(live).cloned();
    };
    if manifest.is_none() && others.is_empty() {
        return None;
    }
    match (shape.merge(present), manifest) {
        (Merge::ByField, None | Some(Value::Object(_))) => {
            let names =
                [Some(present), manifest].into_iter().flatten().filter_map(Value::as_object).flat_map(Map::keys);
            let merge = |name: &String| {
                let [live, manifest, previous] = [live, manifest, previous].map(|parent| parent?.get(name));
                let others: Vec<&Value> = others.iter().filter_map(|other| other.get(name)).collect();
                Some((name.clone(), server_side(&shape.field(name), live, manifest, previous, &others)?))
            };
            Some(Value::Object(names.collect::<BTreeSet<_>>().into_iter().filter_map(merge).collect()))
        }
        (Merge::ByKey(keys), None | Some(Value::Array(_))) => {
            let identity = |element: &Value| {
                if keys.is_empty() { element.clone() } else { keys.iter().map(|key| element[key].clone()).collect() }
            };
            let identities = |list: Option<&Value>| {
                list.and_then(Value::as_array).into_iter().flatten().map(identity).collect::<Vec<_>>()
            };
            let merge = |wanted: Value| {
                let [live, manifest, previous] = [live, manifest, previous].map(|list| find(list?, &wanted, identity));
                let others: Vec<&Value> = others.iter().filter_map(|other| find(other, &wanted, identity)).collect();
                server_side(&shape.element(), live, manifest, previous, &others)
            };
            Some(Value::Array(
                merged_order(identities(live), identities(manifest)).into_iter().filter_map(merge).collect(),
            ))
        }
        _ => manifest.or(live).cloned(),
    }
}

fn find<'a>(list: &'a Value, wanted: &Value, identity: impl Fn(&Value) -> Value) -> Option<&'a Value> {
    list.as_array()?.iter().find(|element| identity(element) == *wanted)
}

/// The manifest's elements keep the manifest's order. The others keep their place among those that did not move.
fn merged_order(live: Vec<Value>, manifest: Vec<Value>) -> Vec<Value> {
    let (mut order, mut placed) = (Vec::new(), 0);
    for element in &live {
        let next_shared = (placed..manifest.len()).find(|at| live.contains(&manifest[*at]));
        match next_shared {
            _ if !manifest.contains(element) => order.push(element.clone()),
            Some(at) if manifest[at] == *element => {
                order.extend_from_slice(&manifest[placed..=at]);
                placed = at + 1;
            }
            _ => {}
        }
    }
    order.extend_from_slice(&manifest[placed..]);
    order
}

/// Client-side apply of a custom resource: lists are replaced whole, and what `previous` had and the manifest drops goes.
pub fn client_side(live: Option<&Value>, manifest: Option<&Value>, previous: Option<&Value>) -> Option<Value> {
    match (live, manifest) {
        (_, Some(Value::Null)) => None,
        (_, None) => live.filter(|_| previous.is_none()).cloned(),
        (Some(Value::Object(present)), Some(Value::Object(wanted))) => {
            let merge = |name: &String| {
                let [live, manifest, previous] = [live, manifest, previous].map(|parent| parent?.get(name));
                Some((name.clone(), client_side(live, manifest, previous)?))
            };
            Some(Value::Object(
                present.keys().chain(wanted.keys().filter(|it| !present.contains_key(*it))).filter_map(merge).collect(),
            ))
        }
        _ => manifest.cloned(),
    }
}
