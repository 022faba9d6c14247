//! Compares a MachineSet's template with its MachineDeployment's. Upstream:
//! `MachineTemplateUpToDate` in `mdutil/util.go`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::analysis::{Change, Doubt, Judgement, Reason, ReasonCode, Trigger};
use crate::model::{MachineSet, MachineSpec, Owner, ReferenceDetails};
use crate::rules::context::Context;
use crate::rules::shared::{rotation, version};
use crate::schema::references::Reference;
use crate::schema::release::{Behavior, Release};
use crate::schema::secrets::Sensitivity;
use crate::schema::{core_fields, kinds};
use crate::tree::diff::{self, Difference};
use crate::tree::json;

/// Returns one reason for each part of the template that differs.
pub fn reasons(cx: Context, set: &MachineSet, deployment: &Owner, release: Release) -> Vec<Reason> {
    let mut by_code: BTreeMap<ReasonCode, Vec<Change>> = BTreeMap::new();
    for difference in differences(set, deployment, release) {
        let code = match difference.path.fields().next() {
            Some("version") => ReasonCode::Version,
            Some("bootstrap") => ReasonCode::BootstrapTemplate,
            Some("infrastructureRef") => ReasonCode::InfrastructureTemplate,
            Some("failureDomain") => ReasonCode::FailureDomain,
            _ => ReasonCode::MachineTemplate,
        };
        by_code.entry(code).or_default().push(Change::new(difference, Sensitivity::Core));
    }
    let old = &set.spec.template.spec;
    let new = &deployment.spec.template.spec;
    by_code.into_iter().map(|(code, changes)| reason(cx, code, changes, old, new)).collect()
}

/// If a reference names another template, the reason also says how the two templates differ.
fn reason(
    cx: Context,
    code: ReasonCode,
    changes: Vec<Change>,
    old: &MachineSpec,
    new: &MachineSpec,
) -> Reason {
    let (field, references) = match code {
        ReasonCode::Version => {
            return version::differs(old.version.as_deref(), new.version.as_deref());
        }
        ReasonCode::BootstrapTemplate => {
            ("bootstrap.configRef", [&old.bootstrap.config_ref, &new.bootstrap.config_ref])
        }
        ReasonCode::InfrastructureTemplate => {
            ("infrastructureRef", [&old.infrastructure_ref, &new.infrastructure_ref])
        }
        _ => return Reason { trigger: Trigger::SetTemplate(code), changes },
    };
    let mut rotation = match references {
        [Some(from), Some(to)] if from != to => rotation::reason(cx, code, field, [from, to]),
        _ => return Reason { trigger: Trigger::SetTemplate(code), changes },
    };
    for change in changes {
        if rotation.changes.iter().all(|known| known.path() != change.path()) {
            rotation.changes.push(change);
        }
    }
    rotation
}

/// Returns the fields of the two templates that `release` compares and finds different.
pub fn differences(set: &MachineSet, deployment: &Owner, release: Release) -> Vec<Difference> {
    diff::diff(&compared_fields(set, release), &compared_fields(deployment, release))
}

fn compared_fields(owner: &Owner, release: Release) -> Value {
    let template = &owner.spec.template.spec;
    let [bootstrap_details, infrastructure_details] =
        if release.has(Behavior::ComparesReferencesByName) {
            Default::default()
        } else {
            owner.reference_details()
        };
    let mut version = template.version.clone();
    let mut failure_domain = template.failure_domain.clone();
    // Only v1beta1 distinguishes an empty string from a missing one.
    if release.has(Behavior::V1beta2) {
        version = non_empty(version);
        failure_domain = non_empty(failure_domain);
    }
    let infrastructure = &template.infrastructure_ref;
    let bootstrap = &template.bootstrap;
    let mut fields = json!({
        "version": version,
        "failureDomain": failure_domain,
        "infrastructureRef": compared_reference(infrastructure, infrastructure_details, release),
        "bootstrap": {
            "configRef": compared_reference(&bootstrap.config_ref, bootstrap_details, release),
            "dataSecretName": bootstrap.data_secret_name,
        },
    });
    if !release.has(Behavior::NamedWorkerFields) {
        fields["providerID"] = json!(template.provider_id);
        fields["clusterName"] = json!(template.cluster_name);
    }
    json::remove_nulls(&mut fields);
    fields
}

fn compared_reference(
    reference: &Option<Reference>,
    details: ReferenceDetails,
    release: Release,
) -> Value {
    let Some(Reference { kind, name }) = reference else { return Value::Null };
    let namespace = if release.has(Behavior::NamedWorkerFields) { None } else { details.namespace };
    json!({
        "apiGroup": kind.group,
        "kind": kind.kind,
        "name": name,
        "namespace": non_empty(namespace),
        "uid": non_empty(details.uid),
        "resourceVersion": non_empty(details.resource_version),
        "fieldPath": non_empty(details.field_path),
    })
}

fn non_empty(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.is_empty())
}

/// A later release series may compare fields that it has added to a Machine's spec, so a difference
/// in an unknown field is a doubt.
pub fn unknown_fields(set: &MachineSet, deployment: &Owner, release: Release) -> Judgement {
    if !release.is_of_a_later_series() {
        return Judgement::default();
    }
    let old = json::take(&mut set.written_spec(), "template").unwrap_or_default();
    let new = json::take(&mut deployment.written_spec(), "template").unwrap_or_default();
    let api = deployment.object.api().unwrap_or_default();
    let mut unknown = Vec::new();
    for template in [&old, &new] {
        unknown.extend(core_fields::unknown_in_spec(&kinds::MACHINE, api, template));
    }
    let mut differing = Vec::new();
    for difference in diff::diff(&old, &new) {
        if unknown.iter().any(|field| difference.path.0.starts_with(&field.path.0)) {
            differing.push(difference.path);
        }
    }
    if differing.is_empty() {
        return Judgement::default();
    }
    Judgement::unknown(Doubt::NewerRelease(release, differing))
}
