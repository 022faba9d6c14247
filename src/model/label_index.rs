//! An index by label, which finds what a selector matches without trying it on every object.

use std::collections::{BTreeSet, HashMap};

use crate::schema::selector::{LabelSelector, Labels};

pub struct LabelIndex<'a, T> {
    items: Vec<(&'a Labels, T)>,
    /// The positions of the items that have each label, by its key and then its value.
    positions: HashMap<&'a str, HashMap<&'a str, Vec<usize>>>,
}

impl<'a, T: Copy> LabelIndex<'a, T> {
    pub fn new() -> Self {
        Self { items: Vec::new(), positions: HashMap::new() }
    }

    pub fn insert(&mut self, labels: &'a Labels, item: T) {
        for (key, value) in labels {
            let by_value = self.positions.entry(key.as_str()).or_default();
            by_value.entry(value.as_str()).or_default().push(self.items.len());
        }
        self.items.push((labels, item));
    }

    /// Returns the items that `selector` matches, in the order in which they were inserted.
    pub fn matching(&self, selector: &LabelSelector) -> Vec<T> {
        let mut matching = Vec::new();
        for position in self.candidates(selector) {
            let (labels, item) = self.items[position];
            if selector.matches(labels) {
                matching.push(item);
            }
        }
        matching
    }

    /// Only the items that have the rarest of the selector's required labels need to be tried.
    fn candidates(&self, selector: &LabelSelector) -> BTreeSet<usize> {
        let rarest = selector.required_labels().min_by_key(|(key, values)| {
            values.iter().map(|value| self.with_label(key, value).len()).sum::<usize>()
        });
        let Some((key, values)) = rarest else { return (0..self.items.len()).collect() };
        values.iter().flat_map(|value| self.with_label(key, value)).copied().collect()
    }

    fn with_label(&self, key: &str, value: &str) -> &[usize] {
        let Some(by_value) = self.positions.get(key) else { return &[] };
        by_value.get(value).map_or(&[], Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(pool: &str, zone: &str) -> Labels {
        Labels::from([("pool".into(), pool.into()), ("zone".into(), zone.into())])
    }

    #[test]
    fn the_index_finds_what_trying_every_object_would() {
        let all =
            [labels("b", "1"), labels("a", "1"), Labels::new(), labels("a", "2"), labels("c", "2")];
        let mut index = LabelIndex::new();
        for (position, labels) in all.iter().enumerate() {
            index.insert(labels, position);
        }
        for text in [
            "",
            "pool=a",
            "pool=a,zone=2",
            "pool in (a,b,a)",
            "pool=d",
            "zone",
            "!zone",
            "zone=1,pool!=a",
        ] {
            let selector: LabelSelector = text.parse().unwrap();
            let expected: Vec<usize> =
                (0..all.len()).filter(|position| selector.matches(&all[*position])).collect();
            assert_eq!(index.matching(&selector), expected, "{text}");
        }
    }
}
