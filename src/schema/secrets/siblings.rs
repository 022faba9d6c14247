//! What the other fields of an object, or the argument before, say about a value.

use serde_json::Value;

use super::names::Meaning;
use crate::tree::surroundings::Fields;

/// Fields that say what their object stands for, as in `{name: token, value: …}`.
const CAPTIONS: &[&str] = &["name", "Name", "key", "Key", "path", "variable", "parameterName"];

/// Fields that hold what a caption names, and whose own name says nothing.
#[rustfmt::skip]
const CAPTIONED: &[&str] = &[
    "value", "values", "val", "valueFrom", "stringValue", "default", "defaultValue", "data", "template", "schema",
    "definitions", "Value", "parameterValue",
];

/// Beside one of these, `key` is the key of a label, a tag or a taint.
const BESIDE_LABEL_KEY: &[&str] = &["value", "Value", "values", "effect", "operator"];

/// A field, and the sibling that makes it a command, a file's content, a Talos config or the
/// options of a file system.
const FREE_TEXT_PAIRS: &[(&str, &str)] = &[
    ("args", "command"),
    ("data", "path"),
    ("data", "generateType"),
    ("strategicPatches", "generateType"),
    ("options", "destination"),
    ("options", "device"),
    ("options", "fsType"),
    ("options", "mountPath"),
];

/// Short options that usually take a password, a login or a header.
pub const SECRET_OPTIONS: &[&str] = &["-p", "-P", "-u", "-w", "-H"];

pub fn is_caption(field: &str) -> bool {
    CAPTIONS.contains(&field)
}

pub fn is_captioned(field: &str) -> bool {
    CAPTIONED.contains(&field)
}

/// What the object's captions say, if it has any.
pub fn caption(siblings: &Fields) -> Option<Meaning> {
    if declares_password(siblings) {
        return Some(Meaning::Credential);
    }
    CAPTIONS.iter().filter_map(|field| siblings.get(*field)?.as_str()).map(Meaning::of).max()
}

pub fn declares_password(siblings: &Fields) -> bool {
    let says = |field: &str| siblings.get(field).and_then(Value::as_str);
    let is_set = |field: &str| siblings.get(field) == Some(&Value::Bool(true));
    says("format") == Some("password")
        || matches!(says("type"), Some("password" | "secret" | "SecureString"))
        || is_set("sensitive")
        || is_set("secret")
}

pub fn key_is_label(siblings: &Fields) -> bool {
    BESIDE_LABEL_KEY.iter().any(|field| siblings.contains_key(*field))
}

pub fn make_free_text(field: &str, siblings: &Fields) -> bool {
    FREE_TEXT_PAIRS.iter().any(|(text, sibling)| *text == field && siblings.contains_key(*sibling))
}

/// What the argument `before` says about `argument`, if that is its value.
pub fn option(before: &Value, argument: &Value) -> Option<Meaning> {
    let option = before.as_str()?;
    let is_next_option = argument.as_str().is_some_and(|text| text.starts_with("--"));
    if !option.starts_with('-') || option.contains('=') || is_next_option {
        return None;
    }
    Some(if SECRET_OPTIONS.contains(&option) { Meaning::Credential } else { Meaning::of(option) })
}
