//! Comparisons, defaults and types.

use std::cmp::Ordering;

use super::{ANY, Function, Halt, ListType, Value};

pub const FUNCTIONS: &[Function] = &[
    ("not", 1..=1, |a| Ok((!a[0].is_true()).into())),
    ("eq", 2..=ANY, |a| {
        a[1..].iter().try_fold(false, |found, it| Ok(found || equal(&a[0], it)?)).map(Value::from)
    }),
    ("ne", 2..=2, |a| Ok((!equal(&a[0], &a[1])?).into())),
    ("lt", 2..=2, |a| Ok(order(&a[0], &a[1])?.is_lt().into())),
    ("le", 2..=2, |a| Ok(order(&a[0], &a[1])?.is_le().into())),
    ("gt", 2..=2, |a| Ok(order(&a[0], &a[1])?.is_gt().into())),
    ("ge", 2..=2, |a| Ok(order(&a[0], &a[1])?.is_ge().into())),
    ("deepEqual", 2..=2, |a| Ok((a[0] == a[1]).into())),
    ("empty", 1..=1, |a| Ok((!a[0].is_true()).into())),
    ("default", 1..=ANY, |a| Ok(a.get(1).filter(|given| given.is_true()).unwrap_or(&a[0]).clone())),
    ("coalesce", 0..=ANY, |a| Ok(a.iter().find(|it| it.is_true()).cloned().unwrap_or(Value::Nil))),
    ("all", 0..=ANY, |a| Ok(a.iter().all(Value::is_true).into())),
    ("any", 0..=ANY, |a| Ok(a.iter().any(Value::is_true).into())),
    ("ternary", 3..=3, |a| Ok(if a[2].bool()? { &a[0] } else { &a[1] }.clone())),
    ("fail", 1..=1, |a| Err(Halt::Failed(a[0].text()?.to_owned()))),
    ("kindOf", 1..=1, |a| Ok(a[0].kind().into())),
    ("kindIs", 2..=2, |a| Ok((a[0].text()? == a[1].kind()).into())),
    ("typeOf", 1..=1, |a| Ok(type_name(&a[0])?.into())),
    ("typeIs", 2..=2, |a| Ok((a[0].text()? == type_name(&a[1])?).into())),
];

/// A missing value equals only another, so `ne .missing ""` holds.
fn equal(left: &Value, right: &Value) -> Result<bool, Halt> {
    match (left, right) {
        (Value::Nil, _) | (_, Value::Nil) => Ok(left.kind() == right.kind()),
        (Value::Bool(left), Value::Bool(right)) => Ok(left == right),
        (Value::Version(_), Value::Version(_)) => Err(Halt::lacks("eq on versions")),
        _ => order(left, right).map(Ordering::is_eq),
    }
}

/// A variable's number is a float64, so it cannot be compared with `3`.
fn order(left: &Value, right: &Value) -> Result<Ordering, Halt> {
    match (left, right) {
        (Value::Int(left, _), Value::Int(right, _)) => Ok(left.cmp(right)),
        (Value::Float(left), Value::Float(right)) => {
            left.partial_cmp(right).ok_or_else(|| Halt::lacks("NaN"))
        }
        (Value::Text(left), Value::Text(right)) => Ok(left.cmp(right)),
        _ => Err(Halt::error(format!(
            "its template compares the types {} and {}",
            left.kind(),
            right.kind()
        ))),
    }
}

fn type_name(value: &Value) -> Result<&'static str, Halt> {
    Ok(match value {
        Value::Nil => "<nil>",
        Value::List(_, ListType::Any) => "[]interface {}",
        Value::List(_, ListType::Strings) => "[]string",
        Value::List(_, ListType::Ints) => "[]int",
        // `split` gives a map of strings.
        Value::Map(entries) if !entries.borrow().contains_key("_0") => "map[string]interface {}",
        Value::Version(_) => "*semver.Version",
        Value::List(..) | Value::Map(_) => {
            return Err(Halt::lacks("the Go type of this list or map"));
        }
        scalar => scalar.kind(),
    })
}
