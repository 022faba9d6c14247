//! The MachineDeployment controller. Upstream: `core/reconcilers/machinedeployment`.

mod on_delete;
mod rolling_update;
pub mod template;
mod up_to_date;

use std::ops::ControlFlow;

use super::interface::{
    AssessedMachines, ControllerTable, FieldRole, GroupController, Pass, ReconcileStop,
    RemediationDecisions, UnhealthyMachine, stop_if,
};
use super::machine_set::MachineSetController;
use crate::analysis::{Code, DeletionRank, Finding, Judgement, ReasonCode, Wait};
use crate::model::Machine;
use crate::rules::shared::{in_place, rollout_after};
use crate::tree::path::Path;

/// A MachineDeployment makes and deletes no Machine itself, so most of its rules are those of its
/// MachineSets.
pub struct MachineDeploymentController;

impl GroupController for MachineDeploymentController {
    fn table(&self) -> &'static ControllerTable {
        MachineSetController.table()
    }

    fn up_to_date(&self, pass: Pass) -> Vec<Judgement> {
        up_to_date::judgements(pass)
    }

    fn field_role(&self, field: &Path) -> FieldRole {
        if field.is_under("spec.rollout.after") {
            return FieldRole::Compared(ReasonCode::RolloutAfter);
        }
        self.table().field_role(field)
    }

    fn deletion_order(
        &self,
        pass: Pass,
        judgements: &[Judgement],
        _: &RemediationDecisions,
    ) -> Option<Vec<Option<DeletionRank>>> {
        if pass.owner.spec.rolls_on_delete() {
            return None;
        }
        Some(rolling_update::ranks(pass, judgements))
    }

    /// Upstream: `reconcileInPlaceUpdateIntent` in `machinedeployment_rollout_rollingupdate.go`.
    fn may_update_in_place(&self, pass: Pass, _: &Machine) -> bool {
        in_place::is_enabled(pass, pass.cx.options.installation.core)
            && !pass.owner.spec.rolls_on_delete()
    }

    fn remediation<'a>(
        &self,
        pass: Pass<'a>,
        unhealthy: Vec<UnhealthyMachine<'a>>,
    ) -> RemediationDecisions<'a> {
        MachineSetController.remediation(pass, unhealthy)
    }

    fn reconcile(&self, pass: Pass, assessed: AssessedMachines) -> ControlFlow<ReconcileStop> {
        match MachineSetController.first_stop(pass, assessed) {
            Some(ReconcileStop::Blocked(blocker)) if blocker.code == Code::MachineNotReady => {
                let remark = rolling_update::max_unavailable_reached(pass, assessed);
                ControlFlow::Break(blocker.with_remark(remark).into())
            }
            Some(stop) => ControlFlow::Break(stop),
            None => stop_if(on_delete::blocker(pass, assessed, self.awaited_turn(pass, assessed))),
        }
    }

    fn awaited_turn(&self, pass: Pass, assessed: AssessedMachines) -> Option<Wait> {
        MachineSetController.awaited_turn(pass, assessed)
    }

    fn notices(&self, pass: Pass, _: AssessedMachines) -> Vec<Finding> {
        match pass.owner.spec.rollout.after {
            Some(after) if after > pass.cx.now() => vec![rollout_after::scheduled(pass, after)],
            _ => Vec::new(),
        }
    }
}
