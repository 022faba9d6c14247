//! The MachineSet controller. Upstream: `core/reconcilers/machineset`.

pub mod deletion_order;
mod preflight;
pub mod reconcile;
mod remediation;

use super::interface::{Assessed, FieldRole, GroupController, Pass, Remediation, Stop, Unhealthy};
use crate::analysis::{Judgement, Note, ReasonCode, Wait};
use crate::rules::shared::owner_deleting;
use crate::tree::path::Path;

const FIELD_ROLES: [(&str, FieldRole); 8] = [
    ("spec.replicas", FieldRole::Replicas),
    ("spec.template.spec.version", FieldRole::Compared(ReasonCode::Version)),
    ("spec.template.spec.bootstrap", FieldRole::Compared(ReasonCode::BootstrapTemplate)),
    (
        "spec.template.spec.infrastructureRef",
        FieldRole::Compared(ReasonCode::InfrastructureTemplate),
    ),
    ("spec.template.spec.failureDomain", FieldRole::Compared(ReasonCode::FailureDomain)),
    ("spec.template.spec.providerID", FieldRole::Compared(ReasonCode::MachineTemplate)),
    ("spec.template.spec.clusterName", FieldRole::Compared(ReasonCode::MachineTemplate)),
    ("spec.template", FieldRole::Propagated),
];

/// For a MachineSet that stands alone, and on behalf of a MachineDeployment.
pub struct MachineSet;

impl GroupController for MachineSet {
    fn up_to_date(&self, pass: Pass) -> Vec<Judgement> {
        vec![Judgement::noted(Note::LoneSet); pass.group.machines.len()]
    }

    fn field_role(&self, field: &Path) -> FieldRole {
        FieldRole::look_up(&FIELD_ROLES, field).unwrap_or(FieldRole::Setting)
    }

    fn remediation<'a>(&self, pass: Pass<'a>, unhealthy: Vec<Unhealthy<'a>>) -> Remediation<'a> {
        remediation::decide(pass, unhealthy)
    }

    fn first_stop(&self, pass: Pass, assessed: Assessed) -> Option<Stop> {
        owner_deleting::stop(pass, assessed).or_else(|| reconcile::first_stop(pass, assessed))
    }

    fn awaited_turn(&self, pass: Pass, assessed: Assessed) -> Option<Wait> {
        reconcile::due_preflight_failure(pass, assessed)?
            .passes_in_time
            .then_some(Wait::StableControlPlane)
    }
}
