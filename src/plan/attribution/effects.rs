//! Says what each edited field does, going by the verdicts that the rules gave after the change.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use serde_json::Value;

use super::affected::{AttributedField, EditTarget};
use crate::analysis::{
    Change, ClusterForecast, Edit, Effect, GroupAnalysis, Judgement, ReasonCode, Verdict,
};
use crate::apiserver::{Admission, Admitted, FieldEdit, ObjectWrite};
use crate::rules::topology::desired::TopologyField;
use crate::rules::{self, FieldRole};
use crate::schema::keys;
use crate::schema::kinds::{self, GroupKind};
use crate::schema::references::Reference;
use crate::schema::roles;
use crate::schema::secrets::Sensitivity;
use crate::tree::diff::Op;
use crate::tree::path::{Path, Step};

/// An effect, and a note on it.
type NotedEffect = (Effect, Option<&'static str>);

const PROVIDER_DECIDES: NotedEffect = (Effect::NotPredicted, Some("its provider decides"));

/// The reasons that list each differing field of a bootstrap config.
const CONFIG_REASONS: [ReasonCode; 2] = [ReasonCode::KubeadmConfig, ReasonCode::BootstrapConfig];

/// The annotations that hold a rollout back, by the start of their keys.
const HOLDING_ANNOTATIONS: [&str; 4] =
    [keys::PAUSED, keys::DEFER_UPGRADE, keys::HOLD_UPGRADE_SEQUENCE, keys::BEFORE_UPGRADE_HOOK];

/// Returns a Cluster's edits by the group that they affect. Those that affect no group are under
/// None.
pub fn edits(
    fields: &[AttributedField],
    forecast: &ClusterForecast,
    now: Timestamp,
) -> HashMap<Option<Reference>, Vec<Edit>> {
    let groups: HashMap<&Reference, &GroupAnalysis> =
        forecast.analysis.groups.iter().map(|group| (&group.reference, group)).collect();
    let mut edited_config = PathSet::default();
    for field in fields {
        if let Some(steps) = in_config(field.path()) {
            edited_config.insert(steps);
        }
    }

    let mut summaries: HashMap<&Reference, VerdictSummary> = HashMap::new();
    let mut edits: HashMap<_, Vec<Edit>> = HashMap::new();
    for field in fields {
        if field.groups.is_empty() {
            edits.entry(None).or_default().push(outside_groups(field.admitted, field.edit));
        }
        for (reference, target) in &field.groups {
            let Some(group) = groups.get(reference) else { continue };
            let verdicts = summaries
                .entry(reference)
                .or_insert_with(|| VerdictSummary::of(group, forecast, &edited_config));
            let kind = &field.write().object.kind;
            let edit = edit(field.admitted, field.edit, |change| {
                on_group(kind, change, *target, verdicts, now)
            });
            edits.entry(Some(reference.clone())).or_default().push(edit);
        }
    }
    edits
}

/// Makes the edit for a field that affects no group.
pub fn outside_groups(admitted: &Admitted, field: &FieldEdit) -> Edit {
    edit(admitted, field, |change| on_object(admitted.write, change))
}

/// A setting changes no verdict, but it still replaces Machines if it lets a rollout go on or makes
/// a health check fire. Only the groups' outcomes show that, so this runs after they are counted.
pub fn mark_indirect_replacements(forecast: &mut ClusterForecast) {
    for (group, edits) in &mut forecast.edits {
        let (mut unblocked, mut remediated) = (0, 0);
        match group {
            Some(group) => {
                unblocked = forecast.outcomes.get(group).map_or(0, |outcome| outcome.unblocked)
            }
            None => {
                for outcome in forecast.outcomes.values() {
                    unblocked += outcome.unblocked;
                    remediated += outcome.remediated;
                }
            }
        }
        for edit in edits {
            if edit.effect != Effect::InPlace {
                continue;
            }
            let path = edit.change.path();
            let is_of_check = edit.object.kind == kinds::MACHINE_HEALTH_CHECK;
            let note = if unblocked > 0 && can_hold_rollout(path) {
                "it would let a waiting rollout go on"
            } else if remediated > 0 && is_of_check && path.is_under("spec") {
                "the health check would then delete Machines"
            } else {
                continue;
            };
            edit.effect = Effect::Replace;
            edit.change.note = Some(note);
        }
    }
}

fn can_hold_rollout(path: &Path) -> bool {
    let Some(name) = path.0.last().and_then(Step::name) else { return false };
    let is_strategy = path.has_field("strategy") || path.has_field("rolloutStrategy");
    name == "paused"
        || (is_strategy && name == "type")
        || HOLDING_ANNOTATIONS.iter().any(|key| name.starts_with(key))
}

/// `effect` is called only if the field's new value is known, and the server stores it.
fn edit(
    admitted: &Admitted,
    field: &FieldEdit,
    effect: impl FnOnce(&Change) -> NotedEffect,
) -> Edit {
    let object = &admitted.write.object;
    let change = Change::new(field.difference.clone(), Sensitivity::of(&object.kind));
    let (effect, mut note) = match (&admitted.admission, field.uncertainty) {
        (Admission::Refused(_), _) => (Effect::Refused, None),
        (_, Some(why)) => (Effect::NotPredicted, Some(why.description())),
        (Admission::Reverted, None) => {
            (Effect::NotPredicted, Some("the topology controller would revert it"))
        }
        (_, None) => effect(&change),
    };
    let new_text = field.difference.to.as_ref().and_then(Value::as_str);
    if note.is_none() && new_text.is_some_and(|text| text.contains("${")) {
        note = Some("${…} is not expanded");
    }
    Edit {
        object: object.reference(),
        change: Change { note, ..change },
        effect,
        file: admitted.write.file.clone(),
    }
}

fn on_group(
    kind: &GroupKind,
    change: &Change,
    target: EditTarget,
    verdicts: &VerdictSummary,
    now: Timestamp,
) -> NotedEffect {
    match target.role() {
        Some(FieldRole::Replicas) if verdicts.is_hosted => {
            return (Effect::InPlace, Some("its replicas are Pods, not Machines"));
        }
        Some(FieldRole::Replicas) => return (Effect::Scale, None),
        Some(FieldRole::Propagated | FieldRole::Setting) => return (Effect::InPlace, None),
        Some(FieldRole::LaterMachines) => {
            return (Effect::FutureOnly, Some("its provider does not compare it"));
        }
        Some(FieldRole::Compared(code)) => {
            if matches!(target, EditTarget::Rendered(_)) && verdicts.reasons.contains(&code) {
                return (Effect::Replace, None);
            }
            return on_compared_field(change, code, verdicts, now);
        }
        Some(FieldRole::Unknown) | None => {}
    }
    match target {
        EditTarget::Template => on_template(kind, change),
        EditTarget::Owner(_)
        | EditTarget::Rendered(_)
        | EditTarget::Topology(TopologyField::LeftToProvider) => PROVIDER_DECIDES,
        EditTarget::Topology(_) | EditTarget::ProviderObject | EditTarget::Class => {
            (Effect::NotPredicted, None)
        }
    }
}

fn on_compared_field(
    change: &Change,
    code: ReasonCode,
    verdicts: &VerdictSummary,
    now: Timestamp,
) -> NotedEffect {
    if verdicts.is_updated_in_place && verdicts.reasons.contains(&code) {
        return (Effect::InPlace, Some("its provider would update the Machines in place"));
    }
    if verdicts.is_explained_by(change.path(), code) {
        return (Effect::Replace, change.how_to_avoid());
    }
    if !verdicts.has_known_rules {
        return PROVIDER_DECIDES;
    }
    if verdicts.has_unknown {
        return (Effect::NotPredicted, None);
    }
    let new_text = change.difference.to.as_ref().and_then(Value::as_str);
    let time = new_text.and_then(|text| text.parse::<Timestamp>().ok());
    match code {
        ReasonCode::RolloutAfter if time >= Some(now) => {
            (Effect::Replace, Some("once that time has come"))
        }
        ReasonCode::RolloutAfter | ReasonCode::CertificateExpiry => (Effect::InPlace, None),
        ReasonCode::KubeadmConfig if change.path().has_field("dns") => {
            (Effect::InPlace, Some("CoreDNS would be updated in the workload cluster"))
        }
        ReasonCode::InfrastructureTemplate if change.path().is_under("spec.infrastructureRef") => {
            let note = "this old field counts only while machineTemplate names no template";
            (Effect::InPlace, Some(note))
        }
        _ => (Effect::FutureOnly, None),
    }
}

fn on_object(write: &ObjectWrite, change: &Change) -> NotedEffect {
    let (kind, path) = (&write.object.kind, change.path());
    if kind.is_template() {
        return on_template(kind, change);
    }
    if *kind == kinds::CLUSTER {
        return on_cluster(write, change);
    }
    if !path.is_under("spec") || (kind.is_core() && *kind != kinds::MACHINE) {
        return (Effect::InPlace, None);
    }
    (Effect::NotPredicted, Some("its controller decides"))
}

fn on_template(kind: &GroupKind, change: &Change) -> NotedEffect {
    let in_place = roles::template_rules(kind).in_place;
    let is_passed_on = in_place.iter().any(|field| change.path().has_field(field));
    // The topology controller patches an infrastructure cluster with what its template says.
    if is_passed_on || kind.kind.ends_with("ClusterTemplate") || change.path().is_under("metadata")
    {
        return (Effect::InPlace, None);
    }
    (Effect::FutureOnly, Some("a new template name would roll the Machines"))
}

fn on_cluster(write: &ObjectWrite, change: &Change) -> NotedEffect {
    let (path, op) = (change.path(), change.difference.op);
    let is_reference =
        path.is_under("spec.controlPlaneRef") || path.is_under("spec.infrastructureRef");
    let names_same_object = matches!(path.last_field(), Some("apiVersion" | "namespace"));
    if is_reference && !names_same_object && op != Op::Add {
        return (
            Effect::NotPredicted,
            Some("the Cluster would no longer refer to the object that runs it"),
        );
    }
    match rules::role_in_topology(&write.after, path) {
        Some(TopologyField::Entry) if op == Op::Remove => (Effect::Delete, None),
        Some(TopologyField::Entry) if op != Op::Reorder => (Effect::Scale, None),
        Some(TopologyField::Unknown) => {
            (Effect::NotPredicted, Some("what the topology controller does with it is not known"))
        }
        _ => (Effect::InPlace, None),
    }
}

/// What the verdicts of one group have in common, gathered once for all its edits.
#[derive(Default)]
struct VerdictSummary {
    reasons: HashSet<ReasonCode>,
    /// The fields in which a Machine's config differs.
    config_differences: PathSet,
    /// A Machine became outdated by its config, in fields that nobody edited.
    has_unedited_difference: bool,
    has_unknown: bool,
    is_updated_in_place: bool,
    /// The rules of the group's controller are known, so its verdicts follow from the specs.
    has_known_rules: bool,
    is_hosted: bool,
}

impl VerdictSummary {
    fn of(group: &GroupAnalysis, forecast: &ClusterForecast, edited_config: &PathSet) -> Self {
        let has_known_rules = rules::controller_for(&group.reference.kind).has_known_rules();
        let mut summary = Self { has_known_rules, is_hosted: group.is_hosted, ..Self::default() };
        for machine in &group.machines {
            summary.add(&machine.judgement);
            if forecast.becomes(machine, Verdict::Outdated) {
                summary.note_unedited_difference(&machine.judgement, edited_config);
            }
        }
        for sample in group.samples() {
            summary.add(&sample.judgement);
            summary.note_unedited_difference(&sample.judgement, edited_config);
        }
        if let Some(judgement) = &group.judgement {
            summary.add(judgement);
        }
        summary
    }

    fn add(&mut self, judgement: &Judgement) {
        self.has_unknown |= judgement.verdict() == Verdict::Unknown;
        self.is_updated_in_place |= judgement.is_updated_in_place();
        for reason in &judgement.reasons {
            self.reasons.insert(reason.code());
            if CONFIG_REASONS.contains(&reason.code()) {
                for change in &reason.changes {
                    self.config_differences.insert(&change.path().0);
                }
            }
        }
    }

    /// `judgement` is that of a Machine which was not outdated before the change.
    fn note_unedited_difference(&mut self, judgement: &Judgement, edited_config: &PathSet) {
        for reason in &judgement.reasons {
            if CONFIG_REASONS.contains(&reason.code())
                && !reason.changes.iter().any(|change| edited_config.overlaps(&change.path().0))
            {
                self.has_unedited_difference = true;
            }
        }
    }

    /// Whether an edit at `path` is what gives some Machine the reason `code`.
    fn is_explained_by(&self, path: &Path, code: ReasonCode) -> bool {
        if !CONFIG_REASONS.contains(&code) {
            return self.reasons.contains(&code);
        }
        if self.config_differences.overlaps(in_config(path).unwrap_or_default()) {
            return true;
        }
        // An edit of the join section can show in the first Machine's init section, and an edit of
        // a provider's field under the name that a later API version gives it.
        self.has_unedited_difference
            && (code == ReasonCode::BootstrapConfig || path.has_field("joinConfiguration"))
    }
}

/// Returns the part of a control plane's field that the changes of a reason name.
fn in_config(path: &Path) -> Option<&[Step]> {
    path.after("kubeadmConfigSpec").or(path.after("spec"))
}

#[derive(Default)]
struct PathSet {
    paths: HashSet<Vec<Step>>,
    /// Every path that leads to one of `paths`.
    prefixes: HashSet<Vec<Step>>,
}

impl PathSet {
    fn insert(&mut self, path: &[Step]) {
        if self.paths.insert(path.to_vec()) {
            for length in 0..=path.len() {
                self.prefixes.insert(path[..length].to_vec());
            }
        }
    }

    /// Whether `path` leads to one of the set, or one of the set leads to it.
    fn overlaps(&self, path: &[Step]) -> bool {
        self.prefixes.contains(path)
            || (0..path.len()).any(|length| self.paths.contains(&path[..length]))
    }
}
