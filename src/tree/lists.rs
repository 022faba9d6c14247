//! What identifies the elements of a list for a reader.

use std::collections::HashMap;

use serde_json::Value;

use super::opaque;
pub use super::path::steps::holds_flags;
use super::path::steps::{Path, Step, can_spell};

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
    let is_name = |value: &Value| match value.as_str() {
        None | Some("") => false,
        Some(text) if lists_workers => opaque::of(text).is_none(),
        Some(text) => can_spell(text),
    };
    candidates.iter().copied().find(|key| elements.clone().all(|element| is_name(&element[*key])))
}

/// Each element's name under `key`. A repeated name is numbered from its second use.
pub fn element_names(list: &[Value], key: &str) -> Vec<String> {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    let mut names = Vec::with_capacity(list.len());
    for element in list {
        let name = element[key].as_str().unwrap_or_default();
        let count = uses.entry(name).or_default();
        *count += 1;
        names.push(if *count == 1 { name.to_owned() } else { format!("{name}#{count}") });
    }
    names
}

/// The name itself, without the number that [`element_names`] gives a repeated one.
pub fn unnumbered(name: &str) -> &str {
    match name.rsplit_once('#') {
        Some((bare, count)) if count.parse::<usize>().is_ok() => bare,
        _ => name,
    }
}

/// The step to each element of the list at `path`.
pub fn steps(path: &Path, list: &[Value]) -> Vec<Step> {
    match natural_key(path, list.iter()) {
        Some(key) => element_names(list, key).into_iter().map(Step::Key).collect(),
        None => (0..list.len()).map(Step::Index).collect(),
    }
}
