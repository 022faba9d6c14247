//! Names, labels and annotations, of an object and of those that are made from it. Kubernetes:
//! `ValidateObjectMeta`. Upstream: `ObjectMeta.Validate` in `common_types.go`.

use serde_json::Value;

use super::request::{AdmissionRequest, is_known};
use crate::apiserver::refusal::Refusal;
use crate::schema::kinds::{self, Api};
use crate::tree::{json, path};

const LONGEST_LABEL: usize = 63;
const LONGEST_SUBDOMAIN: usize = 253;

/// Where Cluster API's own kinds keep metadata for other objects.
const PASSED_ON: [&str; 11] = [
    "spec.template.metadata",
    "spec.machineTemplate.metadata",
    "spec.template.spec.machineTemplate.metadata",
    "spec.topology.controlPlane.metadata",
    "spec.topology.workers.machineDeployments.metadata",
    "spec.topology.workers.machinePools.metadata",
    "spec.controlPlane.metadata",
    "spec.workers.machineDeployments.metadata",
    "spec.workers.machineDeployments.template.metadata",
    "spec.workers.machinePools.metadata",
    "spec.workers.machinePools.template.metadata",
];

pub fn validate(request: &AdmissionRequest) -> Result<(), Refusal> {
    if request.old.is_none() {
        validate_name(request)?;
    }
    validate_at(request, "metadata")?;
    if request.kind.is_upstream() {
        for place in PASSED_ON {
            validate_at(request, place)?;
        }
    }
    Ok(())
}

fn validate_name(request: &AdmissionRequest) -> Result<(), Refusal> {
    let Some(name) = request.text("metadata.name").filter(|name| is_known(name)) else {
        return Ok(());
    };
    // The name of these two kinds becomes the value of a label.
    let is_label = [kinds::CLUSTER, kinds::MACHINE_DEPLOYMENT].contains(request.kind);
    let longest = if is_label { LONGEST_LABEL } else { LONGEST_SUBDOMAIN };
    if !is_subdomain(name) || name.len() > longest {
        return Err(Refusal::InvalidName { longest });
    }
    Ok(())
}

/// Checks the name of workers in a topology. v1beta2 has the rule in its CRD, and v1beta1 in
/// `MachineDeploymentTopologiesAreValidAndDefinedInClusterClass`.
pub fn validate_entry_name(request: &AdmissionRequest, name: &str) -> Result<(), Refusal> {
    let is_valid = match request.release.api() {
        Api::V1beta1 => is_label_name(name),
        Api::V1beta2 => is_label_name(name) && is_subdomain(name),
    };
    if is_known(name) && !is_valid {
        return Err(Refusal::InvalidEntryName(printable(name)));
    }
    Ok(())
}

/// An entry that the stored object has is not checked, since the server took it.
fn validate_at(request: &AdmissionRequest, place: &str) -> Result<(), Refusal> {
    let stored = values_at(request.old.as_ref().unwrap_or(&Value::Null), place);
    for metadata in values_at(&request.new, place) {
        for (key, value) in metadata["labels"].as_object().into_iter().flatten() {
            let is_new = stored.iter().all(|old| old["labels"].get(key) != Some(value));
            if is_new && !is_label(key, value.as_str().unwrap_or_default()) {
                return Err(Refusal::InvalidLabel { place: place.to_owned(), key: printable(key) });
            }
        }
        for (key, _) in metadata["annotations"].as_object().into_iter().flatten() {
            let is_new = stored.iter().all(|old| old["annotations"].get(key).is_none());
            if is_new && is_known(key) && !is_qualified_name(&key.to_lowercase()) {
                let key = printable(key);
                return Err(Refusal::InvalidAnnotation { place: place.to_owned(), key });
            }
        }
    }
    Ok(())
}

/// The values at the dotted `place`, through every element of a list on the way.
fn values_at<'a>(value: &'a Value, place: &str) -> Vec<&'a Value> {
    if let Value::Array(list) = value {
        return list.iter().flat_map(|element| values_at(element, place)).collect();
    }
    let Some((first, rest)) = place.split_once('.') else {
        return json::get(value, place).into_iter().collect();
    };
    value.get(first).map_or(Vec::new(), |below| values_at(below, rest))
}

fn printable(name: &str) -> String {
    if path::can_spell(name) { name.to_owned() } else { "…".to_owned() }
}

fn is_label(key: &str, value: &str) -> bool {
    let has_valid_key = !is_known(key) || is_qualified_name(key);
    has_valid_key && (!is_known(value) || value.is_empty() || is_label_name(value))
}

/// Kubernetes: `IsQualifiedName`.
fn is_qualified_name(key: &str) -> bool {
    match key.split_once('/') {
        Some((prefix, name)) => is_subdomain(prefix) && is_label_name(name),
        None => is_label_name(key),
    }
}

/// Kubernetes: `IsValidLabelValue`, for a value that is not empty.
fn is_label_name(text: &str) -> bool {
    text.len() <= LONGEST_LABEL && is_word(text, &['-', '_', '.'])
}

/// Kubernetes: `IsDNS1123Subdomain`.
fn is_subdomain(text: &str) -> bool {
    text.len() <= LONGEST_SUBDOMAIN
        && text == text.to_ascii_lowercase()
        && text.split('.').all(|part| is_word(part, &['-']))
}

/// Whether `text` consists of letters and digits, with `signs` only between them.
fn is_word(text: &str, signs: &[char]) -> bool {
    !text.is_empty()
        && text.trim_matches(signs) == text
        && text.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(&c))
}
