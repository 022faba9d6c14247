//! Reads what a stuck Cluster leads to. It only adds detail, so whatever cannot be read is left
//! out.

use std::collections::BTreeSet;

use crate::analysis::Analysis;
use crate::model::{self, Fleet};
use crate::rules::{self, Lead};
use crate::schema::kinds::{self, GroupKind};
use crate::schema::references::Reference;
use crate::source::live::Session;
use crate::store::{Scope, Store};

/// Says whether there was anything to look for.
pub async fn follow(
    session: &Session,
    store: &mut Store,
    scope: &Scope,
    analysis: &Analysis,
) -> bool {
    let (mut machines, mut wants_extensions) = (Vec::new(), false);
    for lead in rules::leads(&Fleet::new(store, scope), analysis) {
        match lead {
            Lead::Below { namespace, infrastructure } => machines.push((namespace, infrastructure)),
            Lead::Extensions => wants_extensions = true,
        }
    }
    if wants_extensions {
        session.add_details(store, [kinds::EXTENSION_CONFIG], &[None]).await;
    }
    if !machines.is_empty() {
        read_below(session, store, scope, &machines).await;
    }
    wants_extensions || !machines.is_empty()
}

/// No object lists what it owns, so its provider's API group is searched. A reference may lead into
/// any other.
async fn read_below(
    session: &Session,
    store: &mut Store,
    scope: &Scope,
    machines: &[(String, Reference)],
) {
    let namespaces = Vec::from_iter(BTreeSet::from_iter(
        machines.iter().map(|(namespace, _)| Some(namespace.clone())),
    ));
    let places =
        if namespaces.len() > 1 && scope.namespaces.is_none() { vec![None] } else { namespaces };
    let mut read: BTreeSet<GroupKind> = machines.iter().map(|(_, it)| it.kind.clone()).collect();
    let mut wanted = BTreeSet::from([kinds::IP_ADDRESS_CLAIM]);
    for group in BTreeSet::from_iter(read.iter().map(|kind| &kind.group)) {
        wanted.extend(
            session.kinds_of(group).await.into_iter().filter(GroupKind::may_be_below_machine),
        );
    }
    loop {
        wanted.extend(model::kinds_named_below(store, machines));
        wanted.retain(|kind| !read.contains(kind));
        if wanted.is_empty() {
            return;
        }
        read.extend(wanted.iter().cloned());
        session.add_details(store, std::mem::take(&mut wanted), &places).await;
    }
}
