//! JSON and YAML. Both end up in terminals too, so active characters are written as escapes.

use super::escape::is_active;
use crate::report::Report;
use anyhow::Result;
use serde_yaml::Value;

/// Makes the YAML writer use double quotes, the only style that has escapes.
const FORCES_QUOTES: (&str, &str) = ("\u{1}", "\\x01");

fn is_left_active(character: char) -> bool {
    character != '\n' && is_active(character)
}

fn escaped(text: String, marker: &str) -> String {
    if !text.contains(is_left_active) {
        return text;
    }
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if is_left_active(character) {
            safe.truncate(safe.strip_suffix(marker).unwrap_or(&safe).len());
            safe += &format!("\\u{:04x}", character as u32);
        } else {
            safe.push(character);
        }
    }
    safe
}

pub fn inert_json(json: String) -> String {
    escaped(json, "")
}

pub fn json(report: &Report) -> Result<String> {
    Ok(inert_json(serde_json::to_string_pretty(report)? + "\n"))
}

pub fn yaml(report: &Report) -> Result<String> {
    let text = serde_yaml::to_string(report)?;
    if !text.contains(is_left_active) {
        return Ok(text);
    }
    Ok(escaped(serde_yaml::to_string(&marked(serde_yaml::to_value(report)?))?, FORCES_QUOTES.1))
}

/// Puts the marker before each active character that the writer would leave as it is.
fn marked(value: Value) -> Value {
    let is_passed = |c: char| is_active(c) && !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}');
    match value {
        Value::String(text) => {
            let mark = |c: char| format!("{}{c}", if is_passed(c) { FORCES_QUOTES.0 } else { "" });
            let text: String = text.chars().map(mark).collect();
            // The writer takes these for line breaks.
            Value::String(text.replace(['\u{2028}', '\u{2029}'], "\n"))
        }
        Value::Sequence(list) => Value::Sequence(list.into_iter().map(marked).collect()),
        Value::Mapping(map) => Value::Mapping(map.into_iter().map(|(key, it)| (marked(key), marked(it))).collect()),
        other => other,
    }
}
