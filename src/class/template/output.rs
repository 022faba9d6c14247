//! Reads a template's output as Go's YAML reader does, which stops after the first whole value.

use serde_json::Value;

use super::error::TemplateError;
use crate::tree::budget::{Budget, LARGEST_OBJECT, VALUE_SIZE};
use crate::tree::yaml::{self, AliasBudget};

/// The work of parsing one byte.
const WORK_OF_BYTE: usize = 16;

/// Upstream: `yaml.YAMLToJSON` in `renderValueTemplate`.
pub fn first_yaml_value(output: &str, budget: &Budget) -> Result<Value, TemplateError> {
    let syntax_error = match parse(output, budget) {
        Err(error @ TemplateError::Invalid(_)) => error,
        value_or_limit => return value_or_limit,
    };
    // Our parser reads the whole text, so its error may lie in a part that Go never reaches.
    let Some((first, rest)) = split_after_first_value(output) else { return Err(syntax_error) };
    if !is_ignored_by_go(rest, budget)? {
        return Err(syntax_error);
    }
    match parse(first, budget) {
        Err(TemplateError::Invalid(_)) => Err(syntax_error),
        value_or_limit => value_or_limit,
    }
}

fn parse(text: &str, budget: &Budget) -> Result<Value, TemplateError> {
    budget.spend(text.len() * WORK_OF_BYTE)?;
    let documents = match yaml::to_json(text, &mut AliasBudget::default()) {
        Ok(documents) => documents,
        Err(yaml::Error::Invalid { line, .. }) => {
            let reason = format!("the output of its Go template is not valid YAML, at line {line}");
            return Err(TemplateError::Invalid(reason));
        }
        Err(_) => return Err(TemplateError::OverLimit),
    };
    let json = documents.into_iter().next().map(|document| document.json).unwrap_or_default();
    // Aliases may have multiplied the text, and a tree takes many times the memory of its text.
    budget.spend(json.len())?;
    if json.len() + json.matches(['{', '[']).count() * VALUE_SIZE > LARGEST_OBJECT {
        return Err(TemplateError::OverLimit);
    }
    Ok(serde_json::from_str(&json).unwrap_or_default())
}

/// Go's reader looks ahead to the end of the line. It fails if `rest` makes the first value a key,
/// or if that line cannot be scanned.
fn is_ignored_by_go(rest: &str, budget: &Budget) -> Result<bool, TemplateError> {
    let line = rest.lines().next().unwrap_or_default().trim_start_matches([' ', ',', ']', '}']);
    if line.contains(": ") || line.ends_with(':') {
        return Ok(false);
    }
    match parse(line, budget) {
        Ok(_) => Ok(true),
        Err(TemplateError::Invalid(_)) => Ok(false),
        Err(limit) => Err(limit),
    }
}

fn split_after_first_value(output: &str) -> Option<(&str, &str)> {
    let value = output.trim_start();
    let start = output.len() - value.len();
    if value.starts_with(['"', '\'', '[', '{']) {
        return Some(output.split_at(start + length_of_enclosed(value)?));
    }
    // A map or a list ends at a line that is indented less than its first, or with the document.
    let first_line_start = output[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let indentation = start - first_line_start;
    let is_collection = value.lines().next()?.contains(':') || value.starts_with("- ");
    let mut end = first_line_start;
    for line in output[first_line_start..].split_inclusive('\n') {
        let ends_value =
            line.trim_end() == "---" || (is_collection && is_indented_less(line, indentation));
        if ends_value && end > first_line_start {
            return Some((&output[..end], ""));
        }
        end += line.len();
    }
    None
}

/// The indentation of a blank line or a comment does not count.
fn is_indented_less(line: &str, indentation: usize) -> bool {
    let content = line.trim_start();
    line.len() - content.len() < indentation && !content.is_empty() && !content.starts_with('#')
}

/// The length of the quoted text, or of the list or map in brackets, that `text` starts with.
fn length_of_enclosed(text: &str) -> Option<usize> {
    let mut depth = 0;
    let mut open_quote = None;
    let mut previous = b' ';
    let mut bytes = text.bytes().enumerate();
    while let Some((index, byte)) = bytes.next() {
        let next = text.as_bytes().get(index + 1);
        match (open_quote, byte, next) {
            // An escape is a backslash within double quotes, or a doubled single quote.
            (Some(b'"'), b'\\', _) | (Some(b'\''), b'\'', Some(b'\'')) => {
                bytes.next();
            }
            (Some(quote), ..) if byte == quote => open_quote = None,
            (None, b'"' | b'\'', _) if b" \n[{,:".contains(&previous) => open_quote = Some(byte),
            (None, b'[' | b'{', _) => depth += 1,
            (None, b']' | b'}', _) => depth -= 1,
            _ => {}
        }
        if depth == 0 && open_quote.is_none() {
            return Some(index + 1);
        }
        previous = byte;
    }
    None
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_follows_the_first_whole_value_is_ignored() {
        for (output, value) in [
            (r#""a "b""#, Some(json!("a "))),
            (r#"""a"""#, Some(json!(""))),
            ("'it''s' more", Some(json!("it's"))),
            ("{a: '}'}}", Some(json!({"a": "}"}))),
            ("[1]\nb: 2", Some(json!([1]))),
            ("\n  a: 1\nb: 2", Some(json!({"a": 1}))),
            ("a: 1\n---\n[", Some(json!({"a": 1}))),
            (r#""a "b: c""#, None),
            (r#""a" "b"#, None),
            (r#"a: "b "c""#, None),
            ("{a: 1", None),
        ] {
            assert_eq!(first_yaml_value(output, &Budget::default()).ok(), value, "{output}");
        }
    }
}
