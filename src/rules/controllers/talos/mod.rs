//! The TalosControlPlane controller, which has no hooks and remediates nothing. Upstream:
//! `controllers` in siderolabs/cluster-api-control-plane-provider-talos.

mod scale;

use super::control_plane::comparison::{self, Compared, Comparison};
use super::control_plane::scale_down;
use super::control_plane::{gates, loops};
use super::interface::{
    Assessed, DesiredMachine, FieldRole, GroupController, Pass, Remediation, Stop,
};
use super::machine::deletion;
use crate::analysis::{Finding, Judgement, Place, ReasonCode};
use crate::model::{AssumedMachines, Machine};
use crate::rules::shared::{missing_template, owner_deleting};
use crate::schema::providers::{Provider, talos};
use crate::tree::path::Path;
use scale::CHOICE;

const FIELD_ROLES: [(&str, FieldRole); 5] = [
    ("spec.replicas", FieldRole::Replicas),
    ("spec.version", FieldRole::Compared(ReasonCode::Version)),
    ("spec.infrastructureTemplate", FieldRole::Compared(ReasonCode::InfrastructureTemplate)),
    ("spec.controlPlaneConfig.controlplane", FieldRole::Compared(ReasonCode::BootstrapConfig)),
    ("spec.controlPlaneConfig.init", FieldRole::LaterMachines),
];

pub struct TalosControlPlane;

impl GroupController for TalosControlPlane {
    /// Upstream: `MachinesNeedingRollout` in `controlplane.go`.
    fn up_to_date(&self, pass: Pass) -> Vec<Judgement> {
        let comparison = Comparison::new(pass);
        let judge = |machine: &Machine| {
            let config = comparison.bootstrap_config([config(&comparison, machine)]);
            comparison.version(machine).and(config).and(comparison.template(machine))
        };
        pass.group.machines.iter().map(judge).collect()
    }

    fn desired_machines(&self, assumed: &AssumedMachines) -> Vec<DesiredMachine> {
        vec![comparison::desired_machine(Provider::Talos, &assumed.made_from, |_| {})]
    }

    fn field_role(&self, field: &Path) -> FieldRole {
        FieldRole::look_up(&FIELD_ROLES, field).unwrap_or(FieldRole::Setting)
    }

    fn deletion_order(
        &self,
        pass: Pass,
        judgements: &[Judgement],
        remediation: &Remediation,
    ) -> Option<Vec<Option<Place>>> {
        scale_down::places(pass, judgements, remediation, &[CHOICE])
            .filter(|_| !pass.owner.spec.rolls_on_delete())
    }

    /// Upstream: `reconcile` in `taloscontrolplane_controller.go`.
    fn first_stop(&self, pass: Pass, assessed: Assessed) -> Option<Stop> {
        owner_deleting::stop(pass, assessed)
            .or_else(|| gates::cluster_not_ready_for_first_machine(pass))
            .or_else(|| missing_template::blocker(pass).map(Stop::from))
            .or_else(|| deletion::first_stop(pass.cx, pass.group))
            .or_else(|| scale::first_stop(pass, assessed))
    }

    fn notices(&self, pass: Pass, assessed: Assessed) -> Vec<Finding> {
        Vec::from_iter(loops::finding(
            pass,
            assessed,
            &[(talos::FACTS.config_at, &talos::FACTS.config)],
        ))
    }
}

/// Upstream: `MatchesControlPlaneConfig` in `controlplane.go`.
fn config(comparison: &Comparison, machine: &Machine) -> Compared {
    let (current, wanted) =
        (comparison::config_of(machine, Provider::Talos)?, comparison.wanted(Provider::Talos)?);
    Ok(comparison::differences(talos::FACTS.config_at, &current, &wanted))
}
