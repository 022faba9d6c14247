//! The K0sControlPlane controller. Upstream: `internal/controller/controlplane` in
//! k0sproject/k0smotron.

mod known_fault;
mod up_to_date;

use super::control_plane::loops;
use super::control_plane::preflight::{self, Step};
use super::control_plane::remediation::{self, Others};
use super::control_plane::scale_down::{self, Choice, Domains};
use super::interface::{
    Assessed, DesiredMachine, FieldRole, GroupController, Pass, Remediation, Stop, Unhealthy,
};
use super::machine::deletion;
use super::machine::{in_place, startup};
use crate::analysis::{Finding, Hold, Judgement, Place, ReasonCode, Remark};
use crate::model::{AssumedMachines, Machine};
use crate::rules::shared::inspection;
use crate::rules::shared::{missing_template, owner_deleting};
use crate::schema::providers::k0s;
use crate::schema::{conditions, keys};
use crate::tree::path::Path;

const FIELD_ROLES: [(&str, FieldRole); 8] = [
    ("spec.replicas", FieldRole::Replicas),
    ("spec.version", FieldRole::Compared(ReasonCode::Version)),
    (
        "spec.machineTemplate.infrastructureRef",
        FieldRole::Compared(ReasonCode::InfrastructureTemplate),
    ),
    ("spec.machineTemplate", FieldRole::LaterMachines),
    // The rest of `k0s` goes to the running cluster. Upstream: `ReconcileDynamicConfig`.
    ("spec.k0sConfigSpec.k0s.spec.storage", FieldRole::LaterMachines),
    ("spec.k0sConfigSpec.k0s.spec.network.controlPlaneLoadBalancing", FieldRole::LaterMachines),
    ("spec.k0sConfigSpec.k0s", FieldRole::Propagated),
    ("spec.k0sConfigSpec", FieldRole::Compared(ReasonCode::BootstrapConfig)),
];

/// Upstream: `scaleDown` in `scale.go`.
const CHOICE: Choice = Choice {
    heeds_marks: false,
    unhealthy: Vec::new(),
    heeds_readiness: false,
    domains: Domains::Ignored,
};

pub struct K0sControlPlane;

impl GroupController for K0sControlPlane {
    fn up_to_date(&self, pass: Pass) -> Vec<Judgement> {
        up_to_date::judgements(pass)
    }

    fn desired_machines(&self, assumed: &AssumedMachines) -> Vec<DesiredMachine> {
        vec![up_to_date::desired_machine(&assumed.made_from)]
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
    }

    /// Upstream: `reconcileUnhealthyMachines` in `remediation.go`.
    fn remediation<'a>(
        &self,
        pass: Pass<'a>,
        mut unhealthy: Vec<Unhealthy<'a>>,
    ) -> Remediation<'a> {
        unhealthy.sort_by_key(|it| it.machine.seniority());
        remediation::decide(pass, unhealthy, |pick| remediation_hold(pass, pick))
    }

    /// Upstream: `preflightChecks` in `scale.go`.
    fn first_stop(&self, pass: Pass, assessed: Assessed) -> Option<Stop> {
        owner_deleting::stop(pass, assessed)
            .or_else(|| assessed.remediation_blocker.cloned().map(Stop::from))
            .or_else(|| deletion::first_stop(pass.cx, pass.group))
            .or_else(|| startup::first_stop(pass.cx, pass.group))
            .or_else(|| in_place::first_stop(pass.cx, pass.group))
            .or_else(|| newest_unavailable(pass, assessed).map(Stop::from))
            .or_else(|| missing_template::blocker(pass).map(Stop::from))
    }

    fn known_fault(&self, pass: Pass) -> Option<Finding> {
        known_fault::unconverted_copies(pass)
    }

    fn notices(&self, pass: Pass, assessed: Assessed) -> Vec<Finding> {
        Vec::from_iter(loops::finding(pass, assessed, &[(k0s::CONFIG_AT, &k0s::FACTS.config)]))
    }
}

/// It does not look at etcd.
fn remediation_hold(pass @ Pass { owner, .. }: Pass, pick: &Machine) -> Option<Hold> {
    if owner.meta.is_annotated(keys::REMEDIATION_IN_PROGRESS) {
        return Some(remediation::in_progress(pass));
    }
    Others::than(pass, pick).too_few().filter(|_| !owner.status.is_uninitialized())
}

/// Without a kubelet only the workload cluster tells. Upstream: `isLatestMachineReady`.
fn newest_unavailable(pass: Pass, assessed: Assessed) -> Option<Finding> {
    let (newest, analysis) = assessed.machines().max_by_key(|(machine, _)| machine.seniority())?;
    let is_idle = Step::next(pass, assessed, &CHOICE) == Step::None
        && !assessed.analyses.iter().any(|it| it.is_outdated());
    if is_idle || !newest.has_node() || newest.is_ready() {
        return None;
    }
    let condition = newest
        .status
        .condition(conditions::AVAILABLE)
        .or(newest.status.condition(conditions::READY));
    let finding =
        preflight::failure(pass, newest, analysis, Some(conditions::AVAILABLE), condition)?;
    let held =
        "It is the newest Machine, and none is added, updated or removed until it is available.";
    Some(inspection::look_into(
        pass.cx,
        newest,
        finding.remarking(Remark::Consequence(held.to_owned())),
    ))
}
