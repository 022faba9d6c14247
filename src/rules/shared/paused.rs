//! Reports a pause that holds up work, and what unpausing would do. Upstream:
//! `EnsurePausedCondition` in `util/paused/paused.go`.

use serde_json::json;

use crate::analysis::{Code, Finding, Verdict, Wait};
use crate::model::{ControllerKind, Group, Meta, Resource, Status, managers};
use crate::rules::context::Context;
use crate::rules::controllers::interface::AssessedMachines;
use crate::rules::notices::ownership;
use crate::schema::references::Reference;
use crate::schema::{conditions, keys, kinds};
use crate::store::Object;
use crate::tree::path::Path;
use crate::words;

#[derive(Clone, Copy, Hash)]
enum Pause {
    InSpec,
    Annotation,
}

/// The caller has found that the group has work due. `topology_wait` is what keeps the topology's
/// version from the group, if anything does.
pub fn blocker(
    cx: Context,
    assessed: AssessedMachines,
    topology_wait: Option<&Wait>,
) -> Option<Finding> {
    let group = assessed.group;
    if let Some(cluster) = cx.cluster.resource() {
        if cx.cluster.is_paused() {
            return Some(paused(cx, assessed, cluster, Pause::InSpec));
        }
        // On a Cluster the annotation stops only the topology controller.
        if topology_wait.is_some() && cluster.is_annotated_as_paused() {
            return Some(paused(cx, assessed, cluster, Pause::Annotation));
        }
    }
    let sets_in_use = group.sets.iter().filter(|set| set.spec.replicas != Some(0));
    for resource in group.owner().into_iter().chain(sets_in_use) {
        if resource.is_annotated_as_paused() {
            if let Some(finding) = for_external_etcd(cx, group) {
                return Some(finding);
            }
            return Some(paused(cx, assessed, resource, Pause::Annotation));
        }
    }
    if group.controller == ControllerKind::Pool
        && let Some(pool) = cx.cluster.provider_object(group.managing_object()).found()
        && pool.meta.is_annotated(keys::PAUSED)
    {
        let status = pool.status();
        return Some(finding(cx, assessed, &pool.object, &pool.meta, &status, Pause::Annotation));
    }
    // A MachineDeployment's `spec.paused` stops a rollout, but does not stop scaling.
    let owner = group.owner()?;
    if owner.spec.paused && assessed.is_rolling() {
        return Some(paused(cx, assessed, owner, Pause::InSpec));
    }
    None
}

/// EKS Anywhere pauses the control plane while its etcd rolls, and lifts the pause itself.
fn for_external_etcd(cx: Context, group: &Group) -> Option<Finding> {
    let cluster = cx.cluster.resource()?;
    let etcd = cluster.spec.managed_external_etcd_ref.as_ref()?;
    let condition = cluster.status.condition(conditions::MANAGED_ETCD_READY)?;
    if !group.is_control_plane() || condition.is_true() {
        return None;
    }
    let message = format!(
        "{} is paused until {etcd} is ready: {}. Do not unpause it: the controller that paused it \
         will.",
        group.reference,
        condition.text().trim_end_matches('.'),
    );
    Some(
        Finding::of_group(Code::Paused, group, message)
            .about(etcd)
            .quoting(&condition.text())
            .since(condition.since)
            .next(cx.describe(etcd)),
    )
}

fn paused<S>(
    cx: Context,
    assessed: AssessedMachines,
    resource: &Resource<S>,
    pause: Pause,
) -> Finding {
    finding(cx, assessed, &resource.object, &resource.meta, &resource.status, pause)
}

fn finding(
    cx: Context,
    assessed: AssessedMachines,
    stored: &Object,
    meta: &Meta,
    status: &Status,
    pause: Pause,
) -> Finding {
    let object = &stored.reference();
    let (paused_by, unpause) = match pause {
        Pause::InSpec => {
            ("spec.paused".to_owned(), cx.patch(object, &json!({"spec": {"paused": false}})))
        }
        Pause::Annotation => {
            (format!("the annotation {}", keys::PAUSED), cx.remove_annotation(object, keys::PAUSED))
        }
    };
    let misowned = misowned_set(cx, assessed.group, object);
    let outlook = match &misowned {
        Some(misowned) => misowned.warning(),
        None => effect_of_unpausing(assessed),
    };
    let message = format!("{object} is paused by {paused_by}. {outlook}");
    let mut finding = Finding::of_group(Code::Paused, assessed.group, message)
        .about(object)
        .keyed(pause)
        .extent(assessed.count_to_replace());
    if let Some(condition) = status.condition(conditions::PAUSED)
        && condition.is_true()
        && condition.since.is_some()
    {
        let needs = format!("unpausing; paused{}", cx.lasting(condition.since));
        finding = finding.since(condition.since).with_short_remedy(needs);
    }
    if let Some(misowned) = misowned {
        return finding.next(cx.edit(&misowned.set));
    }
    if !is_set_by_hand(stored, pause) {
        finding = finding.advising_edit_of(meta);
    }
    finding.next(unpause)
}

/// A pause that only kubectl wrote is in no source, so no applier brings it back.
fn is_set_by_hand(object: &Object, pause: Pause) -> bool {
    let field = match pause {
        Pause::InSpec => Path::dotted("spec.paused"),
        Pause::Annotation => {
            let mut path = Path::dotted("metadata.annotations");
            path.0.push(path.entry(keys::PAUSED));
            path
        }
    };
    let mut writers = managers::entries(object);
    writers.retain(|entry| entry.owns(&field));
    !writers.is_empty() && writers.iter().all(|entry| entry.manager.starts_with("kubectl"))
}

/// A MachineSet in use that a restore gave to the wrong MachineDeployment, which would scale it to
/// zero. Upstream: `getAndAdoptMachineSetsForDeployment` in `machinedeployment_controller.go`.
struct MisownedSet<'a> {
    set: Reference,
    owner: &'a Reference,
    /// The MachineDeployment that the MachineSet's label names.
    labelled_for: &'a str,
}

impl MisownedSet<'_> {
    fn warning(&self) -> String {
        let Self { set, owner, labelled_for } = self;
        format!(
            "Do not unpause it yet: {set} is labelled for {labelled_for} but belongs to {owner}, \
             which would delete its Machines. Correct its owner reference first."
        )
    }
}

/// Searches the groups that would resume if `paused` were unpaused.
fn misowned_set<'a>(
    cx: Context<'a>,
    group: &'a Group,
    paused: &Reference,
) -> Option<MisownedSet<'a>> {
    let all_groups = &cx.cluster.groups;
    let resumed =
        if paused.kind == kinds::CLUSTER { all_groups } else { std::slice::from_ref(group) };
    for group in resumed {
        let owner = &group.reference;
        for set in &group.sets {
            let Some(labelled_for) = ownership::labelled_for_another(group, set) else { continue };
            let other = Reference::new(&owner.kind, labelled_for);
            let other_exists = all_groups.iter().any(|group| group.reference == other);
            // A MachineDeployment's only MachineSet may just carry its former name.
            let is_foreign = other_exists || group.sets.len() > 1;
            if is_foreign && set.spec.replicas != Some(0) {
                return Some(MisownedSet { set: set.reference(), owner, labelled_for });
            }
        }
    }
    None
}

fn effect_of_unpausing(assessed: AssessedMachines) -> String {
    let (mut in_place, mut unknown, mut lacks_statuses) = (0, 0, false);
    for (machine, analysis) in assessed.machines() {
        in_place += usize::from(analysis.judgement.is_updated_in_place());
        unknown += usize::from(analysis.verdict() == Verdict::Unknown);
        lacks_statuses |= machine.is_stale() && machine.status.observed_generation.is_none();
    }
    let group = &assessed.group.reference;
    let mut effect = match assessed.count_to_replace() {
        0 if in_place > 0 => {
            format!("Unpausing updates {} of {group} in place.", words::count(in_place, "Machine"))
        }
        0 => format!("Unpausing lets {group} continue, and is not known to replace any Machine."),
        _ if assessed.group.spec().is_some_and(|spec| spec.rolls_on_delete()) => {
            format!("Unpausing replaces no Machine of {group}, whose strategy is OnDelete.")
        }
        count => format!("Unpausing replaces {} of {group}.", words::count(count, "Machine")),
    };
    if unknown > 0 {
        let machines = words::count(unknown, "Machine");
        effect += &format!(" For {machines}, it is unknown whether a replacement is due.");
    }
    if lacks_statuses {
        effect += " Health, certificate expiry and the running versions cannot be known until the \
                   controllers have written statuses.";
    }
    effect
}
