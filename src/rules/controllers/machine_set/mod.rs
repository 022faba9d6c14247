//! The MachineSet controller. Upstream: `core/reconcilers/machineset`.

pub mod deletion_order;
mod preflight;
mod reconcile;
mod remediation;

use std::ops::ControlFlow;

use super::interface::{
    AssessedMachines, ControllerTable, FieldRole, GroupController, Pass, ReconcileStop,
    RemediationDecisions, UnhealthyMachine,
};
use crate::analysis::{Judgement, ReasonCode, VerdictNote, Wait};

static TABLE: ControllerTable = ControllerTable {
    field_roles: &[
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
    ],
    other_fields: FieldRole::Setting,
    scale_down: None,
};

/// These rules hold for a MachineSet that stands alone, and for those of a MachineDeployment.
pub struct MachineSetController;

impl GroupController for MachineSetController {
    fn table(&self) -> &'static ControllerTable {
        &TABLE
    }

    /// A MachineSet that stands alone never replaces a Machine.
    fn up_to_date(&self, pass: Pass) -> Vec<Judgement> {
        vec![Judgement::noted(VerdictNote::LoneSet); pass.group.machines.len()]
    }

    fn remediation<'a>(
        &self,
        pass: Pass<'a>,
        unhealthy: Vec<UnhealthyMachine<'a>>,
    ) -> RemediationDecisions<'a> {
        remediation::decide(pass, unhealthy)
    }

    fn reconcile(&self, pass: Pass, assessed: AssessedMachines) -> ControlFlow<ReconcileStop> {
        reconcile::run(pass, assessed)
    }

    fn awaited_turn(&self, pass: Pass, assessed: AssessedMachines) -> Option<Wait> {
        let failure = reconcile::preflight_failure(pass, assessed)?;
        if failure.passes_in_time { Some(Wait::StableControlPlane) } else { None }
    }
}
