//! A template that was edited under its name: nothing rolls, and only later Machines get the edit.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::analysis::{Code, Finding, Verdict};
use crate::model::{ControllerKind, KubeadmConfig, Machine, ProviderObject, managers};
use crate::rules::context::Context;
use crate::rules::controllers::interface::{Assessed, Pass};
use crate::rules::shared::rollout_after;
use crate::schema::kinds::{self, Api};
use crate::schema::kubeadm;
use crate::schema::providers::Provider;
use crate::schema::references::Reference;
use crate::schema::secrets::Sensitivity;
use crate::tree::diff::{self, Difference, Op};
use crate::tree::json;
use crate::tree::path::Path;
use crate::words;

/// The managers under which Cluster API creates a clone from its template.
const CREATORS: [&str; 2] = ["capi-machineset", "capi-kubeadmcontrolplane"];

/// A bootstrap controller fills these in, as far as the template does not set them.
const FILLED_IN: [&str; 2] = ["version", "joinConfiguration.discovery"];

pub fn findings(pass: Pass, assessed: Assessed) -> Vec<Finding> {
    // A pool refers to its provider's objects themselves, and not to templates.
    if pass.group.controller == ControllerKind::Pool {
        return Vec::new();
    }
    pass.owner.spec.templates().filter_map(|template| drifted(pass, assessed, template)).collect()
}

fn drifted(pass: Pass, assessed: Assessed, reference: &Reference) -> Option<Finding> {
    let lookup = pass.cx.cluster.provider_object(reference);
    let template = lookup.found()?;
    let wanted = content(pass.cx, template)?;
    let staying = assessed
        .machines()
        .filter(|(it, analysis)| analysis.verdict() == Verdict::UpToDate && !it.is_deleting());
    let (mut names, mut fields) = (Vec::new(), BTreeSet::new());
    for (machine, _) in staying {
        let Some(clone) = clone_of(machine, reference) else { continue };
        let lacking = lacking(pass.cx, template, &wanted, clone);
        names.extend((!lacking.is_empty()).then(|| machine.name()));
        fields.extend(lacking.into_iter().map(|difference| difference.path.to_string()));
    }
    if names.is_empty() {
        return None;
    }
    let drift = format!(
        "{reference} differs in {} from what {} {} made with. An edit under the same name rolls nothing, so only future \
         Machines get it.",
        words::list_up_to(&fields, 6),
        words::list(&names),
        words::agree(names.len(), "was", "were"),
    );
    Some(
        with_way_to_roll(pass, &drift, names[0]).about(reference).keyed(fields).extent(names.len()),
    )
}

fn clone_of<'a>(machine: &'a Machine, template: &Reference) -> Option<&'a ProviderObject> {
    machine.provider_objects().find(|clone| clone.cloned_from().as_ref() == Some(template))
}

/// The part of a template that is cloned, or the spec of a clone.
fn content(cx: Context, part: &ProviderObject) -> Option<Value> {
    if let Some(config) = part.known_config() {
        return config.ok();
    }
    if !part.object.kind.is_kubeadm() {
        let mut spec = part.spec().ok()?;
        return if part.object.kind.is_template() {
            json::take(&mut spec, "template.spec")
        } else {
            Some(spec)
        };
    }
    let mut config =
        KubeadmConfig::of_provider_object(part).ok()?.canonical(cx.core_release()).ok()?;
    kubeadm::fill_defaults(&mut config, Api::V1beta2);
    Some(config)
}

fn lacking(
    cx: Context,
    template: &ProviderObject,
    wanted: &Value,
    clone: &ProviderObject,
) -> Vec<Difference> {
    let mut cloned = content(cx, clone);
    if let Some(cloned) = &mut cloned {
        undo_filling_in(cloned, wanted);
    }
    let mut differences = diff::diff_at(Path::dotted("spec"), cloned.as_ref(), Some(wanted));
    let was_edited =
        template.meta.generation > Some(1) || template.meta.created > clone.meta.created;
    let sensitivity = Sensitivity::of(&template.object.kind);
    let only_has_more =
        |it: &Difference| it.op == Op::Reorder || has_all(it.from.as_ref(), it.to.as_ref());
    differences.retain(|it| {
        !cx.sides().may_be_equal(it)
            && !is_order_of_flags(it)
            && !it.path.has_field("providerID")
            && (was_edited || !only_has_more(it))
    });
    if differences.is_empty()
        || sensitivity == Sensitivity::Kubeadm
        || Provider::of_config(&template.object.kind).is_some()
    {
        return differences;
    }
    // A provider fills in and overwrites fields of its machines; only `managedFields` tell those
    // from cloned ones.
    let (creators, others): (Vec<_>, Vec<_>) = managers::entries(&clone.object)
        .into_iter()
        .partition(|entry| CREATORS.contains(&entry.manager.as_str()));
    let is_providers_own =
        |it: &Difference| others.iter().any(|entry| !entry.is_apply() && entry.owns(&it.path));
    if !creators.is_empty() {
        differences.retain(|it| !is_providers_own(it));
    }
    differences.retain(|it| match it.op {
        Op::Remove => is_named_by(&creators, &it.path),
        Op::Add | Op::Replace | Op::Reorder => {
            !has_all(it.from.as_ref(), it.to.as_ref()) || is_shortened(it)
        }
    });
    differences
}

/// Takes out of a clone what its controller wrote because the template left it open.
fn undo_filling_in(clone: &mut Value, template: &Value) {
    for field in FILLED_IN {
        let Some(filled) = json::take(clone, field) else { continue };
        if let Some(set) = json::get(template, field) {
            json::set(clone, field, as_far_as_set(filled, set));
        }
    }
}

fn as_far_as_set(filled: Value, set: &Value) -> Value {
    match (filled, set) {
        (Value::Object(fields), Value::Object(set)) => {
            let mut kept = serde_json::Map::new();
            for (name, field) in fields {
                if let Some(set) = set.get(&name) {
                    kept.insert(name, as_far_as_set(field, set));
                }
            }
            kept.into()
        }
        (Value::String(filled), Value::String(bare)) if has_default_build(&filled, bare) => {
            set.clone()
        }
        (filled, _) => filled,
    }
}

/// Whether `filled` is the version `bare`, with the build that a provider adds where it has none.
fn has_default_build(filled: &str, bare: &str) -> bool {
    let mut builds = Provider::ALL.iter().filter_map(|provider| provider.facts().default_build);
    builds.any(|build| filled == format!("{bare}+{build}"))
}

/// Conversion from v1beta1 sorts them, and flags with different names mean the same in any order.
fn is_order_of_flags(difference: &Difference) -> bool {
    difference.op == Op::Reorder
        && ["extraArgs", "kubeletExtraArgs"].iter().any(|name| difference.path.has_field(name))
}

/// Inside a list that is owned whole, a default cannot be told from a cloned field; a whole element
/// can.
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
        (Some(Value::Array(clone)), Some(Value::Array(wanted))) => wanted
            .iter()
            .all(|element| clone.iter().any(|other| has_all(Some(other), Some(element)))),
        (Some(clone), Some(wanted)) => clone == wanted || wanted == "",
    }
}

/// `first` is one of the Machines that lack the edit.
fn with_way_to_roll(
    pass @ Pass { cx, group, owner, .. }: Pass,
    drift: &str,
    first: &str,
) -> Finding {
    let finding =
        |advice: &str| Finding::of_group(Code::TemplateDrift, group, format!("{drift} {advice}"));
    if group.controller == ControllerKind::Set {
        if !group.machines.iter().all(|machine| machine.is_ready()) {
            return finding(
                "Once all its Machines are ready, delete these one at a time to replace them.",
            );
        }
        let delete = cx.command("delete", &Reference::new(&kinds::MACHINE, first), &[]);
        return finding("Delete them one at a time to replace them.").next(delete);
    }
    let (field, verb) =
        ("spec.rollout.after", if owner.spec.rolls_on_delete() { "outdates" } else { "rolls" });
    if group
        .provider()
        .is_some_and(|provider| provider.field_name(owner.object.api(), field).is_none())
    {
        let advice = format!(
            "A copy of the template under a new name {verb} every Machine of {}.",
            group.reference
        );
        return finding(&advice).advising_edit_of(&owner.meta).next(cx.edit(&group.reference));
    }
    let advice = format!(
        "Setting {} to the present time {verb} every Machine of {}.",
        owner.field_name(field),
        group.reference
    );
    rollout_after::by_setting(
        pass,
        finding(&advice),
        field,
        cx.now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string().into(),
    )
}
