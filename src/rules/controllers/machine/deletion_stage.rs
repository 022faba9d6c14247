//! Which stage a Machine's deletion is in, and since when. Upstream: `reconcileDelete` in
//! `machine_controller.go`.

use jiff::{SignedDuration, Timestamp};

use crate::analysis::{Activity, MachineStage};
use crate::model::{Condition, Machine};
use crate::schema::conditions::{self, reason};
use crate::schema::keys;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DeletionStage {
    PreDrainHook,
    Drain,
    VolumeDetach,
    PreTerminateHook,
    /// The Machine's infrastructure, its bootstrap config or its Node is being removed.
    Removal,
}

/// How a Machine's conditions show a stage.
struct StageSigns {
    stage: DeletionStage,
    /// The reason of the `Deleting` condition.
    reason: &'static str,
    /// The v1beta1 condition that is false during the stage.
    legacy_condition: &'static str,
}

/// The stages are in the order in which the controller goes through them.
const STAGES: [StageSigns; 4] = [
    StageSigns {
        stage: DeletionStage::PreDrainHook,
        reason: reason::WAITING_FOR_PRE_DRAIN_HOOK,
        legacy_condition: conditions::PRE_DRAIN_DELETE_HOOK_SUCCEEDED,
    },
    StageSigns {
        stage: DeletionStage::Drain,
        reason: reason::DRAINING_NODE,
        legacy_condition: conditions::DRAINING_SUCCEEDED,
    },
    StageSigns {
        stage: DeletionStage::VolumeDetach,
        reason: reason::WAITING_FOR_VOLUME_DETACH,
        legacy_condition: conditions::VOLUME_DETACH_SUCCEEDED,
    },
    StageSigns {
        stage: DeletionStage::PreTerminateHook,
        reason: reason::WAITING_FOR_PRE_TERMINATE_HOOK,
        legacy_condition: conditions::PRE_TERMINATE_DELETE_HOOK_SUCCEEDED,
    },
];

impl DeletionStage {
    /// Returns the stage of a Machine that is being deleted, with the condition that reports on it.
    pub fn of(machine: &Machine) -> (Self, Option<&Condition>) {
        if let Some(deleting) = machine.status.condition(conditions::DELETING)
            && deleting.is_true()
        {
            return match STAGES.iter().find(|signs| deleting.reason == signs.reason) {
                Some(signs) => (signs.stage, Some(deleting)),
                None => (Self::Removal, Some(deleting)),
            };
        }
        // The controller adds each v1beta1 condition when it gets there, so the last one decides.
        for signs in STAGES.iter().rev() {
            match machine.status.condition(signs.legacy_condition) {
                Some(condition) if condition.is_false() => return (signs.stage, Some(condition)),
                Some(_) => return (Self::Removal, None),
                None => {}
            }
        }
        if hooks(machine, keys::PRE_DRAIN_HOOK).next().is_some() {
            return (Self::PreDrainHook, None);
        }
        (Self::Removal, None)
    }

    /// Returns when the Machine entered this stage. The `Deleting` condition does not say, because
    /// it stays true through all stages.
    pub fn start(self, machine: &Machine) -> Option<Timestamp> {
        let recorded = &machine.status.deletion;
        let mut start = match self {
            Self::PreDrainHook => recorded.pre_drain_wait_started,
            Self::Drain => recorded.drain_started,
            Self::VolumeDetach => recorded.volume_wait_started,
            Self::PreTerminateHook => recorded.pre_terminate_wait_started,
            Self::Removal => {
                machine.provider_objects().filter_map(|object| object.meta.deleted).max()
            }
        };
        if start.is_none()
            && let Some(signs) = STAGES.iter().find(|signs| signs.stage == self)
            && let Some(legacy) = machine.status.condition(signs.legacy_condition)
            && legacy.is_false()
        {
            start = legacy.since;
        }
        if start.is_none() {
            // The stage began no earlier than the last trace of those before it.
            start = legacy_conditions(machine)
                .filter_map(|condition| condition.since)
                .max()
                .max(recorded.drain_started)
                .max(recorded.volume_wait_started)
                .max(recorded.pre_terminate_wait_started);
        }
        start.max(machine.meta.deleted)
    }
}

/// Describes a Machine's deletion, whether or not it is stuck.
pub fn activity(machine: &Machine) -> Activity {
    let (stage, condition) = DeletionStage::of(machine);
    let since = stage.start(machine);
    let timeouts = &machine.spec.deletion;
    let (stage, timeout) = match stage {
        DeletionStage::PreDrainHook => (MachineStage::PreDrainHook, None),
        DeletionStage::Drain => (MachineStage::Drain, timeouts.node_drain_timeout_seconds),
        DeletionStage::VolumeDetach => {
            (MachineStage::VolumeDetach, timeouts.node_volume_detach_timeout_seconds)
        }
        DeletionStage::PreTerminateHook => (MachineStage::PreTerminateHook, None),
        DeletionStage::Removal => (MachineStage::Removal, None),
    };
    let cause = condition.map(Condition::text_without_start_time).filter(|text| !text.is_empty());
    Activity { stage, since, cause, deadline: end_of_timeout(since, timeout) }
}

/// A timeout of zero means that there is none.
pub fn end_of_timeout(start: Option<Timestamp>, seconds: Option<u32>) -> Option<Timestamp> {
    let seconds = seconds.filter(|seconds| *seconds > 0)?;
    start?.checked_add(SignedDuration::from_secs(seconds.into())).ok()
}

/// Returns the Machine's v1beta1 conditions about its deletion.
pub fn legacy_conditions(machine: &Machine) -> impl Iterator<Item = &Condition> {
    STAGES.iter().filter_map(|signs| machine.status.condition(signs.legacy_condition))
}

/// Returns the key and the value of each annotation that starts with `prefix`.
pub fn hooks<'a>(
    machine: &'a Machine,
    prefix: &'a str,
) -> impl Iterator<Item = (&'a String, &'a String)> {
    machine.meta.annotations.iter().filter(move |(key, _)| key.starts_with(prefix))
}
