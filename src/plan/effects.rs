//! What each edited field does, read off the verdicts that the rules gave after the change.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use serde_json::Value;

use super::reach::{EditTarget, Reached};
use crate::analysis::{
    Change, Edit, Effect, GroupAnalysis, Judgement, MachineAnalysis, Reason, ReasonCode, Verdict,
};
use crate::apiserver::{Admission, Admitted, FieldEdit, Refusal};
use crate::rules::topology::desired::TopologyField;
use crate::rules::{self, FieldRole};
use crate::schema::kinds::{self, GroupKind};
use crate::schema::references::Reference;
use crate::schema::roles::{self, Mutability};
use crate::schema::secrets::Sensitivity;
use crate::tree::diff::{Difference, Op};
use crate::tree::path::{Path, Step};

/// An effect, and a note on it.
type Noted = (Effect, Option<&'static str>);

const PROVIDER_DECIDES: Noted = (Effect::NotPredicted, Some("its provider decides"));

/// The reasons whose changes name each field.
const CONFIGS: [ReasonCode; 2] = [ReasonCode::KubeadmConfig, ReasonCode::BootstrapConfig];

/// The edits of a Cluster by the group that they bear on, and under None those that bear on none.
pub fn edits(
    reached: &[Reached],
    groups: &[GroupAnalysis],
    before: &HashMap<String, Verdict>,
    now: Timestamp,
) -> HashMap<Option<Reference>, Vec<Edit>> {
    let groups: HashMap<&Reference, &GroupAnalysis> =
        groups.iter().map(|group| (&group.reference, group)).collect();
    let edited = Paths::of(reached.iter().filter_map(|it| in_config(&it.field.difference.path)));
    let mut verdicts: HashMap<&Reference, Verdicts> = HashMap::new();
    let mut edits: HashMap<_, Vec<Edit>> = HashMap::new();
    for Reached { admitted, field, groups: targets } in reached {
        if targets.is_empty() {
            edits.entry(None).or_default().push(outside_groups(admitted, field));
        }
        for (reference, target) in targets {
            let Some(group) = groups.get(reference) else { continue };
            let verdicts =
                verdicts.entry(reference).or_insert_with(|| Verdicts::of(group, before, &edited));
            let edit = edit(admitted, field, |change| {
                on_group(&admitted.write.object.kind, change, *target, verdicts, now)
            });
            edits.entry(Some(reference.clone())).or_default().push(edit);
        }
    }
    edits
}

/// For a field that bears on no group.
pub fn outside_groups(admitted: &Admitted, field: &FieldEdit) -> Edit {
    let (kind, path) = (&admitted.write.object.kind, &field.difference.path);
    edit(admitted, field, |change| {
        if kind.is_template() {
            return on_template(kind, change);
        }
        if *kind == kinds::CLUSTER {
            return on_cluster(rules::role_in_topology(&admitted.write.after, path), change);
        }
        if !path.is_under("spec") || (kind.is_core() && *kind != kinds::MACHINE) {
            return (Effect::InPlace, None);
        }
        (Effect::NotPredicted, Some("its controller decides"))
    })
}

/// `effect` is asked only for a value that is known and stays.
fn edit(admitted: &Admitted, field: &FieldEdit, effect: impl FnOnce(&Change) -> Noted) -> Edit {
    let change =
        Change::new(field.difference.clone(), Sensitivity::of(&admitted.write.object.kind));
    let (effect, note) = match (&admitted.admission, field.uncertainty) {
        (Admission::Refused(Refusal::LikelyImmutableTemplate), _)
            if change.path().is_under("spec.template.spec") =>
        {
            (
                Effect::Refused,
                Some(
                    "most providers refuse this, and any other gives it to future Machines only; use a new name",
                ),
            )
        }
        (Admission::Refused(_), _) => (Effect::Refused, None),
        (_, Some(why)) => (Effect::NotPredicted, Some(why.words())),
        (Admission::Reverted, None) => {
            (Effect::NotPredicted, Some("the topology controller will revert it"))
        }
        (_, None) => effect(&change),
    };
    let is_unexpanded = field
        .difference
        .to
        .as_ref()
        .and_then(Value::as_str)
        .is_some_and(|text| text.contains("${"));
    let note = note.or(is_unexpanded.then_some("${…} is taken as it stands"));
    Edit {
        object: admitted.write.object.reference(),
        change: Change { note, ..change },
        effect,
        file: admitted.write.file.clone(),
    }
}

fn on_group(
    kind: &GroupKind,
    change: &Change,
    target: EditTarget,
    verdicts: &Verdicts,
    now: Timestamp,
) -> Noted {
    match (target, target.role()) {
        (_, Some(FieldRole::Replicas)) => (Effect::Scale, None),
        (_, Some(FieldRole::Propagated | FieldRole::Setting)) => (Effect::InPlace, None),
        (_, Some(FieldRole::LaterMachines)) => {
            (Effect::FutureOnly, Some("its provider does not compare it"))
        }
        (EditTarget::Rendered(FieldRole::Compared(code)), _) if verdicts.codes.contains(&code) => {
            (Effect::Replace, None)
        }
        (_, Some(FieldRole::Compared(code))) => on_compared_field(change, code, verdicts, now),
        (
            EditTarget::Owner(_)
            | EditTarget::Rendered(_)
            | EditTarget::Topology(TopologyField::Providers),
            _,
        ) => PROVIDER_DECIDES,
        (EditTarget::Template, _) => on_template(kind, change),
        (EditTarget::Topology(_) | EditTarget::ProviderObject | EditTarget::Class, _) => {
            (Effect::NotPredicted, None)
        }
    }
}

fn on_compared_field(
    change: &Change,
    code: ReasonCode,
    verdicts: &Verdicts,
    now: Timestamp,
) -> Noted {
    if code == ReasonCode::Version && verdicts.are_met_in_place {
        return (Effect::InPlace, Some("its provider updates the Machines where they are"));
    }
    if verdicts.are_explained_by(change.path(), code) {
        return (Effect::Replace, change.way_around());
    }
    if !verdicts.are_recomputed {
        return PROVIDER_DECIDES;
    }
    if verdicts.have_unknown {
        return (Effect::NotPredicted, None);
    }
    let time = change.difference.to.as_ref().and_then(|to| to.as_str()?.parse::<Timestamp>().ok());
    match code {
        ReasonCode::RolloutAfter if time >= Some(now) => {
            (Effect::Replace, Some("once that time has come"))
        }
        ReasonCode::RolloutAfter | ReasonCode::CertificateExpiry => (Effect::InPlace, None),
        ReasonCode::KubeadmConfig if change.path().has_field("dns") => {
            (Effect::InPlace, Some("CoreDNS is updated in the workload cluster"))
        }
        ReasonCode::InfrastructureTemplate if change.path().is_under("spec.infrastructureRef") => (
            Effect::InPlace,
            Some("this old field counts only while machineTemplate names no template"),
        ),
        _ => (Effect::FutureOnly, None),
    }
}

fn on_template(kind: &GroupKind, change: &Change) -> Noted {
    let is_passed_on = match roles::mutability(kind) {
        Mutability::Mutable { in_place } => {
            in_place.iter().any(|field| change.path().has_field(field))
        }
        Mutability::Immutable | Mutability::LikelyImmutable => false,
    };
    // An infrastructure cluster is made from its template, and patched.
    if is_passed_on || kind.kind.ends_with("ClusterTemplate") || change.path().is_under("metadata")
    {
        return (Effect::InPlace, None);
    }
    (Effect::FutureOnly, Some("a new template name would roll the Machines"))
}

fn on_cluster(field: Option<TopologyField>, change: &Change) -> Noted {
    match field {
        Some(TopologyField::Entry) if change.difference.op == Op::Remove => (Effect::Delete, None),
        Some(TopologyField::Entry) if change.difference.op != Op::Reorder => (Effect::Scale, None),
        Some(TopologyField::Unknown) => {
            (Effect::NotPredicted, Some("what the topology controller does with it is not known"))
        }
        _ => (Effect::InPlace, None),
    }
}

fn is_entry(Reached { admitted, field, .. }: &Reached) -> bool {
    let role = || rules::role_in_topology(&admitted.write.after, &field.difference.path);
    admitted.write.object.kind == kinds::CLUSTER && role() == Some(TopologyField::Entry)
}

/// Whether the edit takes a worker's whole entry out of a topology.
pub fn removes_entry(reached: &Reached) -> bool {
    reached.field.difference.op == Op::Remove && is_entry(reached)
}

/// The replicas of a worker's entry that the edit adds whole.
pub fn machines_of_new_entry(reached: &Reached) -> usize {
    let Difference { op, to, .. } = &reached.field.difference;
    let entry = to
        .as_ref()
        .filter(|_| *op == Op::Add && reached.admitted.admission.is_stored() && is_entry(reached));
    entry.map_or(0, |entry| entry["replicas"].as_u64().unwrap_or(1).min(u32::MAX.into()) as usize)
}

/// What effects are read off, gathered once for a group.
struct Verdicts {
    codes: HashSet<ReasonCode>,
    config_differences: Paths,
    /// A Machine became outdated by its config, in fields that nobody edited.
    has_unedited_difference: bool,
    have_unknown: bool,
    are_met_in_place: bool,
    are_recomputed: bool,
}

impl Verdicts {
    fn of<'a>(group: &'a GroupAnalysis, before: &HashMap<String, Verdict>, edited: &Paths) -> Self {
        let config = |it: &'a MachineAnalysis| {
            Some((it, CONFIGS.iter().find_map(|code| it.judgement.reason(*code))?))
        };
        let configs = || group.machines.iter().filter_map(config);
        let judgements = || group.machines.iter().map(|it| &it.judgement).chain(&group.judgement);
        let is_unedited = |reason: &Reason| {
            !reason.changes.iter().any(|change| edited.overlaps(&change.path().0))
        };
        Self {
            codes: judgements().flat_map(|it| &it.reasons).map(|reason| reason.code()).collect(),
            config_differences: Paths::of(
                configs().flat_map(|(_, reason)| &reason.changes).map(|it| &it.path().0[..]),
            ),
            has_unedited_difference: configs().any(|(machine, reason)| {
                before.get(&machine.name) != Some(&Verdict::Outdated) && is_unedited(reason)
            }),
            have_unknown: judgements().any(|it| it.verdict() == Verdict::Unknown),
            are_met_in_place: judgements().any(Judgement::is_met_in_place),
            are_recomputed: rules::controller_for(&group.reference.kind).is_recomputed(),
        }
    }

    fn are_explained_by(&self, path: &Path, code: ReasonCode) -> bool {
        if !CONFIGS.contains(&code) {
            return self.codes.contains(&code);
        }
        // The first Machine can be explained by its init section when the edit was to the join
        // section, and a provider's field by its name in a later API version.
        let may_be_elsewhere =
            code == ReasonCode::BootstrapConfig || path.has_field("joinConfiguration");
        self.config_differences.overlaps(in_config(path).unwrap_or_default())
            || (self.has_unedited_difference && may_be_elsewhere)
    }
}

/// The field of a control plane, as the changes of a reason spell it.
fn in_config(path: &Path) -> Option<&[Step]> {
    path.after("kubeadmConfigSpec").or(path.after("spec"))
}

/// Paths, with all that lead to them.
#[derive(Default)]
struct Paths {
    whole: HashSet<Vec<Step>>,
    starts: HashSet<Vec<Step>>,
}

impl Paths {
    fn of<'a>(paths: impl Iterator<Item = &'a [Step]>) -> Self {
        let mut set = Self::default();
        for path in paths {
            set.whole.insert(path.to_vec());
            set.starts.extend((0..=path.len()).map(|length| path[..length].to_vec()));
        }
        set
    }

    /// Whether `path` leads to one of them, or one of them to it.
    fn overlaps(&self, path: &[Step]) -> bool {
        self.starts.contains(path)
            || (0..path.len()).any(|length| self.whole.contains(&path[..length]))
    }
}
