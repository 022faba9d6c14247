//! Writes a report as JSON or YAML. Both end up in terminals and CI logs too, so the characters
//! that would act there are written as escapes.

use anyhow::Result;
use serde_yaml::{Mapping, Value};

use super::escape::is_terminal_control;
use crate::report::Report;

/// The YAML writer has no option for double quotes, but it uses them for a string that starts with
/// this character.
const QUOTE_MARKER: char = '\u{1}';
/// The writer prints the opening quote and the marker like this.
const WRITTEN_QUOTE_MARKER: &str = " \"\\x01";
/// YAML 1.1, which kubectl reads, gives these words a meaning unless they are quoted.
const YAML_KEYWORDS: [&str; 8] = ["y", "n", "yes", "no", "on", "off", "=", "<<"];

pub fn json(report: &Report) -> Result<String> {
    Ok(escape_json(serde_json::to_string_pretty(report)? + "\n"))
}

pub fn yaml(report: &Report) -> Result<String> {
    let text = serde_yaml::to_string(&with_quote_markers(serde_yaml::to_value(report)?))?;
    Ok(escape_json(text.replace(WRITTEN_QUOTE_MARKER, " \"")))
}

/// Escapes the terminal controls and the commands to a CI runner that a JSON or YAML writer left
/// inside its double quotes.
pub fn escape_json(mut text: String) -> String {
    if text.contains("##") {
        text = text.replace("##[", r"##\u005b").replace("##vso[", r"##vso\u005b");
    }
    if !text.contains(needs_escape) {
        return text;
    }
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if needs_escape(character) {
            escaped += &format!("\\u{:04x}", character as u32);
        } else {
            escaped.push(character);
        }
    }
    escaped
}

fn needs_escape(character: char) -> bool {
    character != '\n' && is_terminal_control(character)
}

fn with_quote_markers(value: Value) -> Value {
    match value {
        Value::String(text) if needs_double_quotes(&text) => {
            Value::String(format!("{QUOTE_MARKER}{text}"))
        }
        Value::Sequence(list) => {
            Value::Sequence(list.into_iter().map(with_quote_markers).collect())
        }
        Value::Mapping(map) => {
            let mut marked = Mapping::with_capacity(map.len());
            for (key, value) in map {
                marked.insert(with_quote_markers(key), with_quote_markers(value));
            }
            Value::Mapping(marked)
        }
        other => other,
    }
}

/// A string needs double quotes if it needs an escape, which no other style has, or if the writer
/// would leave it bare and kubectl would read it as a boolean, a number or a time.
fn needs_double_quotes(text: &str) -> bool {
    let is_keyword = YAML_KEYWORDS.iter().any(|keyword| text.eq_ignore_ascii_case(keyword));
    let may_be_number =
        text.trim_start_matches(['+', '-', '.']).starts_with(|first: char| first.is_ascii_digit());
    let may_be_command = text.contains("##") || text.trim_start().starts_with("::");
    is_keyword
        || may_be_number
        || may_be_command
        || text.contains(is_terminal_control)
        || text.contains(WRITTEN_QUOTE_MARKER)
}
