//! The report of `history`: that of today's analysis, with each group's past beside it.

use std::collections::HashMap;

use super::masking::{Secrets, Wording};
use super::reasons::SharedReasons;
use super::{group, of_analysis};
use crate::analysis::{self, Analysis, Gone};
use crate::report::{
    Cluster, Departure, Event, Group, History, Machine, ObjectName, Phase, Report,
};

pub fn of_history(analysis: Analysis, past: analysis::History, secrets: Secrets) -> Report {
    let mut report = of_analysis(analysis, secrets);
    report.history = Some(History { since: past.since, has_base: past.gone.is_some() });
    let events: HashMap<_, _> = past
        .events
        .iter()
        .map(|((id, group), it)| ((&id.namespace, &id.name, ObjectName::from(group)), it))
        .collect();
    for Cluster { namespace, name, groups, .. } in &mut report.clusters {
        for group in groups {
            let own = events
                .get(&(namespace, name, group.object()))
                .into_iter()
                .flat_map(|events| events.iter());
            group.rollouts = own.map(|it| event(it, Wording { secrets, cluster: name })).collect();
        }
    }
    past.gone.into_iter().flatten().for_each(|gone| add_gone(&mut report, &gone, secrets));
    report
}

fn event(event: &analysis::Event, wording: Wording) -> Event {
    Event {
        code: event.occasion,
        message: event.occasion.to_string(),
        at: event.at,
        machines: event.machines.clone(),
        reasons: SharedReasons::default().worded(&event.reasons, wording),
        manager: event.writer.clone(),
    }
}

/// A Cluster or a group that has gone itself is told with nothing but those Machines.
fn add_gone(
    report: &mut Report,
    Gone { cluster: id, group: analysis, suggestions }: &Gone,
    secrets: Secrets,
) {
    let Group { kind, name, control_plane, machines, .. } =
        group(analysis, Wording { secrets, cluster: &id.name });
    let place = report
        .clusters
        .binary_search_by_key(&(&id.namespace, &id.name), |it| (&it.namespace, &it.name));
    let at = place.unwrap_or_else(|at| {
        report.clusters.insert(
            at,
            Cluster {
                namespace: id.namespace.clone(),
                name: id.name.clone(),
                ..Cluster::default()
            },
        );
        at
    });
    let groups = &mut report.clusters[at].groups;
    let at = groups.iter().position(|it| it.kind == kind && it.name == name).unwrap_or_else(|| {
        groups.push(Group { kind, name, control_plane, ..Group::default() });
        groups.len() - 1
    });
    let as_gone = |machine: Machine| {
        let departure = suggestions
            .get(&machine.name)
            .map(|it| Departure { code: it.code(), message: it.to_string() });
        Machine {
            departure,
            phase: Phase::Done,
            order: None,
            latest_order: None,
            in_place: None,
            ..machine
        }
    };
    groups[at].gone = machines.into_iter().map(as_gone).collect();
}
