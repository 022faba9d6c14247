//! How a server merges each part of an object, and what its CRD says of unknown and defaulted
//! fields.

use serde_json::Value;

use super::recorded::RecordedMerging;
use crate::schema::kinds::{self, Api, GroupKind};
use crate::schema::{merging, openapi};
use crate::tree::budget::Budget;
use crate::tree::json;
use crate::tree::path::{Path, Step};

/// One place in an object.
#[derive(Clone)]
pub struct MergeShape<'a> {
    /// Its part of the CRD's schema, where that could be read and describes it.
    schema: Option<&'a Value>,
    /// Its part of the managers' field sets, which spell out the keys of a keyed list.
    recorded: Option<&'a RecordedMerging>,
    /// The API version. Only Cluster API's own kinds have one here.
    api: Option<Api>,
    path: Path,
}

pub enum MergeStrategy {
    Whole,
    ByField,
    /// By these fields of each element; with none, by the elements themselves.
    ByKey(Vec<String>),
}

impl<'a> MergeShape<'a> {
    pub fn root(
        kind: &GroupKind,
        api_version: &str,
        crd: Option<&'a Value>,
        recorded: &'a RecordedMerging,
    ) -> Self {
        let versions = crd.map_or(&[][..], |crd| json::items(crd, "spec.versions"));
        let version =
            versions.iter().find(|version| version["name"] == kinds::version_of(api_version));
        let schema = version.and_then(|version| json::get(version, "schema.openAPIV3Schema"));
        let api = if kind.is_upstream() { Api::of(api_version) } else { None };
        Self { schema, recorded: Some(recorded), api, path: Path::default() }
    }

    pub fn field(&self, name: &str) -> Self {
        let schema = self.schema.and_then(|schema| openapi::field_schema(schema, name));
        self.below(
            self.path.entry(name),
            schema,
            self.recorded.and_then(|recorded| recorded.fields.get(name)),
        )
    }

    pub fn element(&self) -> Self {
        let recorded = self.recorded.and_then(|recorded| recorded.element.as_deref());
        self.below(Step::Index(0), self.schema.and_then(|schema| schema.get("items")), recorded)
    }

    fn below(
        &self,
        step: Step,
        schema: Option<&'a Value>,
        recorded: Option<&'a RecordedMerging>,
    ) -> Self {
        Self { schema, recorded, api: self.api, path: Path([&self.path.0[..], &[step]].concat()) }
    }

    /// An object here that loses its last field becomes null, and is then defaulted.
    pub fn is_variable_value(&self) -> bool {
        self.path.is_under("spec.topology")
            && self.path.last_field() == Some("value")
            && self.path.has_field("variables")
    }

    pub fn merge(&self, value: &Value) -> MergeStrategy {
        let is_atomic = match self.schema {
            Some(schema) => schema["x-kubernetes-map-type"] == "atomic",
            None => self.api.is_some_and(|api| merging::is_atomic_object(&self.path, api)),
        };
        match value {
            Value::Object(_) if !is_atomic => MergeStrategy::ByField,
            Value::Array(_) => self.list_keys().map_or(MergeStrategy::Whole, MergeStrategy::ByKey),
            _ => MergeStrategy::Whole,
        }
    }

    /// The fields by which a list here is merged. None for a list that is replaced whole.
    fn list_keys(&self) -> Option<Vec<String>> {
        if let Some(schema) = self.schema {
            if !matches!(schema["x-kubernetes-list-type"].as_str(), Some("map" | "set")) {
                return None;
            }
            let keys = json::items(schema, "x-kubernetes-list-map-keys");
            return Some(keys.iter().filter_map(Value::as_str).map(str::to_owned).collect());
        }
        if let Some(recorded) = self.recorded {
            if recorded.keys.is_some() {
                return recorded.keys.clone();
            }
            if recorded.is_owned_whole {
                return None;
            }
        }
        let keys = merging::merge_keys(&self.path, self.api?)?;
        Some(keys.iter().map(|key| (*key).to_owned()).collect())
    }

    /// Whether the server refuses a null here. Without the CRD, that is known only of Cluster API's
    /// own kinds, outside the places that take any JSON.
    pub fn refuses_null(&self) -> bool {
        if let Some(schema) = self.schema {
            return schema.get("type").is_some() && schema["nullable"] != true;
        }
        let may_be_null = self.path.has_field("variables")
            || self.path.has_field("patches")
            || self.path.has_field("creationTimestamp");
        self.api.is_some() && !may_be_null
    }

    pub fn has_schema(&self) -> bool {
        self.schema.is_some()
    }

    /// Drops the fields of the object's `spec` that the CRD does not have, as the server does. Each
    /// is listed with the fields that the CRD has in its place.
    pub fn prune(&self, object: &mut Value, unknown: &mut Vec<(Path, Vec<&'a str>)>) {
        let (Some(schema), Some(spec)) = (self.field("spec").schema, object.get_mut("spec")) else {
            return;
        };
        for field in openapi::prune(schema, spec, &mut Path::dotted("spec")) {
            unknown.push((field.path, field.known));
        }
    }

    /// Prunes and defaults a whole object, as the server does whenever it reads or stores one.
    pub fn normalize(&self, object: &mut Value) {
        self.prune(object, &mut Vec::new());
        if let Some(spec) = object.get_mut("spec") {
            self.field("spec").fill_defaults(spec);
        }
    }

    pub fn fill_defaults(&self, value: &mut Value) {
        if let Some(schema) = self.schema {
            // No server could store an object whose defaults are over the budget.
            openapi::fill_defaults(schema, value, &Budget::default()).ok();
        }
    }
}
