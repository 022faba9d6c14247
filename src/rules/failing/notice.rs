//! Turns unreported failures into findings. The objects of a group that fail in the same way share
//! one finding.

use std::collections::HashMap;

use jiff::Timestamp;

use crate::analysis::{Code, Finding, Key, Subject};
use crate::model::{Condition, Group, Machine};
use crate::rules::context::Context;
use crate::schema::references::Reference;
use crate::words;

/// The failures that one object has in its status, and that no other finding quotes.
pub struct UnreportedFailure<'a> {
    pub object: Reference,
    pub group: Option<&'a Group>,
    /// The Machine that is, or has, the object.
    pub machine: Option<&'a Machine>,
    pub failure: Option<String>,
    pub conditions: Vec<Condition>,
}

impl UnreportedFailure<'_> {
    fn since(&self) -> Option<Timestamp> {
        self.conditions.iter().filter_map(|condition| condition.since).min()
    }

    /// Messages are left out, because they name each instance and count the retries.
    fn way_of_failing(&self) -> Key {
        let reasons = Vec::from_iter(
            self.conditions.iter().map(|condition| (&condition.name, &condition.reason)),
        );
        Key::of((&self.object.kind, reasons, self.failure.is_some()))
    }
}

pub fn findings(cx: Context, unreported: Vec<UnreportedFailure>) -> Vec<Finding> {
    let mut alike: Vec<Vec<UnreportedFailure>> = Vec::new();
    let mut positions = HashMap::new();
    for failure in unreported {
        let key = (failure.group.map(|group| &group.reference), failure.way_of_failing());
        let position = *positions.entry(key).or_insert(alike.len());
        match alike.get_mut(position) {
            Some(others) => others.push(failure),
            None => alike.push(vec![failure]),
        }
    }
    for objects in &mut alike {
        objects.sort_by_key(UnreportedFailure::since);
    }
    alike.iter().filter_map(|objects| finding(cx, objects)).collect()
}

/// Quotes the first of `alike`, and names the others.
fn finding(cx: Context, alike: &[UnreportedFailure]) -> Option<Finding> {
    let (first, others) = alike.split_first()?;
    let text = sentence(cx, first, others);
    let finding = match (first.group, first.machine) {
        (Some(group), Some(_)) => {
            let machines = alike.iter().filter_map(|failure| failure.machine);
            Finding::of_machines(Code::Failing, group, machines, text)
        }
        (Some(group), None) => Finding::of_group(Code::Failing, group, text),
        (None, _) => Finding::new(Code::Failing, Subject::Cluster, text),
    };
    let finding = finding
        .about(&first.object)
        .keyed(first.way_of_failing())
        .extent(alike.len())
        .since(first.since())
        .next(cx.describe(&first.object));
    Some(finding)
}

fn sentence(cx: Context, first: &UnreportedFailure, others: &[UnreportedFailure]) -> String {
    let mut text = first.object.to_string();
    if let Some(machine) = first.machine
        && machine.name() != first.object.name
    {
        text += &format!(" of Machine {}", machine.name());
    }
    let mut quotes = Vec::new();
    if let Some(message) = &first.failure {
        quotes.push(format!("a failure ({message})"));
    }
    quotes.extend(first.conditions.iter().map(Condition::to_string));
    let quotes = words::list_up_to(quotes, usize::MAX);
    text += &match first.since() {
        Some(since) => format!(" has been failing{}: {quotes}.", cx.lasting(Some(since))),
        None => format!(" reports {quotes}."),
    };
    if !others.is_empty() {
        let names = words::list(others.iter().map(|other| &other.object.name));
        let verb = words::agree(others.len(), "fails", "fail");
        text += &format!(" {names} {verb} in the same way.");
    }
    text
}
