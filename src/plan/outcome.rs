//! Decides what a change does to each Machine, and adds that up for each group.

use std::collections::{HashMap, HashSet};

use super::change::ClusterChange;
use crate::analysis::{
    ClusterForecast, Code, Effect, Fate, Finding, GroupAnalysis, GroupOutcome, Judgement,
    MachineAnalysis, Membership, Phase, PlanKind, RemediationHold, Remedy, ReplacedBy, RolloutHold,
    Subject, UnknownCause, Verdict,
};
use crate::rules::FieldRole;
use crate::schema::references::Reference;

/// Gives each Machine of the forecast its fate, and each group its outcome. Returns a finding for
/// each group whose outcome is not known.
pub fn count(
    before: &[GroupAnalysis],
    forecast: &mut ClusterForecast,
    change: &ClusterChange,
    kind: PlanKind,
) -> Vec<Finding> {
    let earlier: HashMap<&Reference, &GroupAnalysis> =
        before.iter().map(|group| (&group.reference, group)).collect();
    let edited = groups_with_replacing_edits(forecast);
    let propagated = propagated_groups(change);

    let mut findings = Vec::new();
    for after in &forecast.analysis.groups {
        let reference = &after.reference;
        let outcome = match earlier.get(reference) {
            Some(before) => {
                let group = GroupChange {
                    before,
                    after,
                    has_replacing_edit: edited.contains(reference),
                    is_propagated: propagated.contains(reference),
                    had_no_rollout: kind == PlanKind::Base,
                };
                group.outcome(&mut forecast.fates, &mut findings)
            }
            None => of_new_group(after),
        };
        forecast.outcomes.insert(reference.clone(), outcome);
    }
    for group in before {
        if !change.deletions.groups.contains(&group.reference) {
            continue;
        }
        let outcome = outcome_with_size(group);
        let removed = outcome.machines.unwrap_or(0);
        let outcome = GroupOutcome { is_deleted: true, removed, ..outcome };
        forecast.outcomes.insert(group.reference.clone(), outcome);
    }
    findings
}

/// Returns the groups in which an edit or an upgrade step changes a field that can replace
/// Machines.
fn groups_with_replacing_edits(forecast: &ClusterForecast) -> HashSet<Reference> {
    let mut groups: HashSet<Reference> =
        forecast.steps.iter().filter_map(|step| step.group.clone()).collect();
    for (group, edits) in &forecast.edits {
        if edits.iter().any(|edit| matches!(edit.effect, Effect::NotPredicted | Effect::Replace)) {
            groups.extend(group.clone());
        }
    }
    groups
}

/// The groups that pass an edited field on to their Machines in place.
fn propagated_groups<'a>(change: &'a ClusterChange) -> HashSet<&'a Reference> {
    let mut groups = HashSet::new();
    for field in &change.fields {
        if !field.is_stored() || field.edit.uncertainty.is_some() {
            continue;
        }
        for (group, target) in &field.groups {
            if target.role() == Some(FieldRole::Propagated) {
                groups.insert(group);
            }
        }
    }
    groups
}

fn of_new_group(group: &GroupAnalysis) -> GroupOutcome {
    let added = group.desired_machines().unwrap_or(group.machines.len());
    GroupOutcome { is_new: true, added, ..GroupOutcome::default() }
}

/// Returns an outcome that has only the group's size. Without Machine objects, that is its
/// replicas.
fn outcome_with_size(group: &GroupAnalysis) -> GroupOutcome {
    let (machines, autoscaler) = match &group.membership {
        Membership::Assumed { count, autoscaler, .. } => (Some(*count), *autoscaler),
        Membership::Read | Membership::NoneYet if group.machines.is_empty() => {
            (group.desired_machines(), None)
        }
        Membership::Read | Membership::NoneYet => (Some(group.machines.len()), None),
    };
    GroupOutcome { machines, autoscaler, ..GroupOutcome::default() }
}

/// A group that exists before and after the change.
struct GroupChange<'a> {
    before: &'a GroupAnalysis,
    after: &'a GroupAnalysis,
    /// An edit changes a field of the group that can replace Machines.
    has_replacing_edit: bool,
    /// The group passes an edited field on to its Machines in place.
    is_propagated: bool,
    /// `--base` assumes that no rollout was under way, even if the old manifests could never
    /// satisfy the controller.
    had_no_rollout: bool,
}

/// Machines that have no objects, and are judged together.
struct JudgedTogether<'a> {
    before: Option<Verdict>,
    after: &'a Judgement,
    count: usize,
}

impl GroupChange<'_> {
    fn outcome(
        &self,
        fates: &mut HashMap<String, Fate>,
        findings: &mut Vec<Finding>,
    ) -> GroupOutcome {
        let mut outcome = outcome_with_size(self.before);
        if let Some(old) = self.before.desired_machines()
            && let Some(new) = self.after.desired_machines()
        {
            outcome.added = new.saturating_sub(old);
            outcome.removed = old.saturating_sub(new);
        }
        let earlier: HashMap<&str, &MachineAnalysis> =
            self.before.machines.iter().map(|machine| (machine.name.as_str(), machine)).collect();

        let mut first_unknown = None;
        for machine in &self.after.machines {
            let fate = self.fate_of_machine(earlier.get(machine.name.as_str()).copied(), machine);
            if fate == Fate::Unknown && first_unknown.is_none() {
                first_unknown = Some(self.not_predicted(&machine.judgement));
            }
            outcome.count(fate, 1);
            fates.insert(machine.name.clone(), fate);
        }
        for JudgedTogether { before, after, count } in
            self.without_machine_objects(outcome.machines)
        {
            let fate = self.fate_by_verdicts(before, after);
            if fate == Fate::Unknown && first_unknown.is_none() {
                first_unknown = Some(self.not_predicted(after));
            }
            outcome.count(fate, count);
        }
        findings.extend(first_unknown);
        outcome.capped_at_group_size()
    }

    /// Lists the samples of a group whose Machines were not read, or else the group as a whole if
    /// it has no Machine objects.
    fn without_machine_objects(&self, size: Option<usize>) -> Vec<JudgedTogether<'_>> {
        let mut judged = Vec::new();
        if size == Some(0) {
            return judged;
        }
        for (before, after) in self.before.samples().iter().zip(self.after.samples()) {
            let before = Some(before.judgement.verdict());
            judged.push(JudgedTogether { before, after: &after.judgement, count: after.count });
        }
        if judged.is_empty()
            && let Some(after) = &self.after.judgement
        {
            let before = self.before.judgement.as_ref().map(Judgement::verdict);
            judged.push(JudgedTogether { before, after, count: size.unwrap_or(0) });
        }
        judged
    }

    fn fate_of_machine(&self, before: Option<&MachineAnalysis>, after: &MachineAnalysis) -> Fate {
        let fate = self.fate_by_verdicts(before.map(MachineAnalysis::verdict), &after.judgement);
        if after.phase == Phase::Draining && fate == Fate::Unblocked {
            return Fate::AlreadyOutdated;
        }
        let was_rolling = fate == Fate::AlreadyOutdated && self.before.hold.is_none();
        if fate.is_replacement() || was_rolling {
            return fate;
        }
        match (before.and_then(remediation), remediation(after)) {
            (None, Some(RemediatedBy::Owner)) => Fate::Remediated,
            (None, Some(RemediatedBy::Provider)) => Fate::Unknown,
            _ => fate,
        }
    }

    fn fate_by_verdicts(&self, before: Option<Verdict>, after: &Judgement) -> Fate {
        let was_outdated = before == Some(Verdict::Outdated);
        match after.verdict() {
            Verdict::Outdated => {
                let is_new_rollout =
                    !was_outdated || (self.had_no_rollout && self.has_replacing_edit);
                if !is_new_rollout && !self.is_unblocked() {
                    Fate::AlreadyOutdated
                } else if after.is_updated_in_place() {
                    Fate::UpdatedInPlace
                } else if is_new_rollout {
                    Fate::Replaced
                } else {
                    Fate::Unblocked
                }
            }
            Verdict::UpToDate if was_outdated => {
                Fate::NoLongerOutdated { is_updated_in_place: self.is_propagated }
            }
            Verdict::UpToDate if self.is_propagated => Fate::UpdatedInPlace,
            Verdict::UpToDate => Fate::Unchanged,
            Verdict::Unknown => {
                let cause = after.main_doubt().map(|doubt| doubt.cause());
                let is_touched = self.has_replacing_edit
                    || self.is_unblocked()
                    || cause == Some(UnknownCause::NotPredicted);
                if is_touched || before != Some(Verdict::Unknown) {
                    Fate::Unknown
                } else {
                    Fate::Unchanged
                }
            }
        }
    }

    /// Whether the change lifts what held the group's rollout. A pause that gives way to a blocker
    /// counts, since the blocker may pass at any time.
    fn is_unblocked(&self) -> bool {
        match (self.before.hold, self.after.hold) {
            (Some(_), None) => true,
            (Some(RolloutHold::Paused | RolloutHold::OnDelete), Some(RolloutHold::Blocked)) => true,
            (None, _) | (Some(_), Some(_)) => false,
        }
    }

    fn not_predicted(&self, judgement: &Judgement) -> Finding {
        let group = &self.after.reference;
        let why = match judgement.main_doubt() {
            Some(doubt) => doubt.to_string(),
            None => "a health check would hand unhealthy Machines to a provider".to_owned(),
        };
        let message = format!("What would happen to {group} is not predicted: {why}.");
        Finding::new(Code::NotPredicted, Subject::Group(group.clone()), message).about(group)
    }
}

enum RemediatedBy {
    /// The group's controller deletes the Machine, now or in its turn.
    Owner,
    /// A provider repairs or deletes the Machine, as it sees fit.
    Provider,
}

fn remediation(machine: &MachineAnalysis) -> Option<RemediatedBy> {
    if machine.replaced_by == Some(ReplacedBy::HealthCheck) {
        return Some(RemediatedBy::Owner);
    }
    let Some(Remedy::Held(hold)) = &machine.remedy else { return None };
    match hold {
        RemediationHold::Queued(_)
        | RemediationHold::InProgress(_)
        | RemediationHold::MaxInFlight(_)
        | RemediationHold::RetryPeriod { .. }
        | RemediationHold::Provisioning(_)
        | RemediationHold::Deleting(_)
        | RemediationHold::TopologyVersion(_)
        | RemediationHold::Preflight { passes_in_time: true, .. } => Some(RemediatedBy::Owner),
        RemediationHold::External(_) | RemediationHold::ProviderDecides => {
            Some(RemediatedBy::Provider)
        }
        _ => None,
    }
}
