//! Groups equal things and counts them, so that a page says each only once.

use std::collections::HashMap;
use std::hash::Hash;

use crate::report::Group;
use crate::words;

/// Collects the items with equal keys, in the order in which each key first appears.
pub fn group_by<T, K: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    key_of: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut index_of_key = HashMap::new();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        let index = *index_of_key.entry(key_of(&item)).or_insert(groups.len());
        if index == groups.len() {
            groups.push(Vec::new());
        }
        groups[index].push(item);
    }
    groups
}

/// Counts groups by their kind, as in `1 RKEControlPlane and 2 MachinePools`.
pub fn count_by_kind(groups: &[&Group]) -> String {
    let mut counts = Vec::new();
    for same_kind in group_by(groups, |group| &group.kind) {
        counts.push(words::count(same_kind.len(), &same_kind[0].kind));
    }
    words::list_up_to(counts, usize::MAX)
}

/// Gives `2 of 3 Machines`, and never `0 of 0`.
pub fn machines_out_of(part: usize, total: usize) -> String {
    if total == 0 {
        return words::count(part, "Machine");
    }
    format!("{part} of {}", words::count(total, "Machine"))
}

/// Lists the Machines' names, unless they are all of the `total` that there are.
pub fn machine_names(names: &[&str], total: usize) -> String {
    if names.len() != total || total < 2 {
        return words::list(names);
    }
    if total == 2 { "Both Machines".to_owned() } else { format!("All {total} Machines") }
}
