//! The KubeadmControlPlane controller. Upstream: `controlplane/kubeadm`.

mod advice;
mod config;
mod deadlock;
mod desired_machine;
mod health;
mod notices;
mod preflight;
mod reconcile;
mod remediation;
mod up_to_date;

use std::ops::ControlFlow;

use super::control_plane::scale_down;
use super::interface::{
    AssessedMachines, ControllerTable, DesiredMachine, FieldRole, GroupController, Pass,
    ReconcileStop, RemediationDecisions, UnhealthyMachine,
};
use crate::analysis::{DeletionRank, Finding, Judgement, ReasonCode};
use crate::model::{AssumedMachines, Machine, ProviderObject};
use crate::rules::shared::in_place;

static TABLE: ControllerTable = ControllerTable {
    field_roles: &[
        ("spec.replicas", FieldRole::Replicas),
        ("spec.version", FieldRole::Compared(ReasonCode::Version)),
        ("spec.kubeadmConfigSpec", FieldRole::Compared(ReasonCode::KubeadmConfig)),
        ("spec.rollout.after", FieldRole::Compared(ReasonCode::RolloutAfter)),
        (
            "spec.rollout.before.certificatesExpiryDays",
            FieldRole::Compared(ReasonCode::CertificateExpiry),
        ),
        (
            "spec.machineTemplate.spec.infrastructureRef",
            FieldRole::Compared(ReasonCode::InfrastructureTemplate),
        ),
        ("spec.machineTemplate", FieldRole::Propagated),
    ],
    other_fields: FieldRole::Setting,
    scale_down: None,
};

pub struct KubeadmControlPlane;

impl GroupController for KubeadmControlPlane {
    fn table(&self) -> &'static ControllerTable {
        &TABLE
    }

    fn up_to_date(&self, pass: Pass) -> Vec<Judgement> {
        up_to_date::judgements(pass)
    }

    fn desired_machines(&self, assumed: &AssumedMachines) -> Vec<DesiredMachine> {
        desired_machine::first_and_joined(assumed)
    }

    fn deletion_order(
        &self,
        pass: Pass,
        judgements: &[Judgement],
        remediation: &RemediationDecisions,
    ) -> Option<Vec<Option<DeletionRank>>> {
        let releases = pass.cx.options.installation.control_plane.releases;
        let mut policies = Vec::new();
        for release in releases.rule_sets() {
            policies.push(health::scale_down_policy(pass, release));
        }
        scale_down::ranks(pass.cx, pass.group, judgements, &remediation.queue(), &policies)
    }

    /// Upstream: `EligibleForInPlaceUpdate` in `filters.go`.
    fn may_update_in_place(&self, pass: Pass, machine: &Machine) -> bool {
        in_place::is_enabled(pass, pass.cx.options.installation.control_plane)
            && !machine.is_marked_for_removal()
            && machine.config.found().is_some()
            && machine.infrastructure.found().and_then(ProviderObject::cloned_from).is_some()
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

    fn notices(&self, pass: Pass, assessed: AssessedMachines) -> Vec<Finding> {
        notices::findings(pass, assessed)
    }
}
