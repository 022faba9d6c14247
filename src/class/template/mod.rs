//! The Go templates of a class's patches. Upstream: `renderValueTemplate` in
//! `patches/inline/json_patch_generator.go`.
//!
//! The crate `gotmpl` only parses them. This module runs them itself, because Go's types decide
//! what is printed and what fails, sprig changes maps in place, and every step has to be counted.

mod error;
mod execute;
mod functions;
mod output;
mod printf;
#[cfg(test)]
mod tests;
mod value;
mod variables_read;

use std::cell::OnceCell;

use gotmpl::parse::{DefineNode, ListNode, Node, Parser};
use serde::Deserialize;

use crate::tree::budget::{self, Budget};

pub use error::TemplateError;
pub use output::first_yaml_value;
pub use variables_read::VariablePath;

/// From Cluster API 1.10, the CRD allows only a sixth of this length.
const LONGEST_TEXT: usize = 64 << 10;
/// The parser limits how deep blocks go, but recurses without a limit for each `else if`.
const MOST_ELSES: usize = 300;

/// A Go template, which is parsed when it is first needed.
#[derive(Deserialize)]
#[serde(from = "String")]
pub struct GoTemplate {
    text: String,
    parsed: OnceCell<Result<ParsedTemplate, TemplateError>>,
}

struct ParsedTemplate {
    body: ListNode,
    /// The templates that it names with `define` or `block`.
    defined: Vec<DefineNode>,
    variables_read: Vec<VariablePath>,
}

impl GoTemplate {
    pub fn render(
        &self,
        variables: &serde_json::Value,
        budget: &Budget,
    ) -> Result<String, TemplateError> {
        let parsed = self.parsed().map_err(TemplateError::clone)?;
        // Each run gets its own copy of the variables, since sprig's functions may change them.
        let mut data = value::GoMap::new();
        for (name, variable) in variables.as_object().into_iter().flatten() {
            if parsed.variables_read.iter().any(|path| path.reaches_variable(name)) {
                budget.spend(budget::size(variable) / 2)?;
                data.insert(name.clone(), variable.into());
            }
        }
        execute::execute(&parsed.body, &parsed.defined, data.into(), budget)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The error with which Go would refuse to parse the template.
    pub fn parse_error(&self) -> Option<&TemplateError> {
        self.parsed().err().filter(|error| error.stops_controller())
    }

    /// The parts of the variables that the template may read, or None if it cannot be parsed.
    pub fn variables_read(&self) -> Option<&[VariablePath]> {
        Some(&self.parsed().ok()?.variables_read)
    }

    fn parsed(&self) -> Result<&ParsedTemplate, &TemplateError> {
        self.parsed.get_or_init(|| ParsedTemplate::of(&self.text)).as_ref()
    }
}

impl ParsedTemplate {
    fn of(text: &str) -> Result<Self, TemplateError> {
        if text.len() > LONGEST_TEXT || text.matches("else").count() > MOST_ELSES {
            return Err(TemplateError::OverLimit);
        }
        // `gotmpl` accepts a missing `end`, and stops at a stray one. In both cases, a marker that
        // follows the whole text does not come out as the last node of the top level.
        let (marked, _) = parse(&format!("{text}\0"))?;
        if !matches!(marked.nodes.last(), Some(Node::Text(last)) if last.text.ends_with('\0')) {
            return Err(TemplateError::invalid(
                "its Go template lacks an `end`, or has one too many",
            ));
        }
        let (body, defined) = parse(text)?;
        Ok(Self { variables_read: variables_read::find(&body, &defined)?, body, defined })
    }
}

/// The parser's own message is dropped, because it quotes the template, which may hold a secret.
fn parse(text: &str) -> Result<(ListNode, Vec<DefineNode>), TemplateError> {
    use gotmpl::TemplateError::{Lex, Parse};

    match Parser::new(text, "{{", "}}").and_then(Parser::parse) {
        Ok(parsed) => Ok(parsed),
        // That limit is the library's, and Go has none.
        Err(Parse { message, .. }) if message.starts_with("template nesting depth exceeded") => {
            Err(TemplateError::OverLimit)
        }
        Err(Parse { line, .. } | Lex { line, .. }) => Err(TemplateError::invalid(format!(
            "its Go template has a syntax error in line {line}"
        ))),
        Err(_) => Err(TemplateError::invalid("its Go template has a syntax error")),
    }
}

impl From<String> for GoTemplate {
    fn from(text: String) -> Self {
        Self { text, parsed: OnceCell::new() }
    }
}

impl PartialEq for GoTemplate {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}
