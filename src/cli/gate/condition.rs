//! The conditions that `--fail-on` and `--allow` take.

use std::ffi::OsStr;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};

use crate::cli::spelling;
use crate::report::{Code, Severity};
use crate::words;

/// One value of `--fail-on`. [`NAMED_CONDITIONS`] says what each means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailOn {
    Unsafe,
    Outdated,
    ControlPlane,
    ScaleDown,
    Removed,
    Skew,
    Blocker,
    Stale,
    Unknown,
    /// A finding has this severity, or a worse one.
    Severity(Severity),
    /// A finding has this code.
    Code(Code),
}

const REFUSED: FailOn = FailOn::Code(Code::Refused);
const ERROR: FailOn = FailOn::Severity(Severity::Error);

/// The conditions that `unsafe` stands for.
const UNSAFE: [FailOn; 6] =
    [REFUSED, FailOn::Removed, FailOn::Skew, FailOn::Blocker, ERROR, FailOn::Unknown];

pub struct NamedCondition {
    pub name: &'static str,
    condition: FailOn,
    pub help: &'static str,
}

/// The help lists these conditions. Any other value is the code of a finding.
pub const NAMED_CONDITIONS: [NamedCondition; 12] = [
    NamedCondition {
        name: "unsafe",
        condition: FailOn::Unsafe,
        help: "Any of refused, removed, skew, blocker, error and unknown. Use it for pull requests",
    },
    NamedCondition {
        name: "refused",
        condition: REFUSED,
        help: "The API server would reject the planned change",
    },
    NamedCondition {
        name: "removed",
        condition: FailOn::Removed,
        help: "The planned change would delete a Cluster, or a control plane, MachineDeployment or \
               MachinePool that has Machines",
    },
    NamedCondition {
        name: "skew",
        condition: FailOn::Skew,
        help: "The Kubernetes versions in a Cluster violate the version skew policy",
    },
    NamedCondition {
        name: "blocker",
        condition: FailOn::Blocker,
        help: "Something keeps a rollout from finishing",
    },
    NamedCondition { name: "error", condition: ERROR, help: "The report has an error" },
    NamedCondition {
        name: "unknown",
        condition: FailOn::Unknown,
        help: "It is not known whether a Machine is up to date, or what a change would do",
    },
    NamedCondition {
        name: "outdated",
        condition: FailOn::Outdated,
        help: "A Machine is outdated, or the planned change would replace one",
    },
    NamedCondition {
        name: "control-plane",
        condition: FailOn::ControlPlane,
        help: "A control plane Machine is to be replaced or removed",
    },
    NamedCondition {
        name: "scale-down",
        condition: FailOn::ScaleDown,
        help: "Machines are to be removed because fewer replicas are desired",
    },
    NamedCondition {
        name: "warning",
        condition: FailOn::Severity(Severity::Warning),
        help: "The report has a warning or an error",
    },
    NamedCondition {
        name: "stale",
        condition: FailOn::Stale,
        help: "A controller has not yet observed the latest spec of an object",
    },
];

/// Every condition by its name: the named ones, and then the codes of findings.
static ALL_CONDITIONS: LazyLock<Vec<(String, FailOn)>> = LazyLock::new(all_conditions);

fn all_conditions() -> Vec<(String, FailOn)> {
    let mut all = Vec::new();
    for named in &NAMED_CONDITIONS {
        all.push((named.name.to_owned(), named.condition));
    }
    for code in Code::all() {
        if code != Code::Refused {
            all.push((words::code(code), FailOn::Code(code)));
        }
    }
    all
}

impl FailOn {
    /// The conditions that this one stands for. Only `unsafe` stands for several.
    pub fn expanded(&self) -> &[Self] {
        if *self == Self::Unsafe { &UNSAFE } else { std::slice::from_ref(self) }
    }

    fn named(self) -> Option<&'static NamedCondition> {
        NAMED_CONDITIONS.iter().find(|named| named.condition == self)
    }
}

impl FromStr for FailOn {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut all_names = Vec::new();
        for (name, condition) in ALL_CONDITIONS.iter() {
            if name == text {
                return Ok(*condition);
            }
            all_names.push(name.as_str());
        }
        let similar = spelling::similar_to(text, all_names);
        if !similar.is_empty() {
            return Err(format!("did you mean {}?", words::alternatives(&similar)));
        }
        let mut choices = Vec::from(NAMED_CONDITIONS.map(|named| named.name));
        choices.push("a finding's code");
        Err(format!("give {}", words::alternatives(&choices)))
    }
}

impl fmt::Display for FailOn {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(named) = self.named() {
            return f.write_str(named.name);
        }
        match self {
            Self::Code(code) => f.write_str(&words::code(code)),
            // The only other condition without a name is the lowest severity.
            _ => f.write_str("info"),
        }
    }
}

/// Parses `--fail-on`. clap's own parser of a fixed set would list every code at each mistake.
#[derive(Clone)]
pub struct FailOnParser;

impl TypedValueParser for FailOnParser {
    type Value = FailOn;

    fn parse_ref(
        &self,
        command: &clap::Command,
        flag: Option<&clap::Arg>,
        text: &OsStr,
    ) -> Result<FailOn, clap::Error> {
        let parser = StringValueParser::new().try_map(|text| text.parse::<FailOn>());
        parser.parse_ref(command, flag, text)
    }

    /// The codes are hidden, so the shells' scripts leave them out. kubectl's completer offers
    /// them.
    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let mut values = Vec::new();
        for (name, condition) in ALL_CONDITIONS.iter() {
            let value = PossibleValue::new(name.as_str());
            values.push(match condition.named() {
                Some(named) => value.help(named.help),
                None => value.hide(true),
            });
        }
        Some(Box::new(values.into_iter()))
    }
}
