//! What the field sets of an object's managers show of how its lists are merged.

use std::collections::HashMap;

use serde_json::Value;

use crate::tree::json;

/// One place in all of those sets, with the elements of a list taken together.
#[derive(Default)]
pub struct Recorded {
    pub fields: HashMap<String, Recorded>,
    pub element: Option<Box<Recorded>>,
    /// The fields that identify an element; none, where its value does.
    pub keys: Option<Vec<String>>,
    pub is_owned_whole: bool,
}

impl Recorded {
    pub fn of<'a>(field_sets: impl Iterator<Item = &'a Value>) -> Self {
        let mut recorded = Self::default();
        field_sets.for_each(|set| recorded.add(set));
        recorded
    }

    fn add(&mut self, set: &Value) {
        self.is_owned_whole |= json::is_zero(set);
        for (member, below) in set.as_object().into_iter().flatten() {
            if let Some(name) = member.strip_prefix("f:") {
                self.fields.entry(name.to_owned()).or_default().add(below);
            } else if member != "." {
                self.keys = self.keys.take().or_else(|| keys_in(member));
                self.element.get_or_insert_default().add(below);
            }
        }
    }
}

fn keys_in(member: &str) -> Option<Vec<String>> {
    match member.split_once(':')? {
        ("k", keys) => {
            Some(serde_json::from_str::<Value>(keys).ok()?.as_object()?.keys().cloned().collect())
        }
        ("v", _) => Some(Vec::new()),
        _ => None,
    }
}
