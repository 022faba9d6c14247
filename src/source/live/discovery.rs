//! Where a server serves a kind. Only the groups that are needed are asked for, so a broken one
//! stalls nothing.
//!
//! kube's `Discovery` asks for every group in turn and fails with the first that is down. Its
//! aggregated form trusts a stale entry, and finds no group at all on a server without aggregated
//! discovery.

use std::collections::{BTreeSet, HashMap};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIGroupList, APIResourceList};
use kube::core::discovery::v2::{
    ACCEPT_AGGREGATED_DISCOVERY_V2, APIGroupDiscovery, APIGroupDiscoveryList, APIVersionDiscovery,
};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;

use super::fault::Fault;
use super::reads::{Importance, Read};
use super::requests::Connection;
use crate::schema::kinds::GroupKind;

/// A kind at one version.
#[derive(Clone, Debug)]
pub struct Endpoint {
    pub version: String,
    pub plural: String,
}

#[derive(Default)]
pub struct Catalog(OnceCell<Result<Groups, String>>);

/// The versions of each group, the preferred one first.
type Groups = HashMap<String, Vec<Version>>;
/// The plural of each kind.
type Plurals = HashMap<String, String>;

struct Version {
    name: String,
    /// Empty until it is needed, unless aggregated discovery had it fresh.
    plurals: OnceCell<Plurals>,
}

/// The answer to `/apis`.
#[derive(Deserialize)]
#[serde(untagged)]
enum GroupList {
    NamesOnly(APIGroupList),
    Aggregated(APIGroupDiscoveryList),
}

impl Catalog {
    pub async fn load(&self, connection: &Connection) -> Result<(), Fault> {
        self.groups(connection).await.map(drop)
    }

    async fn groups(&self, connection: &Connection) -> Result<&Groups, Fault> {
        let load = || async {
            match fetch(connection, "/apis", ACCEPT_AGGREGATED_DISCOVERY_V2, Importance::Essential)
                .await
            {
                Ok(GroupList::NamesOnly(list)) => {
                    Ok(Ok(list.groups.into_iter().map(named_group).collect()))
                }
                Ok(GroupList::Aggregated(list)) => {
                    Ok(Ok(list.items.into_iter().filter_map(aggregated_group).collect()))
                }
                Err(Fault::Fatal(error)) => Err(Fault::Fatal(error)),
                Err(fault) => Ok(Err(format!("API discovery failed: {fault}"))),
            }
        };
        self.0
            .get_or_try_init(load)
            .await?
            .as_ref()
            .map_err(|message| Fault::Failed(message.clone()))
    }

    /// Whether discovery, as far as it has already answered, says that the group lacks this
    /// version.
    pub fn rules_out(&self, group: &str, version: &str) -> bool {
        let Some(Ok(groups)) = self.0.get() else { return false };
        groups.get(group).is_some_and(|versions| versions.iter().all(|it| it.name != version))
    }

    /// The kinds that the group serves in any version, as far as discovery answers.
    pub async fn kinds(&self, connection: &Connection, group: &str) -> BTreeSet<GroupKind> {
        let mut kinds = BTreeSet::new();
        for version in self
            .groups(connection)
            .await
            .ok()
            .and_then(|groups| groups.get(group))
            .into_iter()
            .flatten()
        {
            let plurals = version.plurals(connection, group, Importance::Optional).await;
            kinds.extend(
                plurals.into_iter().flat_map(Plurals::keys).map(|kind| GroupKind::new(group, kind)),
            );
        }
        kinds
    }

    /// The kind at the version that the read wants, or else at the one that the server prefers.
    pub async fn find(&self, connection: &Connection, read: &Read) -> Result<Endpoint, Fault> {
        let (kind, wanted) = (&read.kind, read.version.as_deref());
        let mut versions: Vec<&Version> =
            self.groups(connection).await?.get(&*kind.group).into_iter().flatten().collect();
        versions.sort_by_key(|version| Some(version.name.as_str()) != wanted);
        let mut outcome = Fault::NotFound("the server's discovery does not list it".to_owned());
        for version in versions {
            match version
                .plurals(connection, &kind.group, read.importance)
                .await
                .map(|plurals| plurals.get(&*kind.kind))
            {
                Ok(Some(plural)) => {
                    return Ok(Endpoint { version: version.name.clone(), plural: plural.clone() });
                }
                Ok(None) | Err(Fault::NotFound(_)) => {}
                Err(Fault::Fatal(error)) => return Err(Fault::Fatal(error)),
                Err(fault) => outcome = fault,
            }
        }
        Err(outcome)
    }
}

impl Version {
    async fn plurals(
        &self,
        connection: &Connection,
        group: &str,
        importance: Importance,
    ) -> Result<&Plurals, Fault> {
        let path = format!("/apis/{group}/{}", self.name);
        let load = || async {
            fetch(connection, &path, "application/json", importance).await.map(plurals)
        };
        self.plurals.get_or_try_init(load).await
    }
}

fn named_group(group: APIGroup) -> (String, Vec<Version>) {
    let versions =
        group.versions.into_iter().map(|it| Version { name: it.version, plurals: OnceCell::new() });
    (group.name, versions.collect())
}

fn aggregated_group(group: APIGroupDiscovery) -> Option<(String, Vec<Version>)> {
    Some((
        group.metadata?.name?,
        group.versions.into_iter().filter_map(aggregated_version).collect(),
    ))
}

fn aggregated_version(version: APIVersionDiscovery) -> Option<Version> {
    let is_fresh = version.freshness.as_deref() != Some("Stale") && !version.resources.is_empty();
    let plurals = version
        .resources
        .into_iter()
        .filter_map(|it| Some((it.response_kind?.kind?, it.resource?)));
    Some(Version {
        name: version.version?,
        plurals: OnceCell::new_with(is_fresh.then(|| plurals.collect())),
    })
}

fn plurals(list: APIResourceList) -> Plurals {
    let without_subresources =
        list.resources.into_iter().filter(|resource| !resource.name.contains('/'));
    without_subresources.map(|resource| (resource.kind, resource.name)).collect()
}

async fn fetch<T: DeserializeOwned>(
    connection: &Connection,
    path: &str,
    accept: &str,
    importance: Importance,
) -> Result<T, Fault> {
    let request = http::Request::get(path).header(http::header::ACCEPT, accept).body(Vec::new());
    let body = connection
        .get(&request.map_err(kube::core::request::Error::BuildRequest)?, importance)
        .await?;
    serde_json::from_slice(&body)
        .map_err(|_| Fault::Failed(format!("{path} is not a discovery document")))
}
