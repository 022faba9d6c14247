//! Changes that reach a Machine without replacing it.

use serde_json::{Value, json};

use super::Context;
use super::group::Judged;
use crate::model::{ControllerKind, Group, MachineSpec, Meta};
use crate::report::{self, Change, InPlace, ReasonCode, Verdict};
use crate::schema::keys;
use crate::schema::release::Behavior;
use crate::schema::secrets::Sensitivity;
use crate::tree::diff::{self, Op};
use crate::tree::json;

/// What the template asks for and some Machine that stays does not have yet.
pub fn pending_changes(cx: Context, judged: Judged) -> Vec<Change> {
    let propagates = matches!(
        judged.group.controller,
        ControllerKind::KubeadmControlPlane | ControllerKind::Deployment | ControllerKind::Set
    );
    let Some(template) = judged.group.spec().filter(|_| propagates).map(|spec| &spec.template) else {
        return Vec::new();
    };
    let mut wanted = propagated(&template.metadata, &template.spec);
    if judged.group.owner().is_some_and(|owner| !owner.propagates_min_ready_seconds()) {
        json::take(&mut wanted, "spec.minReadySeconds");
    }
    let mut pending = Vec::new();
    for (machine, _) in judged.machines().filter(|(it, told)| told.verdict == Verdict::UpToDate && !it.is_deleting()) {
        for difference in diff::diff(&propagated(&machine.meta, &machine.spec), &wanted) {
            // Controllers add labels, gates and a deletion timeout of their own, so what is extra tells nothing.
            let is_cleared = matches!(
                difference.path.last_field(),
                Some("nodeDrainTimeoutSeconds" | "nodeVolumeDetachTimeoutSeconds")
            );
            let is_new = !pending.iter().any(|known: &diff::Difference| known.path == difference.path);
            if is_new && (is_cleared || matches!(difference.op, Op::Add | Op::Replace)) {
                pending.push(difference);
            }
        }
    }
    pending.into_iter().map(|difference| Change::new(difference, Sensitivity::Core, cx.options.secrets)).collect()
}

fn propagated(meta: &Meta, spec: &MachineSpec) -> Value {
    let mut fields = json!({
        "metadata": {"labels": meta.labels, "annotations": meta.annotations},
        "spec": {
            "deletion": spec.deletion,
            "minReadySeconds": spec.min_ready_seconds.filter(|seconds| *seconds > 0),
            "readinessGates": spec.readiness_gates.as_ref().filter(|gates| !gates.is_empty()),
            "taints": spec.taints.as_ref().filter(|taints| !taints.is_empty()),
        },
    });
    json::remove_nulls(&mut fields);
    fields
}

/// Marks the Machines that a runtime extension is updating, or may be asked to.
pub fn mark_eligible(cx: Context, group: &Group, told: &mut [report::Machine]) {
    let installation = cx.options.installation;
    let controller = match group.controller {
        ControllerKind::KubeadmControlPlane => installation.control_plane,
        ControllerKind::Deployment if !group.spec().is_some_and(|spec| spec.rolls_on_delete()) => installation.core,
        _ => return,
    };
    let is_in_use = || {
        group.machines.iter().any(|machine| machine.is_updating_in_place())
            || group.sets.iter().any(|set| set.meta.is_annotated(keys::MOVE_MACHINES_TO))
    };
    let is_enabled =
        controller.releases.max.has(Behavior::InPlaceUpdates) && controller.in_place_updates.unwrap_or_else(is_in_use);
    let needs_new_machine =
        |code| matches!(code, ReasonCode::RolloutAfter | ReasonCode::CertificateExpiry | ReasonCode::OldMachineSet);
    for (machine, told) in group.machines.iter().zip(told) {
        let is_marked =
            [keys::DELETE_MACHINE, keys::REMEDIATE_MACHINE].iter().any(|key| machine.meta.is_annotated(key));
        let has_parts = machine.config.found().is_some()
            && machine.infrastructure.found().is_some_and(|it| it.cloned_from().is_some());
        let is_eligible = is_enabled
            && told.is_outdated()
            && !machine.is_deleting()
            && !told.reasons.iter().any(|reason| needs_new_machine(reason.code))
            && (group.controller == ControllerKind::Deployment || !is_marked && has_parts);
        told.in_place = if machine.is_updating_in_place() {
            Some(InPlace::Updating)
        } else {
            is_eligible.then_some(InPlace::Eligible)
        };
    }
}
