//! The functions for arithmetic. Sprig converts every argument to a number, and uses 0 where it
//! cannot.

use std::ops::{Add, Div, Mul, Sub};

use super::row::{ANY, CallResult, Function, row};
use crate::class::template::error::TemplateError;
use crate::class::template::value::{GoValue, IntType};

pub const FUNCTIONS: &[Function] = &[
    row("int", 1..=1, |args| Ok(to_int(&args[0])?.into())),
    row("int64", 1..=1, |args| Ok(int64(to_int(&args[0])?))),
    row("float64", 1..=1, |args| Ok(GoValue::Float(to_float(&args[0])))),
    row("atoi", 1..=1, |args| Ok(args[0].text()?.parse().unwrap_or(0).into())),
    row("add1", 1..=1, |args| Ok(int64(to_int(&args[0])?.wrapping_add(1)))),
    row("add", 0..=ANY, |args| reduce_ints(args, i64::wrapping_add)),
    row("sub", 2..=2, |args| reduce_ints(args, i64::wrapping_sub)),
    row("mul", 1..=ANY, |args| reduce_ints(args, i64::wrapping_mul)),
    row("div", 2..=2, |args| divide_ints(args, i64::checked_div)),
    row("mod", 2..=2, |args| divide_ints(args, i64::checked_rem)),
    row("max", 1..=ANY, |args| reduce_ints(args, i64::max)),
    row("biggest", 1..=ANY, |args| reduce_ints(args, i64::max)),
    row("min", 1..=ANY, |args| reduce_ints(args, i64::min)),
    row("add1f", 1..=1, |args| reduce_decimals(&[args[0].clone(), 1.into()], f64::add)),
    row("addf", 0..=ANY, |args| reduce_decimals(args, f64::add)),
    row("subf", 1..=ANY, |args| reduce_decimals(args, f64::sub)),
    row("mulf", 1..=ANY, |args| reduce_decimals(args, f64::mul)),
    row("divf", 1..=ANY, divide_decimals),
    row("maxf", 1..=ANY, |args| Ok(GoValue::Float(floats(args).fold(f64::MIN, f64::max)))),
    row("minf", 1..=ANY, |args| Ok(GoValue::Float(floats(args).fold(f64::MAX, f64::min)))),
    row("ceil", 1..=1, |args| Ok(GoValue::Float(to_float(&args[0]).ceil()))),
    row("floor", 1..=1, |args| Ok(GoValue::Float(to_float(&args[0]).floor()))),
    row("round", 2..=3, |args| round(&args[0], &args[1], args.get(2))),
];

fn int64(number: i64) -> GoValue {
    GoValue::Int(number, IntType::Int64)
}

pub fn to_int(value: &GoValue) -> Result<i64, TemplateError> {
    match value {
        GoValue::Int(number, _) => Ok(*number),
        GoValue::Text(text) => text_to_int(text),
        _ => Ok(to_float(value) as i64),
    }
}

fn text_to_int(text: &str) -> Result<i64, TemplateError> {
    if let Ok(number) = text.parse::<i64>()
        && number.to_string() == text
    {
        return Ok(number);
    }
    let starts_as_number =
        text.trim_start_matches(['+', '-']).starts_with(|c: char| c.is_ascii_digit());
    let has_unit = text.ends_with(char::is_alphabetic) && !text.contains(['x', 'X']);
    if !starts_as_number || has_unit {
        return Ok(0);
    }
    // Sprig's releases differ on `1.5`, and Go reads `010` as octal.
    Err(TemplateError::unsupported("a number in text that is not a plain integer"))
}

fn to_float(value: &GoValue) -> f64 {
    match value {
        GoValue::Int(number, _) => *number as f64,
        GoValue::Float(number) => *number,
        GoValue::Bool(truth) => f64::from(*truth),
        GoValue::Text(text) => text.parse().unwrap_or(0.0),
        _ => 0.0,
    }
}

fn floats(values: &[GoValue]) -> impl Iterator<Item = f64> {
    values.iter().map(to_float)
}

fn reduce_ints(arguments: &[GoValue], combine: fn(i64, i64) -> i64) -> CallResult {
    let Some((first, rest)) = arguments.split_first() else { return Ok(int64(0)) };
    let mut result = to_int(first)?;
    for argument in rest {
        result = combine(result, to_int(argument)?);
    }
    Ok(int64(result))
}

fn divide_ints(arguments: &[GoValue], divide: fn(i64, i64) -> Option<i64>) -> CallResult {
    let result = divide(to_int(&arguments[0])?, to_int(&arguments[1])?);
    result.map(int64).ok_or_else(division_by_zero)
}

/// Sprig computes in decimal, and this function in binary. The two agree where the result is a
/// short decimal but for binary rounding, so any other result is refused.
fn reduce_decimals(arguments: &[GoValue], combine: fn(f64, f64) -> f64) -> CallResult {
    let result = floats(arguments).reduce(combine).unwrap_or(0.0);
    if let Ok(rounded) = format!("{result:.9e}").parse::<f64>()
        && (rounded - result).abs() <= result.abs() * 1e-15
        && (rounded == 0.0 || rounded.abs() > 1e-6)
    {
        // Adding zero turns a negative zero, which a decimal cannot be, into a plain one.
        return Ok(GoValue::Float(rounded + 0.0));
    }
    Err(TemplateError::unsupported("decimal arithmetic of more than ten digits"))
}

fn divide_decimals(arguments: &[GoValue]) -> CallResult {
    if floats(&arguments[1..]).any(|divisor| divisor == 0.0) {
        return Err(division_by_zero());
    }
    reduce_decimals(arguments, f64::div)
}

fn division_by_zero() -> TemplateError {
    TemplateError::invalid("its Go template divides by zero")
}

/// `threshold` is the fraction from which the number is rounded up.
fn round(number: &GoValue, places: &GoValue, threshold: Option<&GoValue>) -> CallResult {
    let threshold = match threshold {
        None => 0.5,
        Some(GoValue::Float(threshold)) => *threshold,
        Some(_) => {
            return Err(TemplateError::unsupported("round with a threshold that is not a float"));
        }
    };
    let scale = 10_f64.powf(places.int()? as f64);
    let scaled = to_float(number) * scale;
    let rounded = if scaled.fract() >= threshold { scaled.ceil() } else { scaled.floor() };
    Ok(GoValue::Float(rounded / scale))
}
