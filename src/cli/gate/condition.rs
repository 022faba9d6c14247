//! The values of `--fail-on`.

use std::ffi::OsStr;
use std::fmt;
use std::sync::LazyLock;

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use serde::Deserialize;

use crate::cli::names;
use crate::report::{Code, Severity};
use crate::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailOn {
    /// All of [`UNSAFE`].
    Unsafe,
    Outdated,
    ControlPlane,
    ScaleDown,
    Removed,
    Skew,
    Blocker,
    Stale,
    Unknown,
    /// A finding that is this bad, or worse.
    Severity(Severity),
    Code(Code),
}

const REFUSED: FailOn = FailOn::Code(Code::Refused);
const ERROR: FailOn = FailOn::Severity(Severity::Error);

const UNSAFE: [FailOn; 6] =
    [REFUSED, FailOn::Removed, FailOn::Skew, FailOn::Blocker, ERROR, FailOn::Unknown];

/// Help lists these. Any other value is a finding's code.
const NAMED: [(&str, FailOn, &str); 12] = [
    ("unsafe", FailOn::Unsafe, "Any of refused, removed, skew, blocker, error and unknown"),
    ("refused", REFUSED, "The API server would turn a change down"),
    ("removed", FailOn::Removed, "A Cluster, or a group that has Machines, would be deleted"),
    ("skew", FailOn::Skew, "Kubernetes versions break the version skew policy"),
    ("blocker", FailOn::Blocker, "Something keeps a rollout from finishing"),
    ("error", ERROR, "A finding is an error"),
    ("unknown", FailOn::Unknown, "A verdict, or the effect of a change, is not known"),
    ("outdated", FailOn::Outdated, "A Machine is to be replaced"),
    ("control-plane", FailOn::ControlPlane, "A control plane Machine is to be replaced or removed"),
    ("scale-down", FailOn::ScaleDown, "A group is to lose Machines by its replicas"),
    ("warning", FailOn::Severity(Severity::Warning), "A finding is a warning or an error"),
    ("stale", FailOn::Stale, "A controller has not yet seen an object's latest spec"),
];

impl FailOn {
    /// The conditions that it stands for.
    pub fn parts(&self) -> &[Self] {
        if *self == Self::Unsafe { &UNSAFE } else { std::slice::from_ref(self) }
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        if let Some((_, condition)) = all().into_iter().find(|(name, _)| name == text) {
            return Ok(condition);
        }
        let near = names::near(text, all().into_iter().map(|(name, _)| name), String::as_str);
        if near.is_empty() {
            let mut choices = Vec::from(NAMED.map(|(name, ..)| name));
            choices.push("a finding's code");
            return Err(format!("give {}", words::alternatives(&choices)));
        }
        let near = Vec::from_iter(near.iter().map(String::as_str));
        Err(format!("did you mean {}?", words::alternatives(&near)))
    }
}

impl fmt::Display for FailOn {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self, NAMED.iter().find(|(_, condition, _)| condition == self)) {
            (_, Some((name, ..))) => f.write_str(name),
            (Self::Code(code), None) => f.write_str(&words::code(code)),
            (_, None) => f.write_str("info"),
        }
    }
}

fn all() -> Vec<(String, FailOn)> {
    let mut all = Vec::from(NAMED.map(|(name, condition, _)| (name.to_owned(), condition)));
    let schema = schemars::schema_for!(Code);
    for code in Vec::<Code>::deserialize(&schema.as_value()["enum"]).unwrap_or_default() {
        if code != Code::Refused {
            all.push((words::code(code), FailOn::Code(code)));
        }
    }
    all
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
        StringValueParser::new().try_map(|text| FailOn::parse(&text)).parse_ref(command, flag, text)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        static ALL: LazyLock<Vec<(String, FailOn)>> = LazyLock::new(all);
        let named = NAMED.iter().map(|(name, _, help)| PossibleValue::new(name).help(help));
        let codes = ALL[NAMED.len()..].iter().map(|(name, _)| PossibleValue::new(name.as_str()));
        Some(Box::new(named.chain(codes.map(|code| code.hide(true)))))
    }
}
