//! Changes that reach a Machine without replacing it. Upstream: `syncMachines`, in the control
//! plane's `kubeadmcontrolplane_controller.go` and in `machineset_controller.go`.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::analysis::{Change, Verdict};
use crate::model::{MachineSpec, Meta};
use crate::rules::controllers::interface::Assessed;
use crate::schema::secrets::Sensitivity;
use crate::tree::diff::{self, Difference, Op};
use crate::tree::json;

/// What the template asks for and some Machine that stays does not have yet.
pub fn pending_changes(assessed: Assessed) -> Vec<Change> {
    let Some(owner) = assessed.group.owner() else { return Vec::new() };
    let mut wanted = propagated(&owner.spec.template.metadata, &owner.spec.template.spec);
    if !owner.propagates_min_ready_seconds() {
        json::take(&mut wanted, "spec.minReadySeconds");
    }
    let staying = assessed
        .machines()
        .filter(|(it, analysis)| analysis.verdict() == Verdict::UpToDate && !it.is_deleting());
    let differences = staying
        .flat_map(|(machine, _)| diff::diff(&propagated(&machine.meta, &machine.spec), &wanted));
    let mut paths = HashSet::new();
    let pending =
        differences.filter(is_pending).filter(|difference| paths.insert(difference.path.clone()));
    pending.map(|difference| Change::new(difference, Sensitivity::Core)).collect()
}

/// Controllers add labels, gates and a deletion timeout of their own, so what a Machine has extra
/// tells nothing.
fn is_pending(difference: &Difference) -> bool {
    matches!(difference.op, Op::Add | Op::Replace)
        || matches!(
            difference.path.last_field(),
            Some("nodeDrainTimeoutSeconds" | "nodeVolumeDetachTimeoutSeconds")
        )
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
