//! Groups whose provider decides about their Machines: MachinePools, control planes without a
//! folder of their own, and other owners. Upstream: `internal/contract/controlplane.go`.

pub mod pools;
pub mod status;

use super::interface::{
    ControllerTable, FieldRole, GroupController, Pass, RemediationDecisions, UnhealthyMachine,
};
use crate::analysis::{
    Doubt, Judgement, Reason, ReasonCode, RemediationHold, Trigger, VerdictNote,
};
use crate::model::{Condition, Group, Machine, ProviderObject};
use crate::rules::context::Context;
use crate::rules::shared::rotation;
use crate::rules::shared::version::differs;
use crate::schema::conditions;
use crate::schema::providers::ProviderBehavior;
use crate::schema::references::Reference;
use crate::tree::path::Path;

/// A control plane, or another owner, of which only Cluster API's contract is known.
pub struct OtherControlPlane;

impl GroupController for OtherControlPlane {
    fn table(&self) -> &'static ControllerTable {
        &ControllerTable {
            field_roles: &[
                ("metadata", FieldRole::Setting),
                ("spec.replicas", FieldRole::Replicas),
                ("spec.version", FieldRole::Compared(ReasonCode::Version)),
                ("spec.machineTemplate.metadata", FieldRole::Propagated),
            ],
            other_fields: FieldRole::Unknown,
            scale_down: None,
        }
    }

    fn has_known_rules(&self) -> bool {
        false
    }

    fn up_to_date(&self, pass: Pass) -> Vec<Judgement> {
        let Pass { cx, group, owner, .. } = pass;
        if let Some(provider) = group.provider() {
            let installed = cx.installed(provider);
            if installed.may_have(ProviderBehavior::KnownRules) {
                let doubt = Doubt::ProviderReleasesDisagree(installed.name, installed.releases);
                return vec![Judgement::unknown(doubt); group.machines.len()];
            }
        }
        let template = owner.named_template();
        let mut judgements = Vec::new();
        for machine in &group.machines {
            let up_to_date = if owner.is_stale() {
                None
            } else {
                machine.fresh_condition(conditions::UP_TO_DATE)
            };
            let note =
                VerdictNote::of_differences(template_differences(cx, template.as_ref(), machine));
            judgements.push(Judgement { note, ..provider_decides(group, machine, up_to_date) });
        }
        judgements
    }

    fn remediation<'a>(
        &self,
        _: Pass<'a>,
        unhealthy: Vec<UnhealthyMachine<'a>>,
    ) -> RemediationDecisions<'a> {
        RemediationDecisions::holding_all(unhealthy, RemediationHold::ProviderDecides)
    }
}

/// Returns the fields in which the Machine's infrastructure template differs from `desired`.
fn template_differences(cx: Context, desired: Option<&Reference>, machine: &Machine) -> Vec<Path> {
    let cloned_from = machine.infrastructure.found().and_then(ProviderObject::cloned_from);
    let (Some(cloned_from), Some(desired)) = (&cloned_from, desired) else { return Vec::new() };
    if cloned_from == desired {
        return Vec::new();
    }
    let code = ReasonCode::InfrastructureTemplate;
    rotation::reason(cx, code, "infrastructureRef", [cloned_from, desired]).paths().collect()
}

pub struct MachinePoolController;

impl GroupController for MachinePoolController {
    fn table(&self) -> &'static ControllerTable {
        &ControllerTable {
            field_roles: &[
                ("spec.replicas", FieldRole::Replicas),
                ("spec.failureDomains", FieldRole::Unknown),
                ("spec.template.spec.version", FieldRole::Compared(ReasonCode::Version)),
                ("spec.template.spec.bootstrap", FieldRole::Unknown),
                ("spec.template.spec.infrastructureRef", FieldRole::Unknown),
                ("spec.template.spec.failureDomain", FieldRole::Unknown),
                ("spec.template", FieldRole::Propagated),
            ],
            other_fields: FieldRole::Setting,
            scale_down: None,
        }
    }

    fn has_known_rules(&self) -> bool {
        false
    }

    fn up_to_date(&self, pass: Pass) -> Vec<Judgement> {
        let refreshed = pools::with_refreshes(pass, Judgement::default());
        let mut judgements = Vec::new();
        for machine in &pass.group.machines {
            let mut judgement = judge_pool_machine(pass, machine);
            for reason in &refreshed.reasons {
                if judgement.reason(reason.code()).is_none() {
                    judgement = judgement.and(Judgement::outdated(Reason::clone(reason)));
                }
            }
            judgements.push(judgement);
        }
        judgements
    }
}

/// A pool's Machines always report `UpToDate=True`, so that condition is ignored.
fn judge_pool_machine(pass: Pass, machine: &Machine) -> Judgement {
    if let Some(running) = machine.running_version()
        && let Some(target) = status::target_version(pass)
        && status::proves_outdated(pass.group, running, &target)
    {
        return Judgement::outdated(differs(Some(running), Some(&target)));
    }
    if let Some(infrastructure) = machine.infrastructure.found()
        && let Some(has_latest_model) = infrastructure.status().latest_model_applied
    {
        if has_latest_model {
            return Judgement::default();
        }
        return Judgement::outdated(Reason::without_changes(Trigger::OldModel(
            infrastructure.reference(),
        )));
    }
    provider_decides(pass.group, machine, None)
}

/// Returns an unknown verdict, with what the Machine's version and `condition` show all the same.
pub fn provider_decides(
    group: &Group,
    machine: &Machine,
    condition: Option<&Condition>,
) -> Judgement {
    // An update in place need not rewrite a Machine's `spec.version`, so that field proves nothing
    // for a Machine that runs no kubelet.
    let current = match machine.running_version() {
        None if machine.expects_node => machine.version(),
        running => running,
    };
    let mut versions = None;
    if let (Some(current), Some(desired)) = (current, group.desired_version())
        && group.service().has_yet_to_reach(current, desired)
    {
        versions = Some((current.to_owned(), desired.to_owned()));
    }
    Judgement::unknown(Doubt::ProviderDecides {
        kind: group.managing_object().kind.kind.to_string(),
        versions,
        condition: condition.map(Condition::to_string),
    })
}
