//! Who applies a manifest, and so which of the fields that it leaves out go.

use serde_json::Value;

use super::merge;
use super::shape::Shape;
use crate::model::managers::Entry;
use crate::schema::kinds::{Api, GroupKind};
use crate::schema::{convert, keys};
use crate::tree::json;

const CLIENT_SIDE: &str = "kubectl-client-side-apply";

pub enum Applier {
    ServerSide {
        name: String,
        previous: Option<Value>,
        others: Vec<Value>,
    },
    ClientSide {
        name: String,
        previous: Option<Value>,
    },
    /// The object has neither `managedFields` nor the last-applied annotation.
    Unknown,
}

pub struct Evidence<'a> {
    pub kind: &'a GroupKind,
    pub stored: &'a Value,
    pub entries: &'a [Entry],
    /// The layout that the manifest is in.
    pub api: Option<Api>,
}

impl Evidence<'_> {
    /// What the entry owns, in the manifest's layout. Its own paths are in the layout that it wrote with.
    pub fn owned_by(&self, entry: &Entry) -> Value {
        let mut live = self.stored.clone();
        Api::of(&entry.api_version).into_iter().for_each(|api| convert::object(self.kind, &mut live, api, None));
        let mut part = merge::owned_part(&live, &entry.fields);
        json::set(&mut part, "apiVersion", live["apiVersion"].take());
        self.in_layout(part)
    }

    fn in_layout(&self, mut object: Value) -> Value {
        self.api.into_iter().for_each(|api| convert::object(self.kind, &mut object, api, None));
        super::applied_part(&object)
    }

    pub fn applier(&self, manifest: &Value, requested: Option<&str>) -> Applier {
        let annotation = self.stored["metadata"]["annotations"][keys::LAST_APPLIED].as_str();
        let last_applied =
            annotation.and_then(|text| serde_json::from_str(text).ok()).map(|object| self.in_layout(object));
        let parts: Vec<(&Entry, Value)> = self.entries.iter().map(|entry| (entry, self.owned_by(entry))).collect();
        let writes_annotation = |entry: &Entry| {
            entry.fields["f:metadata"]["f:annotations"].get(format!("f:{}", keys::LAST_APPLIED)).is_some()
        };
        // Other tools write single fields, and do not apply whole manifests.
        let applies = |entry: &Entry| {
            let is_tool =
                entry.is_apply() || entry.manager == "helm" || writes_annotation(entry) || entry.manager == CLIENT_SIDE;
            is_tool && !entry.manager.starts_with("capi-") && entry.writes_spec()
        };
        let candidates =
            parts.iter().filter(|(entry, _)| requested.map_or(applies(entry), |requested| requested == entry.manager));
        let best = candidates.max_by_key(|(entry, part)| (shared_fields(part, manifest), entry.is_apply(), entry.time));

        if let Some((entry, part)) = best.filter(|(entry, _)| !entry.is_apply()) {
            let previous = if entry.manager == "helm" { part.clone() } else { last_applied.unwrap_or(part.clone()) };
            return Applier::ClientSide { name: entry.manager.clone(), previous: Some(previous) };
        }
        let is_recorded = last_applied.is_some() || !self.entries.is_empty();
        if best.is_none() && requested.map_or(is_recorded, |requested| requested == CLIENT_SIDE) {
            return Applier::ClientSide { name: CLIENT_SIDE.to_owned(), previous: last_applied };
        }
        if self.entries.is_empty() {
            return Applier::Unknown;
        }
        let is_other = |(entry, _): &&(&Entry, Value)| best.is_none_or(|(own, _)| !std::ptr::eq(*own, *entry));
        Applier::ServerSide {
            name: best.map(|(entry, _)| entry.manager.as_str()).or(requested).unwrap_or_default().to_owned(),
            previous: best.map(|(_, part)| part.clone()),
            others: parts.iter().filter(is_other).map(|(_, part)| part.clone()).collect(),
        }
    }
}

fn shared_fields(part: &Value, manifest: &Value) -> usize {
    match part.as_object() {
        Some(fields) => fields.iter().filter_map(|(name, field)| Some(shared_fields(field, manifest.get(name)?))).sum(),
        None => 1,
    }
}

impl Applier {
    /// The applied part of the object once `wanted` is applied to `present`.
    pub fn merge(&self, shape: &Shape, present: &Value, wanted: &Value) -> Value {
        let (live, manifest) = (Some(present), Some(wanted));
        let merged = match self {
            Self::ServerSide { others, .. } => {
                merge::server_side(shape, live, manifest, self.previous(), &Vec::from_iter(others))
            }
            Self::ClientSide { .. } | Self::Unknown => merge::client_side(live, manifest, self.previous()),
        };
        merged.unwrap_or_default()
    }

    pub fn assumption(&self) -> String {
        match self {
            Self::ServerSide { name, .. } => format!("Applied server-side as {name}, with conflicts forced; --field-manager names another applier."),
            Self::ClientSide { name, .. } => format!("Applied client-side as {name}; --field-manager names another applier."),
            Self::Unknown => {
                "Some objects do not record who owns their fields, so a field that a manifest leaves out is not predicted; export with --show-managed-fields.".to_owned()
            }
        }
    }

    pub fn name(&self) -> Option<&str> {
        match self {
            Self::ServerSide { name, .. } | Self::ClientSide { name, .. } => Some(name),
            Self::Unknown => None,
        }
    }

    pub fn previous(&self) -> Option<&Value> {
        match self {
            Self::ServerSide { previous, .. } | Self::ClientSide { previous, .. } => previous.as_ref(),
            Self::Unknown => None,
        }
    }
}
