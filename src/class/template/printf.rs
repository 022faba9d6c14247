//! Go's `Sprintf`, for the verbs and flags that classes use.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Halt;
use super::value::Value;

static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)%(?<flag>[-0]?)(?<width>[0-9]{0,3})(?:\.(?<precision>[0-9]{1,2}))?(?<verb>.?)")
        .expect("it is fixed")
});

pub fn printf(format: &str, arguments: &[Value]) -> Result<String, Halt> {
    let (mut output, mut arguments, mut copied) = (String::new(), arguments.iter(), 0);
    for directive in DIRECTIVE.captures_iter(format) {
        output += &format[copied..directive.get_match().start()];
        copied = directive.get_match().end();
        output += &match &directive["verb"] {
            "%" => "%".to_owned(),
            _ => formatted(
                &directive,
                arguments.next().ok_or_else(|| Halt::lacks("printf with too few arguments"))?,
            )?,
        };
    }
    if arguments.next().is_some() {
        return Err(Halt::lacks("printf with too many arguments"));
    }
    Ok(output + &format[copied..])
}

fn formatted(directive: &Captures, value: &Value) -> Result<String, Halt> {
    let (verb, precision) =
        (&directive["verb"], directive.name("precision").and_then(|it| it.as_str().parse().ok()));
    let padded =
        |text: String| pad(&text, &directive["flag"], directive["width"].parse().unwrap_or(0));
    let is_scalar =
        matches!(value, Value::Bool(_) | Value::Int(..) | Value::Float(_) | Value::Text(_));
    Ok(match (verb, value, precision) {
        ("v", _, None) if is_scalar || directive["width"].is_empty() => padded(value.print()?),
        ("d", Value::Int(..), None) | ("t", Value::Bool(_), None) => padded(value.print()?),
        ("s", Value::Text(_) | Value::Version(_), _) => {
            padded(value.print()?.chars().take(precision.unwrap_or(usize::MAX)).collect())
        }
        ("q", Value::Text(text), None) => padded(quote(text)?),
        ("f", Value::Float(number), _) if number.is_finite() => {
            padded(format!("{number:.*}", precision.unwrap_or(6)))
        }
        ("x", Value::Int(number @ 0.., _), None) => padded(format!("{number:x}")),
        ("o", Value::Int(number @ 0.., _), None) => padded(format!("{number:o}")),
        ("x", Value::Text(text), None) => padded(hex(text.as_bytes())),
        ("s" | "d" | "t" | "f" | "q", Value::Nil, _) => format!("%!{verb}(<nil>)"),
        ("s" | "d" | "t" | "f", _, None) if is_scalar => {
            format!("%!{verb}({}={})", value.kind(), padded(value.print()?))
        }
        _ => {
            return Err(Halt::lacks(format!(
                "this printf format on a value of type {}",
                value.kind()
            )));
        }
    })
}

fn pad(text: &str, flag: &str, width: usize) -> String {
    match (flag, text.strip_prefix('-').filter(|digits| digits.parse::<f64>().is_ok())) {
        ("-", _) => format!("{text:<width$}"),
        ("0", Some(digits)) => format!("-{digits:0>0$}", width.saturating_sub(1)),
        ("0", None) => format!("{text:0>width$}"),
        _ => format!("{text:>width$}"),
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Go's `strconv.Quote`.
pub fn quote(text: &str) -> Result<String, Halt> {
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' | '\n' | '\r' | '\t' => Ok(c.escape_default().to_string()),
        _ if c.is_alphanumeric() || c.escape_debug().len() == 1 || c == '\'' => Ok(c.to_string()),
        _ => Err(Halt::lacks("quotes around a character that cannot be printed")),
    });
    Ok(format!("\"{}\"", escaped.collect::<Result<String, _>>()?))
}
