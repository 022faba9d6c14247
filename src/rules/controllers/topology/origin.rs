//! Says of each difference of a topology's Machines which patch and variable it comes from, and
//! whether that is secret.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use crate::analysis::{Change, GroupAnalysis, Reason, ReasonCode, Rendered, Via};
use crate::class::origin::Origins;
use crate::class::{Blueprint, Role, secrets};
use crate::rules::context::Context;

/// By the class as it renders now. A plan knows better what its own change does, so there only
/// secrets are traced.
pub fn explain(cx: Context, groups: &mut [GroupAnalysis]) {
    let (Some(topology), Some(cluster)) = (cx.cluster.topology(), cx.cluster.resource()) else {
        return;
    };
    let differs = |group: &GroupAnalysis| {
        group.machines.iter().flat_map(|it| &it.judgement.reasons).any(|it| role(it).is_some())
    };
    if !groups.iter().any(differs) {
        return;
    }
    let secrets = secrets::in_variables(cx.cluster);
    let is_traced = !cx.options.depth.is_forecast() || !secrets.is_empty();
    let blueprint = is_traced
        .then(|| Blueprint::of(cx.cluster.store(), &cluster.object, cx.core_release())?.ok())
        .flatten();
    for (group, analysis) in cx
        .cluster
        .groups
        .iter()
        .zip(groups)
        .filter(|(it, found)| it.is_in_topology() && differs(found))
    {
        let origins =
            blueprint.as_ref().map(|blueprint| Origins::present(blueprint, topology, group));
        trace(analysis, &origins.unwrap_or_default(), &secrets);
    }
}

/// `secrets` are masked wherever they stand as they are, which needs no class.
pub fn trace(group: &mut GroupAnalysis, origins: &Origins, secrets: &[Value]) {
    // The Machines of a MachineSet go on sharing their reasons. Each old one is held, so that its
    // address stays its own.
    let mut traced: HashMap<*const Reason, [Arc<Reason>; 2]> = HashMap::new();
    let judgements =
        group.machines.iter_mut().map(|machine| &mut machine.judgement).chain(&mut group.judgement);
    for reason in judgements.flat_map(|judgement| &mut judgement.reasons) {
        let Some(role) = role(reason) else { continue };
        let with_origins =
            || [reason.clone(), Arc::new(with_origins(reason, role, origins, secrets))];
        *reason = traced.entry(Arc::as_ptr(reason)).or_insert_with(with_origins)[1].clone();
    }
}

/// The template of the class that the differing fields come from.
fn role(reason: &Reason) -> Option<Role> {
    match reason.code() {
        ReasonCode::KubeadmConfig | ReasonCode::BootstrapConfig => Some(Role::Object),
        ReasonCode::BootstrapTemplate => Some(Role::Bootstrap),
        ReasonCode::InfrastructureTemplate => Some(Role::Infrastructure),
        _ => None,
    }
}

fn with_origins(reason: &Reason, role: Role, origins: &Origins, secrets: &[Value]) -> Reason {
    let mut reason = reason.clone();
    for Change { difference, rendered, .. } in &mut reason.changes {
        if role != Role::Object && !difference.path.is_under("spec") {
            rendered.is_drawn_name = difference.path.last_field() == Some("name");
            continue;
        }
        let via = Some(origins.via(role, difference)).filter(|via| !via.is_empty());
        let depths = [
            rendered.secret_below,
            origins.secrecy(role, difference),
            secrets::quoted_in(difference, secrets),
        ];
        let (via, secret_below) =
            (via.unwrap_or(Via::clone(&rendered.via)), depths.into_iter().flatten().min());
        *rendered = Rendered { via, secret_below, is_drawn_name: false };
    }
    // The topology controller writes every field of such a group, so naming it says nothing more.
    if reason.changes.iter().any(|change| !change.rendered.via.is_empty()) {
        reason.changes.iter_mut().for_each(|change| change.writer = None);
    }
    reason
}
