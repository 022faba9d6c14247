//! Label selectors, from a spec or from `-l`.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

pub type Labels = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LabelSelector {
    match_labels: Labels,
    match_expressions: Vec<Requirement>,
}

#[derive(Clone, Debug, Deserialize)]
struct Requirement {
    key: String,
    operator: Operator,
    #[serde(default)]
    values: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

impl LabelSelector {
    pub fn is_empty(&self) -> bool {
        self.match_labels.is_empty() && self.match_expressions.is_empty()
    }

    /// Each label that a match must have, with the values that it may have there.
    pub fn required_labels(&self) -> impl Iterator<Item = (&str, &[String])> {
        let exact = self
            .match_labels
            .iter()
            .map(|(key, value)| (key.as_str(), std::slice::from_ref(value)));
        let listed = self
            .match_expressions
            .iter()
            .filter(|requirement| matches!(requirement.operator, Operator::In));
        exact.chain(
            listed.map(|requirement| (requirement.key.as_str(), requirement.values.as_slice())),
        )
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        self.match_labels.iter().all(|(key, value)| labels.get(key) == Some(value))
            && self.match_expressions.iter().all(|requirement| requirement.is_met_by(labels))
    }
}

impl Requirement {
    fn is_met_by(&self, labels: &Labels) -> bool {
        let value = labels.get(&self.key);
        let is_listed = value.is_some_and(|value| self.values.contains(value));
        match self.operator {
            Operator::In => is_listed,
            Operator::NotIn => !is_listed,
            Operator::Exists => value.is_some(),
            Operator::DoesNotExist => value.is_none(),
        }
    }
}

/// Writes the selector in the form that `-l` takes.
impl fmt::Display for LabelSelector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut parts = Vec::new();
        for (key, value) in &self.match_labels {
            parts.push(format!("{key}={value}"));
        }
        for Requirement { key, operator, values } in &self.match_expressions {
            parts.push(match operator {
                Operator::In => format!("{key} in ({})", values.join(",")),
                Operator::NotIn => format!("{key} notin ({})", values.join(",")),
                Operator::Exists => key.clone(),
                Operator::DoesNotExist => format!("!{key}"),
            });
        }
        f.write_str(&parts.join(","))
    }
}

impl FromStr for LabelSelector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let mut selector = Self::default();
        for part in split_requirements(text) {
            let Some(requirement) = parse_requirement(part.trim()) else {
                return Err(format!(
                    "{part:?} is not a label selector such as a=b, a!=b, a in (b,c), a notin (b), \
                     a or !a"
                ));
            };
            selector.match_expressions.push(requirement);
        }
        Ok(selector)
    }
}

/// Splits at each comma that is not within the brackets of a set.
fn split_requirements(text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut is_in_set = false;
    for (position, character) in text.char_indices() {
        match character {
            '(' => is_in_set = true,
            ')' => is_in_set = false,
            ',' if !is_in_set => {
                parts.push(&text[start..position]);
                start = position + 1;
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}

fn parse_requirement(text: &str) -> Option<Requirement> {
    if let Some((head, set)) = text.split_once('(') {
        let values: Vec<&str> = set.strip_suffix(')')?.split(',').collect();
        return match head.split_whitespace().collect::<Vec<_>>()[..] {
            [key, "in"] => requirement(key, Operator::In, &values),
            [key, "notin"] => requirement(key, Operator::NotIn, &values),
            _ => None,
        };
    }
    for (sign, operator) in [("!=", Operator::NotIn), ("==", Operator::In), ("=", Operator::In)] {
        if let Some((key, value)) = text.split_once(sign) {
            return requirement(key, operator, &[value]);
        }
    }
    match text.strip_prefix('!') {
        Some(key) => requirement(key, Operator::DoesNotExist, &[]),
        None => requirement(text, Operator::Exists, &[]),
    }
}

/// Returns `None` where the key or a value cannot be that of a label.
fn requirement(key: &str, operator: Operator, values: &[&str]) -> Option<Requirement> {
    let key = key.trim().to_owned();
    let values: Vec<String> = values.iter().map(|value| value.trim().to_owned()).collect();
    if key.is_empty() || !is_label_text(&key) || !values.iter().all(|value| is_label_text(value)) {
        return None;
    }
    Some(Requirement { key, operator, values })
}

fn is_label_text(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_selector_matches_as_in_kubectl() {
        let labels = Labels::from(
            [("env", "prod"), ("a.io/tier", "")].map(|(key, value)| (key.into(), value.into())),
        );
        for (text, matches) in [
            ("", true),
            ("env=prod", true),
            (" env == prod ", true),
            ("env=test", false),
            ("env!=prod", false),
            ("zone!=a", true),
            ("a.io/tier=", true),
            ("env", true),
            ("!env", false),
            ("!zone", true),
            ("env in (test, prod)", true),
            ("env in(test)", false),
            ("zone in (a)", false),
            ("env notin (test,prod)", false),
            ("zone notin (a)", true),
            ("env in (test,prod),!zone,a.io/tier", true),
            ("env in (test,prod),zone", false),
        ] {
            assert_eq!(text.parse::<LabelSelector>().unwrap().matches(&labels), matches, "{text}");
        }
    }

    #[test]
    fn what_is_no_selector_is_refused() {
        for text in [
            "=a",
            "a=b,",
            ",",
            "a=b=c",
            "a b",
            "a in b",
            "a in (b",
            "a within (b)",
            "in (b)",
            "!",
            "a=(b)",
        ] {
            assert!(text.parse::<LabelSelector>().is_err(), "{text}");
        }
    }
}
