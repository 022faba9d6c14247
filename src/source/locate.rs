//! Finds the line of a field, for an error message. The text is parsed again, so this is for the
//! rare case only.

use std::ops::Range;

use serde_saphyr::granit_parser::Event;

use crate::tree::path::{Path, Step};
use crate::tree::yaml::events::{Events, Located};
use crate::tree::yaml::strict;

/// Where a value stands in its file.
#[derive(Clone)]
pub enum FilePosition {
    /// The range of the value's bytes.
    Json(Range<usize>),
    /// `items` is the value's position in each List around it, from the outside in.
    Yaml { document: usize, items: Vec<usize> },
}

pub fn line_at(text: &[u8], offset: usize) -> usize {
    text[..offset].iter().filter(|byte| **byte == b'\n').count() + 1
}

/// The line of the field at `path`, or of the nearest one above it that exists.
pub fn line(text: &[u8], position: &FilePosition, path: &Path) -> usize {
    match position {
        // JSON is also YAML, so the same parser reads the value's own bytes.
        FilePosition::Json(range) => {
            let names = Vec::from_iter(path.0.iter().map(name));
            let json = String::from_utf8_lossy(&text[range.clone()]);
            let lines_before = line_at(text, range.start) - 1;
            lines_before + line_in_document(&json, 0, &names).unwrap_or(1)
        }
        FilePosition::Yaml { document, items } => {
            let mut names = Vec::new();
            for index in items {
                names.push("items".to_owned());
                names.push(index.to_string());
            }
            names.extend(path.0.iter().map(name));
            line_in_document(&String::from_utf8_lossy(text), *document, &names).unwrap_or(1)
        }
    }
}

fn name(step: &Step) -> String {
    match step {
        Step::Index(at) => at.to_string(),
        _ => step.name().unwrap_or_default().to_owned(),
    }
}

/// `names` are the keys and list indices on the way to the field. The parser cannot skip ahead, so
/// the documents before `document` are walked too.
fn line_in_document(yaml: &str, document: usize, names: &[String]) -> Option<usize> {
    let respelt = strict::respell(yaml);
    let mut events = Events::of(respelt.as_deref().unwrap_or(yaml));
    let mut line = None;
    for _ in 0..=document {
        let root = events.next_document().ok()??;
        line = descend(&mut events, root, names);
    }
    line
}

/// Consumes all the parser's events for one YAML node. Returns the line of the field at `names`
/// within it, or of the nearest one above that exists.
fn descend(events: &mut Events, (event, mut line): Located, names: &[String]) -> Option<usize> {
    if !matches!(event, Event::MappingStart(..) | Event::SequenceStart(..)) {
        return Some(line);
    }
    for position in 0usize.. {
        let Some(mut child) = events.next_child().ok()? else { break };
        let mut name = position.to_string();
        if matches!(event, Event::MappingStart(..)) {
            name = child.0.scalar().map(|(key, _)| key.to_owned()).unwrap_or_default();
            // In a mapping, that child was the key. It is skipped, and the value follows.
            descend(events, child, &[])?;
            child = events.next_child().ok()??;
        }
        let inner = descend(events, child, names.get(1..).unwrap_or_default())?;
        if names.first() == Some(&name) {
            line = inner;
        }
    }
    Some(line)
}
