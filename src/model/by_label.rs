//! Finds what a selector matches without a look at every object.

use std::collections::{BTreeSet, HashMap};

use crate::schema::selector::{Labels, Selector};

pub struct ByLabel<'a, T> {
    items: Vec<(&'a Labels, T)>,
    /// The positions of the items that have each label, by its key and then its value.
    positions: HashMap<&'a str, HashMap<&'a str, Vec<usize>>>,
}

impl<'a, T: Copy> ByLabel<'a, T> {
    pub fn new(items: impl Iterator<Item = (&'a Labels, T)>) -> Self {
        let (items, mut positions) =
            (Vec::from_iter(items), HashMap::<_, HashMap<_, Vec<_>>>::new());
        for (at, (labels, _)) in items.iter().enumerate() {
            labels.iter().for_each(|(key, value)| {
                positions
                    .entry(key.as_str())
                    .or_default()
                    .entry(value.as_str())
                    .or_default()
                    .push(at)
            });
        }
        Self { items, positions }
    }

    /// In the order in which they were given. Only those with the selector's rarest label are
    /// tried.
    pub fn matching(&self, selector: &Selector) -> Vec<T> {
        let having = |(key, values): (&str, &[String])| -> Vec<&[usize]> {
            values
                .iter()
                .filter_map(|value| Some(self.positions.get(key)?.get(value.as_str())?.as_slice()))
                .collect()
        };
        let rarest = selector
            .required_labels()
            .map(having)
            .min_by_key(|lists| lists.iter().map(|it| it.len()).sum::<usize>());
        let candidates: BTreeSet<usize> = match rarest {
            Some(lists) => lists.into_iter().flatten().copied().collect(),
            None => (0..self.items.len()).collect(),
        };
        let items = candidates.into_iter().map(|at| &self.items[at]);
        items.filter(|(labels, _)| selector.matches(labels)).map(|(_, item)| *item).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_a_look_at_every_object_would() {
        let labels = |pool: &str, zone: &str| {
            Labels::from(
                [("pool", pool), ("zone", zone)].map(|(key, value)| (key.into(), value.into())),
            )
        };
        let all =
            [labels("b", "1"), labels("a", "1"), Labels::new(), labels("a", "2"), labels("c", "2")];
        let index = ByLabel::new(all.iter().zip(0..));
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
            let selector: Selector = text.parse().unwrap();
            let expected: Vec<usize> =
                (0..all.len()).filter(|at| selector.matches(&all[*at])).collect();
            assert_eq!(index.matching(&selector), expected, "{text}");
        }
    }
}
