//! Files to objects, as kubectl reads them: one or many, alone or in a List.

use std::sync::Arc;

use anyhow::{Result, bail};
use bytes::Bytes;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::files::InputFile;
use super::locate::{self, FilePosition};
use super::values::{self, LocatedValue};
use super::{foreign, snapshot};
use crate::schema::groups;
use crate::schema::kinds::GroupKind;
use crate::store::{Nameless, Object};
use crate::tree::opaque::{self, Opaque};
use crate::tree::path::Path;
use crate::tree::yaml::AliasBudget;

#[derive(Default)]
pub struct ParsedFiles<'a> {
    pub documents: Vec<Document<'a>>,
    /// Files of a folder that hold no Kubernetes object.
    pub skipped_files: Vec<&'a InputFile>,
}

pub struct Document<'a> {
    pub content: DocumentContent,
    pub json: Bytes,
    text: &'a InputFile,
    place: FilePosition,
}

pub enum DocumentContent {
    Object(Arc<Object>),
    Nameless(Nameless),
    Snapshot(Bytes),
    /// SOPS has encrypted so much of the document that even its kind cannot be read.
    Encrypted,
}

pub const ENCRYPTED: &str = "it is encrypted by SOPS, its kind included; decrypt it first";

impl Document<'_> {
    pub fn file(&self) -> &str {
        &self.text.name
    }

    pub fn is_json(&self) -> bool {
        matches!(self.place, FilePosition::Json(_))
    }

    /// `FILE, line N`, for the field at `path`.
    pub fn position(&self, path: &Path) -> String {
        format!("{}, line {}", self.text.name, locate::line(&self.text.content, &self.place, path))
    }
}

pub fn parse(texts: &[InputFile]) -> Result<ParsedFiles<'_>> {
    let (mut contents, mut budget) = (ParsedFiles::default(), AliasBudget::default());
    for text in texts {
        contents.add(text, &mut budget)?;
    }
    Ok(contents)
}

impl<'a> ParsedFiles<'a> {
    /// Adds the documents of one file, or none of them if the file has an error.
    pub fn add(&mut self, text: &'a InputFile, budget: &mut AliasBudget) -> Result<()> {
        let found = parse_file(text, budget);
        let has_objects = found.as_ref().is_ok_and(|documents| !documents.is_empty());
        if text.is_from_folder && !has_objects && foreign::is_foreign(&text.content) {
            self.skipped_files.push(text);
            return Ok(());
        }
        match found {
            Ok(documents) => self.documents.extend(documents),
            Err(error) => bail!("{}: {error}{}", text.name, paste_hint(text)),
        }
        Ok(())
    }
}

fn parse_file<'a>(text: &'a InputFile, budget: &mut AliasBudget) -> Result<Vec<Document<'a>>> {
    let first_word = text.content.trim_ascii_start().split(u8::is_ascii_whitespace).next();
    if let Some(b"NAME" | b"NAMESPACE") = first_word {
        bail!("this is a kubectl table; export the objects with -o yaml or -o json");
    }
    let values = values::parse(&text.content, budget)?;
    if values.is_empty() {
        bail!("it is empty");
    }
    let mut documents = Vec::new();
    for value in values {
        unpack(text, value, &mut documents)?;
    }
    Ok(documents)
}

fn paste_hint(text: &InputFile) -> String {
    let Some(offset) = String::from_utf8_lossy(&text.content).find('\u{a0}') else {
        return String::new();
    };
    format!(
        " (line {} has a no-break space, as text from a web page may)",
        locate::line_at(&text.content, offset)
    )
}

/// The fields that show whether a document is an object, a List or a snapshot.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DocumentHead<'a> {
    #[serde(default)]
    api_version: Value,
    #[serde(default)]
    kind: Value,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
    /// Where SOPS keeps a file that it encrypted as binary.
    #[serde(borrow)]
    data: Option<&'a RawValue>,
}

impl<'a> DocumentHead<'a> {
    fn of(json: &'a [u8]) -> Option<Self> {
        // serde would also fill a struct from an array.
        if !json.starts_with(b"{") {
            return None;
        }
        serde_json::from_slice(json).ok()
    }

    fn is_encrypted_binary(&self) -> bool {
        self.data.is_some_and(|data| is_encrypted(data.get().trim_matches('"')))
    }

    /// The API version and kind of the items of a typed list, such as a MachineList.
    fn item_type(&self) -> Option<(&str, &str)> {
        let kind = self.kind.as_str()?.strip_suffix("List").filter(|kind| !kind.is_empty())?;
        Some((self.api_version.as_str()?, kind))
    }
}

/// Adds the objects of one value.
fn unpack<'a>(
    text: &'a InputFile,
    value: LocatedValue,
    documents: &mut Vec<Document<'a>>,
) -> Result<()> {
    let line = || locate::line(&text.content, &value.place, &Path::default());
    let Some(head) = DocumentHead::of(&value.json) else {
        bail!("the document at line {} is not a Kubernetes object or List", line());
    };
    let content = match (&head.items, head.kind.as_str()) {
        // kubectl writes the kind after the items.
        (Some(_), None) => {
            bail!("the List at line {} has no kind, so it is probably cut off", line())
        }
        (Some(_), Some(kind)) if kind.ends_with("List") => {
            return unpack_list(text, &value, &head, documents);
        }
        (Some(_), Some(kind)) if "List".starts_with(kind) => {
            bail!("the List at line {} is cut off", line())
        }
        (None, Some("List")) => return Ok(()),
        (_, Some(snapshot::KIND)) if head.api_version == snapshot::API_VERSION => {
            DocumentContent::Snapshot(value.json.clone())
        }
        (_, Some(_)) if head.api_version.is_string() => {
            content(Object::parse(value.json.clone(), None))
        }
        (None, None) if head.is_encrypted_binary() => DocumentContent::Encrypted,
        _ => {
            bail!(
                "the document at line {} has no apiVersion and kind: it is cut off, or no \
                 Kubernetes object",
                line()
            )
        }
    };
    documents.push(Document { content, json: value.json, text, place: value.place });
    Ok(())
}

fn unpack_list<'a>(
    text: &'a InputFile,
    list: &LocatedValue,
    head: &DocumentHead,
    documents: &mut Vec<Document<'a>>,
) -> Result<()> {
    for (position, json) in head.items.iter().flatten().enumerate() {
        let item = list.item(position, json);
        let parsed = Object::parse(item.json.clone(), head.item_type());
        let is_list = kind_of(&parsed).is_some_and(|kind| kind.kind.ends_with("List"));
        if is_list {
            unpack(text, item, documents)?;
        } else {
            let LocatedValue { json, place } = item;
            documents.push(Document { content: content(parsed), json, text, place });
        }
    }
    Ok(())
}

fn kind_of(parsed: &Result<Object, Nameless>) -> Option<&GroupKind> {
    match parsed {
        Ok(object) => Some(&object.kind),
        Err(nameless) => nameless.kind.as_ref(),
    }
}

fn content(parsed: Result<Object, Nameless>) -> DocumentContent {
    if kind_of(&parsed).is_some_and(|kind| is_encrypted(&kind.kind)) {
        return DocumentContent::Encrypted;
    }
    let object = match parsed {
        Ok(object) => object,
        Err(nameless) => return DocumentContent::Nameless(nameless),
    };
    if is_encrypted(&object.api_version) {
        return DocumentContent::Encrypted;
    }
    if let Some(meant) = object.kind.misspelling_of() {
        let fault = format!("its kind is spelt {}, and not {}", object.kind.kind, meant.kind);
        return DocumentContent::Nameless(Nameless { kind: Some(meant), fault });
    }
    if let Some(meant) = groups::intended_kind(&object.kind, &object.api_version) {
        let fault = format!(
            "its apiVersion is {}, but {} belongs to the API group {}",
            object.api_version, meant.kind, meant.group
        );
        return DocumentContent::Nameless(Nameless { kind: Some(meant), fault });
    }
    DocumentContent::Object(object.into())
}

fn is_encrypted(text: &str) -> bool {
    opaque::of(text) == Some(Opaque::Encrypted)
}
