//! What happened to each group, as far as today's objects and perhaps earlier ones tell. Upstream
//! keeps no such record.

mod ages;
mod gone;
mod revisions;

use std::collections::HashMap;

use jiff::Timestamp;

use super::context::{Context, Options};
use super::coverage::gaps::Gaps;
use crate::analysis::{Analysis, Event, History};
use crate::model::{ControllerKind, Fleet, Group};
use crate::store::{Scope, Store};

/// `analysis` is of `fleet`.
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
            let mut own = match group.controller {
                ControllerKind::Deployment => revisions::events(cx, group),
                _ => ages::events(cx, group, analysis),
            };
            own.retain(|event| {
                since.zip(last_moment(group, event)).is_none_or(|(since, last)| last >= since)
            });
            own.sort_by_key(|event| event.at);
            events.insert((cluster.id(), group.reference.clone()), own);
        }
    }
    History {
        since,
        events,
        gone: earlier
            .map(|earlier| gone::machines(fleet, &Fleet::new(earlier, scope), scope, options)),
    }
}

fn last_moment(group: &Group, event: &Event) -> Option<Timestamp> {
    let newest =
        event.machines.last().and_then(|name| group.machines.iter().find(|it| it.name() == name));
    newest.and_then(|machine| machine.meta.created).max(event.at)
}
