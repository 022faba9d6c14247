//! The K0sControlPlane controller. Upstream: `internal/controller/controlplane` in
//! k0sproject/k0smotron.

mod known_fault;
mod up_to_date;

use std::ops::ControlFlow;

use super::control_plane::loops;
use super::control_plane::preflight::{self, ScaleStep};
use super::control_plane::remediation::{self, OtherMachines};
use super::control_plane::scale_down::{DomainRanking, ScaleDownPolicy};
use super::interface::{
    AssessedMachines, ControllerTable, DesiredMachine, FieldRole, GroupController, Pass,
    ReconcileStop, RemediationDecisions, UnhealthyMachine, stop_if,
};
use super::machine::{deletion, in_place, startup};
use crate::analysis::{Finding, Judgement, MachineAnalysis, ReasonCode, Remark, RemediationHold};
use crate::model::{AssumedMachines, Machine};
use crate::rules::shared::{inspection, stops};
use crate::schema::providers::k0s;
use crate::schema::{conditions, keys};

static TABLE: ControllerTable = ControllerTable {
    field_roles: &[
        ("spec.replicas", FieldRole::Replicas),
        ("spec.version", FieldRole::Compared(ReasonCode::Version)),
        (
            "spec.machineTemplate.infrastructureRef",
            FieldRole::Compared(ReasonCode::InfrastructureTemplate),
        ),
        ("spec.machineTemplate", FieldRole::LaterMachines),
        // Apart from these two sections, `k0s` is applied to the running cluster. Upstream:
        // `ReconcileDynamicConfig`.
        ("spec.k0sConfigSpec.k0s.spec.storage", FieldRole::LaterMachines),
        ("spec.k0sConfigSpec.k0s.spec.network.controlPlaneLoadBalancing", FieldRole::LaterMachines),
        ("spec.k0sConfigSpec.k0s", FieldRole::Propagated),
        ("spec.k0sConfigSpec", FieldRole::Compared(ReasonCode::BootstrapConfig)),
    ],
    other_fields: FieldRole::Setting,
    scale_down: Some(SCALE_DOWN),
};

/// Upstream: `scaleDown` in `scale.go`.
const SCALE_DOWN: ScaleDownPolicy = ScaleDownPolicy {
    prefers_annotated: false,
    unhealthy: Vec::new(),
    prefers_unready: false,
    failure_domains: DomainRanking::Ignored,
};

pub struct K0sControlPlane;

impl GroupController for K0sControlPlane {
    fn table(&self) -> &'static ControllerTable {
        &TABLE
    }

    fn up_to_date(&self, pass: Pass) -> Vec<Judgement> {
        up_to_date::judgements(pass)
    }

    fn desired_machines(&self, assumed: &AssumedMachines) -> Vec<DesiredMachine> {
        vec![up_to_date::desired_machine(&assumed.made_from)]
    }

    /// Upstream: `reconcileUnhealthyMachines` in `remediation.go`.
    fn remediation<'a>(
        &self,
        pass: Pass<'a>,
        mut unhealthy: Vec<UnhealthyMachine<'a>>,
    ) -> RemediationDecisions<'a> {
        unhealthy.sort_by_key(|UnhealthyMachine { machine, .. }| machine.oldest_first_key());
        remediation::decide(pass, unhealthy, remediation_hold)
    }

    /// Upstream: `preflightChecks` in `scale.go`.
    fn reconcile(&self, pass: Pass, assessed: AssessedMachines) -> ControlFlow<ReconcileStop> {
        stop_if(stops::owner_deleting(pass, assessed))?;
        stop_if(assessed.remediation_blocker.cloned())?;
        stop_if(deletion::first_stop(pass.cx, pass.group))?;
        stop_if(startup::first_stop(pass.cx, pass.group))?;
        stop_if(in_place::first_stop(pass.cx, pass.group))?;
        stop_if(newest_unavailable(pass, assessed))?;
        stop_if(stops::missing_template(pass))
    }

    fn known_fault(&self, pass: Pass) -> Option<Finding> {
        known_fault::unconverted_annotations(pass)
    }

    fn notices(&self, pass: Pass, assessed: AssessedMachines) -> Vec<Finding> {
        Vec::from_iter(loops::finding(pass, assessed, &[(k0s::CONFIG_AT, &k0s::FACTS.config)]))
    }
}

/// Unlike the other providers, k0smotron does not look at etcd before it remediates.
fn remediation_hold(pass: Pass, picked: &Machine) -> Option<RemediationHold> {
    if pass.owner.meta.is_annotated(keys::REMEDIATION_IN_PROGRESS) {
        return Some(remediation::in_progress_hold(pass));
    }
    if pass.owner.status.is_uninitialized() {
        return None;
    }
    OtherMachines::than(pass, picked).too_few()
}

/// The controller waits for its newest Machine. If that runs no kubelet, only the workload cluster
/// shows whether it is ready, so nothing is reported. Upstream: `isLatestMachineReady`.
fn newest_unavailable(pass: Pass, assessed: AssessedMachines) -> Option<Finding> {
    let (newest, analysis) = assessed.newest()?;
    let is_idle = ScaleStep::next(pass, assessed, &SCALE_DOWN) == ScaleStep::None
        && !assessed.analyses.iter().any(MachineAnalysis::is_outdated);
    if is_idle || !newest.has_node() || newest.is_ready() {
        return None;
    }
    let status = &newest.status;
    let condition = status.condition(conditions::AVAILABLE).or(status.condition(conditions::READY));
    let finding =
        preflight::failure(pass, newest, analysis, Some(conditions::AVAILABLE), condition)?;
    let consequence =
        "It is the newest Machine, and none is added, updated or removed until it is available.";
    let finding = finding.with_remark(Remark::Consequence(consequence.to_owned()));
    Some(inspection::point_to_machine(pass.cx, newest, finding))
}
