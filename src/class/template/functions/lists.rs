//! Lists. Sprig's `slice` hides Go's, so it takes no string.

use super::numbers::to_int;
use super::{ANY, Function, Halt, ListType, Outcome, Value, fits, printed};

pub const FUNCTIONS: &[Function] = &[
    ("len", 1..=1, |a| Ok((a[0].len()? as i64).into())),
    ("index", 1..=ANY, |a| match a[0] {
        Value::Nil => Err(a[0].mismatch("a list or a map")),
        _ => a[1..].iter().try_fold(a[0].clone(), |holder, key| index(&holder, key)),
    }),
    ("list", 0..=ANY, |a| Ok(a.iter().cloned().collect())),
    ("tuple", 0..=ANY, |a| Ok(a.iter().cloned().collect())),
    ("first", 1..=1, |a| Ok(a[0].list()?.first().cloned().unwrap_or(Value::Nil))),
    ("last", 1..=1, |a| Ok(a[0].list()?.last().cloned().unwrap_or(Value::Nil))),
    ("rest", 1..=1, |a| {
        Ok(a[0].list()?.split_first().map_or(nil(), |(_, rest)| rest.iter().cloned().collect()))
    }),
    ("initial", 1..=1, |a| {
        Ok(a[0].list()?.split_last().map_or(nil(), |(_, rest)| rest.iter().cloned().collect()))
    }),
    ("append", 2..=2, |a| Ok(a[0].list()?.iter().chain([&a[1]]).cloned().collect())),
    ("prepend", 2..=2, |a| Ok([&a[1]].into_iter().chain(a[0].list()?).cloned().collect())),
    ("concat", 0..=ANY, |a| {
        Ok(Value::list_or_nil(
            ListType::Any,
            a.iter().map(Value::list).collect::<Result<Vec<_>, _>>()?.concat(),
        ))
    }),
    ("reverse", 1..=1, |a| Ok(a[0].list()?.iter().rev().cloned().collect())),
    ("compact", 1..=1, |a| kept(&a[0], |_, item| item.is_true())),
    ("without", 1..=ANY, |a| kept(&a[0], |_, item| !a[1..].contains(item))),
    ("uniq", 1..=1, |a| {
        fits(a[0].len()?, a[0].len()?).and_then(|()| kept(&a[0], |before, it| !before.contains(it)))
    }),
    ("has", 2..=2, |a| Ok((a[1] != Value::Nil && a[1].in_any_order()?.contains(&a[0])).into())),
    ("slice", 1..=ANY, |a| slice(&a[0], &a[1..])),
    ("sortAlpha", 1..=1, |a| sorted(&a[0])),
    ("toStrings", 1..=1, |a| Ok(Value::list_of(ListType::Strings, strings(&a[0])?))),
    ("join", 2..=2, |a| join(&strings(&a[1])?, a[0].text()?)),
    ("until", 1..=1, |a| count(0, a[0].int()?, a[0].int()?.signum())),
    ("untilStep", 3..=3, |a| count(a[0].int()?, a[1].int()?, a[2].int()?)),
];

fn index(holder: &Value, key: &Value) -> Outcome {
    match (holder, key) {
        (Value::Map(entries), _) => {
            Ok(entries.borrow().get(key.text()?).cloned().unwrap_or(Value::Nil))
        }
        (Value::Text(_), _) => Err(Halt::lacks("index on a string")),
        (_, Value::Int(at, _)) => {
            holder.list()?.get(*at as usize).cloned().ok_or_else(out_of_range)
        }
        _ => Err(holder
            .list()
            .map_or_else(|_| holder.mismatch("a list or a map"), |_| key.mismatch("an index"))),
    }
}

fn out_of_range() -> Halt {
    Halt::error("its template has an index that is out of range")
}

fn nil() -> Value {
    Value::List([].into(), ListType::Nil)
}

fn list_type(list: &Value) -> ListType {
    if let Value::List(_, ty) = list { *ty } else { ListType::Any }
}

/// `keep` is given the items before each. A list without an order stays one.
fn kept(list: &Value, keep: impl Fn(&[Value], &Value) -> bool) -> Outcome {
    let all = list.in_any_order()?;
    let items = all
        .iter()
        .enumerate()
        .filter(|(at, item)| keep(&all[..*at], item))
        .map(|(_, item)| item.clone());
    Ok(Value::list_of(
        if let ty @ ListType::Unordered(_) = list_type(list) { ty } else { ListType::Any },
        items,
    ))
}

fn slice(whole: &Value, bounds: &[Value]) -> Outcome {
    let list = whole.list()?;
    if list.is_empty() {
        return Ok(Value::Nil);
    }
    let bound = |at: usize, default| {
        bounds.get(at).map_or(Ok(default), |it| to_int(it).map(|it| it as usize))
    };
    match (bound(0, 0)?, bound(1, list.len())?) {
        // Go goes by a slice's capacity there.
        (_, end) if end > list.len() => Err(Halt::lacks("slice beyond the end of a list")),
        (start, end) => list
            .get(start..end)
            .map(|part| Value::List(part.into(), list_type(whole)))
            .ok_or_else(out_of_range),
    }
}

/// Anything but a list stands for a list of itself.
fn strings(value: &Value) -> Result<Vec<String>, Halt> {
    printed(if value.kind() == "slice" { value.list()? } else { std::slice::from_ref(value) })
}

fn sorted(value: &Value) -> Outcome {
    let mut texts =
        value.in_any_order().map_or_else(|_| value.print().map(|text| vec![text]), printed)?;
    texts.sort();
    Ok(Value::list_of(ListType::Strings, texts))
}

fn join(texts: &[String], separator: &str) -> Outcome {
    fits(texts.len(), separator.len())?;
    Ok(texts.join(separator).into())
}

fn count(start: i64, stop: i64, step: i64) -> Outcome {
    if step == 0 || (stop < start) != (step < 0) {
        return Ok(Value::list_of(ListType::Ints, 0..0));
    }
    let length = start.abs_diff(stop).div_ceil(step.unsigned_abs());
    fits(length as usize, size_of::<Value>())?;
    Ok(Value::list_of(
        ListType::Ints,
        (0..length as i64).map(|at| start.wrapping_add(at.wrapping_mul(step))),
    ))
}
