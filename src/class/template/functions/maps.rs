//! The functions on maps. `set`, `unset` and the merges change the map that they are given.

use super::row::{ANY, CallResult, Function, row};
use crate::class::template::error::TemplateError;
use crate::class::template::value::{GoMap, GoValue, ListType};
use crate::tree::budget::LARGEST_OBJECT;

pub const FUNCTIONS: &[Function] = &[
    row("dict", 0..=ANY, dict),
    row("get", 2..=2, |args| Ok(args[0].entries()?.remove(args[1].text()?).unwrap_or("".into()))),
    row("hasKey", 2..=2, |args| Ok(args[0].entries()?.contains_key(args[1].text()?).into())),
    row("set", 3..=3, |args| set(&args[0], args[1].text()?, args[2].clone())),
    row("unset", 2..=2, |args| unset(&args[0], args[1].text()?)),
    row("keys", 0..=ANY, keys),
    row("values", 1..=1, |args| values(&args[0])),
    row("pluck", 1..=ANY, |args| pluck(args[0].text()?, &args[1..])),
    row("pick", 1..=ANY, |args| pick(&args[0], &texts(&args[1..])?)),
    row("omit", 1..=ANY, |args| omit(&args[0], &texts(&args[1..])?)),
    row("dig", 3..=ANY, dig),
    row("deepCopy", 1..=1, |args| deep_copy(&args[0])),
    row("merge", 1..=ANY, |args| merge_into_first(args, Overwrite::EmptyValues)),
    row("mergeOverwrite", 1..=ANY, |args| merge_into_first(args, Overwrite::AllValues)),
];

/// Which of a map's values a merge into it overwrites.
#[derive(Clone, Copy, PartialEq)]
enum Overwrite {
    EmptyValues,
    AllValues,
}

fn dict(keys_and_values: &[GoValue]) -> CallResult {
    let mut entries = GoMap::new();
    for pair in keys_and_values.chunks(2) {
        entries.insert(pair[0].print()?, pair.get(1).cloned().unwrap_or("".into()));
    }
    Ok(entries.into())
}

fn set(map: &GoValue, key: &str, value: GoValue) -> CallResult {
    let GoValue::Map(entries) = map else { return Err(map.type_error("a map")) };
    entries.borrow_mut().insert(key.to_owned(), value);
    Ok(map.clone())
}

fn unset(map: &GoValue, key: &str) -> CallResult {
    match map {
        GoValue::Map(entries) => {
            entries.borrow_mut().remove(key);
            Ok(map.clone())
        }
        GoValue::Nil => Ok(GoMap::new().into()),
        _ => Err(map.type_error("a map")),
    }
}

fn keys(maps: &[GoValue]) -> CallResult {
    let mut keys = Vec::new();
    for map in maps {
        keys.extend(map.entries()?.into_keys());
    }
    Ok(GoValue::list_of(ListType::Unordered("keys"), keys))
}

fn values(map: &GoValue) -> CallResult {
    Ok(GoValue::list_of(ListType::Unordered("values"), map.entries()?.into_values()))
}

fn pluck(key: &str, maps: &[GoValue]) -> CallResult {
    let mut values = Vec::new();
    for map in maps {
        values.extend(map.entries()?.remove(key));
    }
    Ok(GoValue::list_of(ListType::Any, values))
}

fn pick(map: &GoValue, keys: &[&str]) -> CallResult {
    let mut entries = map.entries()?;
    entries.retain(|key, _| keys.contains(&key.as_str()));
    Ok(entries.into())
}

fn omit(map: &GoValue, keys: &[&str]) -> CallResult {
    let mut entries = map.entries()?;
    for key in keys {
        entries.remove(*key);
    }
    Ok(entries.into())
}

fn texts(values: &[GoValue]) -> Result<Vec<&str>, TemplateError> {
    values.iter().map(GoValue::text).collect()
}

/// The arguments are the keys, then a default, and then the map.
fn dig(arguments: &[GoValue]) -> CallResult {
    let (keys, last_two) = arguments.split_at(arguments.len() - 2);
    let (default, map) = (&last_two[0], &last_two[1]);
    let mut found = map.clone();
    for key in texts(keys)? {
        let GoValue::Map(entries) = &found else { return Err(found.type_error("a map")) };
        let Some(below) = entries.borrow().get(key).cloned() else { return Ok(default.clone()) };
        found = below;
    }
    Ok(found)
}

fn deep_copy(value: &GoValue) -> CallResult {
    if matches!(value, GoValue::Nil | GoValue::Version(_)) {
        return Err(TemplateError::unsupported("deepCopy of a missing value or a version"));
    }
    Ok(unshared(value))
}

/// A copy that has no map in common with `value`.
fn unshared(value: &GoValue) -> GoValue {
    match value {
        GoValue::Map(entries) => {
            let mut copy = GoMap::new();
            for (key, entry) in entries.borrow().iter() {
                copy.insert(key.clone(), unshared(entry));
            }
            copy.into()
        }
        GoValue::List(items, list_type) => GoValue::list_of(*list_type, items.iter().map(unshared)),
        _ => value.clone(),
    }
}

fn merge_into_first(maps: &[GoValue], overwrite: Overwrite) -> CallResult {
    let target = match &maps[0] {
        GoValue::Nil => GoMap::new().into(),
        GoValue::Map(_) => maps[0].clone(),
        other => return Err(other.type_error("a map")),
    };
    for source in &maps[1..] {
        merge(&target, source, overwrite, 0)?;
    }
    Ok(target)
}

fn merge(
    target: &GoValue,
    source: &GoValue,
    overwrite: Overwrite,
    depth: usize,
) -> Result<(), TemplateError> {
    // Merging one source can make a map hold itself, and the next source would then never end.
    let mut bytes_left = LARGEST_OBJECT;
    source.deduct_size(&mut bytes_left, depth)?;

    let existing = target.entries()?;
    for (key, new) in source.entries()? {
        match (existing.get(&key), &new) {
            (_, GoValue::Nil) => {
                return Err(TemplateError::unsupported("a merge of a missing value"));
            }
            (Some(old @ GoValue::Map(_)), GoValue::Map(_)) => {
                merge(old, &new, overwrite, depth + 1)?;
            }
            (Some(old), _) if overwrite == Overwrite::EmptyValues && old.is_true() => {}
            _ => {
                set(target, &key, new)?;
            }
        }
    }
    Ok(())
}
