//! What a MachineDeployment decides. It compares templates, so all Machines of a MachineSet share one verdict.

mod comparison;
pub mod order;

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::Timestamp;

use super::Context;
use super::gaps::Gaps;
use super::judgement::Judgement;
use super::reasons::Attribution;
use crate::model::{ControllerKind, Group, MachineSet, Owner};
use crate::report::{Cause, Code, Finding, Reason, ReasonCode};
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::schema::release::{Behavior, Release};
use crate::store::Lookup;
use crate::words;

pub fn judge(cx: Context, group: &Group, deployment: &Owner, gaps: &mut Gaps) -> Vec<Judgement> {
    let gaps = RefCell::new(gaps);
    let judge_set = |set: &MachineSet| match &set.fault {
        Some(fault) => Judgement::unseen(fault),
        None => Judgement::across(cx.options.installation.core.releases, |release| {
            let reasons = reasons(cx, group, deployment, set, release, &mut gaps.borrow_mut());
            let attribution = (!reasons.is_empty()).then(|| Attribution::of(deployment));
            let sign = |reason| Some(attribution.as_ref()?.sign(reason, &["spec.template.spec"]));
            Judgement { reasons: reasons.into_iter().filter_map(sign).collect(), ..Judgement::default() }
        }),
    };
    let mut by_set: HashMap<&str, Judgement> = HashMap::new();
    let judgements = group.machines.iter().map(|machine| {
        let name = machine.set.as_deref().unwrap_or_default();
        let judgement =
            by_set.entry(name).or_insert_with(|| group.set(name).map_or_else(|| unseen_set(cx, name), judge_set));
        judgement.clone()
    });
    judgements.collect()
}

fn unseen_set(cx: Context, name: &str) -> Judgement {
    match cx.cluster.provider_object(&Reference::new(&kinds::MACHINE_SET, name)) {
        Lookup::Unknown(gap) => Judgement::unseen(&gap),
        _ => Judgement::unknown(Cause::Unreadable, format!("its MachineSet {name} is not one of this Cluster's")),
    }
}

fn reasons(
    cx: Context,
    group: &Group,
    deployment: &Owner,
    set: &MachineSet,
    release: Release,
    gaps: &mut Gaps,
) -> Vec<Reason> {
    let mut reasons = comparison::explain(cx, set, deployment, release, gaps);
    if let Some(after) = forced_since(cx, deployment, set, release) {
        let message = format!("its MachineSet was made before {after}, the time set to force a rollout");
        reasons.insert(0, Reason { code: ReasonCode::RolloutAfter, message, changes: Vec::new() });
    }
    if let Some(current) = current_set(cx, group, release).filter(|it| reasons.is_empty() && it.name() != set.name()) {
        let message =
            format!("MachineSet {} matches, but so does {}, which is the current one", set.name(), current.name());
        reasons.push(Reason { code: ReasonCode::OldMachineSet, message, changes: Vec::new() });
    }
    reasons
}

/// The forced rollout time, if it has come and the set is older.
fn forced_since(cx: Context, deployment: &Owner, set: &MachineSet, release: Release) -> Option<Timestamp> {
    let after = deployment.spec.rollout.after.filter(|after| *after <= cx.now())?;
    let is_spared = set.meta.created > Some(after)
        || set.meta.created == Some(after) && release.has(Behavior::RolloutAfterIncludesItsInstant);
    (!is_spared).then_some(after)
}

/// The MachineSet that the controller keeps; it scales every other one to zero. None if it must make a new one.
pub fn current_set<'a>(cx: Context, group: &'a Group, release: Release) -> Option<&'a MachineSet> {
    let deployment = group.owner()?;
    let is_fit = |set: &&MachineSet| {
        set.fault.is_none()
            && comparison::differing(set, deployment, release).is_empty()
            && forced_since(cx, deployment, set, release).is_none()
    };
    group.sets.iter().filter(is_fit).min_by_key(|set| (Reverse(set.spec.replicas), set.meta.created, set.name()))
}

pub fn scheduled(cx: Context, group: &Group) -> Option<Finding> {
    let after = group
        .spec()?
        .rollout
        .after
        .filter(|after| *after > cx.now() && group.controller == ControllerKind::Deployment)?;
    Some(forced_rollout(cx, group, after))
}

pub fn forced_rollout(cx: Context, group: &Group, after: Timestamp) -> Finding {
    let span = words::span(after.duration_since(cx.now()));
    let message =
        format!("{} replaces all its Machines after {after}, in {span}, as its rolloutAfter asks.", group.reference);
    Finding::new(Code::ScheduledRollout, message).about(&group.reference)
}
