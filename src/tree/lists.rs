//! What identifies the elements of a list for a reader.

use std::collections::HashMap;

use serde_json::Value;

use super::opaque;
use super::path::{self, Path, Step};

/// Command-line flags: a map in v1beta1, a list of names and values in v1beta2.
pub fn holds_flags(field: &str) -> bool {
    matches!(field, "extraArgs" | "kubeletExtraArgs")
}

/// The field by which a person would name the elements of the list at `path`, if all of them have
/// it.
pub fn natural_key<'a>(
    path: &Path,
    elements: impl Iterator<Item = &'a Value> + Clone,
) -> Option<&'static str> {
    let candidates: &[&str] = match path.last_field() {
        Some("files") => &["path"],
        Some("taints") => &["key"],
        Some("partitions" | "filesystems") => &["device"],
        _ => &["name", "conditionType", "class"],
    };
    // Rules find a group of workers by its name in a path, however odd the name is.
    let lists_workers = matches!(path.last_field(), Some("machineDeployments" | "machinePools"));
    let can_name =
        |text: &str| if lists_workers { opaque::of(text).is_none() } else { path::can_spell(text) };
    let readable =
        |key: &Value| key.as_str().is_some_and(|text| !text.is_empty() && can_name(text));
    candidates
        .iter()
        .copied()
        .find(|key| elements.clone().all(|element| element.get(key).is_some_and(readable)))
}

/// Each element's name under `key`. A repeated name is numbered from its second use.
pub fn element_names(list: &[Value], key: &str) -> Vec<String> {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    list.iter()
        .map(|element| {
            let name = element[key].as_str().unwrap_or_default();
            let count = uses.entry(name).and_modify(|count| *count += 1).or_insert(1);
            if *count == 1 { name.to_owned() } else { format!("{name}#{count}") }
        })
        .collect()
}

/// The name itself, without the number that [`element_names`] gives a repeated one.
pub fn unnumbered(name: &str) -> &str {
    name.rsplit_once('#')
        .filter(|(_, count)| count.parse::<usize>().is_ok())
        .map_or(name, |(name, _)| name)
}

/// The step to each element of the list at `path`.
pub fn steps(path: &Path, list: &[Value]) -> Vec<Step> {
    match natural_key(path, list.iter()) {
        Some(key) => element_names(list, key).into_iter().map(Step::Key).collect(),
        None => (0..list.len()).map(Step::Index).collect(),
    }
}
