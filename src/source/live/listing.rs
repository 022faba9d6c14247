//! Lists one kind, page by page.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use tokio::time::Instant;

use super::Session;
use super::collection::{Collection, ListDetail};
use super::discovery::ServedResource;
use super::fault::{self, RequestFault};
use super::page::ListPage;
use super::reads::{Importance, Read};
use crate::schema::kinds::{self, GroupKind};
use crate::store::{Coverage, Filter, Nameless, Object, ReadOutcome};

const PAGE_SIZE: u32 = 500;

/// What came of a `Read`.
pub struct Listing {
    pub read: Read,
    pub outcome: ReadOutcome,
    /// Why it was not listed. Snapshots hold only the outcome.
    pub fault: Option<RequestFault>,
    /// The objects are at least as new as this.
    pub asked_at: Instant,
    /// By namespace and name.
    pub objects: BTreeMap<(String, String), Arc<Object>>,
    pub nameless: Vec<Nameless>,
    /// Where the objects were listed, and the point to watch them from.
    pub collection: Option<Collection>,
    pub resource_version: String,
}

impl Listing {
    pub fn new(read: Read) -> Self {
        Self {
            read,
            outcome: ReadOutcome::Listed,
            fault: None,
            asked_at: Instant::now(),
            objects: BTreeMap::new(),
            nameless: Vec::new(),
            collection: None,
            resource_version: String::new(),
        }
    }

    pub fn coverage(&self) -> Coverage {
        let Read { kind, namespace, filter, .. } = self.read.clone();
        let filter = if self.outcome == ReadOutcome::NotServed { Filter::All } else { filter };
        Coverage { kind, namespace, filter, outcome: self.outcome.clone() }
    }

    /// The pause that the server asked for when it refused the list, or zero.
    pub fn retry_after(&self) -> Duration {
        self.fault.as_ref().map_or(Duration::ZERO, RequestFault::retry_after)
    }

    pub fn add(&mut self, parsed: Result<Object, Nameless>) {
        match parsed {
            Ok(object) => {
                let key = (object.namespace.clone(), object.name.clone());
                self.objects.insert(key, object.into());
            }
            Err(nameless) => self.nameless.push(nameless),
        }
    }
}

impl Session {
    pub(super) async fn list(&self, read: Read, detail: ListDetail) -> Result<Listing> {
        let mut listing = Listing::new(read);
        let Err(fault) = self.fill(&mut listing, detail).await else { return Ok(listing) };
        let outcome = match fault {
            RequestFault::NotFound(_) => ReadOutcome::NotServed,
            RequestFault::Forbidden(_) if self.is_not_installed(&listing.read).await => {
                ReadOutcome::NotServed
            }
            RequestFault::Forbidden(_) => ReadOutcome::Forbidden,
            RequestFault::Fatal(error) if listing.read.importance == Importance::Essential => {
                return Err(error);
            }
            _ => ReadOutcome::Failed(fault.to_string()),
        };
        Ok(Listing { outcome, fault: Some(fault), objects: BTreeMap::new(), ..listing })
    }

    /// A server checks rights before it looks for the kind, so a 403 does not say that it has it.
    async fn is_not_installed(&self, read: &Read) -> bool {
        matches!(self.catalog.find(&self.connection, read).await, Err(RequestFault::NotFound(_)))
    }

    /// The versions of well-known kinds are tried without waiting for discovery, which saves a
    /// round trip.
    async fn fill(&self, listing: &mut Listing, detail: ListDetail) -> Result<(), RequestFault> {
        let Read { kind, version: wanted, .. } = listing.read.clone();
        let (None, Some(known)) = (&wanted, known_versions(&kind)) else {
            let endpoint = self.catalog.find(&self.connection, &listing.read).await?;
            return self.fill_from(listing, &endpoint, detail).await;
        };
        let mut not_found = RequestFault::NotFound("the server has only other versions".to_owned());
        for version in known {
            if self.catalog.rules_out(&kind.group, version) {
                continue;
            }
            let endpoint = ServedResource { version: (*version).to_owned(), plural: kind.plural() };
            match self.fill_from(listing, &endpoint, detail).await {
                Err(fault @ RequestFault::NotFound(_)) => not_found = fault,
                outcome => return outcome,
            }
        }
        Err(not_found)
    }

    pub(super) async fn fill_from(
        &self,
        listing: &mut Listing,
        endpoint: &ServedResource,
        detail: ListDetail,
    ) -> Result<(), RequestFault> {
        // After an expiry the pages so far belong to another moment, so the list starts over, at
        // last in one piece.
        for limit in [Some(PAGE_SIZE), Some(PAGE_SIZE), None] {
            match self.read_pages(listing, endpoint, limit, detail).await {
                Err(RequestFault::Expired(_)) => {
                    listing.objects.clear();
                    listing.nameless.clear();
                }
                Err(RequestFault::NotFound(_)) if !listing.objects.is_empty() => {
                    return Err(RequestFault::Failed("it vanished between pages".to_owned()));
                }
                outcome => return outcome,
            }
        }
        let reason = "the list expired (410 Gone) each time before its last page";
        Err(RequestFault::Expired(reason.to_owned()))
    }

    async fn read_pages(
        &self,
        listing: &mut Listing,
        endpoint: &ServedResource,
        limit: Option<u32>,
        detail: ListDetail,
    ) -> Result<(), RequestFault> {
        let kind = listing.read.kind.clone();
        let api_version = format!("{}/{}", kind.group, endpoint.version);
        let collection = Collection::new(&listing.read, endpoint);
        listing.collection = Some(collection.clone());
        let mut token = String::new();
        loop {
            let request = collection.page(limit, &token, detail)?;
            let body = self.connection.get(&request, listing.read.importance).await?;
            let Some(page) = ListPage::parse(body, (&api_version, &kind.kind)) else {
                let message = fault::not_kubernetes(self.server(), "something that is no list");
                return Err(RequestFault::Fatal(anyhow!(message)));
            };
            for item in page.items {
                listing.add(item);
            }
            listing.resource_version = page.metadata.resource_version;
            let next = page.metadata.r#continue;
            if next.is_empty() {
                return Ok(());
            }
            if next == token {
                return Err(RequestFault::Failed(
                    "the server sends the same page again and again".to_owned(),
                ));
            }
            token = next;
        }
    }
}

fn known_versions(kind: &GroupKind) -> Option<&'static [&'static str]> {
    if kind.is_upstream() {
        return Some(&["v1beta2", "v1beta1"]);
    }
    if *kind == kinds::PROVIDER {
        return Some(&["v1alpha3"]);
    }
    [kinds::DEPLOYMENT, kinds::CRD].contains(kind).then_some(&["v1"])
}
