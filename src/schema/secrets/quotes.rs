//! Masked values that a controller's message quotes.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::inline;

/// Shorter values turn up by chance.
pub const SHORTEST_QUOTED: usize = 6;

/// The texts to blank, in the messages that quote them and in any sentence made from those.
#[derive(Default)]
pub struct Quotes(BTreeSet<String>);

impl Quotes {
    /// What `messages` quote of `secrets`. A part of one of the objects' `names` is readable
    /// anyway, and blanking it would only hide which object is meant.
    pub fn find<'a>(
        messages: &HashSet<String>,
        secrets: impl IntoIterator<Item = &'a Value>,
        names: &[&str],
    ) -> Self {
        let said = Vec::from_iter(messages.iter().map(String::as_str)).join("\n");
        let mut quoted: BTreeSet<String> = secrets.into_iter().flat_map(spellings).collect();
        quoted.retain(|quote| {
            quote.len() >= SHORTEST_QUOTED
                && said.contains(quote)
                && !names.iter().any(|name| name.contains(quote))
        });
        Self(quoted)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Blanks each quote in `text`, and each credential that shows by its own pattern.
    pub fn blank<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut secrets = inline::credentials(text);
        for quote in &self.0 {
            secrets.extend(text.match_indices(quote).map(|(at, _)| at..at + quote.len()));
        }
        inline::blanked(text, secrets)
    }
}

/// The ways in which a message may hold `secret`: each line of it, as it is or escaped as Go's
/// `%q` does, and the value alone of `name=value`.
fn spellings(secret: &Value) -> Vec<String> {
    let Value::String(text) = secret else { return vec![secret.to_string()] };
    let mut spellings = Vec::new();
    for line in text.lines().map(str::trim) {
        spellings.push(line.to_owned());
        spellings.push(line.replace('\\', r"\\").replace('"', "\\\""));
        if let Some((_, value)) = line.split_once('=') {
            spellings.push(value.trim_matches(['"', '\'', ' ']).to_owned());
        }
    }
    spellings
}
