//! Lists one kind, page by page.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Session;
use super::discovery::Endpoint;
use super::reads::Read;
use super::requests::{Fault, JSON};
use crate::schema::keys;
use crate::schema::kinds::{self, GroupKind};
use crate::store::{Filter, Nameless, Object, ReadOutcome};
use crate::tree::json;

const PAGE_SIZE: usize = 500;
const ONLY_METADATA: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

pub struct Listing {
    pub read: Read,
    pub outcome: ReadOutcome,
    /// By namespace and name.
    pub objects: BTreeMap<(String, String), Arc<Object>>,
    pub nameless: Vec<Nameless>,
    /// The collection with its selectors, and the point to watch it from.
    pub url: String,
    pub resource_version: String,
}

#[derive(Clone, Copy)]
pub enum Detail {
    Whole,
    Names,
}

#[derive(Deserialize)]
struct Page<'a> {
    metadata: PageMetadata,
    #[serde(borrow, deserialize_with = "json::null_is_default")]
    items: Vec<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PageMetadata {
    r#continue: String,
    resource_version: String,
}

impl Session {
    pub(super) async fn list(&self, read: Read, detail: Detail) -> Result<Listing> {
        let (objects, nameless, url, resource_version) = Default::default();
        let mut listing = Listing { read, outcome: ReadOutcome::Listed, objects, nameless, url, resource_version };
        let outcome = match self.fill(&mut listing, detail).await {
            Ok(()) => return Ok(listing),
            Err(Fault::NotFound) => ReadOutcome::NotServed,
            Err(Fault::Forbidden) => ReadOutcome::Forbidden,
            Err(Fault::Expired) => {
                ReadOutcome::Failed("the list expired (410 Gone) each time before its last page".to_owned())
            }
            Err(Fault::Failed(message)) => ReadOutcome::Failed(message),
            Err(Fault::Fatal(error)) => return Err(error),
        };
        Ok(Listing { outcome, objects: BTreeMap::new(), ..listing })
    }

    /// The versions of well-known kinds are tried without waiting for discovery, which saves a round trip.
    async fn fill(&self, listing: &mut Listing, detail: Detail) -> Result<(), Fault> {
        let Read { kind, version: wanted, .. } = listing.read.clone();
        let known = known_versions(&kind).filter(|_| wanted.is_none());
        for version in known.into_iter().flatten().filter(|version| !self.catalog.rules_out(&kind.group, version)) {
            match self
                .fill_from(listing, &Endpoint { version: (*version).to_owned(), plural: kind.plural() }, detail)
                .await
            {
                Err(Fault::NotFound) => {}
                outcome => return outcome,
            }
        }
        if known.is_some() {
            return Err(Fault::NotFound);
        }
        let endpoint = self.catalog.find(&self.connection, &kind, wanted.as_deref()).await?;
        self.fill_from(listing, &endpoint, detail).await
    }

    async fn fill_from(&self, listing: &mut Listing, endpoint: &Endpoint, detail: Detail) -> Result<(), Fault> {
        listing.url = url(&listing.read, endpoint);
        // After an expiry the pages so far belong to another moment, so the list starts over, at last in one piece.
        for limit in [PAGE_SIZE, PAGE_SIZE, 0] {
            match self.read_pages(listing, endpoint, limit, detail).await {
                Err(Fault::Expired) => (listing.objects, listing.nameless) = Default::default(),
                Err(Fault::NotFound) if !listing.objects.is_empty() => {
                    return Err(Fault::Failed("it vanished between pages".to_owned()));
                }
                outcome => return outcome,
            }
        }
        Err(Fault::Expired)
    }

    async fn read_pages(
        &self,
        listing: &mut Listing,
        endpoint: &Endpoint,
        limit: usize,
        detail: Detail,
    ) -> Result<(), Fault> {
        let kind = listing.read.kind.clone();
        let api_version = format!("{}/{}", kind.group, endpoint.version);
        let accept = if matches!(detail, Detail::Names) { ONLY_METADATA } else { JSON };
        let mut token = String::new();
        loop {
            let mut query = form_urlencoded::Serializer::new(String::new());
            query.extend_pairs((limit > 0).then(|| ("limit", limit.to_string())));
            query.extend_pairs((!token.is_empty()).then_some(("continue", &token)));
            let url = format!("{}{}", listing.url, query.finish());
            let body = self.connection.get(&url, accept).await?;
            let page: Page = serde_json::from_slice(&body)
                .map_err(|_| Fault::Fatal(self.connection.not_kubernetes("something that is no list")))?;
            for item in page.items {
                match Object::parse(body.slice_ref(item.get().as_bytes()), Some((&api_version, &kind.kind))) {
                    Ok(object) => {
                        drop(listing.objects.insert((object.namespace.clone(), object.name.clone()), object.into()))
                    }
                    Err(nameless) => listing.nameless.push(nameless),
                }
            }
            listing.resource_version = page.metadata.resource_version;
            match page.metadata.r#continue {
                next if next.is_empty() => return Ok(()),
                next if next == token => {
                    return Err(Fault::Failed("the server sends the same page again and again".to_owned()));
                }
                next => token = next,
            }
        }
    }
}

fn known_versions(kind: &GroupKind) -> Option<&'static [&'static str]> {
    match kind {
        _ if kind.is_upstream() => Some(&["v1beta2", "v1beta1"]),
        _ if *kind == kinds::PROVIDER => Some(&["v1alpha3"]),
        _ if *kind == kinds::DEPLOYMENT || *kind == kinds::CRD => Some(&["v1"]),
        _ => None,
    }
}

/// Ends in `?` or `&`, ready for more parameters.
fn url(read: &Read, endpoint: &Endpoint) -> String {
    let encoded = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
    let namespace = read.namespace.as_ref().map(|name| format!("/namespaces/{}", encoded(name))).unwrap_or_default();
    let labelled = |selector: String| format!("labelSelector={}&", encoded(&selector));
    let selector = match &read.filter {
        Filter::All => String::new(),
        Filter::Cluster(name) => labelled(format!("{}={name}", keys::CLUSTER_NAME)),
        Filter::Unlabelled => labelled(format!("!{}", keys::CLUSTER_NAME)),
        Filter::Controllers => labelled(format!("{} in (cluster-api,control-plane-kubeadm)", keys::PROVIDER)),
        Filter::Name(name) => format!("fieldSelector={}&", encoded(&format!("metadata.name={name}"))),
    };
    format!(
        "/apis/{}/{}{namespace}/{}?{selector}",
        encoded(&read.kind.group),
        encoded(&endpoint.version),
        encoded(&endpoint.plural)
    )
}
