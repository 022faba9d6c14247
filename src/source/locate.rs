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
    Json(Range<usize>),
    /// `items` is the value's position in each List around it, from the outside in.
    Yaml {
        document: usize,
        items: Vec<usize>,
    },
}

pub fn line_at(text: &[u8], offset: usize) -> usize {
    text[..offset].iter().filter(|byte| **byte == b'\n').count() + 1
}

/// The line of the field at `path`, or of the nearest one above it that exists.
pub fn line(text: &[u8], place: &FilePosition, path: &Path) -> usize {
    let (part, lines_before, document, items) = match place {
        FilePosition::Json(range) => {
            (&text[range.clone()], line_at(text, range.start) - 1, 0, &[][..])
        }
        FilePosition::Yaml { document, items } => (text, 0, *document, &items[..]),
    };
    let mut names = Vec::new();
    for position in items {
        names.push("items".to_owned());
        names.push(position.to_string());
    }
    names.extend(path.0.iter().map(name));
    lines_before + find(&String::from_utf8_lossy(part), document, &names).unwrap_or(1)
}

fn name(step: &Step) -> String {
    match step {
        Step::Index(at) => at.to_string(),
        _ => step.name().unwrap_or_default().to_owned(),
    }
}

fn find(yaml: &str, document: usize, names: &[String]) -> Option<usize> {
    let respelt = strict::respell(yaml);
    let mut events = Events::of(respelt.as_deref().unwrap_or(yaml));
    let mut line = None;
    for _ in 0..=document {
        let root = events.next_document().ok()??;
        line = descend(&mut events, root, names);
    }
    line
}

/// Takes the events of one node, and gives the line that `names` lead to in it.
fn descend(events: &mut Events, (event, mut line): Located, names: &[String]) -> Option<usize> {
    if !matches!(event, Event::MappingStart(..) | Event::SequenceStart(..)) {
        return Some(line);
    }
    for position in 0usize.. {
        let Some(mut child) = events.next_child().ok()? else { break };
        let mut name = position.to_string();
        if matches!(event, Event::MappingStart(..)) {
            name = child.0.scalar().map(|(key, _)| key.to_owned()).unwrap_or_default();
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
