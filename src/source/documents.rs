//! Text to objects, as kubectl reads them: YAML or JSON, one or many, alone or in a List.

use anyhow::{Result, anyhow, bail};
use bytes::Bytes;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use serde_saphyr::{DuplicateKeyPolicy, Options};

use super::files::Text;
use super::locate::{self, Place};
use super::snapshot;
use crate::store::{Nameless, Object};
use crate::tree::path::Path;

/// Deeper than any CRD, and shallow enough for every later parse.
const DEPTH_LIMIT: usize = 100;

pub struct Document<'a> {
    pub content: Content,
    text: &'a Text,
    place: Place,
}

pub enum Content {
    Object(Object),
    Nameless(Nameless),
    Snapshot(Bytes),
}

impl Document<'_> {
    pub fn file(&self) -> &str {
        &self.text.name
    }

    /// `FILE, line N`, for the field at `path`.
    pub fn position(&self, path: &Path) -> String {
        format!("{}, line {}", self.text.name, locate::line(&self.text.content, self.place, path))
    }
}

pub fn parse(text: &Text) -> Result<Vec<Document<'_>>> {
    let content = std::str::from_utf8(&text.content)?;
    let first_word = content.split_whitespace().next().unwrap_or_default();
    let documents = match first_word {
        "NAME" | "NAMESPACE" => Err(anyhow!("this is a kubectl table; export the objects with -o yaml or -o json")),
        _ if first_word.starts_with('{') => from_json(text).or_else(|error| {
            // YAML's flow style starts the same way.
            let may_be_yaml = error.downcast_ref::<serde_json::Error>().is_some_and(serde_json::Error::is_syntax);
            may_be_yaml.then(|| from_yaml(text, content).ok()).flatten().ok_or_else(|| word_json_error(error))
        }),
        _ => from_yaml(text, content),
    };
    let is_blank = |line: &str| line.trim().trim_matches('-').is_empty() || line.trim_start().starts_with('#');
    match documents {
        Ok(found) if found.is_empty() && !text.is_from_folder && content.lines().all(is_blank) => {
            bail!("{} is empty", text.name)
        }
        other => other.map_err(|error| {
            let pasted = content.lines().position(|line| line.contains('\u{a0}'));
            let hint = pasted
                .map(|before| format!(" (line {} has a no-break space, as text from a web page may)", before + 1));
            anyhow!("{}: {error}{}", text.name, hint.unwrap_or_default())
        }),
    }
}

fn word_json_error(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref::<serde_json::Error>() {
        Some(json) if json.is_eof() => anyhow!("the JSON is cut off at line {}", json.line()),
        // Such a message would quote the value.
        Some(json) if json.is_data() => anyhow!("line {} is not part of a Kubernetes object or List", json.line()),
        _ => error,
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Outline<'a> {
    #[serde(default)]
    api_version: Value,
    #[serde(default)]
    kind: Value,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

fn from_json(text: &Text) -> Result<Vec<Document<'_>>> {
    refuse_deep_nesting(&text.content)?;
    let mut documents = Vec::new();
    let mut stream = serde_json::Deserializer::from_slice(&text.content).into_iter::<Outline>();
    let mut start = 0;
    while let Some(outline) = stream.next().transpose()? {
        let whole = text.content.slice(start..stream.byte_offset());
        for json in unpack(&whole, &outline, || {
            locate::line(&text.content, Place::Bytes(start, start + whole.len()), &Path::default())
        })? {
            let offset = json.as_ptr() as usize - text.content.as_ptr() as usize;
            documents.push(Document {
                text,
                place: Place::Bytes(offset, offset + json.len()),
                content: content(json, &outline),
            });
        }
        start = stream.byte_offset();
    }
    Ok(documents)
}

/// The objects of one top-level value.
fn unpack(whole: &Bytes, outline: &Outline, line: impl Fn() -> usize) -> Result<Vec<Bytes>> {
    match (&outline.items, outline.kind.as_str()) {
        // kubectl writes the kind after the items.
        (Some(_), None) => bail!("the List at line {} has no kind, so it is probably cut off", line()),
        (Some(items), Some(kind)) if kind.ends_with("List") => {
            Ok(items.iter().map(|it| whole.slice_ref(it.get().as_bytes())).collect())
        }
        (Some(_), Some(kind)) if "List".starts_with(kind) => bail!("the List at line {} is cut off", line()),
        (None, Some("List")) => Ok(Vec::new()),
        (_, Some(_)) if outline.api_version.is_string() => Ok(vec![whole.clone()]),
        _ => {
            bail!("the document at line {} has no apiVersion and kind: it is cut off, or no Kubernetes object", line())
        }
    }
}

fn content(json: Bytes, outline: &Outline) -> Content {
    if outline.kind == snapshot::KIND && outline.api_version == snapshot::API_VERSION {
        return Content::Snapshot(json);
    }
    let element_kind = outline.kind.as_str().and_then(|kind| kind.strip_suffix("List")).filter(|kind| !kind.is_empty());
    let parsed = Object::parse(json, outline.api_version.as_str().zip(element_kind));
    let kind = parsed.as_ref().map_or_else(|nameless| nameless.kind.as_ref(), |object| Some(&object.kind));
    if let Some((kind, meant)) = kind.and_then(|kind| Some((kind, kind.meant()?))) {
        let fault = format!("its kind is spelt {}, and not {}", kind.kind, meant.kind);
        return Content::Nameless(Nameless { kind: Some(meant), fault });
    }
    parsed.map_or_else(Content::Nameless, Content::Object)
}

fn refuse_deep_nesting(json: &[u8]) -> Result<()> {
    let (mut depth, mut at) = (0usize, 0);
    while let Some(byte) = json.get(at) {
        match byte {
            b'{' | b'[' if depth == DEPTH_LIMIT => {
                bail!("line {} is nested deeper than {DEPTH_LIMIT} levels", locate::line_at(json, at))
            }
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
    Ok(())
}

/// The items of a List are turned into JSON one by one, so that a large List is never a tree in memory.
#[derive(Deserialize, Serialize)]
#[serde(expecting = "a Kubernetes object")]
struct YamlDocument {
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Vec<AsJson>>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Serialize)]
struct AsJson(Box<RawValue>);

impl<'de> Deserialize<'de> for AsJson {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut value = Value::deserialize(from)?;
        make_whole_numbers_integers(&mut value);
        serde_json::value::to_raw_value(&value).map(Self).map_err(serde::de::Error::custom)
    }
}

/// kubectl sends `3.0` as `3`.
fn make_whole_numbers_integers(value: &mut Value) {
    match value {
        Value::Array(list) => list.iter_mut().for_each(make_whole_numbers_integers),
        Value::Object(map) => map.values_mut().for_each(make_whole_numbers_integers),
        Value::Number(number) if number.is_f64() => {
            let whole = number.as_f64().filter(|float| float.fract() == 0.0 && float.abs() < 1e15);
            *number = whole.map_or(number.clone(), |whole| (whole as i64).into());
        }
        _ => {}
    }
}

/// Limits grow with the input, so that only aliases can run away.
pub(super) fn yaml_options(size: usize) -> Options {
    let most = size.saturating_mul(2).saturating_add(500_000);
    serde_saphyr::options! {
        legacy_octal_numbers: true,
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        with_snippet: false,
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: most },
        budget: serde_saphyr::budget! {
            max_events: most.saturating_mul(2),
            max_nodes: most,
            max_documents: most,
            max_aliases: most,
            max_anchors: most,
            max_merge_keys: most,
            max_total_scalar_bytes: most.saturating_add(64 << 20),
            max_total_comment_bytes: most,
            max_depth: DEPTH_LIMIT,
            enforce_alias_anchor_ratio: false,
        },
    }
}

fn from_yaml<'a>(text: &'a Text, yaml: &str) -> Result<Vec<Document<'a>>> {
    let parsed: Vec<YamlDocument> =
        serde_saphyr::from_str_multiple_with_options(yaml, yaml_options(yaml.len())).map_err(word_yaml_error)?;
    let mut documents = Vec::new();
    for (document, mut parsed) in parsed.into_iter().enumerate() {
        parsed.rest.values_mut().for_each(make_whole_numbers_integers);
        let whole = Bytes::from(serde_json::to_vec(&parsed)?);
        drop(parsed);
        let outline: Outline = serde_json::from_slice(&whole)?;
        let line = || locate::line(&text.content, Place::Yaml { document, item: None }, &Path::default());
        for (at, json) in unpack(&whole, &outline, line)?.into_iter().enumerate() {
            let place = Place::Yaml { document, item: (json.len() < whole.len()).then_some(at) };
            documents.push(Document { text, place, content: content(json, &outline) });
        }
    }
    Ok(documents)
}

fn word_yaml_error(error: serde_saphyr::Error) -> anyhow::Error {
    let said = error.to_string();
    let line = error.location().map(|location| format!(" at line {}", location.line())).unwrap_or_default();
    let mentions = |words: &[&str]| words.iter().any(|word| said.contains(word));
    if mentions(&["Depth", "recursion limit", "nesting"]) {
        anyhow!("the YAML{line} is nested deeper than {DEPTH_LIMIT} levels")
    } else if mentions(&["budget", "replay"]) {
        anyhow!("the YAML's aliases{line} expand to far more than the file holds")
    } else if mentions(&["expected mapping", "expected sequence", "Kubernetes object"]) {
        anyhow!("the document{line} is not a Kubernetes object or List")
    } else {
        anyhow!("invalid or cut-off YAML: {said}")
    }
}
