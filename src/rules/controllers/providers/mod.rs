//! Groups whose provider decides about their Machines: MachinePools, control planes without a
//! folder of their own, and other owners. Upstream: `internal/contract/controlplane.go`.

pub mod pools;
pub mod status;

use super::interface::{FieldRole, GroupController, Pass, Remediation, Unhealthy};
use crate::analysis::{Doubt, Hold, Judgement, Note, Reason, ReasonCode, Trigger};
use crate::model::{Condition, Group, Machine, ProviderObject};
use crate::rules::context::Context;
use crate::rules::shared::rotation;
use crate::rules::shared::version::differs;
use crate::schema::conditions;
use crate::schema::providers::ProviderBehavior;
use crate::schema::references::Reference;
use crate::tree::path::Path;

pub struct OtherControlPlane;

impl GroupController for OtherControlPlane {
    fn is_recomputed(&self) -> bool {
        false
    }

    fn up_to_date(&self, Pass { cx, group, owner, .. }: Pass) -> Vec<Judgement> {
        let installed = group.provider().map(|provider| cx.installed(provider));
        if let Some(installed) = installed.filter(|it| it.may_have(ProviderBehavior::KnownRules)) {
            let doubt = Doubt::ProviderReleasesDisagree(installed.name, installed.releases);
            return vec![Judgement::unknown(doubt); group.machines.len()];
        }
        let template = owner.named_template();
        let judge = |machine: &Machine| {
            let condition = if owner.is_stale() {
                None
            } else {
                machine.fresh_condition(conditions::UP_TO_DATE)
            };
            let note = Note::of_differences(template_differences(cx, template.as_ref(), machine));
            Judgement { note, ..provider_decides(group, machine, condition) }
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

/// How the template that the Machine was made from differs from the one that is `wanted`.
fn template_differences(cx: Context, wanted: Option<&Reference>, machine: &Machine) -> Vec<Path> {
    let made_from = machine.infrastructure.found().and_then(ProviderObject::cloned_from);
    let (Some(made_from), Some(wanted)) = (&made_from, wanted) else { return Vec::new() };
    if made_from == wanted {
        return Vec::new();
    }
    let code = ReasonCode::InfrastructureTemplate;
    rotation::reason(cx, code, "infrastructureRef", [made_from, wanted]).paths().collect()
}

pub struct MachinePool;

impl GroupController for MachinePool {
    fn is_recomputed(&self) -> bool {
        false
    }

    fn up_to_date(&self, pass: Pass) -> Vec<Judgement> {
        let refreshed = pools::with_refreshes(pass, Judgement::default());
        let mut judgements = Vec::new();
        for machine in &pass.group.machines {
            let mut judgement = in_pool(pass, machine);
            for reason in &refreshed.reasons {
                if judgement.reason(reason.code()).is_none() {
                    judgement = judgement.and(Judgement::outdated(Reason::clone(reason)));
                }
            }
            judgements.push(judgement);
        }
        judgements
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

/// A pool's Machines always report that they are up to date, which says nothing.
fn in_pool(pass @ Pass { group, .. }: Pass, machine: &Machine) -> Judgement {
    let goal = status::goal(pass);
    let versions = machine.running_version().zip(goal.as_deref());
    if let Some((has, wanted)) =
        versions.filter(|(has, wanted)| status::proves_outdated(group, has, wanted))
    {
        return Judgement::outdated(differs(Some(has), Some(wanted)));
    }
    let own_verdict =
        machine.infrastructure.found().and_then(|it| Some((it, it.status().latest_model_applied?)));
    match own_verdict {
        Some((_, true)) => Judgement::default(),
        Some((infrastructure, false)) => {
            Judgement::outdated(Reason::bare(Trigger::OldModel(infrastructure.reference())))
        }
        None => provider_decides(group, machine, None),
    }
}

pub fn provider_decides(
    group: &Group,
    machine: &Machine,
    condition: Option<&Condition>,
) -> Judgement {
    // An update in place need not rewrite a Machine's version, and without a kubelet nothing else
    // shows it.
    let running = machine.running_version().or(machine.version().filter(|_| machine.expects_node));
    let versions = running.zip(group.desired_version());
    let differing = versions.filter(|(has, wanted)| group.service().has_yet_to_reach(has, wanted));
    Judgement::unknown(Doubt::ProviderDecides {
        kind: group.decider().kind.kind.to_string(),
        versions: differing.map(|(has, wanted)| (has.to_owned(), wanted.to_owned())),
        condition: condition.map(Condition::to_string),
    })
}
