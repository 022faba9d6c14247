//! Reads all the lists that a command needs, and fails where too little could be seen.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use futures_util::future::join_all;
use futures_util::stream::{FuturesUnordered, StreamExt};

use super::collection::ListDetail;
use super::fault::{Denied, Outage, RequestFault};
use super::mirror::Mirror;
use super::planner::{ListsInFlight, ReadPlanner, Wants};
use super::read::{Importance, Read};
use super::session::Session;
use crate::schema::kinds::{self, GroupKind};
use crate::store::{Filter, ReadOutcome, Right, Scope, Store};

impl Session {
    /// Lists the Clusters of `scope`, and whatever their objects refer to.
    pub async fn read(self: &Arc<Self>, scope: &Scope, wants: &Wants) -> Result<Mirror> {
        let session = self.clone();
        // Discovery runs in the background. Its error is dropped here, because a read that needs
        // discovery gets the error too.
        tokio::spawn(async move { session.catalog.load(&session.connection).await.ok() });
        // Later reads depend on discovery, so this task yields to let that request start first.
        tokio::task::yield_now().await;
        let mut mirror = self.read_from(ReadPlanner::new(scope, wants)).await?;
        // The planner may list several namespaces with one cluster-wide request. A user who is
        // forbidden that may still have the right to list each namespace.
        if mirror.planner.is_wider_than(scope)
            && mirror.outcomes(&kinds::CLUSTER).any(|outcome| *outcome == ReadOutcome::Forbidden)
        {
            mirror = self.read_from(ReadPlanner::by_namespace(scope, wants)).await?;
        }
        self.fail_if_clusters_not_listed(&mirror, scope)?;
        self.fail_if_warnings_are_errors()?;
        Ok(mirror)
    }

    async fn read_from(&self, planner: ReadPlanner) -> Result<Mirror> {
        let first = planner.first();
        let mut mirror = Mirror { listings: Vec::new(), planner };
        self.follow_references(&mut mirror, first).await?;
        Ok(mirror)
    }

    /// Sends `reads`, then the reads for whatever their objects refer to, until none is left. Each
    /// answer is added to `mirror`.
    pub(super) async fn follow_references(
        &self,
        mirror: &mut Mirror,
        mut reads: Vec<Read>,
    ) -> Result<()> {
        let (mut pending, mut in_flight) = (ListsInFlight::default(), FuturesUnordered::new());
        loop {
            pending.add(&reads);
            let further = mirror.planner.next(&mirror.listings, &pending);
            pending.add(&further);
            for read in reads.drain(..).chain(further) {
                in_flight.push(self.list(read, ListDetail::Whole));
            }
            // The planner runs again only once all lists of some kind have arrived. With a list for
            // each namespace, running it after every list would take quadratic time.
            loop {
                let Some(listing) = in_flight.next().await.transpose()? else { return Ok(()) };
                let kind = listing.read.kind.clone();
                mirror.planner.record(&listing);
                mirror.listings.push(listing);
                pending.remove_one(&kind);
                if !pending.has(&kind) {
                    break;
                }
            }
        }
    }

    /// Reads further objects that show which release of Cluster API is installed. This is slower,
    /// so it is for when neither the controllers' Deployments nor clusterctl's inventory name it.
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

    /// Adds the objects of these kinds that `store` lacks. A list that fails is ignored: it is
    /// neither an error nor recorded as unread. A namespace of `None` stands for all namespaces.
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

    /// Does what `add_details` does, for pairs of a kind and the namespace to list it in.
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
    fn fail_if_clusters_not_listed(&self, mirror: &Mirror, scope: &Scope) -> Result<()> {
        let (server, resource) = (&self.connection.server, kinds::CLUSTER.resource());
        let sees_machines =
            mirror.outcomes(&kinds::MACHINE).any(|outcome| *outcome == ReadOutcome::Listed);
        for listing in mirror.listings.iter().filter(|listing| listing.read.kind == kinds::CLUSTER)
        {
            let Some(fault) = &listing.fault else { continue };
            if listing.outcome == ReadOutcome::NotServed {
                // A server that is still starting gives the same answer, so this is an outage.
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

    fn fail_if_warnings_are_errors(&self) -> Result<()> {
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
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::TcpListener;
    use std::time::Duration;

    use super::*;
    use crate::source::live::kubeconfig::ServerTarget;
    use crate::source::live::{Prompts, is_transient};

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
        let target = ServerTarget { cluster, ..ServerTarget::default() };
        let session = Session::connect(&target, Some(Duration::from_secs(2)), Prompts::Silenced)
            .await
            .unwrap();
        session.read(&Scope::default(), &Wants::default()).await.err().unwrap()
    }

    #[tokio::test]
    async fn only_an_outage_is_transient() {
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
            assert_eq!(is_transient(&error), expected, "{error:#}");
        }
    }
}
