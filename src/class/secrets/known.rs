//! What only all objects together can tell: which variables are passwords, and which masked values
//! a controller's message quotes.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::bytes::Regex;
use serde_json::Value;

use crate::schema::kinds;
use crate::schema::secrets::{
    KnownSecrets, MessageIndex, PasswordVariables, QuotedSecrets, Sensitivity, ValuePlace,
};
use crate::store::Object;
use crate::tree::json;

/// `objects` are all that a report draws on: those that were read, and any manifests.
pub fn known<'a>(objects: impl IntoIterator<Item = &'a Object>) -> KnownSecrets {
    let objects = Vec::from_iter(objects);
    let classes = objects.iter().copied().filter(|object| object.kind == kinds::CLUSTER_CLASS);
    let passwords = password_variables(classes);
    KnownSecrets { quotes: quotes(&objects, &passwords), passwords }
}

/// A variable that is a password in any of the classes counts as one in all of them, since a
/// change may take a Cluster from one class to another.
pub fn password_variables<'a>(classes: impl IntoIterator<Item = &'a Object>) -> PasswordVariables {
    static PASSWORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""password""#).expect("the pattern is fixed"));
    let mut passwords = PasswordVariables::default();
    for class in classes.into_iter().filter(|class| PASSWORD.is_match(&class.json)) {
        let class = without_managed_fields(class);
        for variable in json::items(&class, "spec.variables") {
            let name = variable["name"].as_str().unwrap_or_default();
            passwords.add(name, &variable["schema"]["openAPIV3Schema"]);
        }
        // Only the status has the variables that an extension defines.
        for variable in json::items(&class, "status.variables") {
            let name = variable["name"].as_str().unwrap_or_default();
            for definition in json::items(variable, "definitions") {
                passwords.add(name, &definition["schema"]["openAPIV3Schema"]);
            }
        }
    }
    passwords
}

fn quotes(objects: &[&Object], passwords: &PasswordVariables) -> QuotedSecrets {
    let messages_by_object: Vec<_> = objects.par_iter().map(|object| messages_in(object)).collect();
    let mut messages = HashSet::new();
    let mut sources = MessageSources::default();
    for (object, own_messages) in objects.iter().zip(messages_by_object) {
        if !own_messages.is_empty() {
            messages.extend(own_messages);
            sources.add(object);
        }
    }
    if messages.is_empty() {
        return QuotedSecrets::default();
    }

    let index = MessageIndex::new(&messages);
    let quotable = objects.par_iter().filter(|object| sources.may_quote(object));
    let secrets = quotable.flat_map_iter(|object| secrets_in(object, passwords, &index)).collect();
    let mut names = Vec::new();
    for object in objects {
        names.extend([object.name.as_str(), &object.namespace]);
    }
    QuotedSecrets::find(&index, &secrets, &names)
}

/// The Clusters whose objects have messages, by namespace. Most of a fleet has none, and its
/// objects need not be parsed.
#[derive(Default)]
struct MessageSources<'a>(HashMap<&'a str, HashSet<String>>);

impl<'a> MessageSources<'a> {
    fn add(&mut self, object: &'a Object) {
        self.0.entry(&object.namespace).or_default().extend(cluster_of(object));
    }

    fn may_quote(&self, object: &Object) -> bool {
        let Some(clusters) = self.0.get(object.namespace.as_str()) else {
            // A Cluster may use a class of another namespace.
            return object.kind == kinds::CLUSTER_CLASS;
        };
        cluster_of(object).is_none_or(|cluster| clusters.contains(&cluster))
    }
}

fn cluster_of(object: &Object) -> Option<String> {
    if object.kind == kinds::CLUSTER { Some(object.name.clone()) } else { object.links().cluster }
}

/// The messages in an object's status. Searching for them is much faster than parsing it.
fn messages_in(object: &Object) -> Vec<String> {
    static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)essage"\s*:\s*"(?:[^"\\]|\\.)+""#).expect("the pattern is fixed")
    });
    let mut messages = Vec::new();
    for field in MESSAGE.find_iter(&object.sections.status) {
        let value = field.as_bytes().splitn(2, |byte| *byte == b':').last().unwrap_or_default();
        messages.extend(serde_json::from_slice::<String>(value));
    }
    messages
}

/// The object's secrets, without most of those that no message quotes.
fn secrets_in(object: &Object, passwords: &PasswordVariables, index: &MessageIndex) -> Vec<Value> {
    let whole = without_managed_fields(object);
    let mut secrets = Vec::new();
    let root = ValuePlace::root(Sensitivity::of(&object.kind));
    root.visit_quotable_secrets(&whole, index, &mut |_, secret| secrets.push(secret.clone()));
    if object.kind == kinds::CLUSTER {
        secrets.extend(passwords.in_cluster_fragment(&whole["spec"]).into_iter().cloned());
    }
    secrets
}

fn without_managed_fields(object: &Object) -> Value {
    let parse = |section: &[u8]| serde_json::from_slice::<Value>(section).unwrap_or_default();
    let sections = &object.sections;
    // `json!` would copy each section.
    Value::from_iter([
        ("metadata", parse(&sections.metadata)),
        ("spec", parse(&sections.spec)),
        ("status", parse(&sections.status)),
    ])
}
