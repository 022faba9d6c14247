//! The functions on lists.

use super::numbers::to_int;
use super::row::{ANY, CallResult, Function, check_size, print_non_nil, row};
use crate::class::template::error::TemplateError;
use crate::class::template::value::{GoValue, ListType};

pub const FUNCTIONS: &[Function] = &[
    row("len", 1..=1, |args| Ok((args[0].len()? as i64).into())),
    row("index", 1..=ANY, |args| index(&args[0], &args[1..])),
    row("list", 0..=ANY, list),
    row("tuple", 0..=ANY, list),
    row("first", 1..=1, |args| Ok(args[0].list()?.first().cloned().unwrap_or(GoValue::Nil))),
    row("last", 1..=1, |args| Ok(args[0].list()?.last().cloned().unwrap_or(GoValue::Nil))),
    row("rest", 1..=1, |args| all_but_first(args[0].list()?)),
    row("initial", 1..=1, |args| all_but_last(args[0].list()?)),
    row("append", 2..=2, |args| Ok(args[0].list()?.iter().chain(&args[1..]).cloned().collect())),
    row("prepend", 2..=2, |args| Ok(args[1..].iter().chain(args[0].list()?).cloned().collect())),
    row("concat", 0..=ANY, concat),
    row("reverse", 1..=1, |args| Ok(args[0].list()?.iter().rev().cloned().collect())),
    row("compact", 1..=1, |args| filter(&args[0], GoValue::is_true)),
    row("without", 1..=ANY, |args| filter(&args[0], |item| !args[1..].contains(item))),
    row("uniq", 1..=1, |args| uniq(&args[0])),
    row("has", 2..=2, |args| has(&args[1], &args[0])),
    row("slice", 1..=ANY, |args| slice(&args[0], &args[1..])),
    row("sortAlpha", 1..=1, |args| sort_alpha(&args[0])),
    row("toStrings", 1..=1, |args| Ok(GoValue::list_of(ListType::Strings, to_strings(&args[0])?))),
    row("join", 2..=2, |args| join(&to_strings(&args[1])?, args[0].text()?)),
    row("until", 1..=1, |args| until_step(0, args[0].int()?, args[0].int()?.signum())),
    row("untilStep", 3..=3, |args| until_step(args[0].int()?, args[1].int()?, args[2].int()?)),
];

fn index(collection: &GoValue, keys: &[GoValue]) -> CallResult {
    if *collection == GoValue::Nil {
        return Err(collection.type_error("a list or a map"));
    }
    let mut found = collection.clone();
    for key in keys {
        found = index_once(&found, key)?;
    }
    Ok(found)
}

fn index_once(collection: &GoValue, key: &GoValue) -> CallResult {
    match (collection, key) {
        (GoValue::Map(entries), _) => {
            Ok(entries.borrow().get(key.text()?).cloned().unwrap_or(GoValue::Nil))
        }
        (GoValue::Text(_), _) => Err(TemplateError::unsupported("index on a string")),
        (_, GoValue::Int(position, _)) => {
            collection.list()?.get(*position as usize).cloned().ok_or_else(out_of_range)
        }
        _ if collection.list().is_ok() => Err(key.type_error("an index")),
        _ => Err(collection.type_error("a list or a map")),
    }
}

fn out_of_range() -> TemplateError {
    TemplateError::invalid("its Go template has an index that is out of range")
}

fn list(items: &[GoValue]) -> CallResult {
    Ok(items.iter().cloned().collect())
}

fn all_but_first(items: &[GoValue]) -> CallResult {
    match items {
        [] => Ok(nil_slice()),
        [_, rest @ ..] => list(rest),
    }
}

fn all_but_last(items: &[GoValue]) -> CallResult {
    match items {
        [] => Ok(nil_slice()),
        [initial @ .., _] => list(initial),
    }
}

fn nil_slice() -> GoValue {
    GoValue::List([].into(), ListType::Nil)
}

fn concat(lists: &[GoValue]) -> CallResult {
    let mut items = Vec::new();
    for list in lists {
        items.extend_from_slice(list.list()?);
    }
    Ok(GoValue::list_or_nil(ListType::Any, items))
}

fn filter(list: &GoValue, keep: impl Fn(&GoValue) -> bool) -> CallResult {
    let items = list.list_in_any_order()?.iter().filter(|item| keep(item));
    Ok(GoValue::list_of(type_after_filtering(list), items.cloned()))
}

fn uniq(list: &GoValue) -> CallResult {
    check_size(list.len()?, list.len()?)?;
    let mut distinct = Vec::new();
    for item in list.list_in_any_order()? {
        if !distinct.contains(item) {
            distinct.push(item.clone());
        }
    }
    Ok(GoValue::list_of(type_after_filtering(list), distinct))
}

/// A list in random order is still in random order once some of its items are gone.
fn type_after_filtering(list: &GoValue) -> ListType {
    match list_type(list) {
        unordered @ ListType::Unordered(_) => unordered,
        _ => ListType::Any,
    }
}

fn list_type(list: &GoValue) -> ListType {
    match list {
        GoValue::List(_, list_type) => *list_type,
        _ => ListType::Any,
    }
}

fn has(list: &GoValue, item: &GoValue) -> CallResult {
    Ok((*list != GoValue::Nil && list.list_in_any_order()?.contains(item)).into())
}

/// Sprig's `slice` takes the place of Go's own, so it accepts no string.
fn slice(list: &GoValue, bounds: &[GoValue]) -> CallResult {
    let items = list.list()?;
    if items.is_empty() {
        return Ok(GoValue::Nil);
    }
    let start = match bounds.first() {
        Some(bound) => to_int(bound)? as usize,
        None => 0,
    };
    let end = match bounds.get(1) {
        Some(bound) => to_int(bound)? as usize,
        None => items.len(),
    };
    // Beyond the end, Go's result depends on the capacity of the slice, which is not tracked here.
    if end > items.len() {
        return Err(TemplateError::unsupported("slice beyond the end of a list"));
    }
    let part = items.get(start..end).ok_or_else(out_of_range)?;
    Ok(GoValue::List(part.into(), list_type(list)))
}

/// Sprig takes anything but a list for a list of that one item.
fn to_strings(value: &GoValue) -> Result<Vec<String>, TemplateError> {
    match value {
        GoValue::List(..) => print_non_nil(value.list()?),
        _ => print_non_nil(std::slice::from_ref(value)),
    }
}

fn sort_alpha(value: &GoValue) -> CallResult {
    let mut texts = match value {
        GoValue::List(items, _) => print_non_nil(items)?,
        _ => vec![value.print()?],
    };
    texts.sort();
    Ok(GoValue::list_of(ListType::Strings, texts))
}

fn join(texts: &[String], separator: &str) -> CallResult {
    check_size(texts.len(), separator.len())?;
    Ok(texts.join(separator).into())
}

fn until_step(start: i64, stop: i64, step: i64) -> CallResult {
    let never_arrives = step == 0 || (stop < start) != (step < 0);
    let length = if never_arrives { 0 } else { start.abs_diff(stop).div_ceil(step.unsigned_abs()) };
    check_size(length as usize, size_of::<GoValue>())?;
    let numbers = (0..length as i64).map(|index| start.wrapping_add(index.wrapping_mul(step)));
    Ok(GoValue::list_of(ListType::Ints, numbers))
}
