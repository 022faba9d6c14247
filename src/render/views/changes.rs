//! Explains why Machines are outdated: their reasons, and the changed fields behind each.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde_json::Value;

use super::counting::{group_by, machine_names};
use super::options::{Detail, ViewOptions};
use crate::render::page::{Block, ChangedField, Tone};
use crate::report::{Change, CosmeticChange, Machine, Reason, ReasonCode, Via, Writer};
use crate::tree::diff::Op;
use crate::words;

const MAX_FIELDS: usize = 20;
const MAX_DIFF_LINES: usize = 30;
const MAX_EXCERPTS: usize = 5;
const MAX_VALUE_CHARS: usize = 200;

/// A reason, and the names of the Machines that have it.
pub struct SharedReason<'a> {
    pub reason: &'a Reason,
    machines: Vec<&'a str>,
}

/// Explains each reason once, under the names of the Machines that have it.
pub fn explain_machines(
    machines: &[&Machine],
    group_size: usize,
    options: ViewOptions,
) -> Vec<Block> {
    explain_shared_reasons(&shared_reasons(machines), group_size, options)
}

/// Collects the distinct reasons of the Machines. The reason that most of them have comes first.
pub fn shared_reasons<'a>(machines: &[&'a Machine]) -> Vec<SharedReason<'a>> {
    let mut pairs: Vec<(&Reason, &str)> = Vec::new();
    for machine in machines {
        for reason in &machine.reasons {
            pairs.push((reason, &machine.name));
        }
    }
    let mut shared = Vec::new();
    for same_reason in group_by(pairs, |(reason, _)| *reason) {
        let (reason, _) = same_reason[0];
        let machines = same_reason.into_iter().map(|(_, machine)| machine).collect();
        shared.push(SharedReason { reason, machines });
    }
    shared.sort_by_key(|shared| (Reverse(shared.machines.len()), shared.reason.code));
    shared
}

pub fn explain_shared_reasons(
    reasons: &[SharedReason],
    group_size: usize,
    options: ViewOptions,
) -> Vec<Block> {
    let mut blocks = Vec::new();
    for same_machines in group_by(reasons, |shared| &shared.machines) {
        let mut body = Vec::new();
        for shared in &same_machines {
            body.extend(explain_reason(shared.reason, options));
        }
        let names = machine_names(&same_machines[0].machines, group_size);
        let title = Block::Line(Tone::Strong, names);
        blocks.extend([Block::BlankLine, title, Block::Indented(body), Block::BlankLine]);
    }
    blocks
}

pub fn explain_reason(reason: &Reason, options: ViewOptions) -> Vec<Block> {
    let common_manager = common_manager(&reason.changes);
    let mut fields = Vec::new();
    let mut text;
    if let [change] = reason.changes.as_slice()
        && reason.code == ReasonCode::Version
    {
        text = version_change(change);
        if let Some(topology_message) = &reason.topology_message {
            text += &format!("; {topology_message}");
        }
    } else if !reason.via.is_empty() {
        text = format!("changed through {}", describe_via(&reason.via));
        fields = fields_from_class(reason, options);
    } else {
        text = reason.message.clone();
        for change in &reason.changes {
            let remark = match (&change.manager, common_manager) {
                (Some(manager), None) => Some(describe_manager(manager, options)),
                _ => None,
            };
            fields.push(RemarkedChange { change, remark });
        }
    }
    if let Some(manager) = common_manager {
        text += &format!("; {}", describe_manager(manager, options));
    }
    vec![Block::item(Tone::Plain, words::phrase(reason.code), text), list_fields(&fields, options)]
}

/// Gives `v1.32.3 → v1.33.1`.
pub fn version_change(change: &Change) -> String {
    let from = change.from.as_ref().and_then(Value::as_str).unwrap_or("none");
    let to = change.to.as_ref().and_then(Value::as_str).unwrap_or("none");
    format!("{from} → {to}")
}

/// Makes an indented list of changed fields.
pub fn fields<'a>(changes: impl IntoIterator<Item = &'a Change>, options: ViewOptions) -> Block {
    let changes = changes.into_iter().map(|change| RemarkedChange { change, remark: None });
    list_fields(&Vec::from_iter(changes), options)
}

struct RemarkedChange<'a> {
    change: &'a Change,
    /// The remark is printed in parentheses after the change.
    remark: Option<String>,
}

/// Lists the changes that a ClusterClass brings. A change names its own variables and patches only
/// if they differ from those of the whole reason.
fn fields_from_class(reason: &Reason, options: ViewOptions) -> Vec<RemarkedChange<'_>> {
    let mut fields = Vec::new();
    for change in &reason.changes {
        if change.is_generated_name && options.detail == Detail::Brief {
            continue;
        }
        let mut remark = None;
        if change.via != reason.via && !change.via.is_empty() {
            remark = Some(describe_via(&change.via));
        }
        fields.push(RemarkedChange { change, remark });
    }
    fields
}

/// Returns the field manager of the changes, if all that have one have the same.
fn common_manager(changes: &[Change]) -> Option<&Writer> {
    let mut managers = changes.iter().filter_map(|change| change.manager.as_ref());
    let first = managers.next()?;
    if managers.all(|other| other == first) { Some(first) } else { None }
}

fn describe_manager(manager: &Writer, options: ViewOptions) -> String {
    let owned = if manager.owns_field { "owned by" } else { "the fields around it are owned by" };
    let mut text = format!("{owned} {}", manager.name);
    if let Some(time) = manager.last_wrote {
        text += &format!(", which last wrote {} ago", words::age(time, options.now));
    }
    text
}

/// Gives `variable imageName → patch image`.
fn describe_via(via: &Via) -> String {
    let mut steps = Vec::new();
    if !via.variables.is_empty() {
        steps.push(noun_and_names("variable", "variables", &via.variables));
    }
    if !via.patches.is_empty() {
        steps.push(noun_and_names("patch", "patches", &via.patches));
    }
    let mut parts = Vec::new();
    if !steps.is_empty() {
        parts.push(steps.join(" → "));
    }
    if !via.templates.is_empty() {
        parts.push(format!("the ClusterClass's {}", words::list(&via.templates)));
    }
    parts.join("; ")
}

fn noun_and_names(singular: &str, plural: &str, names: &BTreeSet<String>) -> String {
    format!("{} {}", words::agree(names.len(), singular, plural), words::list(names))
}

fn list_fields(changes: &[RemarkedChange], options: ViewOptions) -> Block {
    let (shown, left_out) = changes.split_at(changes.len().min(options.limit(MAX_FIELDS)));
    let mut blocks = Vec::new();
    if !shown.is_empty() {
        blocks.push(Block::Fields(shown.iter().map(|change| field(change, options)).collect()));
    }
    if !left_out.is_empty() {
        let more = words::count(left_out.len(), "more field");
        blocks.push(Block::plain(format!("and {more} (-o wide lists all)")));
    }
    Block::Indented(blocks)
}

fn field(RemarkedChange { change, remark }: &RemarkedChange, options: ViewOptions) -> ChangedField {
    let mut remarks = Vec::new();
    match change.only {
        Some(CosmeticChange::Order) => remarks.push("only the order differs"),
        Some(CosmeticChange::ExplicitDefault) => remarks.push("only an explicit default differs"),
        Some(CosmeticChange::Name) => remarks.push("only the name differs"),
        None => {}
    }
    remarks.extend(change.note.as_deref());
    remarks.extend(remark.as_deref());

    let mut text = describe_change(change, options);
    if !remarks.is_empty() {
        text = format!("{} ({})", text.trim_end_matches(':'), remarks.join("; "));
    }
    ChangedField { path: change.path.clone(), change: text, lines: lines_below(change, options) }
}

fn describe_change(change: &Change, options: ViewOptions) -> String {
    if change.masked {
        let size = change.size.as_deref().unwrap_or("reordered");
        return format!("{size} (--show-secrets prints it)");
    }
    if !change.lines.is_empty() {
        let above_diff = match change.op {
            Op::Add => "added:",
            Op::Remove => "removed:",
            Op::Replace | Op::Reorder => "changed:",
        };
        return above_diff.to_owned();
    }
    if change.from.is_none() && change.to.is_none() {
        return "unchanged".to_owned();
    }
    let from = shortened_json(change.from.as_ref(), options);
    let to = shortened_json(change.to.as_ref(), options);
    match change.op {
        Op::Add => format!("added {to}"),
        Op::Remove => format!("removed {from}"),
        Op::Replace | Op::Reorder => format!("{from} → {to}"),
    }
}

fn shortened_json(value: Option<&Value>, options: ViewOptions) -> String {
    let text = value.map(Value::to_string).unwrap_or_default();
    match text.char_indices().nth(options.limit(MAX_VALUE_CHARS)) {
        Some((end, _)) => format!("{}… (-o wide prints it all)", &text[..end]),
        None => text,
    }
}

/// Returns the change's diff, or the excerpts that stand in for the diff of a masked value.
fn lines_below(change: &Change, options: ViewOptions) -> Vec<String> {
    let (all, limit) = if change.masked {
        (&change.excerpts, options.limit(MAX_EXCERPTS))
    } else {
        (&change.lines, options.limit(MAX_DIFF_LINES))
    };
    let mut lines: Vec<String> = all.iter().take(limit).cloned().collect();
    if all.len() > limit {
        let more = words::count(all.len() - limit, "more line");
        lines.push(format!("  and {more} (-o wide prints all)"));
    }
    lines
}
