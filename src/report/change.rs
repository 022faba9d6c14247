//! A changed field. This is the only way for a value to enter a report, and where it is masked.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use super::is_false;
use crate::schema::kubeadm;
use crate::schema::secrets::Sensitivity;
use crate::tree::diff::{Difference, Op};
use crate::tree::path::Path;
use crate::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrets {
    Masked,
    Shown,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    /// List elements are named by their natural key where they have one.
    pub path: String,
    pub op: Op,
    /// With `reorder` of a keyed list: the keys, in their old order.
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<Value>,
    /// Where an added element stands in the new list.
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<usize>,
    /// The values may be secret and are left out.
    #[serde(default, skip_serializing_if = "is_false")]
    pub masked: bool,
    /// How much of a masked value differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<String>,
    /// A diff of text of several lines, or of a list of strings. Each line starts with `-`, `+` or a space.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    lines: Vec<String>,
    /// The change alters nothing on the Machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only: Option<Only>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manager: Option<Writer>,
    #[serde(skip)]
    pub steps: Path,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Only {
    Order,
    ExplicitDefault,
    /// A template has a new name and the same content.
    Name,
}

/// The field manager behind a change.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Writer {
    pub name: String,
    /// When it last wrote any field of the object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_wrote: Option<Timestamp>,
    /// False where the field is gone, and the manager owns what is around it.
    pub owns_field: bool,
}

impl Change {
    pub fn new(difference: Difference, sensitivity: Sensitivity, secrets: Secrets) -> Self {
        let masked = secrets == Secrets::Masked && sensitivity.hides(&difference);
        let Difference { path, op, from, to, index } = difference;
        let only = match (op, &from, &to) {
            (Op::Reorder, ..) => Some(Only::Order),
            (_, Some(value), None) | (_, None, Some(value)) if sensitivity == Sensitivity::Kubeadm => {
                kubeadm::is_default(&path, value).then_some(Only::ExplicitDefault)
            }
            _ => None,
        };
        let (old, new) = (from.as_ref().map(lines_of), to.as_ref().map(lines_of));
        let lines = line_diff(&old.unwrap_or_default(), &new.unwrap_or_default());
        let is_long = |value: &Value| lines_of(value).len() > 1;
        let size = (masked && op != Op::Reorder).then(|| size(op, &lines));
        let lines = if !masked && op != Op::Reorder && [&from, &to].into_iter().flatten().any(is_long) {
            lines
        } else {
            vec![]
        };
        let (from, to) = if masked { (None, None) } else { (from, to) };
        Self {
            path: path.to_string(),
            op,
            from,
            to,
            index,
            masked,
            size,
            lines,
            only,
            note: None,
            manager: None,
            steps: path,
        }
    }

    /// A change of a version, a name or a time.
    pub fn plain(path: &str, from: Option<&str>, to: Option<&str>) -> Self {
        Self::new(
            Difference::new(Path::dotted(path), from.map(Value::from), to.map(Value::from)),
            Sensitivity::Core,
            Secrets::Masked,
        )
    }

    pub fn noted(self, note: Option<String>) -> Self {
        Self { note: note.or(self.note), ..self }
    }

    pub fn from(&self) -> Option<&Value> {
        self.from.as_ref()
    }

    pub fn to(&self) -> Option<&Value> {
        self.to.as_ref()
    }

    pub fn lines(&self) -> &[String] {
        &self.lines
    }
}

/// A value as lines to compare. A line of text keeps its ending, since that can be all that differs.
fn lines_of(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => text.split_inclusive('\n').map(str::to_owned).collect(),
        Value::Array(list) if list.iter().all(Value::is_string) => {
            list.iter().flat_map(|line| lines_of(&format!("{}\n", line.as_str().unwrap_or_default()).into())).collect()
        }
        Value::Array(list) => list.iter().map(|element| format!("{element}\n")).collect(),
        Value::Object(map) if map.values().any(|field| field.as_str().is_some_and(|text| text.contains('\n'))) => {
            let field = |(name, field): (&String, &Value)| match field.as_str().filter(|text| text.contains('\n')) {
                Some(text) => {
                    [format!("{name}:\n")].into_iter().chain(text.lines().map(|line| format!("  {line}\n"))).collect()
                }
                None => vec![format!("{name}: {field}\n")],
            };
            map.iter().flat_map(field).collect()
        }
        other => vec![other.to_string()],
    }
}

/// The library bounds its search by work and not by time, so one input always gives one diff.
fn line_diff(old: &[String], new: &[String]) -> Vec<String> {
    let [old, new] = [old, new].map(|lines| lines.iter().map(String::as_str).collect::<Vec<_>>());
    let diff = TextDiff::from_slices(&old, &new);
    let ends_in_newline = |lines: &[&str]| lines.last().map(|line| line.ends_with('\n'));
    let endings_differ = ends_in_newline(&old).zip(ends_in_newline(&new)).is_some_and(|(old, new)| old != new);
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
                None if endings_differ => format!("{sign} {} (no newline at the end)", change.value()),
                None => format!("{sign} {}", change.value()),
            });
        }
    }
    lines
}

fn size(op: Op, lines: &[String]) -> String {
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
