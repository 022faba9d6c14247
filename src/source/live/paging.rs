//! Lists one kind, page by page.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};

use super::collection::{Collection, ListDetail};
use super::discovery::ServedResource;
use super::fault::{self, RequestFault};
use super::listing::Listing;
use super::page::ListPage;
use super::read::{Importance, Read};
use super::session::Session;
use crate::schema::kinds::{self, GroupKind};
use crate::store::ReadOutcome;

const PAGE_SIZE: u32 = 500;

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
    if *kind == kinds::DEPLOYMENT || *kind == kinds::CRD {
        return Some(&["v1"]);
    }
    None
}
