//! The table in a plan's comment, with a row for each group that would change, the worst first.

use super::edits;
use crate::render::page::Block;
use crate::render::views::changes;
use crate::report::{Cluster, Edit, Effect, Group, GroupOutcome, Reason, ReasonCode, Report};
use crate::words;

struct ChangedGroup<'a> {
    cluster: &'a Cluster,
    group: &'a Group,
    outcome: &'a GroupOutcome,
    worst_effect: Effect,
}

pub fn of_changed_groups(report: &Report) -> Option<Block> {
    let mut changed = Vec::new();
    for cluster in &report.clusters {
        for group in &cluster.groups {
            if let Some(outcome) = &group.plan
                && let Some(worst_effect) = worst_effect(group, outcome)
            {
                changed.push(ChangedGroup { cluster, group, outcome, worst_effect });
            }
        }
    }
    if changed.is_empty() {
        return None;
    }
    changed.sort_by_key(|row| (!row.outcome.is_deleted, edits::rank(row.worst_effect)));

    let mut rows = Vec::new();
    for row in changed {
        let (effect, machines) = effect_and_machines(row.worst_effect, row.outcome);
        rows.push([row.cluster.title(), row.group.title(), effect.into(), machines, cause(&row)]);
    }
    Some(Block::table(["Cluster", "Object", "What would happen", "Machines", "Cause"], rows))
}

fn worst_effect(group: &Group, outcome: &GroupOutcome) -> Option<Effect> {
    let mut effects = Vec::new();
    for edit in &group.edits {
        if !edits::is_harmless_label(edit) {
            effects.push(edit.effect);
        }
    }
    // The outcome counts too, since the plan of an upgrade has no edits.
    if outcome.is_replaced {
        effects.push(Effect::Replace);
    }
    if outcome.is_unknown {
        effects.push(Effect::NotPredicted);
    }
    effects.into_iter().min_by_key(|effect| edits::rank(*effect))
}

/// Says what would happen, and to how many of the group's Machines.
fn effect_and_machines(effect: Effect, outcome: &GroupOutcome) -> (&'static str, String) {
    match effect {
        Effect::Delete if outcome.is_deleted => ("deleted", share(outcome.removed, outcome)),
        Effect::Delete => ("blocked", String::new()),
        Effect::Refused => ("refused", String::new()),
        Effect::Replace if outcome.is_replaced => ("replaced", share(outcome.replaced, outcome)),
        Effect::Replace if outcome.already_outdated > 0 => {
            ("outdated already", share(outcome.already_outdated, outcome))
        }
        Effect::Replace => ("replaced later", String::new()),
        Effect::NotPredicted if outcome.is_unknown => ("unknown", share(outcome.unknown, outcome)),
        Effect::NotPredicted => ("unknown", String::new()),
        Effect::Scale if outcome.is_new && outcome.added == 0 => ("created", String::new()),
        Effect::Scale if outcome.is_new => ("created", format!("{} more", outcome.added)),
        Effect::Scale if outcome.added > 0 => ("scaled", format!("{} more", outcome.added)),
        Effect::Scale if outcome.removed == 0 => ("scaled", String::new()),
        Effect::Scale => ("scaled", format!("{} fewer", outcome.removed)),
        Effect::InPlace if outcome.updated_in_place > 0 => {
            ("updated in place", share(outcome.updated_in_place, outcome))
        }
        Effect::InPlace => ("applied in place", String::new()),
        Effect::FutureOnly => ("future Machines only", String::new()),
    }
}

fn share(count: usize, outcome: &GroupOutcome) -> String {
    match (outcome.autoscaler, outcome.machines) {
        (Some(range), _) => format!("all ({} to {})", range.min, range.max),
        (None, Some(0)) => "none".to_owned(),
        (None, Some(machines)) => format!("{count} of {machines}"),
        (None, None) => "all".to_owned(),
    }
}

fn cause(row: &ChangedGroup) -> String {
    let mut worst_edits: Vec<&Edit> = row.group.edits.iter().collect();
    worst_edits.retain(|edit| edit.effect == row.worst_effect && !edits::is_harmless_label(edit));
    match row.worst_effect {
        Effect::Delete => words::list(worst_edits.into_iter().map(edits::describe_deletion)),
        Effect::Replace if row.outcome.is_replaced => why_replaced(row.group, row.outcome),
        Effect::Scale if row.outcome.is_new => String::new(),
        _ => words::list(worst_edits.into_iter().map(|edit| &edit.change.path)),
    }
}

fn why_replaced(group: &Group, outcome: &GroupOutcome) -> String {
    let mut reasons = Vec::new();
    for machine in &group.machines {
        if machine.replaced {
            reasons.extend(&machine.reasons);
        }
    }
    reasons.extend(group.reasons.iter().flatten());

    let mut causes: Vec<String> = Vec::new();
    for reason in reasons {
        let cause = summarize(reason);
        if !causes.contains(&cause) {
            causes.push(cause);
        }
    }
    if outcome.remediated > 0 {
        causes.push("a health check".to_owned());
    }
    words::list(causes)
}

fn summarize(reason: &Reason) -> String {
    let code = words::phrase(reason.code);
    // The author changed the variable, and the path that it reaches is too long for a table.
    let variables = &reason.via.variables;
    if !variables.is_empty() {
        let noun = words::agree(variables.len(), "variable", "variables");
        return format!("{code} ({noun} {})", words::list(variables));
    }
    if let [change] = reason.changes.as_slice()
        && reason.code == ReasonCode::Version
    {
        return format!("{code} {}", changes::version_change(change));
    }
    // A template's new name says nothing, but the fields in which the new template differs do.
    let mut paths = Vec::new();
    for change in &reason.changes {
        if !change.path.ends_with("Ref.name") {
            paths.push(&change.path);
        }
    }
    let fields = words::list(paths);
    if fields.is_empty() { code } else { format!("{code} ({fields})") }
}
