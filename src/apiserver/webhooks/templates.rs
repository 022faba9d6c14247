//! Templates whose spec cannot be edited. That is for each provider's own webhook to say, and
//! [`roles`] has a row for each one that was read.

use serde_json::Value;

use crate::apiserver::refusal::{Refusal, RefusalDoubt, Validated};
use crate::apiserver::write::{FieldEdit, Recreation, Write};
use crate::schema::kubeadm;
use crate::schema::release::Releases;
use crate::schema::roles::{self, Guarded, TemplateRules};
use crate::tree::diff::{Difference, Op};
use crate::tree::json;
use crate::tree::path::Path;

const SPEC: &str = "spec.template.spec";
const KUBEADM_CONFIG: &str = "kubeadmConfigSpec";

pub fn validate(write: &Write) -> Validated {
    let rules = roles::template_rules(&write.object.kind);
    let mut doubt = None;
    for field in &write.fields {
        if is_guarded(write, &rules, &field.difference.path) {
            doubt = doubt.or(validate_guarded(&rules, field)?);
        }
    }
    // Such an applier gets the edit through either way, at worst by making the template anew.
    if write.recreation != Recreation::Never {
        return Ok(None);
    }
    Ok(doubt)
}

/// Whether the webhook compares the field at `path`, or may do so.
fn is_guarded(write: &Write, rules: &TemplateRules, path: &Path) -> bool {
    let has = |object: &Value, field: &str| json::get(object, &format!("{SPEC}.{field}")).is_some();
    if !path.is_under(SPEC) {
        return false;
    }
    if find_field(rules.settable_once, path).is_some_and(|field| !has(&write.before, field)) {
        return false;
    }
    match rules.guarded {
        Guarded::All if find_field(&[KUBEADM_CONFIG], path).is_some() => changes_config(write),
        Guarded::All | Guarded::Unknown => true,
        Guarded::Only(fields) => find_field(fields, path).is_some(),
        Guarded::WhileSet(fields) => find_field(fields, path)
            .is_some_and(|field| has(&write.before, field) && has(&write.after, field)),
    }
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
    // The webhooks compare Go structs, in which only a pointer tells an empty value from none.
    let is_empty = from.iter().chain(to).all(json::is_zero);
    let may_be_default =
        matches!(op, Op::Add | Op::Remove) && find_field(rules.defaulted, path).is_some();
    if is_empty || may_be_default {
        return Ok(Some(RefusalDoubt::MayBeNoEdit(path.clone())));
    }
    Err(Refusal::ImmutableTemplate)
}

/// The one of `fields` below which `path` lies.
fn find_field(fields: &[&'static str], path: &Path) -> Option<&'static str> {
    fields.iter().copied().find(|field| path.is_under(&format!("{SPEC}.{field}")))
}

/// Compares two kubeadm configs as Go structs with their defaults. Upstream: `ValidateUpdate` in
/// `kubeadmcontrolplanetemplate.go`.
fn changes_config(write: &Write) -> bool {
    let api = write.object.api().unwrap_or_default();
    let decoded = |object: &Value| {
        let config = json::get(object, SPEC).map_or(&Value::Null, |spec| &spec[KUBEADM_CONFIG]);
        let mut config = kubeadm::canonical(config, Releases::storing(api).max).ok()?;
        kubeadm::fill_defaults(&mut config, api);
        Some(config)
    };
    let old = decoded(&write.before);
    old.is_none() || old != decoded(&write.after)
}
