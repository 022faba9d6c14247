//! The KubeadmControlPlane controller. Upstream: `controlplane/kubeadm`.

mod config;
mod deadlock;
mod desired_machine;
mod health;
mod notices;
mod preflight;
mod reconcile;
mod remediation;
mod up_to_date;
mod way_out;

use super::control_plane::scale_down;
use super::interface::{
    Assessed, DesiredMachine, FieldRole, GroupController, Pass, Remediation, Stop, Unhealthy,
};
use crate::analysis::{Finding, Judgement, Place, ReasonCode};
use crate::model::{AssumedMachines, Machine};
use crate::rules::shared::in_place;
use crate::tree::path::Path;

const FIELD_ROLES: [(&str, FieldRole); 7] = [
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
];

pub struct KubeadmControlPlane;

impl GroupController for KubeadmControlPlane {
    fn up_to_date(&self, pass: Pass) -> Vec<Judgement> {
        up_to_date::judgements(pass)
    }

    fn desired_machines(&self, assumed: &AssumedMachines) -> Vec<DesiredMachine> {
        desired_machine::first_and_joined(assumed)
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
        let releases = pass.cx.options.installation.control_plane.releases.rule_sets();
        let choices =
            Vec::from_iter(releases.into_iter().map(|release| health::choice(pass, release)));
        scale_down::places(pass, judgements, remediation, &choices)
    }

    /// Upstream: `EligibleForInPlaceUpdate` in `filters.go`.
    fn may_update_in_place(&self, pass: Pass, machine: &Machine) -> bool {
        in_place::is_enabled(pass, pass.cx.options.installation.control_plane)
            && !machine.is_marked_to_go()
            && machine.config.found().is_some()
            && machine.infrastructure.found().is_some_and(|it| it.cloned_from().is_some())
    }

    fn remediation<'a>(&self, pass: Pass<'a>, unhealthy: Vec<Unhealthy<'a>>) -> Remediation<'a> {
        remediation::decide(pass, unhealthy)
    }

    fn first_stop(&self, pass: Pass, assessed: Assessed) -> Option<Stop> {
        reconcile::first_stop(pass, assessed)
    }

    fn notices(&self, pass: Pass, assessed: Assessed) -> Vec<Finding> {
        notices::findings(pass, assessed)
    }
}
