//! Reads a report's changes back into the object that they describe.

use super::run::text;
use serde_json::{Value, json};

fn key_of(element: &Value) -> &Value {
    element.get("path").unwrap_or(&element["name"])
}

/// A repeated name is numbered from its second use.
fn names(list: &[Value]) -> Vec<String> {
    let name = |(at, element): (usize, &Value)| match list[..at]
        .iter()
        .filter(|it| key_of(it) == key_of(element))
        .count()
    {
        0 => text(key_of(element)).to_owned(),
        earlier => format!("{}#{}", text(key_of(element)), earlier + 1),
    };
    list.iter().enumerate().map(name).collect()
}

/// Applies one change of a report, as a script that knows only the documented format would.
pub fn apply(holder: &mut Value, path: &str, change: &Value) {
    let (step, rest) = match path.strip_prefix('[') {
        Some(keyed) => keyed.split_once(']').unwrap(),
        None => path.split_at(path.find(['.', '[']).unwrap_or(path.len())),
    };
    let (rest, to) = (rest.trim_start_matches('.'), change["to"].clone());
    if holder.is_null() && path.starts_with('[') {
        *holder = json!([]);
    }
    let at = holder.as_array().and_then(|list| names(list).iter().position(|name| name == step));
    match (holder, text(&change["op"])) {
        (Value::Array(list), _) if !rest.is_empty() => apply(&mut list[at.unwrap()], rest, change),
        (holder, _) if !rest.is_empty() => apply(&mut holder[step], rest, change),
        (Value::Array(list), "add") => {
            let element = if to.is_object() {
                to
            } else {
                json!({"name": step.split('#').next(), "value": to})
            };
            list.insert(change["index"].as_u64().unwrap() as usize, element);
        }
        (Value::Array(list), "remove") => drop(list.remove(at.unwrap())),
        (Value::Array(list), _) => list[at.unwrap()]["value"] = to,
        (Value::Object(map), "remove") => drop(map.remove(step)),
        (holder, "reorder") if holder[step][0].is_object() => {
            let list = holder[step].as_array_mut().unwrap();
            let mut named: Vec<(String, Value)> =
                names(list).into_iter().zip(list.drain(..)).collect();
            named
                .sort_by_key(|(name, _)| to.as_array().unwrap().iter().position(|key| key == name));
            list.extend(named.into_iter().map(|(_, element)| element));
        }
        (holder, _) => holder[step] = to,
    }
}
