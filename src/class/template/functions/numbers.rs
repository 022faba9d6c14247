//! Arithmetic. Sprig turns any argument into a number, and one that is none into 0.

use super::{ANY, Function, Halt, IntType, Outcome, Value};

pub const FUNCTIONS: &[Function] = &[
    ("int", 1..=1, |a| to_int(&a[0]).map(Value::from)),
    ("int64", 1..=1, |a| to_int(&a[0]).map(int64)),
    ("float64", 1..=1, |a| Ok(Value::Float(to_float(&a[0])))),
    ("atoi", 1..=1, |a| Ok(a[0].text()?.parse().unwrap_or(0).into())),
    ("add1", 1..=1, |a| Ok(int64(to_int(&a[0])?.wrapping_add(1)))),
    ("add", 0..=ANY, |a| whole(a, |x, y| Some(x.wrapping_add(y)))),
    ("sub", 2..=2, |a| whole(a, |x, y| Some(x.wrapping_sub(y)))),
    ("mul", 1..=ANY, |a| whole(a, |x, y| Some(x.wrapping_mul(y)))),
    ("div", 2..=2, |a| whole(a, i64::checked_div)),
    ("mod", 2..=2, |a| whole(a, i64::checked_rem)),
    ("max", 1..=ANY, |a| whole(a, |x, y| Some(x.max(y)))),
    ("biggest", 1..=ANY, |a| whole(a, |x, y| Some(x.max(y)))),
    ("min", 1..=ANY, |a| whole(a, |x, y| Some(x.min(y)))),
    ("add1f", 1..=1, |a| decimal(&[a[0].clone(), 1.into()], |x, y| x + y)),
    ("addf", 0..=ANY, |a| decimal(a, |x, y| x + y)),
    ("subf", 1..=ANY, |a| decimal(a, |x, y| x - y)),
    ("mulf", 1..=ANY, |a| decimal(a, |x, y| x * y)),
    ("divf", 1..=ANY, |a| {
        if a[1..].iter().any(|it| to_float(it) == 0.0) {
            Err(by_zero())
        } else {
            decimal(a, |x, y| x / y)
        }
    }),
    ("maxf", 1..=ANY, |a| Ok(Value::Float(a.iter().map(to_float).fold(f64::MIN, f64::max)))),
    ("minf", 1..=ANY, |a| Ok(Value::Float(a.iter().map(to_float).fold(f64::MAX, f64::min)))),
    ("ceil", 1..=1, |a| Ok(Value::Float(to_float(&a[0]).ceil()))),
    ("floor", 1..=1, |a| Ok(Value::Float(to_float(&a[0]).floor()))),
    ("round", 2..=3, |a| match a.get(2) {
        None => Ok(round(to_float(&a[0]), a[1].int()?, 0.5)),
        Some(Value::Float(threshold)) => Ok(round(to_float(&a[0]), a[1].int()?, *threshold)),
        Some(_) => Err(Halt::lacks("round with a threshold that is no float")),
    }),
];

fn int64(number: i64) -> Value {
    Value::Int(number, IntType::Int64)
}

fn by_zero() -> Halt {
    Halt::error("its template divides by zero")
}

pub fn to_int(value: &Value) -> Result<i64, Halt> {
    match value {
        Value::Int(number, _) => Ok(*number),
        Value::Text(text)
            if text.trim_start_matches(['+', '-']).starts_with(|c: char| c.is_ascii_digit()) =>
        {
            // Releases differ on `1.5`, and Go reads `010` as octal.
            let plain = text.parse::<i64>().ok().filter(|number| number.to_string() == **text);
            let has_unit =
                text.ends_with(|c: char| c.is_alphabetic()) && !text.contains(['x', 'X']);
            plain
                .or(has_unit.then_some(0))
                .ok_or_else(|| Halt::lacks("an integer from text that is not plain digits"))
        }
        Value::Text(_) => Ok(0),
        _ => Ok(to_float(value) as i64),
    }
}

fn to_float(value: &Value) -> f64 {
    match value {
        Value::Int(number, _) => *number as f64,
        Value::Float(number) => *number,
        Value::Bool(truth) => f64::from(*truth),
        Value::Text(text) => text.parse().unwrap_or(0.0),
        _ => 0.0,
    }
}

fn whole(arguments: &[Value], combine: fn(i64, i64) -> Option<i64>) -> Outcome {
    let mut numbers = arguments.iter().map(to_int);
    let first = numbers.next().unwrap_or(Ok(0))?;
    numbers
        .try_fold(first, |result, number| combine(result, number?).ok_or_else(by_zero))
        .map(int64)
}

/// Sprig computes in decimal. A result that is a short decimal but for binary rounding is the same
/// there.
fn decimal(arguments: &[Value], combine: fn(f64, f64) -> f64) -> Outcome {
    let result = arguments.iter().map(to_float).reduce(combine).unwrap_or(0.0);
    let short = format!("{result:.9e}")
        .parse::<f64>()
        .ok()
        .filter(|short| (short - result).abs() <= result.abs() * 1e-15);
    let short = short.filter(|short| *short == 0.0 || short.abs() > 1e-6);
    short
        .map(|it| Value::Float(it + 0.0))
        .ok_or_else(|| Halt::lacks("decimal arithmetic of more than ten digits"))
}

fn round(number: f64, places: i64, threshold: f64) -> Value {
    let scale = 10_f64.powf(places as f64);
    let scaled = number * scale;
    Value::Float(if scaled.fract() >= threshold { scaled.ceil() } else { scaled.floor() } / scale)
}
