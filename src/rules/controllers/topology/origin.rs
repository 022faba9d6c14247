//! Traces each field in which a topology's Machine is outdated to the ClusterClass patch and the
//! variable that set it, and marks the values that are secret.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use crate::analysis::{ClassOrigin, GroupAnalysis, Reason, ReasonCode};
use crate::class::origin::FieldOrigins;
use crate::class::{Blueprint, TemplateRole, secrets};
use crate::rules::context::Context;

/// Traces the differences by the ClusterClass as it renders now. A plan knows better what its own
/// change does, so there the class is rendered only if a variable is secret.
pub fn explain(cx: Context, groups: &mut [GroupAnalysis]) {
    let (Some(topology), Some(cluster)) = (cx.cluster.topology(), cx.cluster.resource()) else {
        return;
    };
    if !groups.iter().any(has_traceable_reason) {
        return;
    }
    let secrets = secrets::in_variables(cx.cluster);
    let mut blueprint = None;
    if !cx.options.depth.is_forecast() || !secrets.is_empty() {
        blueprint = Blueprint::of(cx.cluster.store(), &cluster.object, cx.core_release())
            .and_then(Result::ok);
    }
    for (group, analysis) in cx.cluster.groups.iter().zip(groups) {
        if !group.is_in_topology() || !has_traceable_reason(analysis) {
            continue;
        }
        let origins = match &blueprint {
            Some(blueprint) => FieldOrigins::of_current_class(blueprint, topology, group),
            None => FieldOrigins::default(),
        };
        trace(analysis, &origins, &secrets);
    }
}

fn has_traceable_reason(group: &GroupAnalysis) -> bool {
    let mut reasons = group.machines.iter().flat_map(|machine| &machine.judgement.reasons);
    reasons.any(|reason| template_role(reason).is_some())
}

/// Adds `origins` to the group's reasons. `secrets` are masked wherever they appear unchanged,
/// which needs no ClusterClass.
pub fn trace(group: &mut GroupAnalysis, origins: &FieldOrigins, secrets: &[Value]) {
    // The Machines of a MachineSet share their reasons, so each is traced once and shared again.
    let mut traced: HashMap<*const Reason, Arc<Reason>> = HashMap::new();
    // The replaced reasons stay alive, so that no new one gets the address of a key in `traced`.
    let mut replaced = Vec::new();
    let of_machines = group.machines.iter_mut().map(|machine| &mut machine.judgement);
    for judgement in of_machines.chain(&mut group.judgement) {
        for reason in &mut judgement.reasons {
            let Some(role) = template_role(reason) else { continue };
            let shared = traced.entry(Arc::as_ptr(reason)).or_insert_with(|| {
                replaced.push(Arc::clone(reason));
                Arc::new(with_origins(reason, role, origins, secrets))
            });
            *reason = Arc::clone(shared);
        }
    }
}

/// Returns which template of the ClusterClass the differing fields come from.
fn template_role(reason: &Reason) -> Option<TemplateRole> {
    match reason.code() {
        ReasonCode::KubeadmConfig | ReasonCode::BootstrapConfig => Some(TemplateRole::Object),
        ReasonCode::BootstrapTemplate => Some(TemplateRole::Bootstrap),
        ReasonCode::InfrastructureTemplate => Some(TemplateRole::Infrastructure),
        _ => None,
    }
}

fn with_origins(
    reason: &Reason,
    role: TemplateRole,
    origins: &FieldOrigins,
    secrets: &[Value],
) -> Reason {
    let mut reason = reason.clone();
    for change in &mut reason.changes {
        let difference = &change.difference;
        // A path outside `spec` is in the reference to the template, whose name is generated.
        if role != TemplateRole::Object && !difference.path.is_under("spec") {
            change.class_origin.is_generated_name = difference.path.last_field() == Some("name");
            continue;
        }
        let mut via = origins.via(role, difference);
        if via.is_empty() {
            via = change.class_origin.via.clone();
        }
        // The value is masked from the shallowest depth at which anything finds a secret.
        let mut depths = Vec::from_iter(change.class_origin.secret_below);
        depths.extend(origins.safe_path_length(role, difference));
        depths.extend(secrets::quoted_in(difference, secrets));
        let secret_below = depths.into_iter().min();
        change.class_origin = ClassOrigin { via, secret_below, is_generated_name: false };
    }
    // The topology controller writes every field of such a group, so naming it says nothing more.
    if reason.changes.iter().any(|change| !change.class_origin.via.is_empty()) {
        for change in &mut reason.changes {
            change.writer = None;
        }
    }
    reason
}
