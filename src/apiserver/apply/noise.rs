//! Differences between a manifest and the stored object that applying would not keep.

use jiff::SignedDuration;
use serde_json::Value;

use super::ownership::FieldOwnership;
use crate::class::Class;
use crate::schema::kinds::{self, Api};
use crate::schema::{providers, units};
use crate::store::Object;
use crate::tree::diff::{Difference, Op};
use crate::tree::json;
use crate::tree::path::{Finder, Path};

/// A field whose name holds one of these is a duration. The first fits `timeout` and `Timeout`.
const DURATION_NAMES: [&str; 3] = ["imeout", "ttl", "Period"];
/// In these fields `{}` is not the same as no value.
const KEPT_WHEN_EMPTY: [&str; 10] = [
    "controlPlane",
    "taints",
    "valueFrom",
    "local",
    "patches",
    "ntp",
    "diskSetup",
    "ignition",
    "initConfiguration",
    "joinConfiguration",
];
/// v1beta1 does not store these fields when they are false.
const DROPPED_WHEN_FALSE: [&str; 4] = ["append", "readOnly", "strict", "paused"];

pub struct NoiseFilter<'a> {
    live: &'a Object,
    ownership: &'a FieldOwnership<'a>,
    /// What the applier wrote before.
    applied_before: Vec<Finder<'a>>,
    /// Whether the object is a Cluster whose class has filled in the defaults of its variables.
    has_class: bool,
}

impl<'a> NoiseFilter<'a> {
    pub fn new(live: &'a Object, ownership: &'a FieldOwnership<'a>, class: Option<&Class>) -> Self {
        let applied_before = ownership.own.iter().flatten().map(Finder::new).collect();
        Self { live, ownership, applied_before, has_class: class.is_some() }
    }

    /// The differences that the server would keep.
    pub fn edits(&self, mut differences: Vec<Difference>) -> Vec<Difference> {
        differences.retain(|difference| !self.is_noise(difference));
        differences
    }

    pub fn was_applied_before(&self, path: &Path, value: &Value) -> bool {
        self.applied_before.iter().any(|part| part.find(path) == Some(value))
    }

    fn is_noise(&self, difference: &Difference) -> bool {
        if self.has_class && difference.path.has_field("variables") {
            // The order of the variables means nothing, though an order within a value does.
            return difference.op == Op::Reorder && !difference.path.has_field("value");
        }
        self.is_respelling(difference) || self.is_defaulted_again(difference)
    }

    /// Whether both sides spell the same value, so that the server's round trip evens them out.
    fn is_respelling(&self, difference: &Difference) -> bool {
        let path = &difference.path;
        match (&difference.from, &difference.to) {
            (Some(from), Some(to)) => is_same_duration(path, from, to),
            (Some(value), None) | (None, Some(value)) => self.is_same_as_absent(path, value),
            (None, None) => false,
        }
    }

    fn is_same_as_absent(&self, path: &Path, value: &Value) -> bool {
        let field = path.last_field().unwrap_or_default();
        if *value == json::object() {
            return !KEPT_WHEN_EMPTY.contains(&field)
                && !providers::empty_differs_from_absent(&self.live.kind, path);
        }
        *value == false
            && self.live.api() == Some(Api::V1beta1)
            && DROPPED_WHEN_FALSE.contains(&field)
    }

    /// A field that nobody wrote is a webhook's default, and comes back when the list around it is
    /// replaced.
    fn is_defaulted_again(&self, difference: &Difference) -> bool {
        if difference.op != Op::Remove {
            return false;
        }
        let (kind, path) = (&self.live.kind, &difference.path);
        if *kind == kinds::CLUSTER_CLASS {
            return path.last_field() == Some("namespace") || self.was_never_applied(path);
        }
        // A variable's default belongs to whoever happened to write the Cluster when it was filled
        // in, so another owner proves nothing.
        if *kind == kinds::CLUSTER {
            return self.was_never_applied(path);
        }
        if kind.is_upstream() || !self.was_never_applied(path) {
            return false;
        }
        !self.ownership.others.iter().any(|(entry, _)| entry.owns(path))
    }

    /// False where nothing is known of what the applier wrote.
    fn was_never_applied(&self, path: &Path) -> bool {
        !self.applied_before.is_empty()
            && self.applied_before.iter().all(|part| part.find(path).is_none())
    }
}

fn is_same_duration(path: &Path, from: &Value, to: &Value) -> bool {
    let Some(field) = path.last_field() else { return false };
    if !DURATION_NAMES.iter().any(|name| field.contains(name)) {
        return false;
    }
    let from = duration(from);
    from.is_some() && from == duration(to)
}

fn duration(value: &Value) -> Option<SignedDuration> {
    let text = value.as_str()?;
    if !text.ends_with(['s', 'm', 'h']) {
        return None;
    }
    units::parse_duration(text)
}
