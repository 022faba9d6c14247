//! The Go templates of a class's patches. Upstream: `renderValueTemplate` in
//! `patches/inline/json_patch_generator.go`.
//!
//! `gotmpl` parses them. They run here, because Go's types decide what is printed and what fails,
//! sprig changes maps in place, and every step has to be counted.

mod execute;
mod functions;
mod mentions;
mod output;
mod printf;
#[cfg(test)]
mod tests;
mod value;

use std::cell::OnceCell;
use std::fmt;

use gotmpl::TemplateError;
use gotmpl::parse::{DefineNode, ListNode, Node, Parser};
use serde::Deserialize;

use crate::tree::budget::{self, Budget, OverBudget};

pub use mentions::Mention;
pub use output::first_value;

/// From 1.10, the CRD takes a sixth of this.
const LONGEST_TEXT: usize = 64 << 10;
/// The parser limits how deep blocks go, but recurses without a limit for each `else if`.
const MOST_ELSES: usize = 300;

#[derive(Deserialize)]
#[serde(from = "String")]
pub struct Template {
    text: String,
    parsed: OnceCell<Result<Parsed, Halt>>,
}

struct Parsed {
    body: ListNode,
    defined: Vec<DefineNode>,
    mentions: Vec<Mention>,
}

/// Why a template gives no output here.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Halt {
    /// Go fails too. The words hold no value.
    Error(String),
    /// The template calls `fail` with this message.
    Failed(String),
    /// A function, or a use of one, that is not known here.
    Lacks(String),
    /// A function that gives another result each time.
    Unrepeatable(String),
    OverLimit,
}

impl Template {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Why Go would not parse it.
    pub fn fault(&self) -> Option<&Halt> {
        self.parsed().as_ref().err().filter(|halt| halt.is_upstreams())
    }

    /// The parts of the data that it may read. None if it cannot be parsed.
    pub fn mentions(&self) -> Option<&[Mention]> {
        self.parsed().as_ref().ok().map(|parsed| &parsed.mentions[..])
    }

    pub fn render(&self, data: &serde_json::Value, budget: &Budget) -> Result<String, Halt> {
        let parsed = self.parsed().as_ref().map_err(Halt::clone)?;
        // Each run gets its own copy of the variables, since it may change them.
        let mut variables = value::Entries::new();
        for (name, variable) in data.as_object().into_iter().flatten() {
            if parsed.mentions.iter().any(|it| it.0.first().is_none_or(|first| first == name)) {
                budget.spend(budget::size(variable) / 2)?;
                variables.insert(name.clone(), variable.into());
            }
        }
        execute::execute(&parsed.body, &parsed.defined, variables.into(), budget)
    }

    fn parsed(&self) -> &Result<Parsed, Halt> {
        self.parsed.get_or_init(|| Parsed::of(&self.text))
    }
}

impl Parsed {
    fn of(text: &str) -> Result<Self, Halt> {
        if text.len() > LONGEST_TEXT || text.matches("else").count() > MOST_ELSES {
            return Err(Halt::OverLimit);
        }
        // `gotmpl` takes a missing `end` and stops at a stray one. Either way, text after it all is
        // not at the top.
        let (marked, _) = parse(&format!("{text}\0"))?;
        if !matches!(marked.nodes.last(), Some(Node::Text(last)) if last.text.ends_with('\0')) {
            return Err(Halt::error("its template lacks an `end`, or has one too many"));
        }
        let (body, defined) = parse(text)?;
        Ok(Self { mentions: mentions::of(&body, &defined)?, body, defined })
    }
}

/// The parser's own message quotes the template, which may hold a secret.
fn parse(text: &str) -> Result<(ListNode, Vec<DefineNode>), Halt> {
    match Parser::new(text, "{{", "}}").and_then(Parser::parse) {
        Ok(parsed) => Ok(parsed),
        // That limit is the library's, and Go has none.
        Err(TemplateError::Parse { message, .. })
            if message.starts_with("template nesting depth exceeded") =>
        {
            Err(Halt::OverLimit)
        }
        Err(TemplateError::Parse { line, .. } | TemplateError::Lex { line, .. }) => {
            Err(Halt::error(format!("its template has a syntax error in line {line}")))
        }
        Err(_) => Err(Halt::error("its template has a syntax error")),
    }
}

impl From<OverBudget> for Halt {
    fn from(_: OverBudget) -> Self {
        Self::OverLimit
    }
}

impl From<String> for Template {
    fn from(text: String) -> Self {
        Self { text, parsed: OnceCell::new() }
    }
}

impl PartialEq for Template {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Halt {
    fn error(words: impl Into<String>) -> Self {
        Self::Error(words.into())
    }

    fn lacks(what: impl Into<String>) -> Self {
        Self::Lacks(what.into())
    }

    /// Whether the topology controller stops there too.
    pub fn is_upstreams(&self) -> bool {
        matches!(self, Self::Error(_) | Self::Failed(_))
    }
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Error(words) => f.write_str(words),
            Self::Failed(message) => write!(f, "its template fails with \"{message}\""),
            Self::Lacks(what) => write!(f, "it uses {what}, which is not rendered here"),
            Self::Unrepeatable(function) => {
                write!(f, "it uses {function}, which gives another result each time")
            }
            Self::OverLimit => {
                f.write_str("it takes more work, memory or depth than this tool allows")
            }
        }
    }
}
