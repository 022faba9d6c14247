//! The KThreesControlPlane controller. Upstream: `controlplane/controllers` in
//! k3s-io/cluster-api-k3s.

use std::ops::ControlFlow;

use super::control_plane::comparison::{self, ConfigDiff, SpecComparison};
use super::control_plane::remediation::{self, Datastore};
use super::control_plane::scale_down::{DomainRanking, ScaleDownPolicy};
use super::control_plane::{gates, loops, preflight};
use super::interface::{
    AssessedMachines, ControllerTable, DesiredMachine, FieldRole, GroupController, Pass,
    ReconcileStop, RemediationDecisions, UnhealthyMachine, stop_if,
};
use super::machine::deletion;
use crate::analysis::{Finding, Judgement, ReasonCode, RemediationHold};
use crate::model::{AssumedMachines, Machine};
use crate::rules::shared::{rollout_after, stops};
use crate::schema::providers::{Provider, k3s};
use crate::schema::{conditions, keys};
use crate::tree::json;

static TABLE: ControllerTable = ControllerTable {
    field_roles: &[
        ("spec.replicas", FieldRole::Replicas),
        ("spec.version", FieldRole::Compared(ReasonCode::Version)),
        ("spec.kthreesConfigSpec.version", FieldRole::LaterMachines),
        ("spec.kthreesConfigSpec", FieldRole::Compared(ReasonCode::BootstrapConfig)),
        ("spec.rolloutAfter", FieldRole::Compared(ReasonCode::RolloutAfter)),
        ("spec.upgradeAfter", FieldRole::Compared(ReasonCode::RolloutAfter)),
        ("spec.infrastructureTemplate", FieldRole::Compared(ReasonCode::InfrastructureTemplate)),
        (
            "spec.machineTemplate.infrastructureRef",
            FieldRole::Compared(ReasonCode::InfrastructureTemplate),
        ),
        ("spec.machineTemplate", FieldRole::Propagated),
        ("spec.nodeDrainTimeout", FieldRole::Propagated),
    ],
    other_fields: FieldRole::Setting,
    scale_down: Some(SCALE_DOWN),
};

/// Upstream: `selectMachineForScaleDown` in `scale.go`.
const SCALE_DOWN: ScaleDownPolicy = ScaleDownPolicy {
    prefers_annotated: true,
    unhealthy: Vec::new(),
    prefers_unready: false,
    failure_domains: DomainRanking::ByEligibleMachines,
};

pub struct KThreesControlPlane;

impl GroupController for KThreesControlPlane {
    fn table(&self) -> &'static ControllerTable {
        &TABLE
    }

    fn up_to_date(&self, pass: Pass) -> Vec<Judgement> {
        comparison::judge_each(pass, judge)
    }

    fn desired_machines(&self, assumed: &AssumedMachines) -> Vec<DesiredMachine> {
        vec![comparison::desired_machine(Provider::K3s, &assumed.made_from)]
    }

    /// Upstream: `reconcileUnhealthyMachines` in `remediation.go`.
    fn remediation<'a>(
        &self,
        pass: Pass<'a>,
        mut unhealthy: Vec<UnhealthyMachine<'a>>,
    ) -> RemediationDecisions<'a> {
        unhealthy.sort_by_key(|UnhealthyMachine { machine, .. }| {
            (machine.has_node(), machine.oldest_first_key())
        });
        remediation::decide(pass, unhealthy, remediation_hold)
    }

    /// Upstream: `reconcile` in `kthreescontrolplane_controller.go`, and `preflightChecks` in
    /// `scale.go`.
    fn reconcile(&self, pass: Pass, assessed: AssessedMachines) -> ControlFlow<ReconcileStop> {
        stop_if(stops::owner_deleting(pass, assessed))?;
        stop_if(stops::missing_template(pass))?;
        stop_if(gates::cluster_not_ready_for_first_machine(pass))?;
        stop_if(gates::foreign_machine(pass))?;
        stop_if(deletion::first_stop(pass.cx, pass.group))?;
        stop_if(assessed.remediation_blocker.cloned())?;
        let required: &[&str] = match datastore(pass) {
            Datastore::EmbeddedEtcd => {
                &[conditions::AGENT_HEALTHY, conditions::ETCD_MEMBER_HEALTHY]
            }
            Datastore::External => &[conditions::AGENT_HEALTHY],
        };
        stop_if(preflight::blocker(pass, assessed, &SCALE_DOWN, required))
    }

    fn notices(&self, pass: Pass, assessed: AssessedMachines) -> Vec<Finding> {
        let mut notices = Vec::new();
        if let Some(after) = pass.owner.spec.rollout.after
            && after >= pass.cx.now()
        {
            notices.push(rollout_after::scheduled(pass, after));
        }
        let configs = [(k3s::FACTS.config_at, &k3s::FACTS.config)];
        notices.extend(loops::finding(pass, assessed, &configs));
        notices
    }
}

/// Upstream: `MachinesNeedingRollout` in `pkg/k3s/control_plane.go`.
fn judge(comparison: &SpecComparison, machine: &Machine) -> Judgement {
    Judgement::from_iter([
        comparison.rollout_after(machine),
        comparison.version(machine),
        comparison.bootstrap_config([config_diff(comparison, machine)]),
        comparison.infrastructure_template(machine),
    ])
}

/// Upstream: `MatchesKThreesBootstrapConfig` in `pkg/machinefilters/machine_filters.go`.
fn config_diff(comparison: &SpecComparison, machine: &Machine) -> ConfigDiff {
    let mut current = comparison::current_config(machine, Provider::K3s)?;
    let mut desired = comparison.desired_config(Provider::K3s)?;
    json::take(&mut current, "version");
    json::take(&mut desired, "version");
    Ok(comparison::differences(k3s::FACTS.config_at, &current, &desired))
}

fn remediation_hold(pass: Pass, picked: &Machine) -> Option<RemediationHold> {
    if pass.owner.meta.is_annotated(keys::REMEDIATION_IN_PROGRESS) {
        return Some(remediation::in_progress_hold(pass));
    }
    remediation::retry_or_safety_hold(pass, picked, datastore(pass))
}

/// The controller decides this by a Secret, which is not read here. It reports on etcd members only
/// if it found that Secret. Upstream: `IsEtcdManaged`.
fn datastore(pass: Pass) -> Datastore {
    for machine in &pass.group.machines {
        if machine.status.condition(conditions::ETCD_MEMBER_HEALTHY).is_some() {
            return Datastore::EmbeddedEtcd;
        }
    }
    Datastore::External
}
