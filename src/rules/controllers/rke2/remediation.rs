//! Whether RKE2 deletes an unhealthy Machine. Upstream: `reconcileUnhealthyMachines` in
//! `remediation.go`.

use crate::analysis::Hold;
use crate::model::Machine;
use crate::rules::controllers::control_plane::remediation::{self, Others};
use crate::rules::controllers::interface::{Pass, Remediation, Unhealthy};
use crate::schema::providers::{Provider, ProviderBehavior};
use crate::schema::{conditions, keys};
use crate::tree::json;

pub fn decide<'a>(pass: Pass<'a>, mut unhealthy: Vec<Unhealthy<'a>>) -> Remediation<'a> {
    if !pass.cx.installed(Provider::Rke2).may_have(ProviderBehavior::Remediates) {
        return Remediation::holding_all(unhealthy, Hold::OwnerNeverRemediates);
    }
    unhealthy.sort_by_key(|it| pick_order(it.machine));
    remediation::decide(pass, unhealthy, |pick| first_hold(pass, pick))
}

/// The lowest is picked. Upstream: `pickMachineToBeRemediated`, which leaves it to chance among
/// Machines with a Node.
fn pick_order(machine: &Machine) -> impl Ord {
    let soundness = [conditions::ETCD_MEMBER_HEALTHY, conditions::AGENT_HEALTHY]
        .map(|it| machine.status.affirms(it));
    (!machine.meta.is_annotated(keys::REMEDIATE_MACHINE), soundness, machine.seniority())
}

fn first_hold(pass: Pass, pick: &Machine) -> Option<Hold> {
    if remediation::is_in_progress(pass) {
        return Some(remediation::in_progress(pass));
    }
    remediation::retry_limits(pass, pick).or_else(|| safety(pass, pick))
}

fn safety(pass @ Pass { owner, .. }: Pass, pick: &Machine) -> Option<Hold> {
    if owner.status.is_uninitialized() {
        return None;
    }
    let others = Others::than(pass, pick);
    let has_own_etcd =
        json::get(&owner.written_spec(), "serverConfig.externalDatastoreSecret").is_none();
    others
        .too_few()
        .or_else(|| others.deleting())
        .or_else(|| others.etcd_at_risk().filter(|_| has_own_etcd))
}
