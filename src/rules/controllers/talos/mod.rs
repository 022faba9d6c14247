//! The TalosControlPlane controller, which has no hooks and remediates nothing. Upstream:
//! `controllers` in siderolabs/cluster-api-control-plane-provider-talos.

mod scale;

use std::ops::ControlFlow;

use super::control_plane::comparison::{self, ConfigDiff, SpecComparison};
use super::control_plane::{gates, loops, scale_down};
use super::interface::{
    AssessedMachines, ControllerTable, DesiredMachine, FieldRole, GroupController, Pass,
    ReconcileStop, RemediationDecisions, stop_if,
};
use super::machine::{deletion, startup};
use crate::analysis::{DeletionRank, Finding, Judgement, ReasonCode};
use crate::model::{AssumedMachines, Machine};
use crate::rules::shared::stops;
use crate::schema::providers::{Provider, talos};

static TABLE: ControllerTable = ControllerTable {
    field_roles: &[
        ("spec.replicas", FieldRole::Replicas),
        ("spec.version", FieldRole::Compared(ReasonCode::Version)),
        ("spec.infrastructureTemplate", FieldRole::Compared(ReasonCode::InfrastructureTemplate)),
        ("spec.controlPlaneConfig.controlplane", FieldRole::Compared(ReasonCode::BootstrapConfig)),
        ("spec.controlPlaneConfig.init", FieldRole::LaterMachines),
    ],
    other_fields: FieldRole::Setting,
    scale_down: None,
};

pub struct TalosControlPlane;

impl GroupController for TalosControlPlane {
    fn table(&self) -> &'static ControllerTable {
        &TABLE
    }

    fn up_to_date(&self, pass: Pass) -> Vec<Judgement> {
        comparison::judge_each(pass, judge)
    }

    fn desired_machines(&self, assumed: &AssumedMachines) -> Vec<DesiredMachine> {
        vec![comparison::desired_machine(Provider::Talos, &assumed.made_from)]
    }

    fn deletion_order(
        &self,
        pass: Pass,
        judgements: &[Judgement],
        remediation: &RemediationDecisions,
    ) -> Option<Vec<Option<DeletionRank>>> {
        // With the OnDelete strategy, whoever deletes the Machines chooses the order.
        if pass.owner.spec.rolls_on_delete() {
            return None;
        }
        let policies = [scale::SCALE_DOWN];
        scale_down::ranks(pass.cx, pass.group, judgements, &remediation.queue(), &policies)
    }

    /// Upstream: `reconcile` in `taloscontrolplane_controller.go`.
    fn reconcile(&self, pass: Pass, assessed: AssessedMachines) -> ControlFlow<ReconcileStop> {
        stop_if(stops::owner_deleting(pass, assessed))?;
        stop_if(gates::cluster_not_ready_for_first_machine(pass))?;
        stop_if(stops::missing_template(pass))?;
        stop_if(deletion::first_stop(pass.cx, pass.group))?;
        stop_if(startup::first_stop(pass.cx, pass.group))?;
        stop_if(scale::blocker(pass, assessed))
    }

    fn notices(&self, pass: Pass, assessed: AssessedMachines) -> Vec<Finding> {
        let configs = [(talos::FACTS.config_at, &talos::FACTS.config)];
        Vec::from_iter(loops::finding(pass, assessed, &configs))
    }
}

/// Upstream: `MachinesNeedingRollout` in `controlplane.go`.
fn judge(comparison: &SpecComparison, machine: &Machine) -> Judgement {
    Judgement::from_iter([
        comparison.version(machine),
        comparison.bootstrap_config([config_diff(comparison, machine)]),
        comparison.infrastructure_template(machine),
    ])
}

/// Upstream: `MatchesControlPlaneConfig` in `controlplane.go`.
fn config_diff(comparison: &SpecComparison, machine: &Machine) -> ConfigDiff {
    let current = comparison::current_config(machine, Provider::Talos)?;
    let desired = comparison.desired_config(Provider::Talos)?;
    Ok(comparison::differences(talos::FACTS.config_at, &current, &desired))
}
