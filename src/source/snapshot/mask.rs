//! Replaces the secrets of an object so that equal ones stay equal, and none can be guessed back.

use std::collections::HashSet;

use ring::hmac;
use serde_json::Value;

use crate::schema::kinds;
use crate::schema::secrets::{self, Place, Sensitivity};
use crate::store::{Nameless, Store};
use crate::tree::surroundings::Fields;
use crate::tree::{json, opaque};

const MANAGED_FIELDS: &str = "metadata.managedFields";

/// Holds a random key that is never written anywhere, so a guess cannot be checked against a
/// digest.
pub struct Masker(hmac::Key);

impl Masker {
    pub fn new() -> anyhow::Result<Self> {
        let key = hmac::Key::generate(hmac::HMAC_SHA256, &ring::rand::SystemRandom::new());
        key.map(Self)
            .map_err(|_| anyhow::anyhow!("the system gave no random numbers to mask secrets with"))
    }

    /// `rendered` are further values to mask: those that a ClusterClass has made of a secret.
    pub fn store(&self, store: &Store, rendered: &HashSet<Value>) -> Store {
        let mut masked = store.emptied();
        for object in store.all() {
            let Ok(value @ Value::Object(_)) = object.value() else {
                masked.nameless.push(Nameless {
                    kind: Some(object.kind.clone()),
                    fault: "it is not valid JSON".to_owned(),
                });
                continue;
            };
            // These two are what it is rendered from, and a later manifest of either has to
            // compare.
            let rendered = Some(rendered)
                .filter(|_| ![kinds::CLUSTER, kinds::CLUSTER_CLASS].contains(&object.kind));
            let mut value =
                Masking { rendered, ..Masking::new(self, Sensitivity::of(&object.kind)) }
                    .object(value);
            // A list or a flag may have given these, and the copy has to stand alone.
            json::set(&mut value, "apiVersion", object.api_version.as_str());
            json::set(&mut value, "kind", &*object.kind.kind);
            json::set(&mut value, "metadata.namespace", object.namespace.as_str());
            masked.insert(object.with(&value));
        }
        masked
    }

    /// What is masked or encrypted already stays as it is.
    fn digest(&self, secret: &Value) -> String {
        match secret.as_str() {
            Some(text) if opaque::of(text).is_some() => text.to_owned(),
            _ => opaque::masked(hmac::sign(&self.0, secret.to_string().as_bytes()).as_ref()),
        }
    }
}

/// The masking of one object.
struct Masking<'a> {
    masker: &'a Masker,
    sensitivity: Sensitivity,
    /// The scalars that were replaced so far.
    replaced: HashSet<Value>,
    rendered: Option<&'a HashSet<Value>>,
}

impl<'a> Masking<'a> {
    fn new(masker: &'a Masker, sensitivity: Sensitivity) -> Self {
        Self { masker, sensitivity, replaced: HashSet::new(), rendered: None }
    }

    fn object(&mut self, object: Value) -> Value {
        self.document(Place::root(self.sensitivity), object)
    }

    fn document(&mut self, root: Place, mut document: Value) -> Value {
        let mut managers = json::take(&mut document, MANAGED_FIELDS);
        let mut masked = self.value(root, &document);
        for entry in managers.iter_mut().flat_map(|managers| json::items_mut(managers, "")) {
            if let Some(fields) = entry.get_mut("fieldsV1") {
                *fields = self.field_set(root, fields);
            }
        }
        json::assign(&mut masked, MANAGED_FIELDS, managers);
        masked
    }

    fn value(&mut self, place: Place, value: &Value) -> Value {
        match value {
            Value::Object(fields) => fields
                .iter()
                .map(|(name, field)| {
                    (self.name(place, name), self.value(place.field(name, fields), field))
                })
                .collect(),
            Value::Array(list) => {
                place.elements(list).map(|(place, element)| self.value(place, element)).collect()
            }
            // Reports quote what a controller says, so a snapshot without it would explain less.
            Value::String(message) if place.is_message() => secrets::redact(message).into(),
            scalar => self.scalar(place, scalar),
        }
    }

    fn scalar(&mut self, place: Place, scalar: &Value) -> Value {
        let is_rendered =
            place.is_free_form() && self.rendered.is_some_and(|it| it.contains(scalar));
        if !is_rendered && !place.is_secret(scalar) {
            return scalar.clone();
        }
        self.copy(place, scalar).unwrap_or_else(|| self.replace(scalar))
    }

    fn name(&self, place: Place, name: &str) -> String {
        if place.is_secret_name(name) { self.masker.digest(&name.into()) } else { name.to_owned() }
    }

    /// Rules read the annotations that hold a copy of a spec, so those keep their shape.
    fn copy(&mut self, place: Place, annotation: &Value) -> Option<Value> {
        let root = place.original(self.sensitivity)?;
        match serde_json::from_str(annotation.as_str()?) {
            Ok(copy @ (Value::Object(_) | Value::Null)) => {
                Some(self.document(root, copy).to_string().into())
            }
            _ => None,
        }
    }

    fn replace(&mut self, secret: &Value) -> Value {
        self.replaced.insert(secret.clone());
        self.masker.digest(secret).into()
    }

    /// A field set spells the keys of list elements out, and a flag's value is part of its key.
    fn field_set(&mut self, place: Place, fields: &Value) -> Value {
        let Value::Object(members) = fields else { return fields.clone() };
        let masked = members.iter().map(|(member, below)| {
            let (member, place) = self.member(place, member);
            (member, self.field_set(place, below))
        });
        masked.collect()
    }

    /// A member of the field set at `place` as it is saved, and the place that it stands for.
    fn member(&mut self, place: Place, member: &str) -> (String, Place) {
        let Some((form, key)) = member.split_once(':') else { return (member.to_owned(), place) };
        if form == "f" {
            return (format!("f:{}", self.name(place, key)), place.field(key, &Fields::new()));
        }
        let element = serde_json::from_str(key).unwrap_or(Value::Null);
        // The set does not say what stands before or beside an element, but the object did.
        let is_known_secret = self.replaced.contains(&element);
        let masked = if is_known_secret {
            self.replace(&element)
        } else {
            self.value(place.element(), &element)
        };
        (format!("{form}:{masked}"), place.element())
    }
}
