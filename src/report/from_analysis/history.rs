//! Makes the report of `history`: that of today's analysis, with each group's past added.

use std::collections::HashMap;

use super::cluster::{group, of_analysis};
use super::masking::{Masker, Secrets};
use super::reasons::ReasonCache;
use crate::analysis::{self, Analysis, GoneGroup, Phase};
use crate::report::cluster::Cluster;
use crate::report::common::ObjectName;
use crate::report::document::Report;
use crate::report::group::Group;
use crate::report::history::{Event, History};
use crate::report::machine::Departure;

const EDITED_SINCE: &str = "Machines that were made since are outdated too, so some of these \
                            changes may have come after it went";

pub fn of_history(analysis: Analysis, past: analysis::History, secrets: Secrets) -> Report {
    let mut report = of_analysis(analysis, secrets);
    add_events(&mut report.clusters, &past, secrets);
    let mut history = History { since: past.since, ..History::default() };
    if let Some(gone) = past.gone {
        history.has_base = true;
        for id in &gone.unseen_clusters {
            history.clusters_unseen.push(format!("{}/{}", id.namespace, id.name));
        }
        for id in &gone.clusters {
            let cluster = find_or_insert(&mut report.clusters, &id.namespace, &id.name);
            history.clusters_gone.push(cluster.title());
        }
        for gone_group in &gone.groups {
            let id = &gone_group.cluster;
            let cluster = find_or_insert(&mut report.clusters, &id.namespace, &id.name);
            add_deleted_machines(cluster, gone_group, secrets);
        }
    }
    report.history = Some(history);
    report
}

fn add_events(clusters: &mut [Cluster], past: &analysis::History, secrets: Secrets) {
    let mut events_by_group = HashMap::new();
    for ((cluster, group), events) in &past.events {
        let key = (cluster.namespace.as_str(), cluster.name.as_str(), ObjectName::from(group));
        events_by_group.insert(key, events);
    }
    for Cluster { namespace, name, groups, .. } in clusters {
        let masker = Masker { secrets, cluster: name };
        for group in groups {
            let key = (namespace.as_str(), name.as_str(), group.object());
            if let Some(events) = events_by_group.get(&key) {
                group.rollouts = events.iter().map(|event| convert(event, masker)).collect();
            }
        }
    }
}

fn convert(event: &analysis::Event, masker: Masker) -> Event {
    Event {
        code: event.kind,
        message: event.kind.to_string(),
        at: event.at,
        machines: event.machines.clone(),
        updated_in_place: event.updated_in_place.clone(),
        reasons: ReasonCache::default().convert(&event.reasons, masker),
        manager: event.writer.clone(),
    }
}

/// A deleted Cluster is not in today's analysis, so an empty one takes its place in the report.
fn find_or_insert<'a>(
    clusters: &'a mut Vec<Cluster>,
    namespace: &str,
    name: &str,
) -> &'a mut Cluster {
    let found = clusters
        .binary_search_by_key(&(namespace, name), |cluster| (&cluster.namespace, &cluster.name));
    match found {
        Ok(index) => &mut clusters[index],
        Err(index) => {
            let (namespace, name) = (namespace.to_owned(), name.to_owned());
            clusters.insert(index, Cluster { namespace, name, ..Cluster::default() });
            &mut clusters[index]
        }
    }
}

/// If the group itself was deleted too, it is added with nothing but its deleted Machines.
fn add_deleted_machines(cluster: &mut Cluster, gone: &GoneGroup, secrets: Secrets) {
    let masker = Masker { secrets, cluster: &gone.cluster.name };
    let Group { kind, name, control_plane, mut machines, .. } = group(&gone.group, masker);
    for machine in &mut machines {
        // The analysis is of the earlier objects, and nothing that was under way then still is.
        machine.phase = Phase::Done;
        machine.activity = None;
        machine.order = None;
        machine.latest_order = None;
        machine.in_place = None;
        let likely_cause = gone.likely_causes.get(&machine.name);
        machine.departure =
            likely_cause.map(|cause| Departure { code: cause.code(), message: cause.to_string() });
        if machine.is_outdated() && gone.has_outdated_successors {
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
