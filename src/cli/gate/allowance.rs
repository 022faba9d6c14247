//! The values of `--allow`, and which facts each of them lets pass.

use std::str::FromStr;

use super::condition::FailOn;
use super::fact::GateFact;
use crate::cli::target::TargetKind;
use crate::report::{ObjectName, Severity};

/// One value of `--allow`, of the form `CONDITION[=[NAMESPACE/][KIND/]NAME]`.
#[derive(Clone, Debug)]
pub struct Allowance {
    pub as_typed: String,
    condition: FailOn,
    /// The name, split at its slashes. Without a name, all that matches the condition is allowed.
    name_parts: Vec<String>,
}

impl FromStr for Allowance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (condition, name_parts) = match text.split_once('=') {
            Some((condition, name)) => (condition, name.split('/').map(str::to_owned).collect()),
            None => (text, Vec::new()),
        };
        if name_parts.len() > 3 || name_parts.iter().any(String::is_empty) {
            return Err("after the =, give NAME, KIND/NAME or NAMESPACE/KIND/NAME".to_owned());
        }
        Ok(Self { as_typed: text.to_owned(), condition: condition.parse()?, name_parts })
    }
}

impl Allowance {
    pub fn covers(&self, fact: &GateFact) -> bool {
        if self.covers_conditions(&fact.conditions) && self.names_an_object_of(fact) {
            return true;
        }
        // `--allow refused` also covers a write that only may be refused.
        let Some(code) = fact.possible_code else { return false };
        self.covers_conditions(&[FailOn::Code(code)]) && self.names_an_object_of(fact)
    }

    fn covers_conditions(&self, conditions: &[FailOn]) -> bool {
        // An error matches `--fail-on warning`, but whoever allows warnings does not mean errors.
        let is_error = conditions.contains(&FailOn::Severity(Severity::Error));
        if is_error && self.condition == FailOn::Severity(Severity::Warning) {
            return false;
        }
        self.condition.expanded().iter().any(|allowed| conditions.contains(allowed))
    }

    fn names_an_object_of(&self, fact: &GateFact) -> bool {
        let Some((name, prefixes)) = self.name_parts.split_last() else { return true };
        for object in &fact.objects {
            let prefixes_match = match prefixes {
                [] => true,
                [prefix] => is_spelling_of(prefix, &object.kind) || fact.is_in_namespace(prefix),
                [namespace, kind, ..] => {
                    fact.is_in_namespace(namespace) && is_spelling_of(kind, &object.kind)
                }
            };
            if object.name == *name && prefixes_match {
                return true;
            }
        }
        false
    }
}

/// kubectl takes a kind in any case, its plural, its short name, and the API group after a dot.
fn is_spelling_of(typed: &str, kind: &str) -> bool {
    let resource = typed.split('.').next().unwrap_or(typed);
    if resource.eq_ignore_ascii_case(kind) || resource.eq_ignore_ascii_case(&format!("{kind}s")) {
        return true;
    }
    let typed_kind = TargetKind::parse(typed);
    typed_kind.is_some() && typed_kind == TargetKind::parse(kind)
}

/// Returns the narrowest value of `--allow` that covers the fact and needs no quotes in a shell.
pub fn narrowest(condition: FailOn, fact: &GateFact) -> String {
    if let Some(ObjectName { kind, name }) = fact.objects.first()
        && !name.is_empty()
        && kind.chars().chain(name.chars()).all(needs_no_quotes)
    {
        return format!("{condition}={kind}/{name}");
    }
    condition.to_string()
}

fn needs_no_quotes(character: char) -> bool {
    character.is_ascii_alphanumeric() || "-._".contains(character)
}
