//! The functions for comparisons, defaults and types.

use std::cmp::Ordering;

use super::row::{ANY, CallResult, Function, row};
use crate::class::template::error::TemplateError;
use crate::class::template::value::{GoValue, ListType};

pub const FUNCTIONS: &[Function] = &[
    row("not", 1..=1, |args| Ok((!args[0].is_true()).into())),
    row("eq", 2..=ANY, |args| equals_any(&args[0], &args[1..])),
    row("ne", 2..=2, |args| Ok((!equals(&args[0], &args[1])?).into())),
    row("lt", 2..=2, |args| Ok(compare(&args[0], &args[1])?.is_lt().into())),
    row("le", 2..=2, |args| Ok(compare(&args[0], &args[1])?.is_le().into())),
    row("gt", 2..=2, |args| Ok(compare(&args[0], &args[1])?.is_gt().into())),
    row("ge", 2..=2, |args| Ok(compare(&args[0], &args[1])?.is_ge().into())),
    row("deepEqual", 2..=2, |args| Ok((args[0] == args[1]).into())),
    row("empty", 1..=1, |args| Ok((!args[0].is_true()).into())),
    row("default", 1..=ANY, |args| or_default(args.get(1), &args[0])),
    row("coalesce", 0..=ANY, coalesce),
    row("all", 0..=ANY, |args| Ok(args.iter().all(GoValue::is_true).into())),
    row("any", 0..=ANY, |args| Ok(args.iter().any(GoValue::is_true).into())),
    row("ternary", 3..=3, |args| Ok(if args[2].bool()? { &args[0] } else { &args[1] }.clone())),
    row("fail", 1..=1, |args| Err(TemplateError::FailCalled(args[0].text()?.to_owned()))),
    row("kindOf", 1..=1, |args| Ok(args[0].kind().into())),
    row("kindIs", 2..=2, |args| Ok((args[0].text()? == args[1].kind()).into())),
    row("typeOf", 1..=1, |args| Ok(type_name(&args[0])?.into())),
    row("typeIs", 2..=2, |args| Ok((args[0].text()? == type_name(&args[1])?).into())),
];

fn equals_any(value: &GoValue, candidates: &[GoValue]) -> CallResult {
    for candidate in candidates {
        if equals(value, candidate)? {
            return Ok(true.into());
        }
    }
    Ok(false.into())
}

/// A missing value equals only another missing value, so `ne .missing ""` holds.
fn equals(left: &GoValue, right: &GoValue) -> Result<bool, TemplateError> {
    match (left, right) {
        (GoValue::Nil, GoValue::Nil) => Ok(true),
        (GoValue::Nil, _) | (_, GoValue::Nil) => Ok(false),
        (GoValue::Bool(left), GoValue::Bool(right)) => Ok(left == right),
        (GoValue::Version(_), GoValue::Version(_)) => {
            Err(TemplateError::unsupported("eq on versions"))
        }
        _ => Ok(compare(left, right)?.is_eq()),
    }
}

/// A variable's number is a float64, so Go refuses to compare it with the int `3`.
fn compare(left: &GoValue, right: &GoValue) -> Result<Ordering, TemplateError> {
    match (left, right) {
        (GoValue::Int(left, _), GoValue::Int(right, _)) => Ok(left.cmp(right)),
        (GoValue::Float(left), GoValue::Float(right)) => left
            .partial_cmp(right)
            .ok_or_else(|| TemplateError::unsupported("a comparison with NaN")),
        (GoValue::Text(left), GoValue::Text(right)) => Ok(left.cmp(right)),
        _ => {
            let (left, right) = (left.kind(), right.kind());
            Err(TemplateError::Invalid(format!(
                "its Go template compares values of type {left} and {right}"
            )))
        }
    }
}

fn or_default(given: Option<&GoValue>, default: &GoValue) -> CallResult {
    match given {
        Some(given) if given.is_true() => Ok(given.clone()),
        _ => Ok(default.clone()),
    }
}

fn coalesce(values: &[GoValue]) -> CallResult {
    Ok(values.iter().find(|value| value.is_true()).cloned().unwrap_or(GoValue::Nil))
}

fn type_name(value: &GoValue) -> Result<&'static str, TemplateError> {
    Ok(match value {
        GoValue::Nil => "<nil>",
        GoValue::List(_, ListType::Any) => "[]interface {}",
        GoValue::List(_, ListType::Strings) => "[]string",
        GoValue::List(_, ListType::Ints) => "[]int",
        // A map with the key `_0` may come from `split`, and would then be a map of strings.
        GoValue::Map(entries) if !entries.borrow().contains_key("_0") => "map[string]interface {}",
        GoValue::Version(_) => "*semver.Version",
        GoValue::List(..) | GoValue::Map(_) => {
            return Err(TemplateError::unsupported("typeOf or typeIs on a computed list or map"));
        }
        scalar => scalar.kind(),
    })
}
