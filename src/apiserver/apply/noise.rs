//! Differences between a manifest and the stored object that applying would not keep.

use serde_json::Value;

use super::ownership::Ownership;
use crate::schema::kinds::{self, Api, GroupKind};
use crate::schema::{providers, units};
use crate::tree::diff::{Difference, Op};
use crate::tree::json;
use crate::tree::path::Finder;

/// The same value in other words, which the server's own round trip would even out.
pub fn is_respelling(difference: &Difference, kind: &GroupKind, api: Option<Api>) -> bool {
    let duration = |value: &Value| {
        value
            .as_str()
            .filter(|text| text.ends_with(['s', 'm', 'h']))
            .and_then(units::parse_duration)
    };
    let is_duration = difference
        .path
        .last_field()
        .is_some_and(|name| ["imeout", "ttl", "Period"].iter().any(|word| name.contains(word)));
    match (&difference.from, &difference.to) {
        (Some(from), Some(to)) => {
            is_duration && duration(from).is_some() && duration(from) == duration(to)
        }
        (Some(lone), None) | (None, Some(lone)) => {
            let counts = matches!(
                difference.path.last_field(),
                Some(
                    "controlPlane"
                        | "taints"
                        | "valueFrom"
                        | "local"
                        | "patches"
                        | "ntp"
                        | "diskSetup"
                        | "ignition"
                        | "initConfiguration"
                        | "joinConfiguration"
                )
            );
            let is_dropped_flag = api == Some(Api::V1beta1)
                && *lone == false
                && matches!(
                    difference.path.last_field(),
                    Some("append" | "readOnly" | "strict" | "paused")
                );
            let counts = counts || providers::tells_empty_from_absent(kind, &difference.path);
            *lone == json::object() && !counts || is_dropped_flag
        }
        (None, None) => false,
    }
}

/// A field that nobody wrote is a webhook's default, and comes back when the list around it is
/// replaced. `own` finds what the applier wrote before.
pub fn is_defaulted_again(
    difference: &Difference,
    kind: &GroupKind,
    ownership: &Ownership,
    own: &[Finder],
) -> bool {
    let was_not_written =
        || !own.is_empty() && own.iter().all(|part| part.find(&difference.path).is_none());
    let is_anothers = || ownership.others.iter().any(|(entry, _)| entry.owns(&difference.path));
    if difference.op != Op::Remove {
        return false;
    }
    if *kind == kinds::CLUSTER_CLASS {
        return difference.path.last_field() == Some("namespace") || was_not_written();
    }
    // A variable's default belongs to whoever happened to write the Cluster when it was filled in.
    if *kind == kinds::CLUSTER {
        return was_not_written();
    }
    !kind.is_upstream() && was_not_written() && !is_anothers()
}
