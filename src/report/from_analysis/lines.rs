//! Compares values of several lines, and gives a diff.

use serde_json::{Map, Value};
use similar::{ChangeTag, TextDiff};

use crate::tree::diff::Op;
use crate::words;

/// Returns a diff with one line of context. The library bounds its search by work and not by time,
/// so one input always gives the same diff.
pub fn line_diff(old: &[String], new: &[String]) -> Vec<String> {
    let endings_differ = match (old.last(), new.last()) {
        (Some(old), Some(new)) => old.ends_with('\n') != new.ends_with('\n'),
        _ => false,
    };
    let old: Vec<&str> = old.iter().map(String::as_str).collect();
    let new: Vec<&str> = new.iter().map(String::as_str).collect();
    let diff = TextDiff::from_slices(&old, &new);

    let mut lines = Vec::new();
    for hunk in diff.grouped_ops(1) {
        if !lines.is_empty() {
            lines.push("  …".to_owned());
        }
        for change in hunk.iter().flat_map(|op| diff.iter_changes(op)) {
            let sign = match change.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            };
            let line = change.value();
            lines.push(match line.strip_suffix('\n') {
                Some(line) => format!("{sign} {line}"),
                None if endings_differ => format!("{sign} {line} (no newline at the end)"),
                None => format!("{sign} {line}"),
            });
        }
    }
    lines
}

/// Says how many lines differ, for a value that is not shown.
pub fn size_of_diff(op: Op, diff: &[String]) -> String {
    let removed = diff.iter().filter(|line| line.starts_with('-')).count();
    let added = diff.iter().filter(|line| line.starts_with('+')).count();
    let differing = removed.max(added).max(1);
    let verb = match op {
        Op::Add => "added",
        Op::Remove => "removed",
        Op::Replace | Op::Reorder => words::agree(differing, "differs", "differ"),
    };
    format!("{} {verb}", words::count(differing, "line"))
}

/// Splits a value into lines to compare. A line of text keeps its ending, since that can be all
/// that differs.
pub fn lines_of(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => lines_of_text(text),
        Value::Array(list) if list.iter().all(Value::is_string) => {
            let mut lines = Vec::new();
            for text in list.iter().filter_map(Value::as_str) {
                lines.extend(lines_of_text(&format!("{text}\n")));
            }
            lines
        }
        Value::Array(list) => list.iter().map(|element| format!("{element}\n")).collect(),
        Value::Object(map) if map.values().any(is_multiline_text) => lines_of_object(map),
        other => vec![other.to_string()],
    }
}

fn lines_of_text(text: &str) -> Vec<String> {
    text.split_inclusive('\n').map(str::to_owned).collect()
}

/// Lays an object out much as YAML would, so that a file's content is compared line by line.
fn lines_of_object(map: &Map<String, Value>) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, value) in map {
        match value {
            Value::String(text) if is_multiline_text(value) => {
                lines.push(format!("{name}:\n"));
                for line in text.lines() {
                    lines.push(format!("  {line}\n"));
                }
            }
            _ => lines.push(format!("{name}: {value}\n")),
        }
    }
    lines
}

fn is_multiline_text(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.contains('\n'))
}
