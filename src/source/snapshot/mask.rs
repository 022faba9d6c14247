//! Replaces the secrets of an object so that equal ones stay equal, and none can be guessed back.

use std::collections::HashSet;

use ring::hmac;
use serde_json::Value;

use crate::schema::kinds;
use crate::schema::secrets::{
    ClassSecrets, MessageIndex, QuotedSecrets, SHORTEST_QUOTED, Sensitivity, ValuePlace,
};
use crate::store::{Nameless, Object, Store};
use crate::tree::surroundings::Fields;
use crate::tree::{json, opaque};

const MANAGED_FIELDS: &str = "metadata.managedFields";

/// Holds a random key that is never written anywhere, so a guess cannot be checked against a
/// digest.
pub struct SnapshotMasker(hmac::Key);

/// What masking has come across.
#[derive(Default)]
struct Encountered {
    secrets: HashSet<Value>,
    messages: HashSet<String>,
}

impl SnapshotMasker {
    pub fn new() -> anyhow::Result<Self> {
        let key = hmac::Key::generate(hmac::HMAC_SHA256, &ring::rand::SystemRandom::new());
        key.map(Self)
            .map_err(|_| anyhow::anyhow!("the system gave no random numbers to mask secrets with"))
    }

    pub fn store(&self, store: &Store, of_classes: &ClassSecrets) -> Store {
        let (masked, encountered) = self.pass(store, of_classes, &QuotedSecrets::default());
        // A message may quote a secret of any object, and those are known only now.
        let names: Vec<&str> = store.all().flat_map(|it| [&*it.name, &it.namespace]).collect();
        let messages = MessageIndex::new(&encountered.messages);
        let quotes = QuotedSecrets::find(&messages, &encountered.secrets, &names);
        if quotes.is_empty() { masked } else { self.pass(store, of_classes, &quotes).0 }
    }

    fn pass(
        &self,
        store: &Store,
        of_classes: &ClassSecrets,
        quotes: &QuotedSecrets,
    ) -> (Store, Encountered) {
        let (mut masked, mut all) = (store.emptied(), Encountered::default());
        for object in store.all() {
            let Ok(value @ Value::Object(_)) = object.value() else {
                masked.nameless.push(Nameless {
                    kind: Some(object.kind.clone()),
                    fault: "it is not valid JSON".to_owned(),
                });
                continue;
            };
            let encountered = Encountered::default();
            let mut masking = Masking { masker: self, object, of_classes, quotes, encountered };
            let mut value =
                masking.document(ValuePlace::root(Sensitivity::of(&object.kind)), value);
            all.secrets.extend(masking.encountered.secrets);
            all.messages.extend(masking.encountered.messages);
            // A list or a flag may have given these, and the copy has to stand alone.
            json::set(&mut value, "apiVersion", object.api_version.as_str());
            json::set(&mut value, "kind", &*object.kind.kind);
            json::set(&mut value, "metadata.namespace", object.namespace.as_str());
            masked.insert(object.with(&value));
        }
        (masked, all)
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
    masker: &'a SnapshotMasker,
    object: &'a Object,
    of_classes: &'a ClassSecrets,
    quotes: &'a QuotedSecrets,
    encountered: Encountered,
}

impl Masking<'_> {
    fn document(&mut self, root: ValuePlace, mut document: Value) -> Value {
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

    fn value(&mut self, place: ValuePlace, value: &Value) -> Value {
        match value {
            Value::Object(fields) => {
                let mut masked = Fields::new();
                for (name, field) in fields {
                    let field = self.value(place.field(name, fields), field);
                    masked.insert(self.name(place, name), field);
                }
                masked.into()
            }
            Value::Array(list) => {
                let elements = place.elements(list).into_iter();
                elements.map(|(place, element)| self.value(place, element)).collect()
            }
            // Reports quote what a controller says, so a snapshot without it would explain less.
            Value::String(message) if place.is_message() => {
                self.encountered.messages.insert(message.clone());
                self.quotes.blank(message).into()
            }
            scalar if place.is_secret(scalar) || self.is_class_secret(place, scalar) => {
                self.copy(place, scalar).unwrap_or_else(|| self.replace(scalar))
            }
            scalar => scalar.clone(),
        }
    }

    fn is_class_secret(&self, place: ValuePlace, scalar: &Value) -> bool {
        let ClassSecrets { passwords, rendered } = self.of_classes;
        if place.is_defined() {
            return false;
        }
        // Patches are rendered from these two kinds, and never into them.
        let is_rendered = ![kinds::CLUSTER, kinds::CLUSTER_CLASS].contains(&self.object.kind);
        let is_long = scalar.as_str().is_some_and(|text| text.len() >= SHORTEST_QUOTED);
        passwords.contains(scalar) && (place.is_free_form() || is_long)
            || is_rendered && place.is_free_form() && rendered.contains(scalar)
    }

    fn name(&mut self, place: ValuePlace, name: &str) -> String {
        if !place.is_secret_name(name) {
            return name.to_owned();
        }
        self.encountered.secrets.insert(name.into());
        self.masker.digest(&name.into())
    }

    /// Rules read the annotations that hold a copy of a spec, so those keep their shape.
    fn copy(&mut self, place: ValuePlace, annotation: &Value) -> Option<Value> {
        let root = place.root_of_copy()?;
        match serde_json::from_str(annotation.as_str()?) {
            Ok(copy @ (Value::Object(_) | Value::Null)) => {
                Some(self.document(root, copy).to_string().into())
            }
            _ => None,
        }
    }

    fn replace(&mut self, secret: &Value) -> Value {
        self.encountered.secrets.insert(secret.clone());
        self.masker.digest(secret).into()
    }

    /// A field set spells the keys of list elements out, and a flag's value is part of its key.
    fn field_set(&mut self, place: ValuePlace, fields: &Value) -> Value {
        let Value::Object(members) = fields else { return fields.clone() };
        let masked = members.iter().map(|(member, below)| {
            let (member, place) = self.member(place, member);
            (member, self.field_set(place, below))
        });
        masked.collect()
    }

    /// A member of the field set at `place` as it is saved, and the place that it stands for.
    fn member(&mut self, place: ValuePlace, member: &str) -> (String, ValuePlace) {
        let Some((form, key)) = member.split_once(':') else { return (member.to_owned(), place) };
        if form == "f" {
            return (format!("f:{}", self.name(place, key)), place.field(key, &Fields::new()));
        }
        let element = serde_json::from_str(key).unwrap_or(Value::Null);
        // The set does not say what stands before or beside an element, but the object did.
        let is_known_secret = self.encountered.secrets.contains(&element);
        let masked = if is_known_secret {
            self.replace(&element)
        } else {
            self.value(place.element(), &element)
        };
        (format!("{form}:{masked}"), place.element())
    }
}
