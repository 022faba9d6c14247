//! Groups whose provider decides about their Machines: MachinePools, and control planes without a folder of their own.
//! Only Cluster API's contract is known of them. Upstream: `internal/contract/controlplane.go`.

use super::controller::{FieldRole, GroupController, Pass, Remediation, Unhealthy};
use crate::analysis::{Doubt, Hold, Judgement, ProviderStatus, ReasonCode};
use crate::model::{Condition, ControllerKind, Group, Machine};
use crate::rules::shared::{running, version::differs};
use crate::schema::{conditions, version};
use crate::tree::path::Path;

pub struct OtherControlPlane;

impl GroupController for OtherControlPlane {
    fn up_to_date(&self, Pass { group, owner, .. }: Pass) -> Vec<Judgement> {
        let judge = |machine: &Machine| {
            let condition = if owner.is_stale() { None } else { machine.fresh_condition(conditions::UP_TO_DATE) };
            provider_decides(group, machine, condition)
        };
        group.machines.iter().map(judge).collect()
    }

    fn field_role(&self, field: &Path) -> FieldRole {
        const ROLES: [(&str, FieldRole); 4] = [
            ("metadata", FieldRole::Setting),
            ("spec.replicas", FieldRole::Replicas),
            ("spec.version", FieldRole::Compared(ReasonCode::Version)),
            ("spec.machineTemplate.metadata", FieldRole::Propagated),
        ];
        FieldRole::look_up(&ROLES, field).unwrap_or(FieldRole::Unknown)
    }

    fn remediation<'a>(&self, _: Pass<'a>, unhealthy: Vec<Unhealthy<'a>>) -> Remediation<'a> {
        Remediation::holding_all(unhealthy, Hold::ProviderDecides)
    }
}

pub struct MachinePool;

impl GroupController for MachinePool {
    /// A pool's Machines always report that they are up to date, which says nothing.
    fn up_to_date(&self, Pass { group, .. }: Pass) -> Vec<Judgement> {
        group.machines.iter().map(|machine| provider_decides(group, machine, None)).collect()
    }

    fn field_role(&self, field: &Path) -> FieldRole {
        const ROLES: [(&str, FieldRole); 7] = [
            ("spec.replicas", FieldRole::Replicas),
            ("spec.failureDomains", FieldRole::Unknown),
            ("spec.template.spec.version", FieldRole::Compared(ReasonCode::Version)),
            ("spec.template.spec.bootstrap", FieldRole::Unknown),
            ("spec.template.spec.infrastructureRef", FieldRole::Unknown),
            ("spec.template.spec.failureDomain", FieldRole::Unknown),
            ("spec.template", FieldRole::Propagated),
        ];
        FieldRole::look_up(&ROLES, field).unwrap_or(FieldRole::Setting)
    }
}

fn provider_decides(group: &Group, machine: &Machine, condition: Option<&Condition>) -> Judgement {
    let versions = machine.running_version().or(machine.version()).zip(group.desired_version());
    let differing = versions.filter(|(has, wanted)| !version::same_release(has, wanted));
    Judgement::unknown(Doubt::ProviderDecides {
        kind: deciding_kind(group),
        versions: differing.map(|(has, wanted)| (has.to_owned(), wanted.to_owned())),
        condition: condition.map(Condition::to_string),
    })
}

/// The verdict on a group that has no Machine objects.
pub fn judgement(Pass { group, owner, .. }: Pass) -> Option<Judgement> {
    if !group.machines.is_empty() || !(owner.spec.hosted || group.controller == ControllerKind::Pool) {
        return None;
    }
    let running = running::versions(group).counts;
    let Some(wanted) = group.desired_version().filter(|_| !running.is_empty()) else {
        let doubt = Doubt::ProviderDecides { kind: deciding_kind(group), versions: None, condition: None };
        return Some(Judgement::unknown(doubt));
    };
    let behind = running.iter().find(|(has, _)| !version::same_release(has, wanted));
    Some(behind.map(|(has, _)| Judgement::outdated(differs(Some(has), Some(wanted)))).unwrap_or_default())
}

fn deciding_kind(group: &Group) -> String {
    let pool = group.spec().and_then(|spec| spec.template.spec.infrastructure_ref.as_ref());
    pool.unwrap_or(&group.reference).kind.kind.to_string()
}

pub fn status(group: &Group) -> Option<ProviderStatus> {
    if !group.controller.is_providers() {
        return None;
    }
    let owner = group.owner()?;
    let of_rollout = [conditions::ROLLING_OUT, conditions::MACHINES_UP_TO_DATE, conditions::MACHINES_SPEC_UP_TO_DATE]
        .map(|name| owner.fresh_condition(name));
    let of_trouble =
        [conditions::AVAILABLE, conditions::READY].map(|name| owner.fresh_condition(name).filter(|it| !it.is_true()));
    Some(ProviderStatus {
        kind: deciding_kind(group),
        is_stale: owner.is_stale(),
        replicas: owner.status.replicas.map(|all| (owner.status.ready_replicas.unwrap_or(0), all)),
        conditions: of_rollout.into_iter().chain(of_trouble).flatten().map(Condition::to_string).collect(),
    })
}
