//! Go's `Sprintf`, for the verbs and flags that classes use.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::error::TemplateError;
use super::value::GoValue;

static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)%(?<flag>[-0]?)(?<width>[0-9]{0,3})(?:\.(?<precision>[0-9]{1,2}))?(?<verb>.?)")
        .expect("the pattern is fixed")
});

pub fn printf(format: &str, arguments: &[GoValue]) -> Result<String, TemplateError> {
    let mut arguments = arguments.iter();
    let mut output = String::new();
    let mut copied_up_to = 0;
    for directive in DIRECTIVE.captures_iter(format) {
        output += &format[copied_up_to..directive.get_match().start()];
        copied_up_to = directive.get_match().end();
        if &directive["verb"] == "%" {
            output.push('%');
            continue;
        }
        let Some(argument) = arguments.next() else {
            return Err(TemplateError::unsupported("printf with too few arguments"));
        };
        output += &format_argument(&directive, argument)?;
    }
    if arguments.next().is_some() {
        return Err(TemplateError::unsupported("printf with too many arguments"));
    }
    Ok(output + &format[copied_up_to..])
}

fn format_argument(directive: &Captures, value: &GoValue) -> Result<String, TemplateError> {
    use GoValue::{Bool, Float, Int, Nil, Text, Version};

    let verb = &directive["verb"];
    let precision = directive.name("precision").and_then(|digits| digits.as_str().parse().ok());
    let is_scalar = matches!(value, Bool(_) | Int(..) | Float(_) | Text(_));
    let text = match (verb, value, precision) {
        ("v", _, None) if is_scalar || directive["width"].is_empty() => value.print()?,
        ("d", Int(..), None) | ("t", Bool(_), None) => value.print()?,
        ("s", Text(_) | Version(_), _) => {
            value.print()?.chars().take(precision.unwrap_or(usize::MAX)).collect()
        }
        ("q", Text(text), None) => quote(text)?,
        ("f", Float(number), _) if number.is_finite() => {
            format!("{number:.*}", precision.unwrap_or(6))
        }
        ("x", Int(number @ 0.., _), None) => format!("{number:x}"),
        ("o", Int(number @ 0.., _), None) => format!("{number:o}"),
        ("x", Text(text), None) => hex(text.as_bytes()),
        // Go does not fail where a verb does not fit its argument, but writes that into the output.
        ("s" | "d" | "t" | "f" | "q", Nil, _) => return Ok(format!("%!{verb}(<nil>)")),
        ("s" | "d" | "t" | "f", _, None) if is_scalar => {
            return Ok(format!("%!{verb}({}={})", value.kind(), pad(&value.print()?, directive)));
        }
        _ => {
            let feature = format!("an unusual printf format on a value of type {}", value.kind());
            return Err(TemplateError::Unsupported(feature));
        }
    };
    Ok(pad(&text, directive))
}

fn pad(text: &str, directive: &Captures) -> String {
    let width: usize = directive["width"].parse().unwrap_or(0);
    match (&directive["flag"], text.strip_prefix('-')) {
        ("-", _) => format!("{text:<width$}"),
        // The zeros of a negative number go after its sign.
        ("0", Some(digits)) if digits.parse::<f64>().is_ok() => {
            format!("-{digits:0>0$}", width.saturating_sub(1))
        }
        ("0", _) => format!("{text:0>width$}"),
        _ => format!("{text:>width$}"),
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Go's `strconv.Quote`.
pub fn quote(text: &str) -> Result<String, TemplateError> {
    let mut quoted = String::from('"');
    for c in text.chars() {
        if matches!(c, '"' | '\\' | '\n' | '\r' | '\t') {
            quoted.extend(c.escape_default());
        } else if c.is_alphanumeric() || c.escape_debug().len() == 1 || c == '\'' {
            quoted.push(c);
        } else {
            return Err(TemplateError::unsupported("quoting on an unprintable character"));
        }
    }
    quoted.push('"');
    Ok(quoted)
}
