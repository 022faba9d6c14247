//! A template that was edited under its name: nothing rolls, and only later Machines get the edit.

use std::collections::BTreeSet;

use serde_json::Value;

use super::group::Judged;
use super::{Context, commands};
use crate::model::{ControllerKind, KubeadmConfig, Machine, ProviderObject, managers};
use crate::report::{Code, Finding, Verdict};
use crate::schema::kinds::Api;
use crate::schema::references::Reference;
use crate::schema::secrets::Sensitivity;
use crate::schema::{hidden, keys, kubeadm};
use crate::tree::diff::{self, Difference, Op};
use crate::tree::json;
use crate::tree::path::Path;
use crate::words;

/// The managers under which Cluster API creates a clone from its template.
const CREATORS: [&str; 2] = ["capi-machineset", "capi-kubeadmcontrolplane"];

pub fn findings(cx: Context, judged: Judged) -> Vec<Finding> {
    let Some(spec) = judged.group.spec().filter(|_| judged.group.controller != ControllerKind::Pool) else {
        return Vec::new();
    };
    spec.templates().filter_map(|template| finding(cx, judged, template)).collect()
}

fn finding(cx: Context, judged: Judged, reference: &Reference) -> Option<Finding> {
    let lookup = cx.cluster.provider_object(reference);
    let template = lookup.found()?;
    let wanted = content(cx, template)?;
    let staying =
        judged.machines().filter(|(machine, told)| told.verdict == Verdict::UpToDate && !machine.is_deleting());
    let (mut names, mut fields) = (Vec::new(), BTreeSet::new());
    for (machine, _) in staying {
        let lacking =
            clone_of(machine, reference).map(|clone| lacking(cx, template, &wanted, clone)).unwrap_or_default();
        names.extend((!lacking.is_empty()).then(|| machine.name()));
        fields.extend(lacking.into_iter().map(|difference| difference.path.to_string()));
    }
    if names.is_empty() {
        return None;
    }
    let (advice, command) = how_to_roll(cx, judged)?;
    let message = format!(
        "{reference} differs in {} from what {} {} made with. An edit under the same name rolls nothing, so only future Machines get it. {advice}",
        words::list_up_to(fields, 6),
        words::list(&names),
        words::agree(names.len(), "was", "were"),
    );
    Some(Finding::new(Code::TemplateDrift, message).about(reference).next(command))
}

fn clone_of<'a>(machine: &'a Machine, template: &Reference) -> Option<&'a ProviderObject> {
    let parts = [&machine.config, &machine.infrastructure].into_iter().filter_map(|part| part.found());
    parts.into_iter().find(|part| part.cloned_from().as_ref() == Some(template))
}

/// The part of a template that is cloned, or the spec of a clone.
fn content(cx: Context, part: &ProviderObject) -> Option<Value> {
    if !part.object.kind.is_kubeadm() {
        let mut spec = part.spec().ok()?;
        return if part.object.kind.is_template() { json::take(&mut spec, "template.spec") } else { Some(spec) };
    }
    let mut config = KubeadmConfig::of_provider_object(part).ok()?.canonical(cx.core_release()).ok()?;
    json::take(&mut config, "joinConfiguration.discovery");
    kubeadm::fill_defaults(&mut config, Api::V1beta2);
    Some(config)
}

fn lacking(cx: Context, template: &ProviderObject, wanted: &Value, clone: &ProviderObject) -> Vec<Difference> {
    let mut differences = diff::diff_at(Path::dotted("spec"), content(cx, clone).as_ref(), Some(wanted));
    let was_edited = template.meta.generation > Some(1) || template.meta.created > clone.meta.created;
    let sensitivity = Sensitivity::of(&template.object.kind);
    let only_has_more = |it: &Difference| it.op == Op::Reorder || has_all(it.from.as_ref(), it.to.as_ref());
    differences.retain(|it| {
        !hidden::may_be_no_difference(it, sensitivity)
            && !it.path.has_field("providerID")
            && (was_edited || !only_has_more(it))
    });
    if differences.is_empty() || sensitivity == Sensitivity::Kubeadm {
        return differences;
    }
    // A provider fills in and overwrites fields of its machines; only `managedFields` tell those from cloned ones.
    let (creators, others): (Vec<_>, Vec<_>) =
        managers::entries(&clone.object).into_iter().partition(|entry| CREATORS.contains(&entry.manager.as_str()));
    differences.retain(|it| match it.op {
        _ if others.iter().any(|entry| !entry.is_apply() && entry.owns(&it.path)) && !creators.is_empty() => false,
        Op::Remove => is_named_by(&creators, &it.path),
        _ => !has_all(it.from.as_ref(), it.to.as_ref()) || is_shortened(it),
    });
    differences
}

/// Inside a list that is owned whole, a default cannot be told from a cloned field; a whole element can.
fn is_named_by(creators: &[managers::Entry], path: &Path) -> bool {
    !path.is_inside_element() && creators.iter().any(|entry| entry.owns(path))
}

fn is_shortened(difference: &Difference) -> bool {
    let length = |list: &Option<Value>| list.as_ref().and_then(Value::as_array).map(Vec::len);
    length(&difference.to).is_some_and(|wanted| length(&difference.from) > Some(wanted))
}

/// Whether `clone` has all that `wanted` has, and perhaps more.
fn has_all(clone: Option<&Value>, wanted: Option<&Value>) -> bool {
    match (clone, wanted) {
        (_, None) => true,
        (None, Some(wanted)) => json::is_zero(wanted),
        (Some(Value::Object(clone)), Some(Value::Object(wanted))) => {
            wanted.iter().all(|(name, field)| has_all(clone.get(name), Some(field)))
        }
        (Some(Value::Array(clone)), Some(Value::Array(wanted))) => {
            wanted.iter().all(|element| clone.iter().any(|other| has_all(Some(other), Some(element))))
        }
        (Some(clone), Some(wanted)) => clone == wanted || wanted == "",
    }
}

fn how_to_roll(cx: Context, judged: Judged) -> Option<(String, String)> {
    let (group, owner) = (judged.group, judged.group.owner()?);
    if group.controller == ControllerKind::Set {
        let first = group.machines.first()?.object.reference();
        return Some(("Delete them one at a time to replace them.".to_owned(), cx.command("delete", &first, &[])));
    }
    let field = owner.field_name("spec.rollout.after");
    let mut patch = json::object();
    json::set(&mut patch, &field, cx.now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string());
    // The topology leaves this field alone unless it sets it.
    let is_kept = !owner.meta.labels.contains_key(keys::TOPOLOGY_OWNED) || owner.spec.rollout.after.is_some();
    let warning = if is_kept { commands::undo_warning(&owner.meta) } else { String::new() };
    Some((
        format!("Setting {field} rolls every Machine of {}.{warning}", group.reference),
        cx.patch(&group.reference, &patch),
    ))
}
