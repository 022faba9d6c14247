//! Reports a template that was edited under the same name. Nothing rolls then, and only later
//! Machines get the edit.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::analysis::{Code, Finding, Verdict};
use crate::model::{ControllerKind, Group, KubeadmConfig, Machine, ProviderObject, managers};
use crate::rules::context::Context;
use crate::rules::controllers::interface::{AssessedMachines, Pass};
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

pub fn findings(pass: Pass, assessed: AssessedMachines) -> Vec<Finding> {
    // A pool refers to its provider's objects themselves, and not to templates.
    if pass.group.controller == ControllerKind::Pool {
        return Vec::new();
    }
    pass.owner.spec.templates().filter_map(|template| drifted(pass, assessed, template)).collect()
}

fn drifted(pass: Pass, assessed: AssessedMachines, reference: &Reference) -> Option<Finding> {
    let lookup = pass.cx.cluster.provider_object(reference);
    let template = lookup.found()?;
    let desired = content(pass.cx, template)?;
    let mut names = Vec::new();
    let mut fields = BTreeSet::new();
    for (machine, analysis) in assessed.machines() {
        if analysis.verdict() != Verdict::UpToDate || machine.is_deleting() {
            continue;
        }
        let Some(clone) = clone_of(machine, reference) else { continue };
        let missed = missed_edits(pass.cx, template, &desired, clone);
        if !missed.is_empty() {
            names.push(machine.name());
        }
        for difference in missed {
            fields.insert(difference.path.to_string());
        }
    }
    let first = names.first()?;
    let drift = format!(
        "{reference} differs in {} from what {} {} made with. Editing a template starts no \
         rollout, so only future Machines get the change.",
        words::list_up_to(&fields, 6),
        words::list(&names),
        words::agree(names.len(), "was", "were"),
    );
    Some(with_way_to_roll(pass, &drift, first).about(reference).keyed(fields).extent(names.len()))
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

/// Lists the edits of `template` that `clone` lacks. `desired` is the template's `content`.
fn missed_edits(
    cx: Context,
    template: &ProviderObject,
    desired: &Value,
    clone: &ProviderObject,
) -> Vec<Difference> {
    let mut cloned = content(cx, clone);
    if let Some(cloned) = &mut cloned {
        undo_filling_in(cloned, desired);
    }
    let mut differences = diff::diff_at(Path::dotted("spec"), cloned.as_ref(), Some(desired));
    differences.retain(|difference| !is_meaningless(cx, difference));
    let was_edited =
        template.meta.generation > Some(1) || template.meta.created > clone.meta.created;
    if !was_edited {
        // What the clone has beyond an unedited template was added by a controller.
        differences.retain(|difference| difference.op != Op::Reorder && !clone_has_all(difference));
    }
    let kind = &template.object.kind;
    let is_known_config =
        Sensitivity::of(kind) == Sensitivity::Kubeadm || Provider::of_config(kind).is_some();
    if !differences.is_empty() && !is_known_config {
        drop_provider_writes(&mut differences, clone);
    }
    differences
}

fn is_meaningless(cx: Context, difference: &Difference) -> bool {
    cx.sides().may_be_equal(difference)
        || is_order_of_flags(difference)
        || difference.path.has_field("providerID")
}

/// A provider fills in and overwrites fields of its machines. Only `managedFields` distinguish
/// those from cloned fields.
fn drop_provider_writes(differences: &mut Vec<Difference>, clone: &ProviderObject) {
    let mut creators = Vec::new();
    let mut updaters = Vec::new();
    for entry in managers::entries(&clone.object) {
        if CREATORS.contains(&entry.manager.as_str()) {
            creators.push(entry);
        } else if !entry.is_apply() {
            updaters.push(entry);
        }
    }
    if !creators.is_empty() {
        for updater in &updaters {
            differences.retain(|difference| !updater.owns(&difference.path));
        }
    }
    differences.retain(|difference| match difference.op {
        Op::Remove => was_cloned(&creators, &difference.path),
        Op::Add | Op::Replace | Op::Reorder => {
            !clone_has_all(difference) || is_shortened(difference)
        }
    });
}

/// Takes out of a clone what its controller filled in because the template left it unset.
fn undo_filling_in(clone: &mut Value, template: &Value) {
    for field in FILLED_IN {
        let Some(filled) = json::take(clone, field) else { continue };
        if let Some(set) = json::get(template, field) {
            json::set(clone, field, as_far_as_set(filled, set));
        }
    }
}

/// Keeps of `filled` only the fields that the template's value `set` has.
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

/// Conversion from v1beta1 sorts the flags, and flags with different names mean the same in any
/// order.
fn is_order_of_flags(difference: &Difference) -> bool {
    difference.op == Op::Reorder
        && ["extraArgs", "kubeletExtraArgs"].iter().any(|name| difference.path.has_field(name))
}

/// Inside a list that is owned whole, a default looks like a cloned field. Only a whole element is
/// known to be cloned.
fn was_cloned(creators: &[managers::ManagedFieldsEntry], path: &Path) -> bool {
    !path.is_inside_element() && creators.iter().any(|entry| entry.owns(path))
}

/// Whether the template's list has fewer elements than the clone's.
fn is_shortened(difference: &Difference) -> bool {
    match (&difference.from, &difference.to) {
        (Some(Value::Array(cloned)), Some(Value::Array(desired))) => cloned.len() > desired.len(),
        _ => false,
    }
}

fn clone_has_all(difference: &Difference) -> bool {
    has_all(difference.from.as_ref(), difference.to.as_ref())
}

/// Whether `clone` has all that `desired` has, and perhaps more.
fn has_all(clone: Option<&Value>, desired: Option<&Value>) -> bool {
    match (clone, desired) {
        (_, None) => true,
        (None, Some(desired)) => json::is_zero(desired),
        (Some(Value::Object(clone)), Some(Value::Object(desired))) => {
            desired.iter().all(|(name, field)| has_all(clone.get(name), Some(field)))
        }
        (Some(Value::Array(clone)), Some(Value::Array(desired))) => desired
            .iter()
            .all(|element| clone.iter().any(|other| has_all(Some(other), Some(element)))),
        (Some(clone), Some(desired)) => clone == desired || desired == "",
    }
}

/// Makes the finding from the sentence `drift`, and adds how to replace the Machines. `first` is
/// one of the Machines that lack the edit.
fn with_way_to_roll(pass: Pass, drift: &str, first: &str) -> Finding {
    let Pass { cx, group, owner, .. } = pass;
    if group.controller == ControllerKind::Set {
        if !group.machines.iter().all(Machine::is_ready) {
            let advice =
                "Once all its Machines are ready, delete these one at a time to replace them.";
            return finding(group, drift, advice);
        }
        let delete = cx.command("delete", &Reference::new(&kinds::MACHINE, first), &[]);
        return finding(group, drift, "Delete them one at a time to replace them.").next(delete);
    }
    let field = "spec.rollout.after";
    let verb = if owner.spec.rolls_on_delete() { "marks as outdated" } else { "replaces" };
    if let Some(provider) = group.provider()
        && provider.field_name(owner.object.api(), field).is_none()
    {
        let advice = format!(
            "Switching to a copy of the template under a new name {verb} every Machine of {}.",
            group.reference
        );
        let finding = finding(group, drift, &advice).advising_edit_of(&owner.meta);
        return finding.next(cx.edit(&group.reference));
    }
    let advice = format!(
        "Setting {} to the present time {verb} every Machine of {}.",
        owner.field_name(field),
        group.reference
    );
    let now = cx.now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
    rollout_after::by_setting(pass, finding(group, drift, &advice), field, now.into())
}

fn finding(group: &Group, drift: &str, advice: &str) -> Finding {
    Finding::of_group(Code::TemplateDrift, group, format!("{drift} {advice}"))
}
