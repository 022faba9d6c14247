//! Covers the changes that reach a Machine without replacing it: in-place updates, and the fields
//! that an owner propagates.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::analysis::{Change, InPlaceSupport, Judgement, Verdict, VerdictNote};
use crate::model::{GroupSpec, MachineSpec, Meta, StrategyName};
use crate::rules::controllers::interface::{AssessedMachines, Pass};
use crate::schema::installation::Controller;
use crate::schema::release::Behavior;
use crate::schema::secrets::Sensitivity;
use crate::tree::diff::{self, Difference, Op};
use crate::tree::json;

/// Whether runtime extensions may update Machines in place. Upstream: the feature gate
/// `InPlaceUpdates`.
pub fn is_enabled(pass: Pass, controller: Controller) -> bool {
    controller.releases.max.has(Behavior::InPlaceUpdates)
        && controller.in_place_updates.unwrap_or(pass.shows_in_place_updates)
}

/// Adds what the rollout strategy does with an outdated Machine. No strategy changes which Machines
/// are outdated. For `InPlace`, upstream is the patch "Add support for in-place upgrade" in
/// aws/eks-anywhere-build-tooling.
pub fn apply_strategy(spec: &GroupSpec, judgement: &mut Judgement) {
    if spec.rollout.strategy.name == StrategyName::InPlace {
        judgement.in_place_support = InPlaceSupport::Everything;
    }
    if judgement.is_outdated() && !spec.has_known_strategy() {
        judgement.note = Some(VerdictNote::UnknownSteps);
    }
}

/// Lists the propagated fields that the template has and some up-to-date Machine still lacks.
/// Upstream: `syncMachines`, in the control plane's `kubeadmcontrolplane_controller.go` and in
/// `machineset_controller.go`.
pub fn pending_propagation(assessed: AssessedMachines) -> Vec<Change> {
    let Some(owner) = assessed.group.owner() else { return Vec::new() };
    let mut desired = propagated_fields(&owner.spec.template.metadata, &owner.spec.template.spec);
    if !owner.propagates_min_ready_seconds() {
        json::take(&mut desired, "spec.minReadySeconds");
    }
    let mut changes = Vec::new();
    let mut paths = HashSet::new();
    for (machine, analysis) in assessed.machines() {
        if analysis.verdict() != Verdict::UpToDate || machine.is_deleting() {
            continue;
        }
        for difference in diff::diff(&propagated_fields(&machine.meta, &machine.spec), &desired) {
            if is_pending(&difference) && paths.insert(difference.path.clone()) {
                changes.push(Change::new(difference, Sensitivity::Core));
            }
        }
    }
    changes
}

/// Controllers add labels, readiness gates and a deletion timeout of their own, so an extra one on
/// a Machine is no pending removal.
fn is_pending(difference: &Difference) -> bool {
    matches!(difference.op, Op::Add | Op::Replace)
        || matches!(
            difference.path.last_field(),
            Some("nodeDrainTimeoutSeconds" | "nodeVolumeDetachTimeoutSeconds")
        )
}

fn propagated_fields(meta: &Meta, spec: &MachineSpec) -> Value {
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
