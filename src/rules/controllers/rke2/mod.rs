//! The RKE2ControlPlane controller. Upstream: `controlplane/internal/controllers` in
//! rancher/cluster-api-provider-rke2.

mod remediation;
mod up_to_date;

use super::control_plane::scale_down::{self, Choice, Domains};
use super::control_plane::{gates, loops, preflight};
use super::interface::{
    Assessed, DesiredMachine, FieldRole, GroupController, Pass, Remediation, Stop, Unhealthy,
};
use super::machine::deletion;
use super::machine::in_place;
use crate::analysis::{Finding, Judgement, Place, ReasonCode};
use crate::model::{AssumedMachines, Machine};
use crate::rules::shared::{missing_template, owner_deleting};
use crate::schema::conditions;
use crate::schema::providers::{Provider, ProviderBehavior, rke2};
use crate::tree::path::Path;

const TEMPLATE: FieldRole = FieldRole::Compared(ReasonCode::InfrastructureTemplate);

const FIELD_ROLES: [(&str, FieldRole); 10] = [
    ("spec.replicas", FieldRole::Replicas),
    ("spec.version", FieldRole::Compared(ReasonCode::Version)),
    ("spec.serverConfig", FieldRole::Compared(ReasonCode::BootstrapConfig)),
    ("spec.infrastructureRef", TEMPLATE),
    ("spec.machineTemplate.infrastructureRef", TEMPLATE),
    ("spec.machineTemplate.spec.infrastructureRef", TEMPLATE),
    ("spec.machineTemplate", FieldRole::Propagated),
    ("spec.manifestsConfigMapReference", FieldRole::LaterMachines),
    ("spec.registrationAddress", FieldRole::LaterMachines),
    ("spec.registrationMethod", FieldRole::LaterMachines),
];

/// Upstream: `selectMachineForScaleDown` in `scale.go`.
const CHOICE: Choice = Choice {
    heeds_marks: true,
    unhealthy: Vec::new(),
    heeds_readiness: true,
    domains: Domains::ByEligibleMachines,
};

/// Upstream: `preflightChecks` in `scale.go`.
const DEMANDED: [&str; 2] = [conditions::AGENT_HEALTHY, conditions::ETCD_MEMBER_HEALTHY];

pub struct Rke2ControlPlane;

impl GroupController for Rke2ControlPlane {
    fn up_to_date(&self, pass: Pass) -> Vec<Judgement> {
        up_to_date::judgements(pass)
    }

    fn desired_machines(&self, assumed: &AssumedMachines) -> Vec<DesiredMachine> {
        vec![up_to_date::desired_machine(&assumed.made_from)]
    }

    fn field_role(&self, field: &Path) -> FieldRole {
        // The config's fields stand among the control plane's own.
        if field.is_under("spec")
            && field.fields().nth(1).is_some_and(|name| rke2::FACTS.config.field(name).is_some())
        {
            return FieldRole::Compared(ReasonCode::BootstrapConfig);
        }
        FieldRole::look_up(&FIELD_ROLES, field).unwrap_or(FieldRole::Setting)
    }

    fn deletion_order(
        &self,
        pass: Pass,
        judgements: &[Judgement],
        remediation: &Remediation,
    ) -> Option<Vec<Option<Place>>> {
        scale_down::places(pass, judgements, remediation, &[CHOICE])
    }

    /// Upstream: `EligibleForInPlaceUpdate` in `pkg/rke2/control_plane.go`.
    fn may_update_in_place(&self, pass: Pass, machine: &Machine) -> bool {
        let installed = pass.cx.installed(Provider::Rke2);
        installed.may_have(ProviderBehavior::InPlaceUpdates)
            && installed.in_place_updates.unwrap_or(pass.shows_in_place_updates)
            && !machine.is_marked_to_go()
    }

    fn remediation<'a>(&self, pass: Pass<'a>, unhealthy: Vec<Unhealthy<'a>>) -> Remediation<'a> {
        remediation::decide(pass, unhealthy)
    }

    /// Upstream: `reconcileNormal` in `rke2controlplane_controller.go`.
    fn first_stop(&self, pass: Pass, assessed: Assessed) -> Option<Stop> {
        owner_deleting::stop(pass, assessed)
            .or_else(|| gates::cluster_not_ready_for_first_machine(pass))
            .or_else(|| gates::foreign_machine(pass).map(Stop::from))
            .or_else(|| missing_template::blocker(pass).map(Stop::from))
            .or_else(|| gates::connection_down(pass).map(Stop::from))
            .or_else(|| deletion::first_stop(pass.cx, pass.group))
            .or_else(|| assessed.remediation_blocker.cloned().map(Stop::from))
            .or_else(|| in_place::first_stop(pass.cx, pass.group))
            .or_else(|| preflight::demanding(pass, assessed, &CHOICE, &DEMANDED).map(Stop::from))
    }

    fn notices(&self, pass: Pass, assessed: Assessed) -> Vec<Finding> {
        let compared = [
            (rke2::FACTS.config_at, &rke2::FACTS.config),
            (rke2::SERVER_CONFIG_AT, &rke2::SERVER_CONFIG),
        ];
        Vec::from_iter(loops::finding(pass, assessed, &compared))
    }
}
