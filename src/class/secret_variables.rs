//! Decides which values in a Cluster's variables are secret, and whether a patch reads one.

use std::collections::HashSet;

use serde_json::Value;

use super::builtins;
use super::definition::Class;
use super::template::VariablePath;
use crate::schema::secrets::{PasswordVariables, Sensitivity, ValuePlace, scalars};

/// The values of one variable that stay secret in whatever a patch makes of them: its passwords,
/// and its masked values below a credential's name. Any other value is judged where it lands.
pub fn in_variable(passwords: &PasswordVariables, name: &str, value: &Value) -> Vec<Value> {
    let mut secrets = Vec::from_iter(passwords.in_variable(name, value).into_iter().cloned());
    place_of(name).visit_secrets(value, &mut |place, secret| {
        if place.is_below_credential() {
            secrets.push(secret.clone());
        }
    });
    secrets
}

/// The passwords and credentials that `paths` lead to. `variables` are those that a patch sees.
pub fn read_by(class: &Class, paths: &[VariablePath], variables: &Value) -> Vec<Value> {
    let mut secrets = Vec::new();
    for (name, value) in variables_read(paths, variables) {
        let mut passwords = PasswordVariables::default();
        if let Some(definition) = class.variable(name) {
            passwords.add(name, definition.schema());
        }
        secrets.extend(in_variable(&passwords, name, value));
    }
    let read = scalars_read(paths, variables);
    secrets.retain(|secret| read.contains(secret));
    secrets
}

/// Whether `paths` lead to any value that a report masks.
pub fn reads_masked_value(class: &Class, paths: &[VariablePath], variables: &Value) -> bool {
    if !read_by(class, paths, variables).is_empty() {
        return true;
    }
    let read = scalars_read(paths, variables);
    let mut is_masked = false;
    for (name, value) in variables_read(paths, variables) {
        place_of(name).visit_secrets(value, &mut |_, secret| is_masked |= read.contains(secret));
    }
    is_masked
}

fn scalars_read<'a>(paths: &[VariablePath], variables: &'a Value) -> HashSet<&'a Value> {
    paths.iter().filter_map(|path| path.find(variables)).flat_map(scalars).collect()
}

fn variables_read<'a>(
    paths: &[VariablePath],
    variables: &'a Value,
) -> Vec<(&'a String, &'a Value)> {
    let mut read = Vec::new();
    for (name, value) in variables.as_object().into_iter().flatten() {
        if paths.iter().any(|path| path.reaches_variable(name)) {
            read.push((name, value));
        }
    }
    read
}

/// Of the builtin variables, only annotations are free-form.
fn place_of(variable: &str) -> ValuePlace {
    if variable == builtins::NAME {
        ValuePlace::root(Sensitivity::Core)
    } else {
        ValuePlace::of_variable(variable)
    }
}
