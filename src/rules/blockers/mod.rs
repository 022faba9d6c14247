//! The first thing that a group's controller meets which holds up work that is due.

mod control_plane;
mod deletion;
mod startup;
mod workers;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::gaps::{self, Gaps};
use super::group::Judged;
use super::{Context, commands, topology};
use crate::model::{ControllerKind, Resource};
use crate::report::{Code, Finding, HealthState, ObjectName, Verdict};
use crate::schema::references::Reference;
use crate::schema::{keys, kinds};
use crate::words;

pub use control_plane::pending_topology_version;
pub use startup::failure;
pub use workers::{preflight as machine_set_preflight, turn_awaited};

/// For this long, starting, draining and waiting for a hook are a normal pace.
const PATIENCE: SignedDuration = SignedDuration::from_mins(15);

/// Where a controller's pass ends.
enum Stop {
    Blocked(Box<Finding>),
    /// It waits for something that is moving, and looks no further.
    Busy,
}

impl From<Finding> for Stop {
    fn from(finding: Finding) -> Self {
        Self::Blocked(Box::new(finding))
    }
}

/// `remediation` is the blocker of the group's unhealthy Machines, if they have one.
pub fn first(cx: Context, judged: Judged, remediation: Option<Finding>, gaps: &mut Gaps) -> Option<Finding> {
    let group = judged.group;
    let wait = topology::wait(cx, group);
    let owner = group.owner().filter(|_| wait.is_some() || remediation.is_some() || has_work(cx, judged));
    if owner.is_none() && !group.machines.iter().any(|machine| machine.is_deleting() || !machine.status.has_node) {
        return None;
    }
    let stop = paused(cx, judged, wait.is_some()).map(Stop::from).or_else(|| match (group.controller, owner) {
        (ControllerKind::KubeadmControlPlane, Some(kcp)) => control_plane::first(cx, judged, kcp, remediation, gaps),
        (ControllerKind::Deployment | ControllerKind::Set, Some(owner)) => {
            workers::first(cx, judged, owner, remediation, gaps)
        }
        _ => deletion::first(cx, group).or_else(|| startup::first(cx, &group.machines)),
    });
    let mut blocker = match (stop, wait) {
        (Some(Stop::Blocked(mut own)), Some(wait)) if group.is_control_plane() && topology::is_upgrading(group) => {
            let target = cx.cluster.desired_version().unwrap_or_default();
            own.message = format!("The topology's {target} waits for {}, which is held up. {}", wait.text, own.message);
            *own
        }
        (Some(Stop::Blocked(own)), _) => *own,
        (_, wait) => wait?.blocker?,
    };
    let above = [&Reference::new(&kinds::CLUSTER, &cx.cluster.name), &group.reference].map(ObjectName::from);
    let below = blocker.object.iter().filter(|object| !above.contains(object)).cloned();
    blocker.chain = above.iter().cloned().chain(below).chain(std::mem::take(&mut blocker.chain)).collect();
    Some(blocker)
}

fn has_work(cx: Context, judged: Judged) -> bool {
    let is_moving = judged.machines().any(|(machine, told)| {
        told.is_outdated()
            || told.health.state == HealthState::Unhealthy
            || machine.is_deleting()
            || machine.is_updating_in_place()
            || !machine.status.has_node && !machine.is_stale()
    });
    is_moving || is_scaling(cx, judged)
}

fn is_scaling(cx: Context, judged: Judged) -> bool {
    let counts_machines = matches!(
        judged.group.controller,
        ControllerKind::KubeadmControlPlane | ControllerKind::Deployment | ControllerKind::Set
    );
    let differs = judged.group.desired_replicas().is_some_and(|desired| desired != judged.told.len());
    counts_machines && differs && !gaps::lacks_machines(cx, judged.group)
}

fn is_overdue(cx: Context, since: Option<Timestamp>) -> bool {
    since.is_some_and(|since| cx.now().duration_since(since) >= PATIENCE)
}

fn paused(cx: Context, judged: Judged, waits_for_topology: bool) -> Option<Finding> {
    let group = judged.group;
    if !waits_for_topology && !has_work(cx, judged) {
        return None;
    }
    let blocker = |object: &Reference, how: &str, meta, next| {
        let message = format!("{object} is paused by {how}. {}{}", on_resuming(judged), commands::undo_warning(meta));
        Finding::new(Code::Paused, message).about(object).next(next)
    };
    let annotated = |object: Reference, meta| {
        blocker(&object, &format!("the annotation {}", keys::PAUSED), meta, cx.remove_annotation(&object, keys::PAUSED))
    };
    let resume = json!({"spec": {"paused": false}});
    if let Some(cluster) = cx.cluster.resource() {
        let object = cluster.object.reference();
        if cluster.spec.paused {
            return Some(
                blocker(&object, "spec.paused", &cluster.meta, cx.patch(&object, &resume)).since(paused_since(cluster)),
            );
        }
        // On a Cluster the annotation stops only the topology.
        if waits_for_topology && cluster.meta.is_annotated(keys::PAUSED) {
            return Some(annotated(object, &cluster.meta).since(paused_since(cluster)));
        }
    }
    let in_use = group.sets.iter().filter(|set| set.spec.replicas != Some(0));
    if let Some(paused) = group.owner().into_iter().chain(in_use).find(|it| it.meta.is_annotated(keys::PAUSED)) {
        return Some(annotated(paused.object.reference(), &paused.meta).since(paused_since(paused)));
    }
    // This one stops rolling, and not scaling.
    let owner = group.owner().filter(|owner| owner.spec.paused && judged.waiting().next().is_some())?;
    Some(blocker(&group.reference, "spec.paused", &owner.meta, cx.patch(&group.reference, &resume)))
}

fn paused_since<S>(resource: &Resource<S>) -> Option<Timestamp> {
    resource.status.condition("Paused").filter(|condition| condition.is_true())?.since
}

fn on_resuming(judged: Judged) -> String {
    let name = &judged.group.reference;
    let unknown = judged.told.iter().filter(|machine| machine.verdict == Verdict::Unknown).count();
    let mut outlook = match judged.waiting().count() {
        0 => format!("Unpausing lets {name} go on, and rolls no Machine that is known to be outdated."),
        count => format!("Unpausing replaces {} of {name}.", words::count(count, "Machine")),
    };
    if unknown > 0 {
        outlook += &format!(" The verdict on {} is unknown.", words::count(unknown, "Machine"));
    }
    if judged.group.machines.iter().any(|machine| machine.is_stale() && machine.status.observed_generation.is_none()) {
        outlook += " Health, certificate expiry and the running versions cannot be known until the controllers have written statuses.";
    }
    outlook
}

fn missing_template(cx: Context, judged: Judged, gaps: &mut Gaps) -> Option<Finding> {
    let owner = judged.group.owner()?;
    let is_missing = |template: &&Reference| {
        let lookup = cx.cluster.provider_object(template);
        lookup.gap().into_iter().for_each(|gap| gaps.wanted(gap));
        lookup.is_missing()
    };
    let template = owner.spec.templates().filter(|template| template.kind.is_template()).find(is_missing)?;
    let message = format!(
        "{template} does not exist, so {} makes no Machine. Create it, or correct the reference.{}",
        judged.group.reference,
        commands::undo_warning(&owner.meta),
    );
    let since = super::reasons::Attribution::of(owner).last_edit();
    Some(Finding::new(Code::TemplateMissing, message).about(template).since(since).next(cx.list(&template.kind)))
}

fn owner_deleting(cx: Context, judged: Judged) -> Option<Stop> {
    let since = judged.group.owner()?.meta.deleted?;
    let object = &judged.group.reference;
    let message = format!("{object} is being deleted, so it removes its Machines and replaces none.");
    let blocker = Finding::new(Code::OwnerDeleting, message).about(object).since(Some(since)).next(cx.describe(object));
    let rollout = judged.waiting().next().map(|_| blocker.into());
    deletion::first(cx, judged.group).filter(|stop| matches!(stop, Stop::Blocked(_))).or(rollout).or(Some(Stop::Busy))
}

/// A runtime extension's update that takes long, or that was only half started.
fn in_place_update(cx: Context, judged: Judged) -> Option<Stop> {
    let machine = judged.group.machines.iter().find(|machine| machine.is_updating_in_place())?;
    let condition = machine.status.condition("Updating").filter(|condition| condition.is_true());
    let since = condition.and_then(|condition| condition.since);
    if !is_overdue(cx, since) && !condition.is_some_and(|condition| condition.reason.contains("Fail")) {
        return Some(Stop::Busy);
    }
    let object = machine.object.reference();
    let said = condition.map(|condition| condition.text()).unwrap_or_default();
    let message = format!(
        "{} has been updating in place{}: {said}. Its runtime extension has to finish.",
        machine.name(),
        cx.lasting(since)
    );
    Some(Finding::new(Code::InPlaceUpdate, message).about(&object).since(since).next(cx.describe(&object)).into())
}
