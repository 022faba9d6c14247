//! The values of `--allow`.

use std::str::FromStr;

use super::condition::FailOn;
use super::fact::Fact;
use crate::cli::target::TargetKind;
use crate::report::{ObjectName, Severity};

/// `CONDITION[=[NAMESPACE/][KIND/]NAME]`.
#[derive(Clone, Debug)]
pub struct Allowance {
    /// As it was typed.
    pub text: String,
    condition: FailOn,
    /// The parts of the name. Without any, all that matches the condition is allowed.
    name: Vec<String>,
}

impl FromStr for Allowance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (condition, name) = match text.split_once('=') {
            Some((condition, name)) => (condition, name.split('/').map(str::to_owned).collect()),
            None => (text, Vec::new()),
        };
        if name.len() > 3 || name.iter().any(String::is_empty) {
            return Err("after the =, give NAME, KIND/NAME or NAMESPACE/KIND/NAME".to_owned());
        }
        Ok(Self { text: text.to_owned(), condition: condition.parse()?, name })
    }
}

impl Allowance {
    pub fn covers(&self, fact: &Fact) -> bool {
        // An error trips `--fail-on warning`, but whoever allows warnings does not mean errors.
        let is_error = fact.conditions.contains(&FailOn::Severity(Severity::Error));
        if is_error && self.condition == FailOn::Severity(Severity::Warning) {
            return false;
        }
        if !self.condition.expanded().iter().any(|part| fact.conditions.contains(part)) {
            return false;
        }
        self.name.is_empty() || fact.objects.iter().any(|object| self.names(object, fact))
    }

    fn names(&self, object: &ObjectName, fact: &Fact) -> bool {
        let is_namespace = |text: &String| fact.cluster.as_ref().is_some_and(|(it, _)| it == text);
        match self.name.as_slice() {
            [.., name] if *name != object.name => false,
            [start, _] => is_spelling_of(start, &object.kind) || is_namespace(start),
            [namespace, kind, _] => is_namespace(namespace) && is_spelling_of(kind, &object.kind),
            _ => true,
        }
    }
}

/// kubectl takes a kind in any case, its plural, its short name, and the API group after a dot.
fn is_spelling_of(typed: &str, kind: &str) -> bool {
    let resource = typed.split('.').next().unwrap_or(typed);
    if resource.eq_ignore_ascii_case(kind) || resource.eq_ignore_ascii_case(&format!("{kind}s")) {
        return true;
    }
    TargetKind::parse(typed).is_some_and(|sort| TargetKind::parse(kind) == Some(sort))
}

/// The narrowest value of `--allow` that covers the fact, and that a shell takes as it stands.
pub fn suggestion(condition: FailOn, fact: &Fact) -> String {
    let is_plain =
        |text: &str| text.chars().all(|it| it.is_ascii_alphanumeric() || "-._".contains(it));
    match fact.objects.first() {
        Some(ObjectName { kind, name }) if is_plain(kind) && is_plain(name) && !name.is_empty() => {
            format!("{condition}={kind}/{name}")
        }
        _ => condition.to_string(),
    }
}
