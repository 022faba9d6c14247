//! The KThreesControlPlane controller. Upstream: `controlplane/controllers` in
//! k3s-io/cluster-api-k3s.

use super::control_plane::comparison::{self, Compared, Comparison};
use super::control_plane::remediation::{self, Others};
use super::control_plane::scale_down::{self, Choice, Domains};
use super::control_plane::{gates, loops, preflight};
use super::interface::{
    Assessed, DesiredMachine, FieldRole, GroupController, Pass, Remediation, Stop, Unhealthy,
};
use super::machine::deletion;
use crate::analysis::{Finding, Hold, Judgement, Place, ReasonCode};
use crate::model::{AssumedMachines, Machine};
use crate::rules::shared::rollout_after;
use crate::rules::shared::{missing_template, owner_deleting};
use crate::schema::providers::{Provider, k3s};
use crate::schema::{conditions, keys};
use crate::tree::json;
use crate::tree::path::Path;

const FIELD_ROLES: [(&str, FieldRole); 10] = [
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
];

/// Upstream: `selectMachineForScaleDown` in `scale.go`.
const CHOICE: Choice = Choice::by_marks(Domains::ByEligibleMachines);

pub struct KThreesControlPlane;

impl GroupController for KThreesControlPlane {
    /// Upstream: `MachinesNeedingRollout` in `pkg/k3s/control_plane.go`.
    fn up_to_date(&self, pass: Pass) -> Vec<Judgement> {
        let comparison = Comparison::new(pass);
        let judge = |machine: &Machine| {
            Judgement::from_iter([
                comparison.rollout_after(machine),
                comparison.version(machine),
                comparison.bootstrap_config([config(&comparison, machine)]),
                comparison.template(machine),
            ])
        };
        pass.group.machines.iter().map(judge).collect()
    }

    fn desired_machines(&self, assumed: &AssumedMachines) -> Vec<DesiredMachine> {
        vec![comparison::desired_machine(Provider::K3s, &assumed.made_from, |_| {})]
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
        unhealthy.sort_by_key(|it| (it.machine.has_node(), it.machine.seniority()));
        remediation::decide(pass, unhealthy, |pick| {
            match pass.owner.meta.is_annotated(keys::REMEDIATION_IN_PROGRESS) {
                true => Some(remediation::in_progress(pass)),
                false => remediation::retry_limits(pass, pick).or_else(|| safety(pass, pick)),
            }
        })
    }

    /// Upstream: `reconcile` in `kthreescontrolplane_controller.go`, and `preflightChecks` in
    /// `scale.go`.
    fn first_stop(&self, pass: Pass, assessed: Assessed) -> Option<Stop> {
        let of_etcd = has_embedded_etcd(pass).then_some(conditions::ETCD_MEMBER_HEALTHY);
        let demanded = Vec::from_iter([conditions::AGENT_HEALTHY].into_iter().chain(of_etcd));
        owner_deleting::stop(pass, assessed)
            .or_else(|| missing_template::blocker(pass).map(Stop::from))
            .or_else(|| gates::cluster_not_ready_for_first_machine(pass))
            .or_else(|| gates::foreign_machine(pass).map(Stop::from))
            .or_else(|| deletion::first_stop(pass.cx, pass.group))
            .or_else(|| assessed.remediation_blocker.cloned().map(Stop::from))
            .or_else(|| preflight::demanding(pass, assessed, &CHOICE, &demanded).map(Stop::from))
    }

    fn notices(&self, pass: Pass, assessed: Assessed) -> Vec<Finding> {
        let forced = pass.owner.spec.rollout.after.filter(|after| *after >= pass.cx.now());
        let endless = loops::finding(pass, assessed, &[(k3s::FACTS.config_at, &k3s::FACTS.config)]);
        forced
            .map(|after| rollout_after::scheduled(pass, after))
            .into_iter()
            .chain(endless)
            .collect()
    }
}

/// Upstream: `MatchesKThreesBootstrapConfig` in `pkg/machinefilters/machine_filters.go`.
fn config(comparison: &Comparison, machine: &Machine) -> Compared {
    let (mut current, mut wanted) =
        (comparison::config_of(machine, Provider::K3s)?, comparison.wanted(Provider::K3s)?);
    json::take(&mut current, "version");
    json::take(&mut wanted, "version");
    Ok(comparison::differences(k3s::FACTS.config_at, &current, &wanted))
}

fn safety(pass: Pass, pick: &Machine) -> Option<Hold> {
    if pass.owner.status.is_uninitialized() {
        return None;
    }
    let others = Others::than(pass, pick);
    others
        .too_few()
        .or_else(|| others.deleting())
        .or_else(|| others.etcd_at_risk().filter(|_| has_embedded_etcd(pass)))
}

/// The controller goes by a Secret, and reports on members only where it found that. Upstream:
/// `IsEtcdManaged`.
fn has_embedded_etcd(Pass { group, .. }: Pass) -> bool {
    group
        .machines
        .iter()
        .any(|machine| machine.status.condition(conditions::ETCD_MEMBER_HEALTHY).is_some())
}
