//! What only all objects together can tell: which variables are passwords, and which masked values
//! a controller's message quotes.

use std::collections::HashSet;
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::bytes::Regex;
use serde_json::{Value, json};

use crate::schema::kinds;
use crate::schema::secrets::{KnownSecrets, PasswordVariables, Place, Quotes, Sensitivity};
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

fn quotes(objects: &[&Object], passwords: &PasswordVariables) -> Quotes {
    let said: Vec<_> = objects.par_iter().map(|object| messages_in(object)).collect();
    let (mut messages, mut namespaces) = (HashSet::new(), HashSet::new());
    let mut clusters = HashSet::new();
    for (object, own) in objects.iter().zip(said).filter(|(_, own)| !own.is_empty()) {
        messages.extend(own);
        namespaces.insert(&object.namespace);
        clusters.insert((&object.namespace, cluster_of(object)));
    }
    // Most of a fleet has no messages, and its objects need not be parsed.
    let may_be_quoted = |object: &Object| {
        if !namespaces.contains(&object.namespace) {
            return object.kind == kinds::CLUSTER_CLASS && !messages.is_empty();
        }
        let cluster = cluster_of(object);
        cluster.is_none() || clusters.contains(&(&object.namespace, cluster))
    };
    let secrets: HashSet<Value> = (objects.par_iter().filter(|object| may_be_quoted(object)))
        .flat_map_iter(|object| secrets_in(object, passwords))
        .collect();
    let names: Vec<&str> = objects.iter().flat_map(|it| [&*it.name, &it.namespace]).collect();
    Quotes::find(&messages, &secrets, &names)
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

fn secrets_in(object: &Object, passwords: &PasswordVariables) -> Vec<Value> {
    let (whole, mut secrets) = (without_managed_fields(object), Vec::new());
    Place::root(Sensitivity::of(&object.kind))
        .visit_secrets(&whole, &mut |_, secret| secrets.push(secret.clone()));
    if object.kind == kinds::CLUSTER {
        secrets.extend(passwords.in_part(&whole["spec"]).into_iter().cloned());
    }
    secrets
}

fn without_managed_fields(object: &Object) -> Value {
    let parse = |section: &[u8]| serde_json::from_slice::<Value>(section).unwrap_or_default();
    let sections = &object.sections;
    json!({
        "metadata": parse(&sections.metadata),
        "spec": parse(&sections.spec),
        "status": parse(&sections.status),
    })
}
