//! Reasons and their changed fields in words. Machines with the same reasons share one explanation.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde_json::Value;

use super::{Detail, ViewOptions, grouped};
use crate::render::page::{Block, Field, Tone};
use crate::report::{Change, Machine, Only, Reason, ReasonCode, Via, Writer};
use crate::tree::diff::Op;
use crate::words;

const MOST_FIELDS: usize = 20;
const MOST_DIFF_LINES: usize = 30;
const MOST_EXCERPTS: usize = 5;
const LONGEST_VALUE: usize = 200;

/// `whole` is the size of the group that `machines` are of.
pub fn explanations(
    machines: &[&Machine],
    whole: usize,
    is_wanted: impl Fn(&Reason) -> bool,
    options: ViewOptions,
) -> Vec<Block> {
    let held = machines
        .iter()
        .flat_map(|machine| machine.reasons.iter().map(|reason| (reason, machine.name.as_str())));
    let mut by_reason: Vec<(&Reason, Vec<&str>)> =
        grouped(held.filter(|(reason, _)| is_wanted(reason)), |(reason, _)| *reason)
            .into_iter()
            .map(|holders| (&**holders[0].0, holders.iter().map(|(_, name)| *name).collect()))
            .collect();
    by_reason.sort_by_key(|(reason, names)| (Reverse(names.len()), reason.code));
    let render = |reasons: Vec<&(&Reason, Vec<&str>)>| {
        let body = reasons.iter().flat_map(|(reason, _)| explanation(reason, options)).collect();
        [
            Block::Gap,
            Block::Line(Tone::Strong, who(&reasons[0].1, whole)),
            Block::Inset(body),
            Block::Gap,
        ]
    };
    grouped(&by_reason, |(_, names)| names).into_iter().flat_map(render).collect()
}

pub fn who(names: &[&str], whole: usize) -> String {
    match names.len() {
        2 if whole == 2 => "Both Machines".to_owned(),
        count if count == whole && whole > 1 => format!("All {whole} Machines"),
        _ => words::list(names),
    }
}

pub fn explanation(reason: &Reason, options: ViewOptions) -> Vec<Block> {
    let mut managers = reason.changes.iter().filter_map(|change| change.manager.as_ref());
    let shared = managers.next().filter(|first| managers.all(|other| other == *first));
    let owner = shared.map(|writer| format!("; {}", owner(writer, options))).unwrap_or_default();
    let item =
        |text: &str| Block::Item(Tone::Plain, words::phrase(reason.code), format!("{text}{owner}"));
    match reason.changes.as_slice() {
        [version] if reason.code == ReasonCode::Version => {
            let bare =
                |value: Option<&Value>| value.and_then(Value::as_str).unwrap_or("none").to_owned();
            let topology = reason.topology_message.as_ref().map(|said| format!("; {said}"));
            vec![item(&format!(
                "{} → {}{}",
                bare(version.from.as_ref()),
                bare(version.to.as_ref()),
                topology.unwrap_or_default()
            ))]
        }
        changes if !reason.via.is_empty() => {
            let told = changes
                .iter()
                .filter(|change| !change.is_generated_name || options.detail == Detail::Full);
            let own_way = |change: &Change| {
                (change.via != reason.via && !change.via.is_empty()).then(|| way(&change.via))
            };
            vec![
                item(&way(&reason.via)),
                Block::Inset(fields(told.map(|it| (it, own_way(it))), options)),
            ]
        }
        changes => {
            let own_manager = |change: &Change| {
                if shared.is_some() {
                    None
                } else {
                    change.manager.as_ref().map(|it| self::owner(it, options))
                }
            };
            vec![
                item(&reason.message),
                Block::Inset(fields(changes.iter().map(|it| (it, own_manager(it))), options)),
            ]
        }
    }
}

/// `variable imageName → patch image`.
fn way(via: &Via) -> String {
    let named = |one, several, names: &BTreeSet<String>| {
        (!names.is_empty())
            .then(|| format!("{} {}", words::agree(names.len(), one, several), words::list(names)))
    };
    let patched =
        [named("variable", "variables", &via.variables), named("patch", "patches", &via.patches)];
    let patched =
        Some(Vec::from_iter(patched.into_iter().flatten()).join(" → ")).filter(|it| !it.is_empty());
    let ways = patched.into_iter().chain(named(
        "the ClusterClass's",
        "the ClusterClass's",
        &via.templates,
    ));
    Vec::from_iter(ways).join("; ")
}

fn owner(writer: &Writer, options: ViewOptions) -> String {
    let when = writer
        .last_wrote
        .map(|time| format!(", which last wrote {} ago", words::age(time, options.now)));
    let how = if writer.owns_field { "owned by" } else { "the fields around it are owned by" };
    format!("{how} {}{}", writer.name, when.unwrap_or_default())
}

/// Each change with a remark to add to it.
pub fn fields<'a>(
    mut changes: impl Iterator<Item = (&'a Change, Option<String>)>,
    options: ViewOptions,
) -> Vec<Block> {
    let shown: Vec<Field> = changes
        .by_ref()
        .take(options.most(MOST_FIELDS))
        .map(|(it, remark)| field(it, remark, options))
        .collect();
    let more = Some(changes.count()).filter(|more| *more > 0);
    let rest = more.map(|more| {
        Block::plain(format!("and {} (-o wide lists all)", words::count(more, "more field")))
    });
    (!shown.is_empty()).then_some(Block::Fields(shown)).into_iter().chain(rest).collect()
}

fn field(change: &Change, remark: Option<String>, options: ViewOptions) -> Field {
    let value = |value: Option<&Value>| {
        let text = value.map(Value::to_string).unwrap_or_default();
        text.char_indices()
            .nth(options.most(LONGEST_VALUE))
            .map_or(text.clone(), |(end, _)| format!("{}… (-o wide prints it all)", &text[..end]))
    };
    let (from, to) = (value(change.from.as_ref()), value(change.to.as_ref()));
    let what = match (change.masked, change.lines.is_empty(), change.op) {
        (true, ..) => {
            format!("{} (--show-secrets prints it)", change.size.as_deref().unwrap_or("reordered"))
        }
        (false, false, Op::Add) => "added:".to_owned(),
        (false, false, Op::Remove) => "removed:".to_owned(),
        (false, false, Op::Replace | Op::Reorder) => "changed:".to_owned(),
        _ if change.from.is_none() && change.to.is_none() => "unchanged".to_owned(),
        (false, true, Op::Add) => format!("added {to}"),
        (false, true, Op::Remove) => format!("removed {from}"),
        (false, true, Op::Replace | Op::Reorder) => format!("{from} → {to}"),
    };
    let only = change.only.map(|only| match only {
        Only::Order => "only the order differs",
        Only::ExplicitDefault => "only an explicit default differs",
        Only::Name => "only the name differs",
    });
    let remarks: Vec<&str> =
        [only, change.note.as_deref(), remark.as_deref()].into_iter().flatten().collect();
    let below = if change.masked { &change.excerpts } else { &change.lines };
    let most = options.most(if change.masked { MOST_EXCERPTS } else { MOST_DIFF_LINES });
    let mut lines: Vec<String> = below.iter().take(most).cloned().collect();
    if below.len() > most {
        let more = words::count(below.len() - most, "more line");
        lines.push(format!("  and {more} (-o wide prints all)"));
    }
    let change_text = if remarks.is_empty() {
        what
    } else {
        format!("{} ({})", what.trim_end_matches(':'), remarks.join("; "))
    };
    Field { path: change.path.clone(), change: change_text, lines }
}
