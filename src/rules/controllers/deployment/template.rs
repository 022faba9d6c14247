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

/// The fields of the two templates that `release` compares and finds different.
pub fn differences(set: &MachineSet, deployment: &Owner, release: Release) -> Vec<Difference> {
    diff::diff(&compared(set, release), &compared(deployment, release))
}

/// A later series may compare the fields that it has added to a Machine's spec.
pub fn unknown_fields(set: &MachineSet, deployment: &Owner, release: Release) -> Judgement {
    if !release.is_of_a_later_series() {
        return Judgement::default();
    }
    let [old, new] = [set, deployment].map(|owner| {
        let mut template = owner.written_spec();
        json::take(&mut template, "template").unwrap_or_default()
    });
    let api = deployment.object.api().unwrap_or_default();
    let mut unknown = Vec::new();
    for machine in [&old, &new] {
        unknown.extend(core_fields::unknown_in_spec(&kinds::MACHINE, api, machine));
    }
    let mut differing = Vec::from_iter(diff::diff(&old, &new).into_iter().map(|it| it.path));
    differing.retain(|path| unknown.iter().any(|field| path.0.starts_with(&field.path.0)));
    if differing.is_empty() {
        return Judgement::default();
    }
    Judgement::unknown(Doubt::NewerRelease(release, differing))
}

fn compared(owner: &Owner, release: Release) -> Value {
    let template = &owner.spec.template.spec;
    let [bootstrap, infrastructure] = if release.has(Behavior::ComparesReferencesByName) {
        Default::default()
    } else {
        owner.reference_details()
    };
    // Only v1beta1 tells an empty string from none.
    let optional = |text: &Option<String>| {
        text.clone().filter(|text| !text.is_empty() || !release.has(Behavior::V1beta2))
    };
    let mut fields = json!({
        "version": optional(&template.version),
        "failureDomain": optional(&template.failure_domain),
        "infrastructureRef": template.infrastructure_ref.as_ref().map(|it| reference(it, infrastructure, release)),
        "bootstrap": {
            "configRef": template.bootstrap.config_ref.as_ref().map(|it| reference(it, bootstrap, release)),
            "dataSecretName": template.bootstrap.data_secret_name,
        },
    });
    if !release.has(Behavior::NamedWorkerFields) {
        fields["providerID"] = json!(template.provider_id);
        fields["clusterName"] = json!(template.cluster_name);
    }
    json::remove_nulls(&mut fields);
    fields
}

fn reference(
    Reference { kind, name }: &Reference,
    details: ReferenceDetails,
    release: Release,
) -> Value {
    let filled = |text: Option<String>| text.filter(|text| !text.is_empty());
    json!({
        "apiGroup": kind.group,
        "kind": kind.kind,
        "name": name,
        "namespace": if release.has(Behavior::NamedWorkerFields) { None } else { filled(details.namespace) },
        "uid": filled(details.uid),
        "resourceVersion": filled(details.resource_version),
        "fieldPath": filled(details.field_path),
    })
}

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
    let specs = [&set.spec.template.spec, &deployment.spec.template.spec];
    by_code.into_iter().map(|(code, changes)| reason(cx, code, changes, specs)).collect()
}

fn reason(
    cx: Context,
    code: ReasonCode,
    changes: Vec<Change>,
    [old, new]: [&MachineSpec; 2],
) -> Reason {
    let (field, from, to) = match code {
        ReasonCode::Version => {
            return version::differs(old.version.as_deref(), new.version.as_deref());
        }
        ReasonCode::BootstrapTemplate => {
            ("bootstrap.configRef", &old.bootstrap.config_ref, &new.bootstrap.config_ref)
        }
        ReasonCode::InfrastructureTemplate => {
            ("infrastructureRef", &old.infrastructure_ref, &new.infrastructure_ref)
        }
        _ => return Reason { trigger: Trigger::SetTemplate(code), changes },
    };
    let Some((from, to)) = from.as_ref().zip(to.as_ref()).filter(|(from, to)| from != to) else {
        return Reason { trigger: Trigger::SetTemplate(code), changes };
    };
    let mut rotation = rotation::reason(cx, code, field, [from, to]);
    let is_new =
        |change: &Change| rotation.changes.iter().all(|known| known.path() != change.path());
    let others: Vec<Change> = changes.into_iter().filter(is_new).collect();
    rotation.changes.extend(others);
    rotation
}
