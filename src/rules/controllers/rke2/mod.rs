//! The RKE2ControlPlane controller. Upstream: `controlplane/internal/controllers` in
//! rancher/cluster-api-provider-rke2.

mod up_to_date;

use std::ops::ControlFlow;

use super::control_plane::remediation::{self, Datastore};
use super::control_plane::scale_down::{DomainRanking, ScaleDownPolicy};
use super::control_plane::{comparison, gates, loops, preflight};
use super::interface::{
    AssessedMachines, ControllerTable, DesiredMachine, FieldRole, GroupController, Pass,
    ReconcileStop, RemediationDecisions, UnhealthyMachine, stop_if,
};
use super::machine::{deletion, in_place};
use crate::analysis::{Finding, Judgement, ReasonCode, RemediationHold};
use crate::model::{AssumedMachines, Machine};
use crate::rules::shared::stops;
use crate::schema::providers::{Provider, ProviderBehavior, rke2};
use crate::schema::{conditions, keys};
use crate::tree::json;
use crate::tree::path::Path;

const TEMPLATE: FieldRole = FieldRole::Compared(ReasonCode::InfrastructureTemplate);

static TABLE: ControllerTable = ControllerTable {
    field_roles: &[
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
    ],
    other_fields: FieldRole::Setting,
    scale_down: Some(SCALE_DOWN),
};

/// Upstream: `selectMachineForScaleDown` in `scale.go`.
const SCALE_DOWN: ScaleDownPolicy = ScaleDownPolicy {
    prefers_annotated: true,
    unhealthy: Vec::new(),
    prefers_unready: true,
    failure_domains: DomainRanking::ByEligibleMachines,
};

/// Upstream: `preflightChecks` in `scale.go`.
const REQUIRED_CONDITIONS: [&str; 2] = [conditions::AGENT_HEALTHY, conditions::ETCD_MEMBER_HEALTHY];

pub struct Rke2ControlPlane;

impl GroupController for Rke2ControlPlane {
    fn table(&self) -> &'static ControllerTable {
        &TABLE
    }

    fn up_to_date(&self, pass: Pass) -> Vec<Judgement> {
        comparison::judge_each(pass, up_to_date::judge)
    }

    fn desired_machines(&self, assumed: &AssumedMachines) -> Vec<DesiredMachine> {
        vec![up_to_date::desired_machine(&assumed.made_from)]
    }

    fn field_role(&self, field: &Path) -> FieldRole {
        // RKE2 inlines the fields of the bootstrap config in the control plane's spec.
        if field.is_under("spec")
            && let Some(name) = field.fields().nth(1)
            && rke2::FACTS.config.field(name).is_some()
        {
            return FieldRole::Compared(ReasonCode::BootstrapConfig);
        }
        TABLE.field_role(field)
    }

    /// Upstream: `EligibleForInPlaceUpdate` in `pkg/rke2/control_plane.go`.
    fn may_update_in_place(&self, pass: Pass, machine: &Machine) -> bool {
        let installed = pass.cx.installed(Provider::Rke2);
        installed.may_have(ProviderBehavior::InPlaceUpdates)
            && installed.in_place_updates.unwrap_or(pass.shows_in_place_updates)
            && !machine.is_marked_for_removal()
    }

    /// Upstream: `reconcileUnhealthyMachines` in `remediation.go`.
    fn remediation<'a>(
        &self,
        pass: Pass<'a>,
        mut unhealthy: Vec<UnhealthyMachine<'a>>,
    ) -> RemediationDecisions<'a> {
        if !pass.cx.installed(Provider::Rke2).may_have(ProviderBehavior::Remediates) {
            return RemediationDecisions::holding_all(
                unhealthy,
                RemediationHold::OwnerNeverRemediates,
            );
        }
        unhealthy.sort_by_key(|candidate| remediation_rank(candidate.machine));
        remediation::decide(pass, unhealthy, remediation_hold)
    }

    /// Upstream: `reconcileNormal` in `rke2controlplane_controller.go`.
    fn reconcile(&self, pass: Pass, assessed: AssessedMachines) -> ControlFlow<ReconcileStop> {
        stop_if(stops::owner_deleting(pass, assessed))?;
        stop_if(gates::cluster_not_ready_for_first_machine(pass))?;
        stop_if(gates::foreign_machine(pass))?;
        stop_if(stops::missing_template(pass))?;
        stop_if(gates::connection_down(pass))?;
        stop_if(deletion::first_stop(pass.cx, pass.group))?;
        stop_if(assessed.remediation_blocker.cloned())?;
        stop_if(in_place::first_stop(pass.cx, pass.group))?;
        stop_if(preflight::blocker(pass, assessed, &SCALE_DOWN, &REQUIRED_CONDITIONS))
    }

    fn notices(&self, pass: Pass, assessed: AssessedMachines) -> Vec<Finding> {
        let configs = [
            (rke2::FACTS.config_at, &rke2::FACTS.config),
            (rke2::SERVER_CONFIG_AT, &rke2::SERVER_CONFIG),
        ];
        Vec::from_iter(loops::finding(pass, assessed, &configs))
    }
}

/// The Machine with the lowest rank is remediated first. Upstream: `pickMachineToBeRemediated`,
/// which picks at random among Machines with a Node.
fn remediation_rank(machine: &Machine) -> impl Ord {
    let is_annotated = machine.meta.is_annotated(keys::REMEDIATE_MACHINE);
    let is_etcd_healthy = machine.status.is_true(conditions::ETCD_MEMBER_HEALTHY);
    let is_agent_healthy = machine.status.is_true(conditions::AGENT_HEALTHY);
    (!is_annotated, is_etcd_healthy, is_agent_healthy, machine.oldest_first_key())
}

fn remediation_hold(pass: Pass, picked: &Machine) -> Option<RemediationHold> {
    if remediation::is_in_progress(pass) {
        return Some(remediation::in_progress_hold(pass));
    }
    let spec = pass.owner.written_spec();
    let datastore = match json::get(&spec, "serverConfig.externalDatastoreSecret") {
        Some(_) => Datastore::External,
        None => Datastore::EmbeddedEtcd,
    };
    remediation::retry_or_safety_hold(pass, picked, datastore)
}
