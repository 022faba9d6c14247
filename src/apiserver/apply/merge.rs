//! The two ways in which kubectl and its kin apply a manifest. What a manager owns is given as a
//! partial object.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Map, Value};

use super::shape::{Merge, Shape};

/// Server-side apply with conflicts forced. `own` is what the applier owned, and `others` what the
/// rest own.
pub fn server_side(
    shape: &Shape,
    live: Option<&Value>,
    manifest: Option<&Value>,
    own: &[&Value],
    others: &[&Value],
) -> Option<Value> {
    let Some(present) = live.filter(|_| manifest.is_some() || !own.is_empty()) else {
        return manifest.or(live).cloned();
    };
    if manifest.is_none() && others.is_empty() {
        return None;
    }
    match (shape.merge(present), manifest) {
        (Merge::ByField, None | Some(Value::Object(_))) => {
            let names = [Some(present), manifest]
                .into_iter()
                .flatten()
                .filter_map(Value::as_object)
                .flat_map(Map::keys);
            let merge = |name: &String| {
                let [live, manifest] = [live, manifest].map(|parent| parent?.get(name));
                let [own, others] = [own, others]
                    .map(|parts| Vec::from_iter(parts.iter().filter_map(|it| it.get(name))));
                Some((
                    name.clone(),
                    server_side(&shape.field(name), live, manifest, &own, &others)?,
                ))
            };
            let merged: Map<_, _> =
                names.collect::<BTreeSet<_>>().into_iter().filter_map(merge).collect();
            let is_emptied =
                merged.is_empty() && present.as_object().is_some_and(|fields| !fields.is_empty());
            (!is_emptied || !shape.is_variable_value()).then_some(Value::Object(merged))
        }
        (Merge::ByKey(keys), None | Some(Value::Array(_))) => {
            let identity = |element: &Value| {
                if keys.is_empty() {
                    element.clone()
                } else {
                    keys.iter().map(|key| element[key].clone()).collect()
                }
            };
            let [live, manifest] = [live, manifest].map(|list| Elements::of(list, identity));
            let parts = [own, others].map(|parts| {
                Vec::from_iter(parts.iter().map(|it| Elements::of(Some(it), identity)))
            });
            let merge = |wanted: &Value| {
                let [own, others] = parts
                    .each_ref()
                    .map(|it| Vec::from_iter(it.iter().filter_map(|it| it.get(wanted))));
                server_side(&shape.element(), live.get(wanted), manifest.get(wanted), &own, &others)
            };
            Some(Value::Array(
                merged_order(&live, &manifest).into_iter().filter_map(merge).collect(),
            ))
        }
        _ => manifest.or(live).cloned(),
    }
}

/// The elements of a list by what identifies them. Of two alike, the first counts.
struct Elements<'a> {
    order: Vec<Value>,
    by_identity: HashMap<Value, &'a Value>,
}

impl<'a> Elements<'a> {
    fn of(list: Option<&'a Value>, identity: impl Fn(&Value) -> Value) -> Self {
        let list = list.and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        let order: Vec<Value> = list.iter().map(identity).collect();
        Self { by_identity: order.iter().cloned().zip(list).rev().collect(), order }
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
        (_, None) => live.filter(|_| previous.is_none()).cloned(),
        (Some(Value::Object(present)), Some(Value::Object(wanted))) => {
            let merge = |name: &String| {
                let [live, manifest, previous] =
                    [live, manifest, previous].map(|parent| parent?.get(name));
                Some((name.clone(), client_side(live, manifest, previous)?))
            };
            Some(Value::Object(
                present
                    .keys()
                    .chain(wanted.keys().filter(|it| !present.contains_key(*it)))
                    .filter_map(merge)
                    .collect(),
            ))
        }
        _ => manifest.cloned(),
    }
}
