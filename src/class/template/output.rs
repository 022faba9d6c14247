//! Reads a template's output as Go's YAML reader does, which stops after the first whole value.

use serde_json::Value;

use super::Halt;
use crate::tree::budget::{Budget, LARGEST_OBJECT, VALUE_SIZE};
use crate::tree::yaml::{self, AliasBudget};

/// The work of parsing one byte.
const WORK_OF_BYTE: usize = 16;

/// Upstream: `yaml.YAMLToJSON` in `renderValueTemplate`.
pub fn first_value(output: &str, budget: &Budget) -> Result<Value, Halt> {
    let error = match parse(output, budget) {
        Err(error) if error.is_upstreams() => error,
        parsed => return parsed,
    };
    match split_after_first_value(output) {
        Some((first, rest)) if is_ignored(rest, budget)? => {
            parse(first, budget).map_err(|halt| if halt.is_upstreams() { error } else { halt })
        }
        _ => Err(error),
    }
}

fn parse(text: &str, budget: &Budget) -> Result<Value, Halt> {
    budget.spend(text.len() * WORK_OF_BYTE)?;
    let json = match yaml::to_json(text, &mut AliasBudget::default()) {
        Ok(documents) => documents.into_iter().next().map(|it| it.json).unwrap_or_default(),
        Err(yaml::Error::Invalid { line, .. }) => {
            let words = format!("the output of its template is not YAML in line {line}");
            return Err(Halt::Error(words));
        }
        Err(_) => return Err(Halt::OverLimit),
    };
    // Aliases may have multiplied it, and a tree takes many times the memory of its text.
    budget.spend(json.len())?;
    if json.len() + json.matches(['{', '[']).count() * VALUE_SIZE > LARGEST_OBJECT {
        return Err(Halt::OverLimit);
    }
    Ok(serde_json::from_str(&json).unwrap_or_default())
}

/// Go's reader looks ahead to the end of the line, and fails if that makes the value a key or
/// cannot be scanned.
fn is_ignored(rest: &str, budget: &Budget) -> Result<bool, Halt> {
    let line = rest.lines().next().unwrap_or_default().trim_start_matches([' ', ',', ']', '}']);
    if line.contains(": ") || line.ends_with(':') {
        return Ok(false);
    }
    match parse(line, budget) {
        Ok(_) => Ok(true),
        Err(halt) if halt.is_upstreams() => Ok(false),
        Err(halt) => Err(halt),
    }
}

fn split_after_first_value(output: &str) -> Option<(&str, &str)> {
    let value = output.trim_start();
    let start = output.len() - value.len();
    if value.starts_with(['"', '\'', '[', '{']) {
        return Some(output.split_at(start + length_of_enclosed(value)?));
    }
    // A map or a list ends at a line that is indented less than its first, or with the document.
    let first_line = output[..start].rfind('\n').map_or(0, |at| at + 1);
    let is_collection = value.lines().next()?.contains(':') || value.starts_with("- ");
    let mut end = first_line;
    for line in output[first_line..].split_inclusive('\n') {
        let content = line.trim_start();
        let is_less_indented = line.len() - content.len() < start - first_line
            && !content.is_empty()
            && !content.starts_with('#');
        if end > first_line && (is_collection && is_less_indented || line.trim_end() == "---") {
            return Some((&output[..end], ""));
        }
        end += line.len();
    }
    None
}

/// The length of the quoted text, or of the list or map in brackets, that `text` starts with.
fn length_of_enclosed(text: &str) -> Option<usize> {
    let (mut depth, mut quote, mut previous) = (0, None, b' ');
    let mut bytes = text.bytes().enumerate().peekable();
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (Some(b'"'), b'\\') => _ = bytes.next(),
            (Some(b'\''), b'\'') if bytes.next_if(|(_, next)| *next == b'\'').is_some() => {}
            (Some(open), _) if byte == open => quote = None,
            (None, b'"' | b'\'') if b" \n[{,:".contains(&previous) => quote = Some(byte),
            (None, b'[' | b'{') => depth += 1,
            (None, b']' | b'}') => depth -= 1,
            _ => {}
        }
        if depth == 0 && quote.is_none() {
            return Some(at + 1);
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
            assert_eq!(first_value(output, &Budget::default()).ok(), value, "{output}");
        }
    }
}
