//! Finds the secret values that a controller's message quotes, and blanks them there.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::inline;

/// A shorter value is not searched for, because it would turn up by chance.
pub const SHORTEST_QUOTED: usize = 6;

/// The texts to blank, in the messages that quote them and in any sentence made from those.
#[derive(Default)]
pub struct QuotedSecrets(BTreeSet<String>);

/// The controllers' messages, indexed so that a value which none of them quotes is ruled out at
/// once. That is far cheaper than to decide whether the value is secret.
pub struct MessageIndex<'a> {
    messages: &'a HashSet<String>,
    /// Every run of `SHORTEST_QUOTED` bytes in a message.
    fragments: BTreeSet<u64>,
}

impl QuotedSecrets {
    /// Finds what `messages` quote of `secrets`. A text that is part of one of the objects' `names`
    /// is left out: it is readable anyway, and blanking it would only hide which object is meant.
    pub fn find(messages: &MessageIndex, secrets: &HashSet<Value>, names: &[&str]) -> Self {
        let texts: Vec<Cow<str>> = secrets.iter().map(text_of).collect();
        let lines = texts.iter().flat_map(|text| text.lines());
        // Many secrets share their lines, and each search goes through the whole fleet.
        let distinct: HashSet<Cow<str>> = lines.flat_map(spellings).collect();
        let mut quoted = BTreeSet::new();
        for spelling in distinct {
            if messages.quotes(&spelling) && !names.iter().any(|name| name.contains(&*spelling)) {
                quoted.insert(spelling.into_owned());
            }
        }
        Self(quoted)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Blanks each quote in `text`, and each credential that is recognised by its own pattern.
    pub fn blank<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut secrets = inline::credentials(text);
        for quote in &self.0 {
            for (start, _) in text.match_indices(quote) {
                secrets.push(start..start + quote.len());
            }
        }
        inline::blanked(text, secrets)
    }
}

impl<'a> MessageIndex<'a> {
    pub fn new(messages: &'a HashSet<String>) -> Self {
        let mut fragments = BTreeSet::new();
        for message in messages {
            fragments.extend(fragments_of(message));
        }
        Self { messages, fragments }
    }

    /// Returns false only if no message quotes any name or scalar in `value`.
    pub(super) fn may_quote_from(&self, value: &Value) -> bool {
        match value {
            Value::Object(fields) => fields
                .iter()
                .any(|(name, field)| self.may_quote(name) || self.may_quote_from(field)),
            Value::Array(list) => list.iter().any(|element| self.may_quote_from(element)),
            Value::String(_) | Value::Number(_) => self.may_quote(&text_of(value)),
            Value::Bool(_) | Value::Null => false,
        }
    }

    /// Returns false only if no message quotes `text`, in any of its spellings.
    pub(super) fn may_quote(&self, text: &str) -> bool {
        // Most texts are one line with one spelling.
        if !text.bytes().any(|byte| matches!(byte, b'\n' | b'\\' | b'"' | b'=')) {
            return self.has_fragments_of(text.trim());
        }
        text.lines().flat_map(spellings).any(|spelling| self.has_fragments_of(&spelling))
    }

    fn quotes(&self, spelling: &str) -> bool {
        self.has_fragments_of(spelling)
            && self.messages.iter().any(|message| message.contains(spelling))
    }

    fn has_fragments_of(&self, spelling: &str) -> bool {
        spelling.len() >= SHORTEST_QUOTED
            && fragments_of(spelling).all(|fragment| self.fragments.contains(&fragment))
    }
}

/// Each run of `SHORTEST_QUOTED` bytes, packed into a number.
fn fragments_of(text: &str) -> impl Iterator<Item = u64> {
    text.as_bytes().windows(SHORTEST_QUOTED).map(|window| {
        let mut bytes = [0; 8];
        bytes[..SHORTEST_QUOTED].copy_from_slice(window);
        u64::from_le_bytes(bytes)
    })
}

fn text_of(scalar: &Value) -> Cow<'_, str> {
    match scalar {
        Value::String(text) => text.into(),
        other => other.to_string().into(),
    }
}

/// The ways in which a message may hold one line of a secret: as it is, escaped as Go's `%q` does,
/// and as the value alone of `name=value`. `MessageIndex::may_quote` lists the characters that lead
/// to a further spelling, so a new one belongs there too.
fn spellings(line: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let line = line.trim();
    let mut escaped = None;
    if line.bytes().any(|byte| byte == b'\\' || byte == b'"') {
        escaped = Some(line.replace('\\', r"\\").replace('"', "\\\"").into());
    }
    let value = line.split_once('=').map(|(_, value)| value.trim_matches(['"', '\'', ' ']).into());
    std::iter::once(line.into()).chain(escaped).chain(value)
}
