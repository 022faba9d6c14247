//! The rollout of one group: its Machines, their reasons, and its blockers.

use super::counting::{group_by, machine_names, machines_out_of};
use super::options::{Detail, ViewOptions};
use super::{changes, findings};
use crate::render::page::{Block, Tone};
use crate::report::{Finding, Group, InPlace, Machine, Phase, ReplacedBy, Verdict};
use crate::words;

pub fn blocks(group: &Group, blockers: Vec<&Finding>, options: ViewOptions) -> Vec<Block> {
    let mut listed = Vec::from_iter(&group.machines);
    if options.detail == Detail::Brief {
        listed.retain(|machine| is_changing(machine));
    }
    listed.sort_by_key(|machine| (machine.order.unwrap_or(usize::MAX), !machine.will_be_changed()));

    let mut body = status_lines(group, options);
    if !listed.is_empty() {
        body.extend(table(&listed, options));
    }
    body.extend(changes::explain_machines(&listed, group.machines.len(), options));
    for reason in group.reasons.iter().flatten() {
        body.extend(changes::explain_reason(reason, options));
    }
    body.extend(notes(group));
    if !group.in_place.is_empty() {
        body.push(Block::plain("Applied in place, with no Machine replaced:"));
        body.push(changes::fields(&group.in_place, options));
    }
    body.extend(findings::list(blockers, options));

    let title = title(group);
    if body.is_empty() {
        return vec![Block::plain(title)];
    }
    let title = Block::Line(Tone::Strong, title);
    vec![Block::BlankLine, title, Block::Indented(body), Block::BlankLine]
}

fn title(group: &Group) -> String {
    let answer = match group.verdict {
        Some(Verdict::Unknown) => "its verdict is unknown".to_owned(),
        Some(verdict) => format!("{}, according to its status", words::phrase(verdict)),
        None if group.machines.is_empty() && !group.has_unseen_machines() => {
            "scaled to zero".to_owned()
        }
        None => count_verdicts(&group.machines),
    };
    let paused = if group.paused { " (paused)" } else { "" };
    format!("{}: {answer}{paused}", group.title())
}

/// Gives `2 of 3 Machines will be replaced`, or `3 Machines up to date`.
pub fn count_verdicts<'a>(machines: impl IntoIterator<Item = &'a Machine>) -> String {
    let (mut all, mut changed, mut unknown) = (0, 0, 0);
    let (mut possibly_in_place, mut certainly_in_place) = (0, 0);
    for machine in machines {
        all += 1;
        if machine.will_be_changed() {
            changed += 1;
        } else if machine.verdict == Verdict::Unknown {
            unknown += 1;
        }
        if machine.in_place.is_some() {
            possibly_in_place += 1;
            if machine.is_outdated() && machine.replaced_by.is_none() {
                certainly_in_place += 1;
            }
        }
    }

    if all == 0 {
        return "no Machines seen".to_owned();
    }
    if changed == 0 && unknown == 0 {
        return format!("{} up to date", words::count(all, "Machine"));
    }
    if changed == 0 {
        let machines = match unknown {
            1 if all == 1 => "the Machine".to_owned(),
            _ if unknown == all => format!("the {all} Machines"),
            _ => machines_out_of(unknown, all),
        };
        return format!("the verdict on {machines} is unknown");
    }
    let how = if possibly_in_place == 0 {
        "replaced"
    } else if certainly_in_place == changed {
        "updated in place"
    } else {
        "replaced or updated in place"
    };
    let mut text = format!("{} will be {how}", machines_out_of(changed, all));
    if unknown > 0 {
        text += &format!("; cannot tell for {unknown} more");
    }
    text
}

/// Whether something is happening to the Machine, or is due to happen.
fn is_changing(machine: &Machine) -> bool {
    machine.will_be_changed()
        || !matches!(machine.phase, Phase::Done | Phase::Unreported)
        || machine.in_place.is_some()
}

fn status_lines(group: &Group, options: ViewOptions) -> Vec<Block> {
    let is_rolling = group.machines.iter().any(is_changing);
    let mut lines = Vec::new();
    if is_rolling && let Some(progress) = group.progress {
        let mut line = format!("Progress: {progress}");
        if progress.peak_extra > 0 {
            let extra = words::count(progress.peak_extra, "extra Machine");
            line += &format!("; {extra} at the peak");
        }
        lines.push(Block::plain(line));
    }
    if let Some(cost) = group.cost {
        lines.push(Block::plain(format!("Remaining: {cost}")));
    }
    if let Some(manager) = &group.managed_by
        && (is_rolling || options.detail == Detail::Full)
    {
        lines.push(Block::plain(format!("Managed by {manager}")));
    }
    if let Some(awaited) = &group.waits_for {
        lines.push(Block::plain(format!("Waits for {awaited}")));
    }
    if let Some(note) = &group.note {
        lines.push(Block::plain(note));
    }
    lines
}

fn table(machines: &[&Machine], options: ViewOptions) -> Vec<Block> {
    let shows_phase = machines.iter().any(|machine| machine.phase != Phase::Waiting);
    let mut rows = Vec::new();
    for machine in machines {
        rows.push([
            machine.name.clone(),
            only_if_wide(machine.node.as_deref(), options),
            machine.version.clone().unwrap_or_default(),
            only_if_wide(machine.kubelet_version.as_deref(), options),
            only_if_wide(machine.failure_domain.as_deref(), options),
            machine.created.map(|created| words::age(created, options.now)).unwrap_or_default(),
            if shows_phase { words::code(machine.phase) } else { String::new() },
            only_if_wide(Some(&words::code(machine.health.state)), options),
            order(machine),
            why(machine),
        ]);
    }
    let header = [
        "MACHINE", "NODE", "VERSION", "KUBELET", "DOMAIN", "AGE", "PHASE", "HEALTH", "ORDER", "WHY",
    ];
    let mut blocks = options.limited_table(header, &["AGE", "VERSION"], rows);
    if machines.iter().any(|machine| machine.latest_order.is_some()) {
        let legend = "Where ORDER is a range, the controller picks a failure domain at random.";
        // The legend goes before the blank line that ends the table.
        blocks.insert(blocks.len() - 1, Block::plain(legend));
    }
    blocks
}

/// A table drops a column in which every cell is empty.
fn only_if_wide(cell: Option<&str>, options: ViewOptions) -> String {
    match options.detail {
        Detail::Full => cell.unwrap_or_default().to_owned(),
        Detail::Brief => String::new(),
    }
}

fn order(machine: &Machine) -> String {
    match (machine.order, machine.latest_order) {
        (Some(earliest), Some(latest)) => format!("{earliest}-{latest}"),
        (Some(order), None) => order.to_string(),
        (None, _) => String::new(),
    }
}

fn why(machine: &Machine) -> String {
    let mut causes = Vec::new();
    if machine.replaced_by == Some(ReplacedBy::HealthCheck) {
        causes.push("health check".to_owned());
    } else if let Some(departure) = &machine.departure {
        causes.push(words::phrase(departure.code));
    }
    for reason in &machine.reasons {
        causes.push(words::phrase(reason.code));
    }
    match machine.in_place {
        Some(InPlace::Eligible) => causes.push("eligible for in-place update".to_owned()),
        Some(InPlace::Due) => causes.push("due for in-place update".to_owned()),
        Some(InPlace::Updating) => causes.push("updating in place".to_owned()),
        None => {}
    }
    if causes.is_empty() {
        return format!("({})", words::phrase(machine.verdict));
    }
    causes.join(", ")
}

struct MachineNote<'a> {
    machine: &'a str,
    label: &'static str,
    text: &'a str,
}

/// Says why a verdict is unknown or qualified, and why a Machine that is not outdated is deleted.
/// Machines with the same note share a line.
pub fn notes(group: &Group) -> Vec<Block> {
    let mut notes = Vec::new();
    for machine in &group.machines {
        let name = &machine.name;
        if let Some(text) = &machine.note {
            let label = if machine.verdict == Verdict::Unknown { "unknown" } else { "note" };
            notes.push(MachineNote { machine: name, label, text });
        }
        if machine.replaced_by == Some(ReplacedBy::HealthCheck)
            && let Some(text) = &machine.health.message
        {
            notes.push(MachineNote { machine: name, label: "unhealthy", text });
        } else if let Some(departure) = &machine.departure {
            notes.push(MachineNote { machine: name, label: "deleting", text: &departure.message });
        }
    }

    let mut blocks = Vec::new();
    for same in group_by(notes, |note| (note.label, note.text)) {
        let names: Vec<&str> = same.iter().map(|note| note.machine).collect();
        let text = format!("{}: {}", machine_names(&names, group.machines.len()), same[0].text);
        blocks.push(Block::item(Tone::Warning, same[0].label, text));
    }
    blocks
}
