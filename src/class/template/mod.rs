//! The Go templates of a class's patches. Upstream: `renderValueTemplate` in
//! `patches/inline/json_patch_generator.go`.
//!
//! `gotmpl` parses them. They run here, because Go's types decide what is printed and what fails,
//! sprig changes maps in place, and every step has to be counted.

mod execute;
mod functions;
mod mentions;
mod printf;
#[cfg(test)]
mod tests;
mod value;

use std::cell::OnceCell;
use std::fmt;

use gotmpl::TemplateError;
use gotmpl::parse::{DefineNode, ListNode, Node, Parser};
use serde::Deserialize;

pub use mentions::Mention;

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
        self.parsed().as_ref().err()
    }

    /// The parts of the data that it may read. None if it cannot be parsed.
    pub fn mentions(&self) -> Option<&[Mention]> {
        self.parsed().as_ref().ok().map(|parsed| &parsed.mentions[..])
    }

    pub fn render(&self, data: &serde_json::Value) -> Result<String, Halt> {
        let parsed = self.parsed().as_ref().map_err(Halt::clone)?;
        execute::execute(&parsed.body, &parsed.defined, value::Value::from(data))
    }

    fn parsed(&self) -> &Result<Parsed, Halt> {
        self.parsed.get_or_init(|| {
            let parse = |text: &str| Parser::new(text, "{{", "}}").and_then(Parser::parse).map_err(syntax_error);
            // `gotmpl` takes a missing `end` and stops at a stray one. Either way, text after it
            // all is not at the top.
            if !matches!(parse(&format!("{}\0", self.text))?.0.nodes.last(), Some(Node::Text(last)) if last.text.ends_with('\0')) {
                return Err(Halt::error("its template lacks an `end`, or has one too many"));
            }
            let (body, defined) = parse(&self.text)?;
            Ok(Parsed { mentions: mentions::of(&body, &defined)?, body, defined })
        })
    }
}

/// The parser's own message quotes the template, which may hold a secret.
fn syntax_error(error: TemplateError) -> Halt {
    match error {
        TemplateError::Parse { line, .. } | TemplateError::Lex { line, .. } => {
            Halt::error(format!("its template has a syntax error in line {line}"))
        }
        _ => Halt::error("its template has a syntax error"),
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
            Self::OverLimit => f.write_str("its template takes too many steps or writes too much"),
        }
    }
}
