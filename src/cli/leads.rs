//! Reads the kinds that only some Clusters call for: those of `FOLLOW_UPS`, and whatever
//! is below a stuck Machine. They only add detail, so what cannot be read is left out.

use std::collections::BTreeSet;

use super::input::Reading;
use crate::model::{self, ClusterId};
use crate::rules::Lead;
use crate::schema::kinds::{FOLLOW_UPS, GroupKind, ReadWhen, ReadWithin};
use crate::schema::references::Reference;
use crate::source::live::Session;
use crate::store::{Scope, Store};

/// Lists to ask for, each of a kind in one namespace or in all.
type Lists = BTreeSet<(GroupKind, Option<String>)>;

/// Returns whether the store has gained an object. These lists never replace an object and say
/// nothing about what is missing, so without a new object no rule can come to another result.
pub async fn follow(session: &Session, store: &mut Store, scope: &Scope, leads: &[Lead]) -> bool {
    if leads.is_empty() {
        return false;
    }
    let objects_before = store.all().count();
    let mut stuck: Vec<(String, Reference)> = Vec::new();
    for lead in leads {
        for machine in &lead.infrastructure_machines {
            stuck.push((lead.namespace.clone(), machine.clone()));
        }
    }
    let stuck_kinds: BTreeSet<&GroupKind> = stuck.iter().map(|(_, it)| &it.kind).collect();
    let stuck_namespaces = namespaces_where(ReadWhen::MachineIsStuck, leads, scope);

    let mut wanted = follow_up_lists(leads, scope);
    wanted.extend(lists_of(kinds_of_providers(session, &stuck_kinds).await, &stuck_namespaces));
    let mut asked = lists_of(stuck_kinds.into_iter().cloned(), &stuck_namespaces);
    // Each object below a Machine may refer to one more kind, in any API group.
    loop {
        if !stuck.is_empty() {
            wanted.extend(lists_of(model::kinds_named_below(store, &stuck), &stuck_namespaces));
        }
        let new: Lists = wanted.difference(&asked).cloned().collect();
        if new.is_empty() {
            return store.all().count() > objects_before;
        }
        asked.extend(new.clone());
        session.add_lists(store, new).await;
    }
}

/// For a state that the objects alone do not show, such as work that a plan brings. Says whether
/// the store has gained anything.
pub async fn read_for(reading: &mut Reading, when: ReadWhen, clusters: Vec<ClusterId>) -> bool {
    let Some(session) = &reading.session else { return false };
    let mut leads = Vec::new();
    for ClusterId { namespace, .. } in clusters {
        leads.push(Lead { when, namespace, infrastructure_machines: Vec::new() });
    }
    let objects_before = reading.store.all().count();
    session.add_lists(&mut reading.store, follow_up_lists(&leads, &reading.scope)).await;
    reading.store.all().count() > objects_before
}

fn follow_up_lists(leads: &[Lead], scope: &Scope) -> Lists {
    let mut lists = Lists::new();
    for follow_up in FOLLOW_UPS {
        for namespace in namespaces_where(follow_up.when, leads, scope) {
            let namespace = match follow_up.within {
                ReadWithin::ClusterNamespace => namespace,
                ReadWithin::AllNamespaces => None,
            };
            lists.insert((follow_up.kind.clone(), namespace));
        }
    }
    lists
}

/// The namespaces of the Clusters in this state. Where the scope is all namespaces, several are
/// read as one, so that the number of requests does not grow with the fleet.
fn namespaces_where(when: ReadWhen, leads: &[Lead], scope: &Scope) -> BTreeSet<Option<String>> {
    let concerned = leads.iter().filter(|lead| lead.when == when);
    let namespaces: BTreeSet<_> = concerned.map(|lead| Some(lead.namespace.clone())).collect();
    if namespaces.len() > 1 && scope.namespaces.is_none() {
        return BTreeSet::from([None]);
    }
    namespaces
}

/// No object lists what it owns, so the whole API group of an infrastructure machine is searched.
async fn kinds_of_providers(
    session: &Session,
    machine_kinds: &BTreeSet<&GroupKind>,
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
    namespaces: &BTreeSet<Option<String>>,
) -> Lists {
    let mut lists = Lists::new();
    for kind in kinds {
        for namespace in namespaces {
            lists.insert((kind.clone(), namespace.clone()));
        }
    }
    lists
}
