//! Values of several lines, as a diff.

use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use crate::tree::diff::Op;
use crate::words;

/// A value as lines to compare. A line of text keeps its ending, since that can be all that
/// differs.
pub fn lines_of(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => text.split_inclusive('\n').map(str::to_owned).collect(),
        Value::Array(list) if list.iter().all(Value::is_string) => list
            .iter()
            .flat_map(|line| lines_of(&format!("{}\n", line.as_str().unwrap_or_default()).into()))
            .collect(),
        Value::Array(list) => list.iter().map(|element| format!("{element}\n")).collect(),
        Value::Object(map)
            if map.values().any(|field| field.as_str().is_some_and(|text| text.contains('\n'))) =>
        {
            let field = |(name, field): (&String, &Value)| match field
                .as_str()
                .filter(|text| text.contains('\n'))
            {
                Some(text) => [format!("{name}:\n")]
                    .into_iter()
                    .chain(text.lines().map(|line| format!("  {line}\n")))
                    .collect(),
                None => vec![format!("{name}: {field}\n")],
            };
            map.iter().flat_map(field).collect()
        }
        other => vec![other.to_string()],
    }
}

/// The library bounds its search by work and not by time, so one input always gives one diff.
pub fn line_diff(old: &[String], new: &[String]) -> Vec<String> {
    let [old, new] = [old, new].map(|lines| lines.iter().map(String::as_str).collect::<Vec<_>>());
    let diff = TextDiff::from_slices(&old, &new);
    let ends_in_newline = |lines: &[&str]| lines.last().map(|line| line.ends_with('\n'));
    let endings_differ =
        ends_in_newline(&old).zip(ends_in_newline(&new)).is_some_and(|(old, new)| old != new);
    let mut lines = Vec::new();
    for hunk in diff.grouped_ops(1) {
        lines.extend((!lines.is_empty()).then(|| "  …".to_owned()));
        for change in hunk.iter().flat_map(|op| diff.iter_changes(op)) {
            let sign = match change.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            };
            lines.push(match change.value().strip_suffix('\n') {
                Some(line) => format!("{sign} {line}"),
                None if endings_differ => {
                    format!("{sign} {} (no newline at the end)", change.value())
                }
                None => format!("{sign} {}", change.value()),
            });
        }
    }
    lines
}

/// How much differs, for a value that is not shown.
pub fn size_of_diff(op: Op, lines: &[String]) -> String {
    let count = |sign| lines.iter().filter(|line| line.starts_with(sign)).count();
    let differing = count('-').max(count('+')).max(1);
    let verb = match op {
        Op::Add => "added",
        Op::Remove => "removed",
        _ if differing == 1 => "differs",
        _ => "differ",
    };
    format!("{} {verb}", words::count(differing, "line"))
}
