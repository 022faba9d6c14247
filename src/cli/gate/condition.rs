//! The values of `--fail-on`.

use std::ffi::OsStr;
use std::sync::LazyLock;

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use serde::Deserialize;

use crate::report::{Code, Severity};
use crate::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailOn {
    Outdated,
    Skew,
    Blocker,
    Stale,
    Unknown,
    Removed,
    /// A finding that is this bad, or worse.
    Severity(Severity),
    Code(Code),
}

/// Help lists these. Any other value is a finding's code.
const NAMED: [(&str, FailOn); 9] = [
    ("outdated", FailOn::Outdated),
    ("skew", FailOn::Skew),
    ("blocker", FailOn::Blocker),
    ("stale", FailOn::Stale),
    ("unknown", FailOn::Unknown),
    ("refused", FailOn::Code(Code::Refused)),
    ("removed", FailOn::Removed),
    ("warning", FailOn::Severity(Severity::Warning)),
    ("error", FailOn::Severity(Severity::Error)),
];

fn all() -> impl Iterator<Item = (String, FailOn)> {
    let codes = Vec::<Code>::deserialize(&schemars::schema_for!(Code).as_value()["enum"])
        .unwrap_or_default();
    let codes = codes
        .into_iter()
        .filter(|code| *code != Code::Refused)
        .map(|it| (words::code(it), FailOn::Code(it)));
    NAMED.into_iter().map(|(name, condition)| (name.to_owned(), condition)).chain(codes)
}

fn parse(text: String) -> Result<FailOn, String> {
    if let Some((_, condition)) = all().find(|(name, _)| *name == text) {
        return Ok(condition);
    }
    let near = super::names::near(&text, all().map(|(name, _)| name), String::as_str);
    if near.is_empty() {
        return Err(format!(
            "give {}",
            words::alternatives(
                &[&NAMED.map(|(name, _)| name)[..], &["a finding's code"]].concat()
            )
        ));
    }
    Err(format!(
        "did you mean {}?",
        words::alternatives(&Vec::from_iter(near.iter().map(String::as_str)))
    ))
}

/// clap's own parser of a fixed set would list every code at each mistake.
#[derive(Clone)]
pub struct Parser;

impl TypedValueParser for Parser {
    type Value = FailOn;

    fn parse_ref(
        &self,
        command: &clap::Command,
        flag: Option<&clap::Arg>,
        text: &OsStr,
    ) -> Result<FailOn, clap::Error> {
        StringValueParser::new().try_map(parse).parse_ref(command, flag, text)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| all().map(|it| it.0).collect());
        Some(Box::new(
            NAMES
                .iter()
                .enumerate()
                .map(|(at, name)| PossibleValue::new(name.as_str()).hide(at >= NAMED.len())),
        ))
    }
}
