//! Maps. `set`, `unset` and the merges change the map that they are given.

use super::{ANY, Entries, Function, Halt, ListType, Outcome, Value};

pub const FUNCTIONS: &[Function] = &[
    ("dict", 0..=ANY, dict),
    ("get", 2..=2, |a| Ok(a[0].entries()?.remove(a[1].text()?).unwrap_or("".into()))),
    ("hasKey", 2..=2, |a| Ok(a[0].entries()?.contains_key(a[1].text()?).into())),
    ("set", 3..=3, |a| assign(&a[0], a[1].text()?, Some(a[2].clone()))),
    ("unset", 2..=2, |a| assign(&a[0], a[1].text()?, None)),
    ("keys", 0..=ANY, |a| {
        Ok(Value::list_of(ListType::Unordered("keys"), all(a)?.map(|(key, _)| key)))
    }),
    ("values", 1..=1, |a| {
        Ok(Value::list_of(ListType::Unordered("values"), all(a)?.map(|(_, value)| value)))
    }),
    ("pluck", 1..=ANY, |a| pluck(a[0].text()?, &a[1..])),
    ("pick", 1..=ANY, |a| filtered(a, true)),
    ("omit", 1..=ANY, |a| filtered(a, false)),
    ("dig", 3..=ANY, dig),
    ("deepCopy", 1..=1, |a| match a[0] {
        Value::Nil | Value::Version(_) => {
            Err(Halt::lacks("deepCopy of a missing value or a version"))
        }
        _ => Ok(copy(&a[0])),
    }),
    ("merge", 1..=ANY, |a| merge_all(a, |present| !present.is_true())),
    ("mergeOverwrite", 1..=ANY, |a| merge_all(a, |_| true)),
];

fn dict(arguments: &[Value]) -> Outcome {
    let entries = arguments
        .chunks(2)
        .map(|pair| Ok((pair[0].print()?, pair.get(1).cloned().unwrap_or("".into()))));
    entries.collect::<Result<Entries, _>>().map(Value::from)
}

fn assign(map: &Value, key: &str, value: Option<Value>) -> Outcome {
    match (map, value) {
        (Value::Map(entries), Some(value)) => entries.borrow_mut().insert(key.to_owned(), value),
        (Value::Map(entries), None) => entries.borrow_mut().remove(key),
        (Value::Nil, None) => return Ok(Entries::new().into()),
        _ => return Err(map.mismatch("a map")),
    };
    Ok(map.clone())
}

fn all(maps: &[Value]) -> Result<impl Iterator<Item = (String, Value)>, Halt> {
    Ok(maps.iter().map(Value::entries).collect::<Result<Vec<_>, _>>()?.into_iter().flatten())
}

fn pluck(wanted: &str, maps: &[Value]) -> Outcome {
    Ok(all(maps)?.filter(|(key, _)| key == wanted).map(|(_, value)| value).collect())
}

fn filtered(arguments: &[Value], keeps_named: bool) -> Outcome {
    let named = arguments[1..].iter().map(Value::text).collect::<Result<Vec<_>, _>>()?;
    let mut entries = arguments[0].entries()?;
    entries.retain(|key, _| named.contains(&key.as_str()) == keeps_named);
    Ok(entries.into())
}

/// The keys, then a default, then the map.
fn dig(arguments: &[Value]) -> Outcome {
    let (keys, last) = arguments.split_at(arguments.len() - 2);
    let mut found = last[1].clone();
    for key in keys.iter().map(Value::text).collect::<Result<Vec<_>, _>>()? {
        let Value::Map(entries) = &found else { return Err(found.mismatch("a map")) };
        let Some(below) = entries.borrow().get(key).cloned() else { return Ok(last[0].clone()) };
        found = below;
    }
    Ok(found)
}

fn copy(value: &Value) -> Value {
    match value {
        Value::Map(entries) => {
            Entries::from_iter(entries.borrow().iter().map(|(key, it)| (key.clone(), copy(it))))
                .into()
        }
        Value::List(items, ty) => Value::list_of(*ty, items.iter().map(copy)),
        _ => value.clone(),
    }
}

/// Into the first map. `gives_way` says whether a value that it has is overwritten.
fn merge_all(maps: &[Value], gives_way: fn(&Value) -> bool) -> Outcome {
    let target = match &maps[0] {
        Value::Nil => Entries::new().into(),
        Value::Map(_) => maps[0].clone(),
        other => return Err(other.mismatch("a map")),
    };
    maps[1..].iter().try_for_each(|source| merge(&target, source, gives_way, 0))?;
    Ok(target)
}

fn merge(
    target: &Value,
    source: &Value,
    gives_way: fn(&Value) -> bool,
    depth: usize,
) -> Result<(), Halt> {
    // One merge can tie a map to itself, before the next one follows it round.
    source.weigh(&mut { super::LARGEST_OBJECT }, depth)?;
    let present = target.entries()?;
    for (key, new) in source.entries()? {
        match (present.get(&key), &new) {
            (_, Value::Nil) => return Err(Halt::lacks("a merge of a missing value")),
            (Some(inner @ Value::Map(_)), Value::Map(_)) => {
                merge(inner, &new, gives_way, depth + 1)?
            }
            (Some(present), _) if !gives_way(present) => {}
            _ => drop(assign(target, &key, Some(new))?),
        }
    }
    Ok(())
}
