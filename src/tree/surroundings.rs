//! What stood beside a changed value, which can say more about it than its path does.

use std::sync::Arc;

use serde_json::{Map, Value};

pub type Fields = Map<String, Value>;

/// The keywords of a schema that describe the parts of the `default` beside them.
const SUBSCHEMAS: [&str; 3] = ["properties", "additionalProperties", "items"];

#[derive(Clone, Copy, Debug)]
pub enum Side {
    Old,
    New,
}

/// The old and the new fields of an object, with null for each list and object but the parts of a
/// schema. All differences below it share one.
#[derive(Clone, Debug)]
pub struct Outline(Arc<[Fields; 2]>);

#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// For each of the path's last steps, the object that it leads out of. None for a list.
    pub(super) outlines: Vec<Option<Outline>>,
    /// The two values are the keys of a list's elements, and not the elements.
    pub lists_keys: bool,
}

impl Outline {
    pub(super) fn of(old: &Fields, new: &Fields) -> Self {
        let outline = |fields: &Fields| {
            let mut outline = Fields::new();
            for (name, field) in fields {
                let is_flat = !field.is_array() && !field.is_object();
                let is_kept =
                    is_flat || fields.contains_key("type") && SUBSCHEMAS.contains(&&**name);
                outline.insert(name.clone(), if is_kept { field.clone() } else { Value::Null });
            }
            outline
        };
        // An object that appears or goes has only one set of fields to judge by.
        let sides =
            [if old.is_empty() { new } else { old }, if new.is_empty() { old } else { new }];
        Self(Arc::new(sides.map(outline)))
    }
}

impl Surroundings {
    /// The fields among which a step was taken. Steps count back from 0 for the last, so a path may
    /// gain a prefix.
    pub fn siblings(&self, side: Side, steps_back: usize) -> Option<&Fields> {
        let Outline(sides) = self.outlines.iter().nth_back(steps_back)?.as_ref()?;
        Some(&sides[side as usize])
    }
}
