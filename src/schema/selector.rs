//! Label selectors, from a spec or from `-l`.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

pub type Labels = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Selector {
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

impl Selector {
    pub fn is_empty(&self) -> bool {
        self.match_labels.is_empty() && self.match_expressions.is_empty()
    }

    /// Each label that a match must have, with the values that it may have there.
    pub fn required_labels(&self) -> impl Iterator<Item = (&str, &[String])> {
        let exact = self
            .match_labels
            .iter()
            .map(|(key, value)| (key.as_str(), std::slice::from_ref(value)));
        let listed = self.match_expressions.iter().filter(|it| matches!(it.operator, Operator::In));
        exact.chain(listed.map(|it| (it.key.as_str(), it.values.as_slice())))
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        let is_met = |requirement: &Requirement| {
            let value = labels.get(&requirement.key);
            let is_listed = value.is_some_and(|value| requirement.values.contains(value));
            match requirement.operator {
                Operator::In => is_listed,
                Operator::NotIn => !is_listed,
                Operator::Exists => value.is_some(),
                Operator::DoesNotExist => value.is_none(),
            }
        };
        self.match_labels.iter().all(|(key, value)| labels.get(key) == Some(value))
            && self.match_expressions.iter().all(is_met)
    }
}

/// In the form that `-l` takes.
impl fmt::Display for Selector {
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

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let mut in_set = false;
        let parts = text.split(|c| {
            in_set = c == '(' || in_set && c != ')';
            c == ',' && !in_set
        });
        let parse = |part: &str| {
            requirement(part.trim()).ok_or_else(|| {
                format!("{part:?} is not like a=b, a!=b, a in (b,c), a notin (b), a or !a")
            })
        };
        let match_expressions = parts.map(parse).collect::<Result<_, _>>()?;
        Ok(Self { match_labels: Labels::new(), match_expressions })
    }
}

fn requirement(text: &str) -> Option<Requirement> {
    let (key, operator, values) = if let Some((head, set)) = text.split_once('(') {
        let (key, operator) = match head.split_whitespace().collect::<Vec<_>>()[..] {
            [key, "in"] => (key, Operator::In),
            [key, "notin"] => (key, Operator::NotIn),
            _ => return None,
        };
        (key, operator, set.strip_suffix(')')?.split(',').collect())
    } else if let Some((key, value)) = text.split_once("!=") {
        (key, Operator::NotIn, vec![value])
    } else if let Some((key, value)) = text.split_once("==").or_else(|| text.split_once('=')) {
        (key, Operator::In, vec![value])
    } else if let Some(key) = text.strip_prefix('!') {
        (key, Operator::DoesNotExist, vec![])
    } else {
        (text, Operator::Exists, vec![])
    };
    let is_word =
        |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
    let key = key.trim().to_owned();
    let values: Vec<String> = values.into_iter().map(|value| value.trim().to_owned()).collect();
    (!key.is_empty() && is_word(&key) && values.iter().all(|value| is_word(value)))
        .then_some(Requirement { key, operator, values })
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
            assert_eq!(text.parse::<Selector>().unwrap().matches(&labels), matches, "{text}");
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
            assert!(text.parse::<Selector>().is_err(), "{text}");
        }
    }
}
