//! Names that match nothing.

use std::fmt;

use crate::model::Fleet;
use crate::store::{Scope, Store};

/// The scope names a Cluster that is not there, so the name may be of something else.
#[derive(Debug)]
pub struct NoSuchCluster;

impl fmt::Display for NoSuchCluster {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the Cluster does not exist")
    }
}

impl std::error::Error for NoSuchCluster {}

pub fn check(store: &Store, scope: &Scope) -> Result<(), NoSuchCluster> {
    let is_known =
        || Fleet::new(store, &Scope { selector: None, ..scope.clone() }).ids().next().is_some();
    if scope.cluster.is_none() || is_known() { Ok(()) } else { Err(NoSuchCluster) }
}

/// The few of `known` whose names `typed` may be a slip for, or a part of. The nearest comes first.
pub fn near<T>(
    typed: &str,
    known: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> &str,
) -> Vec<T> {
    const MOST: usize = 3;
    let typed = typed.to_lowercase();
    let distance = |it: &T| strsim::damerau_levenshtein(&typed, name(it));
    let is_near = |it: &T| {
        distance(it) <= 2.max(typed.len() / 4)
            || name(it).contains(&typed)
            || typed.contains(name(it))
    };
    let mut near: Vec<T> = known.into_iter().filter(is_near).collect();
    near.sort_by_cached_key(distance);
    near.truncate(MOST);
    near
}
