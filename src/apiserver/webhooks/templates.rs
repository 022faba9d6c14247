//! Refuses edits to templates whose spec is immutable. Each provider's own webhook decides that,
//! and [`roles`] has a row for each provider whose webhook was read.

use serde_json::Value;

use crate::apiserver::refusal::{Refusal, RefusalDoubt, Validated};
use crate::apiserver::write::{FieldEdit, ObjectWrite, Recreation};
use crate::schema::kinds::Api;
use crate::schema::kubeadm;
use crate::schema::release::Releases;
use crate::schema::roles::{self, Guarded, TemplateRules};
use crate::tree::diff::{Difference, Op};
use crate::tree::json;
use crate::tree::path::Path;

const SPEC: &str = "spec.template.spec";
const KUBEADM_CONFIG: &str = "kubeadmConfigSpec";

pub fn validate(write: &ObjectWrite) -> Validated {
    let rules = roles::template_rules(&write.object.kind);
    let mut doubt = None;
    for field in &write.fields {
        if is_guarded(write, &rules, &field.difference.path) {
            doubt = doubt.or(validate_guarded(&rules, field)?);
        }
    }
    // An applier that recreates objects gets the edit through either way.
    if write.recreation != Recreation::Never {
        return Ok(None);
    }
    Ok(doubt)
}

/// Whether the webhook compares the field at `path`, or may do so.
fn is_guarded(write: &ObjectWrite, rules: &TemplateRules, path: &Path) -> bool {
    if !path.is_under(SPEC) {
        return false;
    }
    if let Some(field) = find_field(rules.settable_once, path)
        && !is_set(&write.before, field)
    {
        return false;
    }
    match rules.guarded {
        Guarded::All if find_field(&[KUBEADM_CONFIG], path).is_some() => changes_config(write),
        Guarded::All | Guarded::Unknown => true,
        Guarded::Only(fields) => find_field(fields, path).is_some(),
        Guarded::WhileSet(fields) => {
            let Some(field) = find_field(fields, path) else { return false };
            is_set(&write.before, field) && is_set(&write.after, field)
        }
    }
}

fn is_set(template: &Value, field: &str) -> bool {
    json::get(template, &format!("{SPEC}.{field}")).is_some()
}

fn validate_guarded(rules: &TemplateRules, edit: &FieldEdit) -> Validated {
    let Difference { path, op, from, to, .. } = &edit.difference;
    // An unchanged manifest can give such a difference too. The plan lists it as not predicted.
    if edit.uncertainty.is_some() {
        return Ok(None);
    }
    if rules.guarded == Guarded::Unknown {
        return Ok(Some(RefusalDoubt::TemplateOfUnknownProvider));
    }
    if find_field(rules.freed_later, path).is_some() {
        return Ok(Some(RefusalDoubt::ByProviderRelease(path.clone())));
    }
    // The webhooks compare Go structs, in which an empty value differs from an absent one only if
    // the field is a pointer.
    let is_empty = from.iter().chain(to).all(json::is_zero);
    let may_be_default =
        matches!(op, Op::Add | Op::Remove) && find_field(rules.defaulted, path).is_some();
    if is_empty || may_be_default {
        return Ok(Some(RefusalDoubt::MayBeNoEdit(path.clone())));
    }
    Err(Refusal::ImmutableTemplate)
}

/// Returns the one of `fields` that `path` lies below.
fn find_field(fields: &[&'static str], path: &Path) -> Option<&'static str> {
    fields.iter().copied().find(|field| path.is_under(&format!("{SPEC}.{field}")))
}

/// Compares two kubeadm configs as Go structs with their defaults. Upstream: `ValidateUpdate` in
/// `kubeadmcontrolplanetemplate.go`.
fn changes_config(write: &ObjectWrite) -> bool {
    let api = write.object.api().unwrap_or_default();
    let old = decoded_config(&write.before, api);
    old.is_none() || old != decoded_config(&write.after, api)
}

fn decoded_config(template: &Value, api: Api) -> Option<Value> {
    let config = &template["spec"]["template"]["spec"][KUBEADM_CONFIG];
    let mut config = kubeadm::canonical(config, Releases::storing(api).max).ok()?;
    kubeadm::fill_defaults(&mut config, api);
    Some(config)
}
