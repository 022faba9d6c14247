//! The report of `history`: that of today's analysis, with each group's past beside it.

use std::collections::HashMap;

use super::masking::{Secrets, Wording};
use super::reasons::SharedReasons;
use super::{group, of_analysis};
use crate::analysis::{self, Analysis, GoneGroup};
use crate::report::{Cluster, Departure, Event, Group, History, ObjectName, Phase, Report};

const EDITED_SINCE: &str = "Machines that were made since are outdated too, so some of these \
                            changes may have come after it went";

pub fn of_history(analysis: Analysis, past: analysis::History, secrets: Secrets) -> Report {
    let mut report = of_analysis(analysis, secrets);
    let has_base = past.gone.is_some();
    let gone = past.gone.unwrap_or_default();
    let [clusters_gone, clusters_unseen] = [&gone.clusters, &gone.unseen_clusters]
        .map(|ids| ids.iter().map(|id| format!("{}/{}", id.namespace, id.name)).collect());
    report.history = Some(History { since: past.since, has_base, clusters_gone, clusters_unseen });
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
    for id in &gone.clusters {
        cluster_named(&mut report.clusters, &id.namespace, &id.name);
    }
    for lost in &gone.groups {
        let cluster =
            cluster_named(&mut report.clusters, &lost.cluster.namespace, &lost.cluster.name);
        add_gone_machines(cluster, lost, secrets);
    }
    report
}

fn event(event: &analysis::Event, wording: Wording) -> Event {
    Event {
        code: event.occasion,
        message: event.occasion.to_string(),
        at: event.at,
        machines: event.machines.clone(),
        updated_in_place: event.updated_in_place.clone(),
        reasons: SharedReasons::default().worded(&event.reasons, wording),
        manager: event.writer.clone(),
    }
}

/// Adds an empty Cluster where the report has none of that name.
fn cluster_named<'a>(
    clusters: &'a mut Vec<Cluster>,
    namespace: &str,
    name: &str,
) -> &'a mut Cluster {
    let place = clusters.binary_search_by_key(&(namespace, name), |it| (&it.namespace, &it.name));
    let (Ok(at) | Err(at)) = place;
    if place.is_err() {
        let (namespace, name) = (namespace.to_owned(), name.to_owned());
        clusters.insert(at, Cluster { namespace, name, ..Cluster::default() });
    }
    &mut clusters[at]
}

/// A group that has gone itself is added with nothing but those Machines.
fn add_gone_machines(cluster: &mut Cluster, lost: &GoneGroup, secrets: Secrets) {
    let Group { kind, name, control_plane, mut machines, .. } =
        group(&lost.group, Wording { secrets, cluster: &lost.cluster.name });
    for machine in &mut machines {
        let suggestion = lost.suggestions.get(&machine.name);
        machine.departure =
            suggestion.map(|it| Departure { code: it.code(), message: it.to_string() });
        (machine.phase, machine.activity) = (Phase::Done, None);
        (machine.order, machine.latest_order, machine.in_place) = (None, None, None);
        if machine.is_outdated() && lost.has_outdated_successors {
            machine.note = Some(EDITED_SINCE.to_owned());
        }
    }
    match cluster.groups.iter_mut().find(|group| group.kind == kind && group.name == name) {
        Some(group) => group.gone = machines,
        None => {
            let group = Group { kind, name, control_plane, gone: machines, ..Group::default() };
            cluster.groups.push(group);
        }
    }
}
