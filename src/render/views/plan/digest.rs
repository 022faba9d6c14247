//! The table of the groups that change, the worst first.

use serde_json::Value;

use super::comment::is_plain_label;
use super::deletion;
use crate::render::page::Block;
use crate::report::{Cluster, Effect, Group, Outcome, Reason, ReasonCode, Report};
use crate::words;

pub fn table(report: &Report) -> Option<Block> {
    let mut rows = Vec::new();
    for cluster in &report.clusters {
        rows.extend(
            cluster.groups.iter().filter_map(|group| row(cluster, group, group.plan.as_ref()?)),
        );
    }
    rows.sort_by_key(|(rank, _)| *rank);
    let rows: Vec<_> = rows.into_iter().map(|(_, cells)| cells).collect();
    (!rows.is_empty()).then(|| {
        Block::table(["Cluster", "Object", "What would happen", "Machines", "Cause"], rows)
    })
}

fn row(
    cluster: &Cluster,
    group: &Group,
    outcome: &Outcome,
) -> Option<((bool, usize), [String; 5])> {
    let effect = worst_effect(group, outcome)?;
    let edits = || group.edits.iter().filter(move |it| it.effect == effect && !is_plain_label(it));
    let paths = || words::list(edits().map(|edit| &edit.change.path));
    let (word, machines, cause) = match effect {
        Effect::Delete if outcome.is_deleted => {
            ("deleted", part(outcome, outcome.removed), words::list(edits().map(deletion)))
        }
        Effect::Delete => ("blocked", String::new(), words::list(edits().map(deletion))),
        Effect::Refused => ("refused", String::new(), paths()),
        Effect::Replace if outcome.is_replaced => {
            ("replaced", part(outcome, outcome.replaced), reasons(group))
        }
        Effect::Replace if outcome.already_outdated > 0 => {
            ("outdated already", part(outcome, outcome.already_outdated), paths())
        }
        Effect::Replace => ("replaced later", String::new(), paths()),
        Effect::NotPredicted if outcome.is_unknown => {
            ("unknown", part(outcome, outcome.unknown), paths())
        }
        Effect::NotPredicted => ("unknown", String::new(), paths()),
        Effect::Scale if outcome.is_new => {
            ("created", format!("{} more", outcome.added), String::new())
        }
        Effect::Scale if outcome.added > 0 => {
            ("scaled", format!("{} more", outcome.added), paths())
        }
        Effect::Scale => ("scaled", format!("{} fewer", outcome.removed), paths()),
        Effect::InPlace if outcome.updated_in_place > 0 => {
            ("updated in place", part(outcome, outcome.updated_in_place), paths())
        }
        Effect::InPlace => ("applied in place", String::new(), paths()),
        Effect::FutureOnly => ("future Machines only", String::new(), paths()),
    };
    Some((
        (!outcome.is_deleted, super::heading(effect).0),
        [cluster.title(), group.title(), word.to_owned(), machines, cause],
    ))
}

fn part(outcome: &Outcome, count: usize) -> String {
    match (outcome.autoscaler, outcome.machines) {
        (Some(range), _) => format!("all ({} to {})", range.min, range.max),
        (None, Some(0)) => "none".to_owned(),
        (None, Some(machines)) => format!("{count} of {machines}"),
        (None, None) => "all".to_owned(),
    }
}

/// An upgrade has outcomes, and no edits.
fn worst_effect(group: &Group, outcome: &Outcome) -> Option<Effect> {
    let of_outcome =
        [(outcome.is_replaced, Effect::Replace), (outcome.is_unknown, Effect::NotPredicted)];
    let of_outcome = of_outcome.into_iter().filter_map(|(holds, effect)| holds.then_some(effect));
    group
        .edits
        .iter()
        .filter(|edit| !is_plain_label(edit))
        .map(|edit| edit.effect)
        .chain(of_outcome)
        .min_by_key(|effect| super::heading(*effect).0)
}

fn reasons(group: &Group) -> String {
    let replaced = group.machines.iter().filter(|machine| machine.replaced);
    let mut causes: Vec<String> = Vec::new();
    for reason in
        replaced.flat_map(|machine| &machine.reasons).chain(group.reasons.iter().flatten())
    {
        let cause = in_brief(reason);
        if !causes.contains(&cause) {
            causes.push(cause);
        }
    }
    if group.plan.as_ref().is_some_and(|outcome| outcome.remediated > 0) {
        causes.push("a health check".to_owned());
    }
    words::list(causes)
}

fn in_brief(reason: &Reason) -> String {
    let code = words::phrase(reason.code);
    // The author changed the variable, and the path that it reaches is too long for a table.
    let variables = &reason.via.variables;
    if !variables.is_empty() {
        let noun = words::agree(variables.len(), "variable", "variables");
        return format!("{code} ({noun} {})", words::list(variables));
    }
    let bare =
        |value: &Option<Value>| value.as_ref().and_then(Value::as_str).unwrap_or("none").to_owned();
    // After a template's name come the fields in which its successor differs.
    let fields =
        reason.changes.iter().map(|change| &change.path).filter(|path| !path.ends_with("Ref.name"));
    match (reason.changes.as_slice(), words::list(fields)) {
        ([version], _) if reason.code == ReasonCode::Version => {
            format!("{code} {} → {}", bare(&version.from), bare(&version.to))
        }
        (_, fields) if fields.is_empty() => code,
        (_, fields) => format!("{code} ({fields})"),
    }
}
