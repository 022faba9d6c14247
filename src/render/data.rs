//! JSON and YAML. Both end up in terminals too, so active characters are written as escapes.

use anyhow::Result;
use serde_yaml::Value;

use super::escape::is_active;
use crate::report::Report;

/// At the start of a string, this makes the YAML writer use double quotes; and how it then writes
/// the two.
const FORCE_QUOTES: (char, &str) = ('\u{1}', " \"\\x01");

pub fn json(report: &Report) -> Result<String> {
    Ok(inert_json(serde_json::to_string_pretty(report)? + "\n"))
}

/// Escapes the active characters, and the commands to a CI runner, that a writer left inside its
/// double quotes.
pub fn inert_json(mut text: String) -> String {
    if text.contains("##") {
        text = text.replace("##[", r"##\u005b").replace("##vso[", r"##vso\u005b");
    }
    let is_left = |character: char| character != '\n' && is_active(character);
    if !text.contains(is_left) {
        return text;
    }
    text.chars()
        .map(|it| if is_left(it) { format!("\\u{:04x}", it as u32) } else { it.to_string() })
        .collect()
}

pub fn yaml(report: &Report) -> Result<String> {
    let text = serde_yaml::to_string(&marked(serde_yaml::to_value(report)?))?;
    Ok(inert_json(text.replace(FORCE_QUOTES.1, " \"")))
}

fn marked(value: Value) -> Value {
    match value {
        Value::String(text) if needs_double_quotes(&text) => {
            Value::String(format!("{}{text}", FORCE_QUOTES.0))
        }
        Value::Sequence(list) => Value::Sequence(list.into_iter().map(marked).collect()),
        Value::Mapping(map) => {
            Value::Mapping(map.into_iter().map(|(key, it)| (marked(key), marked(it))).collect())
        }
        other => other,
    }
}

/// Only double quotes have escapes. The writer also leaves bare what kubectl reads as a boolean, a
/// number or a time.
fn needs_double_quotes(text: &str) -> bool {
    let is_word = ["y", "n", "yes", "no", "on", "off", "=", "<<"]
        .iter()
        .any(|word| text.eq_ignore_ascii_case(word));
    let may_be_number =
        text.trim_start_matches(['+', '-', '.']).starts_with(|first: char| first.is_ascii_digit());
    let may_be_command = text.contains("##") || text.trim_start().starts_with("::");
    is_word
        || may_be_number
        || may_be_command
        || text.contains(is_active)
        || text.contains(FORCE_QUOTES.1)
}
