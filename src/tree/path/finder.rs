//! Finds the value that a path names.

use std::cell::RefCell;
use std::collections::HashMap;

use serde_json::Value;

use super::steps::{Path, Step};
use crate::tree::lists;

/// Follows many paths into one value, and names the elements of each list only once.
pub struct Finder<'a> {
    root: &'a Value,
    elements: RefCell<HashMap<Path, HashMap<Step, &'a Value>>>,
}

impl<'a> Finder<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self { root, elements: RefCell::default() }
    }

    pub fn find(&self, path: &Path) -> Option<&'a Value> {
        let mut value = self.root;
        for (depth, step) in path.0.iter().enumerate() {
            value = match (value, step) {
                (Value::Array(list), Step::Index(at)) => list.get(*at)?,
                (Value::Array(list), Step::Key(_)) => self.element(&path.0[..depth], list, step)?,
                _ => value.get(step.name()?)?,
            };
        }
        Some(value)
    }

    /// The element that `step` names in `list`, which stands at `place`.
    fn element(&self, place: &[Step], list: &'a [Value], step: &Step) -> Option<&'a Value> {
        let mut elements = self.elements.borrow_mut();
        let by_step = elements
            .entry(Path(place.to_vec()))
            .or_insert_with_key(|place| lists::steps(place, list).into_iter().zip(list).collect());
        by_step.get(step).copied()
    }
}
