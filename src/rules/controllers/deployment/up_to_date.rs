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
    let mut comparison =
        SetComparison { pass, current_sets: HashMap::new(), attribution: OnceCell::new() };
    for release in pass.cx.options.installation.core.releases.rule_sets() {
        comparison.current_sets.insert(release, current_set(pass, release));
    }
    let mut by_set: HashMap<&str, Judgement> = HashMap::new();
    let mut judgements = Vec::with_capacity(pass.group.machines.len());
    for machine in &pass.group.machines {
        let set = machine.set.as_deref().unwrap_or_default();
        judgements.push(by_set.entry(set).or_insert_with(|| comparison.judge(set)).clone());
    }
    judgements
}

/// Compares the MachineSets of one MachineDeployment with its spec.
struct SetComparison<'a> {
    pass: Pass<'a>,
    /// The current MachineSet under each release that may be running.
    current_sets: HashMap<Release, Option<&'a MachineSet>>,
    /// The managed fields are parsed only once a MachineSet is found to be outdated.
    attribution: OnceCell<Attribution>,
}

impl SetComparison<'_> {
    fn judge(&self, set_name: &str) -> Judgement {
        let Pass { cx, group, .. } = self.pass;
        let Some(set) = group.set(set_name) else { return set_not_found(cx, set_name) };
        if let Some(fault) = &set.fault {
            return Judgement::unseen(fault);
        }
        judge_across(cx.options.installation.core.releases, |release| {
            self.judge_under(set, release)
        })
    }

    fn judge_under(&self, set: &MachineSet, release: Release) -> Judgement {
        let deployment = self.pass.owner;
        let mut judgement = Judgement::default();
        for reason in self.reasons(set, release) {
            let attribution = self.attribution.get_or_init(|| Attribution::of(deployment));
            let reason = attribution.with_writers(reason, &["spec.template.spec"]);
            judgement = judgement.and(Judgement::outdated(reason));
        }
        judgement.and(template::unknown_fields(set, deployment, release))
    }

    fn reasons(&self, set: &MachineSet, release: Release) -> Vec<Reason> {
        let mut reasons = template::reasons(self.pass.cx, set, self.pass.owner, release);
        if let Some(after) = passed_rollout_after(self.pass, set, release) {
            reasons.push(Reason::without_changes(Trigger::SetRolloutAfter(after)));
        }
        // Of several MachineSets that match, the controller keeps only one.
        if reasons.is_empty()
            && let Some(current) = self.current_sets[&release]
            && current.name() != set.name()
        {
            reasons.push(Reason::without_changes(Trigger::OldMachineSet {
                set: set.name().to_owned(),
                current: current.name().to_owned(),
            }));
        }
        reasons
    }
}

fn set_not_found(cx: Context, name: &str) -> Judgement {
    match cx.cluster.provider_object(&Reference::new(&kinds::MACHINE_SET, name)) {
        Lookup::Unknown(gap) => Judgement::unseen(&gap),
        Lookup::Found(_) | Lookup::Missing => {
            Judgement::unknown(Doubt::ForeignSet(name.to_owned()))
        }
    }
}

/// Returns `spec.rollout.after` if that time has come and the MachineSet is older.
fn passed_rollout_after(pass: Pass, set: &MachineSet, release: Release) -> Option<Timestamp> {
    let after = pass.owner.spec.rollout.after?;
    if after > pass.cx.now() || set.meta.created > Some(after) {
        return None;
    }
    if set.meta.created == Some(after) && release.has(Behavior::RolloutAfterIncludesItsInstant) {
        return None;
    }
    Some(after)
}

/// Returns the MachineSet that the controller keeps, while it scales every other one to zero.
/// Returns None if it has to make a new one.
pub fn current_set(pass: Pass<'_>, release: Release) -> Option<&MachineSet> {
    let matching = pass.group.sets.iter().filter(|set| {
        set.fault.is_none()
            && template::differences(set, pass.owner, release).is_empty()
            && passed_rollout_after(pass, set, release).is_none()
    });
    matching.min_by_key(|set| (Reverse(set.spec.replicas), set.meta.created, set.name()))
}
