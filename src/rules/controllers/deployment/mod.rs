//! The MachineDeployment controller. Upstream: `core/reconcilers/machinedeployment`.

mod on_delete;
mod rolling_update;
pub mod template;
mod up_to_date;

use super::interface::{Assessed, FieldRole, GroupController, Pass, Remediation, Stop, Unhealthy};
use super::machine_set::{self, MachineSet};
use crate::analysis::{Code, Finding, Judgement, Place, ReasonCode, Wait};
use crate::model::Machine;
use crate::rules::shared::{in_place, owner_deleting, rollout_after};
use crate::tree::path::Path;

pub struct MachineDeployment;

/// It makes and deletes no Machine itself, so it leaves much to its MachineSets.
impl GroupController for MachineDeployment {
    fn up_to_date(&self, pass: Pass) -> Vec<Judgement> {
        up_to_date::judgements(pass)
    }

    fn field_role(&self, field: &Path) -> FieldRole {
        if field.is_under("spec.rollout.after") {
            return FieldRole::Compared(ReasonCode::RolloutAfter);
        }
        MachineSet.field_role(field)
    }

    fn deletion_order(
        &self,
        pass: Pass,
        judgements: &[Judgement],
        _: &Remediation,
    ) -> Option<Vec<Option<Place>>> {
        (!pass.owner.spec.rolls_on_delete()).then(|| rolling_update::places(pass, judgements))
    }

    /// Upstream: `reconcileInPlaceUpdateIntent` in `machinedeployment_rollout_rollingupdate.go`.
    fn may_update_in_place(&self, pass: Pass, _: &Machine) -> bool {
        in_place::is_enabled(pass, pass.cx.options.installation.core)
            && !pass.owner.spec.rolls_on_delete()
    }

    fn remediation<'a>(&self, pass: Pass<'a>, unhealthy: Vec<Unhealthy<'a>>) -> Remediation<'a> {
        MachineSet.remediation(pass, unhealthy)
    }

    fn first_stop(&self, pass: Pass, assessed: Assessed) -> Option<Stop> {
        if let Some(stop) = owner_deleting::stop(pass, assessed) {
            return Some(stop);
        }
        match machine_set::reconcile::first_stop(pass, assessed) {
            Some(Stop::Blocked(blocker)) if blocker.code == Code::MachineNotReady => {
                Some(blocker.remarking(rolling_update::spent_budget(pass, assessed)).into())
            }
            Some(stop) => Some(stop),
            None => {
                let wait = self.awaited_turn(pass, assessed);
                on_delete::blocker(pass, assessed, wait).map(Stop::from)
            }
        }
    }

    fn awaited_turn(&self, pass: Pass, assessed: Assessed) -> Option<Wait> {
        MachineSet.awaited_turn(pass, assessed)
    }

    fn notices(&self, pass: Pass, _: Assessed) -> Vec<Finding> {
        let forced = pass.owner.spec.rollout.after.filter(|after| *after > pass.cx.now());
        Vec::from_iter(forced.map(|after| rollout_after::scheduled(pass, after)))
    }
}
