//! Text to JSON values: YAML documents, or JSON back to back.

use anyhow::{Result, bail};
use bytes::Bytes;
use serde_json::value::RawValue;

use super::locate::{self, FilePosition};
use crate::tree::yaml::{self, AliasBudget, DEPTH_LIMIT};

pub struct LocatedValue {
    pub json: Bytes,
    pub place: FilePosition,
}

impl LocatedValue {
    /// The item at `position` of this List. `json` is a part of the List's own.
    pub fn item(&self, position: usize, json: &RawValue) -> Self {
        let json = self.json.slice_ref(json.get().as_bytes());
        let place = match &self.place {
            FilePosition::Json(range) => {
                FilePosition::Json(range_in(&self.json, &json, range.start))
            }
            FilePosition::Yaml { document, items } => {
                FilePosition::Yaml { document: *document, items: [items, &[position][..]].concat() }
            }
        };
        Self { json, place }
    }
}

/// Empty documents are left out.
pub fn parse(text: &Bytes, budget: &mut AliasBudget) -> Result<Vec<LocatedValue>> {
    if !text.trim_ascii_start().starts_with(b"{") {
        return from_yaml(text, budget);
    }
    if let Some(offset) = too_deep_at(text) {
        bail!("line {} is nested deeper than {DEPTH_LIMIT} levels", locate::line_at(text, offset));
    }
    match from_json(text) {
        Ok(values) => Ok(values),
        Err(error) if error.is_eof() => bail!("the JSON is cut off at line {}", error.line()),
        // YAML's flow style starts the same way.
        Err(error) => from_yaml(text, budget).or(Err(error.into())),
    }
}

fn from_json(text: &Bytes) -> serde_json::Result<Vec<LocatedValue>> {
    let mut values = Vec::new();
    for raw in serde_json::Deserializer::from_slice(text).into_iter::<&RawValue>() {
        let json = text.slice_ref(raw?.get().as_bytes());
        values.push(LocatedValue { place: FilePosition::Json(range_in(text, &json, 0)), json });
    }
    Ok(values)
}

fn from_yaml(text: &[u8], budget: &mut AliasBudget) -> Result<Vec<LocatedValue>> {
    let documents = yaml::to_json(str::from_utf8(text)?, budget)?;
    let mut values = Vec::new();
    for (document, yaml::YamlDocument { json, line }) in documents.into_iter().enumerate() {
        // Aliases nest too, so the depth shows only in the converted document.
        if too_deep_at(json.as_bytes()).is_some() {
            bail!(yaml::Error::TooDeep { line });
        }
        if json != "null" {
            values.push(LocatedValue {
                json: json.into(),
                place: FilePosition::Yaml { document, items: Vec::new() },
            });
        }
    }
    Ok(values)
}

/// Where `part` stands in the file, if `whole` holds it and stands at `start`.
fn range_in(whole: &[u8], part: &[u8], start: usize) -> std::ops::Range<usize> {
    let start = start + (part.as_ptr().addr() - whole.as_ptr().addr());
    start..start + part.len()
}

/// The offset of the first bracket that nests deeper than the limit. Strings are passed over.
fn too_deep_at(json: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (0usize, 0);
    while let Some(byte) = json.get(at) {
        match byte {
            b'{' | b'[' if depth == DEPTH_LIMIT => return Some(at),
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            b'"' => loop {
                at += 1;
                match json.get(at) {
                    Some(b'\\') => at += 1,
                    Some(b'"') | None => break,
                    Some(_) => {}
                }
            },
            _ => {}
        }
        at += 1;
    }
    None
}
