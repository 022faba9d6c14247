//! Reads the kinds that only some Clusters need: those of `FOLLOW_UPS`, and the objects below a
//! Machine that is stuck. These only add detail, so a kind that cannot be read is left out.
//!
//! Both kinds of read return whether the store has gained an object. They never replace an object
//! and never prove one missing, so without a new object no rule can come to another result.

use std::collections::BTreeSet;

use crate::model;
use crate::rules::FollowUpRead;
use crate::schema::kinds::{FOLLOW_UPS, GroupKind, ReadWhen, ReadWithin};
use crate::source::live::Session;
use crate::store::{Scope, Store};

/// The namespaces to list a kind in. None stands for all of them.
type ListNamespaces = BTreeSet<Option<String>>;
/// The lists to request, each of one kind in one namespace or in all.
type ListRequests = BTreeSet<(GroupKind, Option<String>)>;

/// Reads for the states that an analysis has found Clusters in.
pub async fn read(
    session: &Session,
    store: &mut Store,
    scope: &Scope,
    states: &[FollowUpRead],
) -> bool {
    if states.is_empty() {
        return false;
    }
    let objects_before = store.all().count();

    let mut stuck_machines = Vec::new();
    let mut stuck_kinds = BTreeSet::new();
    for state in states {
        for machine in &state.infrastructure_machines {
            stuck_machines.push((state.namespace.clone(), machine.clone()));
            stuck_kinds.insert(machine.kind.clone());
        }
    }
    let stuck_namespaces = namespaces_in_state(ReadWhen::MachineIsStuck, states, scope);

    let mut needed = follow_up_lists(states, scope);
    needed.extend(lists_of(kinds_of_providers(session, &stuck_kinds).await, &stuck_namespaces));
    // The infrastructure machines themselves have been read already.
    let mut requested = lists_of(stuck_kinds, &stuck_namespaces);
    // Each object below a Machine may refer to one more kind, in any API group.
    loop {
        if !stuck_machines.is_empty() {
            let referenced = model::kinds_named_below(store, &stuck_machines);
            needed.extend(lists_of(referenced, &stuck_namespaces));
        }
        let new: ListRequests = needed.difference(&requested).cloned().collect();
        if new.is_empty() {
            return store.all().count() > objects_before;
        }
        requested.extend(new.clone());
        session.add_lists(store, new).await;
    }
}

/// Reads for a state that the caller knows some Clusters in `namespaces` to be in.
pub async fn read_for_state(
    session: &Session,
    store: &mut Store,
    scope: &Scope,
    when: ReadWhen,
    namespaces: Vec<String>,
) -> bool {
    let mut states = Vec::new();
    for namespace in namespaces {
        states.push(FollowUpRead { when, namespace, infrastructure_machines: Vec::new() });
    }
    read(session, store, scope, &states).await
}

fn follow_up_lists(states: &[FollowUpRead], scope: &Scope) -> ListRequests {
    let mut lists = ListRequests::new();
    for follow_up in FOLLOW_UPS {
        for namespace in namespaces_in_state(follow_up.when, states, scope) {
            let namespace = match follow_up.within {
                ReadWithin::ClusterNamespace => namespace,
                ReadWithin::AllNamespaces => None,
            };
            lists.insert((follow_up.kind.clone(), namespace));
        }
    }
    lists
}

/// Returns the namespaces of the Clusters that are in the state `when`. If the scope is all
/// namespaces, several are listed as one, so that the number of requests does not grow with the
/// fleet.
fn namespaces_in_state(when: ReadWhen, states: &[FollowUpRead], scope: &Scope) -> ListNamespaces {
    let mut namespaces = ListNamespaces::new();
    for state in states {
        if state.when == when {
            namespaces.insert(Some(state.namespace.clone()));
        }
    }
    if namespaces.len() > 1 && scope.namespaces.is_none() {
        return ListNamespaces::from([None]);
    }
    namespaces
}

/// No object lists what it owns, so the whole API group of an infrastructure machine is searched.
async fn kinds_of_providers(
    session: &Session,
    machine_kinds: &BTreeSet<GroupKind>,
) -> BTreeSet<GroupKind> {
    let mut kinds = BTreeSet::new();
    for machine_kind in machine_kinds {
        kinds.extend(session.kinds_of(&machine_kind.group).await);
    }
    kinds.retain(GroupKind::may_be_below_machine);
    kinds
}

fn lists_of(
    kinds: impl IntoIterator<Item = GroupKind>,
    namespaces: &ListNamespaces,
) -> ListRequests {
    let mut lists = ListRequests::new();
    for kind in kinds {
        for namespace in namespaces {
            lists.insert((kind.clone(), namespace.clone()));
        }
    }
    lists
}
