//! Works out what happened to each group, from today's objects and perhaps earlier ones. Upstream
//! keeps no such record.

mod ages;
mod gone;
mod revisions;

use std::collections::HashMap;

use jiff::Timestamp;

use super::context::{Context, Options};
use super::coverage::gaps::Gaps;
use crate::analysis::{Analysis, Event, EventKind, GoneGroup, History};
use crate::model::{ControllerKind, Fleet, Group};
use crate::store::{Scope, Store};

/// `analysis` is the analysis of `fleet`. `earlier` has the objects of an earlier snapshot.
pub fn history(
    (fleet, scope): (&Fleet, &Scope),
    analysis: &Analysis,
    options: &Options,
    since: Option<Timestamp>,
    earlier: Option<&Store>,
) -> History {
    let mut events = HashMap::new();
    for (cluster, analysis) in fleet.clusters().zip(&analysis.clusters) {
        let cx = Context { cluster: &cluster, options, gaps: &Gaps::default() };
        for (group, analysis) in cluster.groups.iter().zip(&analysis.groups) {
            let mut group_events = match group.controller {
                ControllerKind::Deployment => revisions::events(cx, group),
                _ => ages::events(cx, group, analysis),
            };
            if let Some(since) = since {
                group_events.retain(|event| end_of(group, event).is_none_or(|end| end >= since));
            }
            group_events.sort_by_key(|event| event.at);
            events.insert((cluster.id(), group.reference.clone()), group_events);
        }
    }
    let Some(earlier) = earlier else { return History { since, events, gone: None } };
    let gone = gone::since(&Fleet::new(earlier, scope), fleet, scope, analysis, options);
    for lost in &gone.groups {
        if let Some(group_events) =
            events.get_mut(&(lost.cluster.clone(), lost.group.reference.clone()))
        {
            explain_by_gone_machines(group_events, lost);
        }
    }
    History { since, events, gone: Some(gone) }
}

/// Today's objects may not show why a Machine was made, but the Machine that it replaced does.
fn explain_by_gone_machines(events: &mut [Event], lost: &GoneGroup) {
    let outdated =
        Vec::from_iter(lost.group.machines.iter().filter(|machine| machine.is_outdated()));
    let Some(newest) = outdated.iter().max_by_key(|machine| machine.created) else { return };
    let mut unmatched = outdated.len();
    for event in events {
        let lacks_cause =
            matches!(event.kind, EventKind::RolloutFromPruned | EventKind::Unrecorded);
        let made_successors =
            event.machines.iter().any(|name| lost.current_successors.contains(name));
        if lacks_cause && made_successors && unmatched > 0 {
            event.kind = EventKind::Rollout;
            event.reasons = newest.judgement.reasons.clone();
            unmatched = unmatched.saturating_sub(event.machines.len());
        }
    }
}

/// An event ends when the last of its Machines is made.
fn end_of(group: &Group, event: &Event) -> Option<Timestamp> {
    if let Some(name) = event.machines.last()
        && let Some(newest) = group.machines.iter().find(|machine| machine.name() == name)
    {
        return newest.meta.created.max(event.at);
    }
    event.at
}
