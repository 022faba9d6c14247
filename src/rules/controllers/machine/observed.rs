//! What a Machine and its objects report at this moment. Upstream has no counterpart.

use std::collections::BTreeMap;

use super::{deletion_stage, startup};
use crate::analysis::{Activity, Complaint, MachineStage, NodeSystem, Observed};
use crate::model::{Condition, Group, Host, Machine, Meta, NodeSystemInfo, Status};
use crate::rules::context::{Context, Depth};
use crate::schema::conditions;
use crate::schema::references::Reference;

pub fn of(cx: Context, machine: &Machine) -> Observed {
    // No controller has reported on the specs of a plan.
    if cx.options.depth == Depth::Forecast {
        return Observed::default();
    }
    let not_ready = not_ready(machine);
    Observed {
        infrastructure: machine.spec.infrastructure_ref.clone(),
        provider_id: machine.spec.provider_id.clone().filter(|id| !id.is_empty()),
        addresses: Host::of(machine).addresses(),
        not_ready: not_ready.map(|condition| complaint(machine.reference(), condition)),
        failing: failing(machine, not_ready),
        activity: activity(cx, machine),
    }
}

/// Returns what the group's Nodes run, with a count for each combination.
pub fn node_systems(group: &Group) -> Vec<NodeSystem> {
    let mut counts: BTreeMap<NodeSystemInfo, usize> = BTreeMap::new();
    for machine in &group.machines {
        if let Some(info) = Host::of(machine).node_info {
            *counts.entry(info).or_default() += 1;
        }
    }
    counts.remove(&NodeSystemInfo::default());
    let mut systems = Vec::new();
    for (info, count) in counts {
        systems.push(NodeSystem {
            os_image: info.os_image,
            kernel: info.kernel_version,
            container_runtime: info.container_runtime_version,
            count,
        });
    }
    systems
}

/// Returns the condition which says that the Machine or its Node is not ready.
fn not_ready(machine: &Machine) -> Option<&Condition> {
    if !machine.has_node() {
        return None;
    }
    // Up to 1.8 a Machine's `Ready` leaves its Node out. A Machine that is being deleted is never
    // ready, so there only the Node's own condition says anything.
    let names: &[&str] = if machine.is_deleting() {
        &[conditions::NODE_READY]
    } else {
        &[conditions::NODE_READY, conditions::NODE_HEALTHY, conditions::READY]
    };
    let mut fresh = names.iter().filter_map(|name| machine.fresh_condition(name));
    fresh.find(|condition| !condition.is_true())
}

/// Returns the failures that the Machine, its bootstrap config and its infrastructure machine
/// report, without those that only repeat another or `not_ready`.
fn failing(machine: &Machine, not_ready: Option<&Condition>) -> Vec<Complaint> {
    let mut list = Complaints::default();
    for object in machine.provider_objects() {
        list.add(|| object.reference(), &object.meta, &object.status());
    }
    list.messages.extend(not_ready.map(Condition::text));
    // A Machine that is being deleted is not ready for that reason alone.
    if machine.is_deleting() {
        for name in [conditions::READY, conditions::AVAILABLE] {
            list.messages.extend(machine.status.condition(name).map(Condition::text));
        }
    }
    list.add(|| machine.reference(), &machine.meta, &machine.status);
    list.complaints
}

/// Objects are added from the bottom up, so that the deepest one with a message is quoted.
#[derive(Default)]
struct Complaints {
    complaints: Vec<Complaint>,
    /// The messages that need no repeating.
    messages: Vec<String>,
}

impl Complaints {
    /// `object` is lazy so that a healthy Machine costs no allocation.
    fn add(&mut self, object: impl Fn() -> Reference, meta: &Meta, status: &Status) {
        if let Some(failure) = &status.failure
            && !self.messages.contains(failure)
        {
            self.messages.push(failure.clone());
            self.complaints.push(Complaint {
                object: object(),
                text: failure.clone(),
                since: None,
            });
        }
        let mut failing = status.failing_conditions(meta.generation);
        failing.sort_by_key(|condition| is_summary(condition));
        for condition in failing {
            if !self.is_repeated_by(condition) {
                self.messages.push(condition.text());
                self.complaints.push(complaint(object(), condition));
            }
        }
    }

    /// Whether `condition` is a summary that adds nothing to the messages so far.
    fn is_repeated_by(&self, condition: &Condition) -> bool {
        if !is_summary(condition) {
            return false;
        }
        let text = condition.text();
        self.messages.iter().any(|message| condition.message.is_empty() || text.contains(message))
    }
}

fn is_summary(condition: &Condition) -> bool {
    conditions::summarized_by(&condition.name).is_some()
}

fn complaint(object: Reference, condition: &Condition) -> Complaint {
    Complaint { object, text: condition.to_string(), since: condition.since }
}

/// Returns what the controller is doing to the Machine, if anything.
fn activity(cx: Context, machine: &Machine) -> Option<Activity> {
    if machine.is_deleting() {
        return Some(deletion_stage::activity(machine));
    }
    if machine.is_updating_in_place() {
        let updating =
            machine.status.condition(conditions::UPDATING).filter(|condition| condition.is_true());
        return Some(Activity {
            stage: MachineStage::UpdatingInPlace,
            since: updating.and_then(|condition| condition.since),
            cause: updating.map(Condition::text),
            deadline: None,
        });
    }
    if machine.has_joined() || machine.has_no_status() {
        return None;
    }
    let (stage, since) = if machine.status.infrastructure_provisioned == Some(true) {
        let provisioned = machine.true_since(conditions::INFRASTRUCTURE_READY);
        (MachineStage::Joining, provisioned.max(machine.meta.created))
    } else {
        (MachineStage::Provisioning, machine.meta.created)
    };
    let cause = Some(startup::cause(cx, machine).text).filter(|text| !text.is_empty());
    Some(Activity { stage, since, cause, deadline: None })
}
