//! Reads a management cluster.

mod address;
mod backoff;
mod certificates;
mod classes;
mod client;
mod collection;
mod credentials;
mod discovery;
mod fault;
pub mod flags;
pub mod kubeconfig;
mod listing;
mod page;
mod pool;
mod proxy;
mod reads;
mod reflector;
mod requests;
mod retries;
mod transport;
mod watch;
mod workload;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use futures_util::future::join_all;
use futures_util::stream::{FuturesUnordered, StreamExt};

use crate::schema::kinds::{self, GroupKind};
use crate::store::{Filter, ReadOutcome, Right, Scope, Store};
use collection::ListDetail;
use discovery::Catalog;
use fault::{Outage, RequestFault};
use kubeconfig::Target;
use listing::Listing;
use reads::{Importance, Pending, Read, Reads};
use requests::Connection;

pub use backoff::Backoff;
pub use credentials::Prompts;
pub use fault::{Denied, may_pass, retry_after};
pub use reads::Wants;
pub use watch::{Interruption, Watch};
pub use workload::WorkloadList;

/// A connection, with what its discovery has answered.
pub struct Session {
    connection: Arc<Connection>,
    catalog: Catalog,
    fails_on_warnings: bool,
}

/// The lists that were read for a scope.
pub struct Mirror {
    listings: Vec<Listing>,
    reads: Reads,
}

impl Session {
    pub async fn connect(
        target: &Target,
        request_timeout: Option<Duration>,
        prompts: Prompts,
    ) -> Result<Arc<Self>> {
        let connection = Connection::new(target, request_timeout, prompts).await?.into();
        Ok(Arc::new(Self {
            connection,
            catalog: Catalog::default(),
            fails_on_warnings: target.fails_on_warnings,
        }))
    }

    /// The same connection without what discovery answered, which changes while a server starts.
    pub fn renewed(&self) -> Arc<Self> {
        Arc::new(Self { connection: self.connection.clone(), catalog: Catalog::default(), ..*self })
    }

    pub async fn read(self: &Arc<Self>, scope: &Scope, wants: &Wants) -> Result<Mirror> {
        let session = self.clone();
        // Whoever needs discovery meets its error again.
        tokio::spawn(async move { session.catalog.load(&session.connection).await.ok() });
        // Later reads depend on discovery, so its request is let go first.
        tokio::task::yield_now().await;
        let mut mirror = self.read_from(Reads::new(scope, wants)).await?;
        if mirror.reads.is_wider_than(scope)
            && mirror.outcomes(&kinds::CLUSTER).any(|outcome| *outcome == ReadOutcome::Forbidden)
        {
            mirror = self.read_from(Reads::by_namespace(scope, wants)).await?;
        }
        self.refuse_if_blind(&mirror, scope)?;
        self.refuse_if_warned()?;
        Ok(mirror)
    }

    async fn read_from(&self, reads: Reads) -> Result<Mirror> {
        let first = reads.first();
        let mut mirror = Mirror { listings: Vec::new(), reads };
        self.follow_references(&mut mirror, first).await?;
        Ok(mirror)
    }

    /// Sends `reads`, and those that their objects lead to, each as soon as a whole kind shows it
    /// to be needed.
    async fn follow_references(&self, mirror: &mut Mirror, mut reads: Vec<Read>) -> Result<()> {
        let (mut pending, mut in_flight) = (Pending::default(), FuturesUnordered::new());
        loop {
            pending.add(&reads);
            let further = mirror.reads.next(&mirror.listings, &pending);
            pending.add(&further);
            for read in reads.drain(..).chain(further) {
                in_flight.push(self.list(read, ListDetail::Whole));
            }
            // To plan after each list would cost the square of the namespaces, where each is listed
            // apart.
            loop {
                let Some(listing) = in_flight.next().await.transpose()? else { return Ok(()) };
                let kind = listing.read.kind.clone();
                mirror.reads.record(&listing);
                mirror.listings.push(listing);
                pending.remove_one(&kind);
                if !pending.has(&kind) {
                    break;
                }
            }
        }
    }

    /// The slower sources of the release, for when neither the Deployments nor clusterctl's
    /// inventory name it.
    pub async fn read_other_release_sources(&self, mirror: &mut Mirror) -> Result<()> {
        let mut reads = vec![
            Read::new(&kinds::CORE_PROVIDER, None, Filter::All),
            Read::new(&kinds::CONTROL_PLANE_PROVIDER, None, Filter::All),
            Read::new(&kinds::TURTLES_PROVIDER, None, Filter::All),
            Read::crd(&kinds::CLUSTER),
            Read::crd(&kinds::KCP),
        ];
        reads.retain(|read| mirror.listings.iter().all(|listing| listing.read != *read));
        self.follow_references(mirror, reads).await
    }

    pub async fn kinds_of(&self, group: &str) -> BTreeSet<GroupKind> {
        self.catalog.kinds(&self.connection, group).await
    }

    /// Adds the objects of these kinds that `store` lacks. A list that fails leaves no gap, and no
    /// trace.
    pub async fn add_details(
        &self,
        store: &mut Store,
        kinds: impl IntoIterator<Item = GroupKind>,
        namespaces: &[Option<String>],
    ) {
        let mut lists = BTreeSet::new();
        for kind in kinds {
            lists.extend(namespaces.iter().map(|namespace| (kind.clone(), namespace.clone())));
        }
        self.add_lists(store, lists).await;
    }

    /// As `add_details`, where each kind has a namespace of its own, or is listed in all.
    pub async fn add_lists(&self, store: &mut Store, lists: BTreeSet<(GroupKind, Option<String>)>) {
        let mut requests = Vec::new();
        for (kind, namespace) in lists {
            let mut read = Read::new(&kind, namespace, Filter::All);
            read.importance = Importance::Optional;
            requests.push(self.list(read, ListDetail::Whole));
        }
        for listing in join_all(requests).await {
            let Ok(listing) = listing else { continue };
            for object in listing.objects.into_values() {
                if store.get(&object.kind, &object.namespace, &object.name).is_none() {
                    store.insert(object);
                }
            }
        }
    }

    /// Fails where the Clusters could not be listed. A user who may list only Machines still gets
    /// a report, unless a selector needs the Clusters' labels.
    fn refuse_if_blind(&self, mirror: &Mirror, scope: &Scope) -> Result<()> {
        let (server, resource) = (&self.connection.server, kinds::CLUSTER.resource());
        let sees_machines =
            mirror.outcomes(&kinds::MACHINE).any(|outcome| *outcome == ReadOutcome::Listed);
        for listing in mirror.listings.iter().filter(|listing| listing.read.kind == kinds::CLUSTER)
        {
            let Some(fault) = &listing.fault else { continue };
            if listing.outcome == ReadOutcome::NotServed {
                // A server that is starting answers the same.
                bail!(Outage::new(format!(
                    "{server} does not serve Cluster API v1beta1 or v1beta2 ({fault}); \
                     is this the management cluster's context?"
                )));
            }
            let message = format!("cannot list {resource} at {server}: {fault}");
            match fault {
                RequestFault::Forbidden(_) if sees_machines && scope.selector.is_none() => {}
                RequestFault::Forbidden(_) => {
                    let right = Right::to_list(&kinds::CLUSTER, listing.read.namespace.as_deref());
                    return Err(anyhow!("at {server}, {fault}").context(Denied(right)));
                }
                RequestFault::Unavailable(_) | RequestFault::Expired(_) => {
                    bail!(Outage { message, retry_after: fault.retry_after() })
                }
                _ => bail!(message),
            }
        }
        Ok(())
    }

    fn refuse_if_warned(&self) -> Result<()> {
        if !self.fails_on_warnings {
            return Ok(());
        }
        let warnings = Vec::from_iter(self.take_warnings());
        ensure!(
            warnings.is_empty(),
            "the server warns, and --warnings-as-errors is set: {}",
            warnings.join("; ")
        );
        Ok(())
    }

    /// The namespace and name of each Cluster. Empty where they may not be listed.
    pub async fn cluster_names(&self, namespace: Option<String>) -> Result<Vec<(String, String)>> {
        let listing = self
            .list(Read::new(&kinds::CLUSTER, namespace, Filter::All), ListDetail::Names)
            .await?;
        Ok(listing.objects.into_keys().collect())
    }

    pub fn server(&self) -> &str {
        &self.connection.server
    }

    pub fn take_warnings(&self) -> impl Iterator<Item = String> {
        self.connection.take_warnings().into_iter()
    }
}

impl Mirror {
    fn outcomes<'a>(&'a self, kind: &'a GroupKind) -> impl Iterator<Item = &'a ReadOutcome> {
        self.listings
            .iter()
            .filter(move |listing| listing.read.kind == *kind)
            .map(|listing| &listing.outcome)
    }

    fn essential(&self) -> impl Iterator<Item = &Listing> {
        self.listings.iter().filter(|listing| listing.read.importance == Importance::Essential)
    }

    /// The objects of all lists. Of two lists that hold an object the earlier wins, since it is
    /// closer in time to the objects that refer to it.
    pub fn store(&self) -> Store {
        let mut store = Store::default();
        for listing in self.listings.iter().rev() {
            for object in listing.objects.values() {
                store.insert(object.clone());
            }
        }
        store.coverage = self.listings.iter().rev().map(Listing::coverage).collect();
        store.nameless = self.essential().flat_map(|listing| listing.nameless.clone()).collect();
        store
    }

    /// Only the objects that name a release, and those that show whose release is needed.
    pub fn release_sources(&self) -> Store {
        let mut store = Store::default();
        for listing in &self.listings {
            let kind = &listing.read.kind;
            let is_needed = kinds::RELEASE_SOURCES.contains(kind)
                || *kind == kinds::CLUSTER
                || kind.is_control_plane();
            if is_needed {
                for object in listing.objects.values() {
                    store.insert(object.clone());
                }
            }
        }
        store
    }

    /// Whether this lacks an essential kind that `earlier` could list, as happens while a server
    /// starts.
    pub fn sees_less_than(&self, earlier: &Self) -> bool {
        let listed =
            earlier.listings.iter().filter(|listing| listing.outcome == ReadOutcome::Listed);
        let listed: BTreeSet<&GroupKind> = listed.map(|listing| &listing.read.kind).collect();
        self.essential().any(|listing| {
            listing.outcome != ReadOutcome::Listed && listed.contains(&listing.read.kind)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::TcpListener;

    use super::*;

    /// A server that gives every request the same answer. Without one, it says nothing.
    fn answering(answer: Option<&str>) -> String {
        let (listener, answer) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), answer.map(str::to_owned));
        let address = listener.local_addr().unwrap().to_string();
        std::thread::spawn(move || {
            let mut waiting = Vec::new();
            for mut client in listener.incoming().flatten() {
                match &answer {
                    Some(answer) => drop(
                        client
                            .read(&mut [0; 4096])
                            .and_then(|_| client.write_all(answer.as_bytes())),
                    ),
                    None => waiting.push(client),
                }
            }
        });
        address
    }

    fn closed_port() -> String {
        TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
    }

    async fn error_at(server: String) -> anyhow::Error {
        let cluster = kube::config::Cluster {
            server: Some(server),
            insecure_skip_tls_verify: Some(true),
            ..Default::default()
        };
        let target = Target { cluster, ..Target::default() };
        let session = Session::connect(&target, Some(Duration::from_secs(2)), Prompts::Silenced)
            .await
            .unwrap();
        session.read(&Scope::default(), &Wants::default()).await.err().unwrap()
    }

    #[tokio::test]
    async fn only_an_outage_may_pass() {
        let status = |code: u16, headers: &str| {
            answering(Some(&format!(
                "HTTP/1.1 {code} A\r\nRetry-After: 60\r\nConnection: close\r\n{headers}\r\n"
            )))
        };
        let page = "Content-Type: text/html\r\n";
        for (server, expected) in [
            (answering(Some("")), true),
            (answering(None), true),
            (status(404, ""), true),
            (status(429, ""), true),
            (status(503, ""), true),
            (status(502, page), true),
            (status(400, ""), false),
            (status(401, ""), false),
            (status(403, ""), false),
            (status(403, page), false),
            (format!("https://{}", status(200, "")), false),
            (closed_port(), true),
        ] {
            let error = error_at(server).await.context("while waiting");
            assert_eq!(may_pass(&error), expected, "{error:#}");
        }
    }
}
