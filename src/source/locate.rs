//! Finds the line of a field, for an error message. The text is parsed again, so this is for the rare case only.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

use super::documents::yaml_options;
use crate::tree::path::{Path, Step};

/// Where an object stands in its file.
#[derive(Clone, Copy)]
pub enum Place {
    Bytes(usize, usize),
    Yaml { document: usize, item: Option<usize> },
}

pub fn line_at(text: &[u8], offset: usize) -> usize {
    text[..offset].iter().filter(|byte| **byte == b'\n').count() + 1
}

/// The line of the field at `path`, or of the nearest one above it that exists.
pub fn line(text: &[u8], place: Place, path: &Path) -> usize {
    let (part, lines_before, document, item) = match place {
        Place::Bytes(start, end) => (&text[start..end], line_at(text, start) - 1, 0, None),
        Place::Yaml { document, item } => (text, 0, document, item),
    };
    let part = String::from_utf8_lossy(part);
    let documents: Vec<Spanned<Node>> =
        serde_saphyr::from_str_multiple_with_options(&part, yaml_options(part.len())).unwrap_or_default();
    let Some(mut node) = documents.get(document) else { return lines_before + 1 };
    let to_item = item.map(|item| vec![Step::Field("items".to_owned()), Step::Index(item)]).unwrap_or_default();
    for step in to_item.iter().chain(&path.0) {
        let name = step
            .name()
            .map_or_else(|| if let Step::Index(at) = step { at.to_string() } else { String::new() }, str::to_owned);
        let Some((_, child)) = node.value.0.iter().rfind(|(key, _)| *key == name) else { break };
        node = child;
    }
    lines_before + (node.referenced.line() as usize).max(1)
}

/// The children of a map by key, or of a list by position.
struct Node(Vec<(String, Spanned<Node>)>);

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Node(Vec::new()))
    }
}

macro_rules! leaves {
    ($($visit:ident($($scalar:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $scalar)?) -> Result<Node, E> {
            Ok(self)
        })*
    };
}

impl<'de> Visitor<'de> for Node {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    leaves!(
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str),
        visit_unit(),
        visit_none()
    );

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Node, A::Error> {
        while let Some(element) = list.next_element()? {
            self.0.push((self.0.len().to_string(), element));
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Node, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
