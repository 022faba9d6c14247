//! Which MachineSet is current. Templates are compared, so all Machines of a MachineSet share one
//! verdict. Upstream: `FindNewAndOldMachineSets` in `mdutil/util.go`.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::Timestamp;

use super::template;
use crate::analysis::{Doubt, Judgement, Reason, Trigger};
use crate::model::MachineSet;
use crate::rules::context::Context;
use crate::rules::controllers::interface::Pass;
use crate::rules::shared::attribution::Attribution;
use crate::rules::shared::releases::judge_across;
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::schema::release::{Behavior, Release};
use crate::store::Lookup;

pub fn judgements(pass: Pass) -> Vec<Judgement> {
    let Pass { cx, group, owner: deployment, .. } = pass;
    let releases = cx.options.installation.core.releases;
    let current: HashMap<Release, Option<&MachineSet>> = releases
        .rule_sets()
        .into_iter()
        .map(|release| (release, current_set(pass, release)))
        .collect();
    let attribution = OnceCell::new();
    let outdated = |reason| {
        Judgement::outdated(
            attribution
                .get_or_init(|| Attribution::of(deployment))
                .sign(reason, &["spec.template.spec"]),
        )
    };
    let judge_set = |name: &str| {
        let Some(set) = group.set(name) else { return unseen_set(cx, name) };
        if let Some(fault) = &set.fault {
            return Judgement::unseen(fault);
        }
        judge_across(releases, |release| {
            let reasons = reasons(pass, set, current[&release], release);
            let known = Judgement::from_iter(reasons.into_iter().map(outdated));
            known.and(template::unknown_fields(set, deployment, release))
        })
    };
    let mut by_set: HashMap<&str, Judgement> = HashMap::new();
    let sets = group.machines.iter().map(|machine| machine.set.as_deref().unwrap_or_default());
    sets.map(|name| by_set.entry(name).or_insert_with(|| judge_set(name)).clone()).collect()
}

fn unseen_set(cx: Context, name: &str) -> Judgement {
    match cx.cluster.provider_object(&Reference::new(&kinds::MACHINE_SET, name)) {
        Lookup::Unknown(gap) => Judgement::unseen(&gap),
        Lookup::Found(_) | Lookup::Missing => {
            Judgement::unknown(Doubt::ForeignSet(name.to_owned()))
        }
    }
}

fn reasons(
    pass: Pass,
    set: &MachineSet,
    current: Option<&MachineSet>,
    release: Release,
) -> Vec<Reason> {
    let mut reasons = template::reasons(pass.cx, set, pass.owner, release);
    reasons.extend(
        forced_since(pass, set, release).map(|after| Reason::bare(Trigger::SetRolloutAfter(after))),
    );
    if reasons.is_empty()
        && let Some(current) = current
        && current.name() != set.name()
    {
        return vec![Reason::bare(Trigger::OldMachineSet {
            set: set.name().to_owned(),
            current: current.name().to_owned(),
        })];
    }
    reasons
}

/// The forced rollout time, if it has come and the set is older.
fn forced_since(
    Pass { cx, owner: deployment, .. }: Pass,
    set: &MachineSet,
    release: Release,
) -> Option<Timestamp> {
    let after = deployment.spec.rollout.after.filter(|after| *after <= cx.now())?;
    if set.meta.created > Some(after) {
        return None;
    }
    if set.meta.created == Some(after) && release.has(Behavior::RolloutAfterIncludesItsInstant) {
        return None;
    }
    Some(after)
}

/// The MachineSet that the controller keeps; it scales every other one to zero. None if it must
/// make a new one.
pub fn current_set(pass: Pass<'_>, release: Release) -> Option<&MachineSet> {
    let is_fit = |set: &&MachineSet| {
        set.fault.is_none()
            && template::differences(set, pass.owner, release).is_empty()
            && forced_since(pass, set, release).is_none()
    };
    pass.group
        .sets
        .iter()
        .filter(is_fit)
        .min_by_key(|set| (Reverse(set.spec.replicas), set.meta.created, set.name()))
}
