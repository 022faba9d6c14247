//! A name that no Cluster has.

use anyhow::anyhow;

use crate::model::Fleet;
use crate::store::{Scope, Store};
use crate::words;

pub fn is_unknown(store: &Store, scope: &Scope) -> bool {
    scope.cluster.is_some() && Fleet::new(store, &Scope { selector: None, ..scope.clone() }).ids().next().is_none()
}

/// `known` has the namespace and name of each Cluster that could be seen.
pub fn unknown_cluster(scope: &Scope, mut known: Vec<(String, String)>) -> anyhow::Error {
    let wanted = scope.cluster.as_deref().unwrap_or_default();
    let distance = |name: &str| strsim::damerau_levenshtein(&wanted.to_lowercase(), name);
    known.sort_by_cached_key(|(namespace, name)| (distance(name), !scope.has_namespace(namespace)));
    let title = |(namespace, name): &(String, String)| match scope.has_namespace(namespace) {
        true => name.clone(),
        false => format!("{name} (-n {namespace})"),
    };
    let is_near = |(_, name): &&(String, String)| {
        distance(name) <= 2.max(wanted.len() / 4) || name.contains(wanted) || wanted.contains(name)
    };
    let near: Vec<String> = known.iter().filter(is_near).take(3).map(title).collect();
    let hint = match (known.as_slice(), near.as_slice()) {
        ([], _) => String::new(),
        (_, []) => {
            format!("; there {} {}", words::agree(known.len(), "is", "are"), words::list(known.iter().map(title)))
        }
        _ => format!("; did you mean {}?", near.join(" or ")),
    };
    let place =
        scope.namespaces.as_ref().map(|names| format!(" in namespace {}", words::list(names))).unwrap_or_default();
    anyhow!("no Cluster \"{wanted}\"{place}{hint}")
}

/// The few of `known` whose names `typed` may be a slip for, or a part of. The nearest comes first.
pub fn near<T>(typed: &str, known: impl IntoIterator<Item = T>, name: impl Fn(&T) -> &str) -> Vec<T> {
    const MOST: usize = 3;
    let typed = typed.to_lowercase();
    let distance = |it: &T| strsim::damerau_levenshtein(&typed, name(it));
    let is_near =
        |it: &T| distance(it) <= 2.max(typed.len() / 4) || name(it).contains(&typed) || typed.contains(name(it));
    let mut near: Vec<T> = known.into_iter().filter(is_near).collect();
    near.sort_by_cached_key(distance);
    near.truncate(MOST);
    near
}
