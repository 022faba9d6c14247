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

use super::fault::RequestFault;
use super::read::{Importance, Read};
use super::requests::Connection;
use crate::schema::kinds::GroupKind;

/// A kind at one version.
#[derive(Clone, Debug)]
pub struct ServedResource {
    pub version: String,
    pub plural: String,
}

#[derive(Default)]
pub struct Catalog(OnceCell<Result<Groups, String>>);

/// The versions of each group, the preferred one first.
type Groups = HashMap<String, Vec<ServedVersion>>;
/// The plural of each kind.
type Plurals = HashMap<String, String>;

struct ServedVersion {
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
    pub async fn load(&self, connection: &Connection) -> Result<(), RequestFault> {
        self.groups(connection).await.map(drop)
    }

    /// A failure is remembered like an answer, so that discovery is asked once. Only a fatal one is
    /// not, since it ends the read.
    async fn groups(&self, connection: &Connection) -> Result<&Groups, RequestFault> {
        match self.0.get_or_try_init(|| fetch_groups(connection)).await? {
            Ok(groups) => Ok(groups),
            Err(message) => Err(RequestFault::Failed(message.clone())),
        }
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
        let Ok(groups) = self.groups(connection).await else { return kinds };
        let Some(versions) = groups.get(group) else { return kinds };
        for version in versions {
            if let Ok(plurals) = version.plurals(connection, group, Importance::Optional).await {
                kinds.extend(plurals.keys().map(|kind| GroupKind::new(group, kind)));
            }
        }
        kinds
    }

    /// The kind at the version that the read wants, or else at the one that the server prefers.
    pub async fn find(
        &self,
        connection: &Connection,
        read: &Read,
    ) -> Result<ServedResource, RequestFault> {
        let (kind, wanted) = (&read.kind, read.version.as_deref());
        let mut versions: Vec<&ServedVersion> =
            self.groups(connection).await?.get(&*kind.group).into_iter().flatten().collect();
        versions.sort_by_key(|version| Some(version.name.as_str()) != wanted);
        let mut outcome =
            RequestFault::NotFound("the server's discovery does not list it".to_owned());
        for version in versions {
            match version.plurals(connection, &kind.group, read.importance).await {
                Ok(plurals) => {
                    if let Some(plural) = plurals.get(&*kind.kind) {
                        let version = version.name.clone();
                        return Ok(ServedResource { version, plural: plural.clone() });
                    }
                }
                Err(RequestFault::NotFound(_)) => {}
                Err(RequestFault::Fatal(error)) => return Err(RequestFault::Fatal(error)),
                Err(fault) => outcome = fault,
            }
        }
        Err(outcome)
    }
}

impl ServedVersion {
    async fn plurals(
        &self,
        connection: &Connection,
        group: &str,
        importance: Importance,
    ) -> Result<&Plurals, RequestFault> {
        let path = format!("/apis/{group}/{}", self.name);
        let load = || async {
            fetch(connection, &path, "application/json", importance).await.map(plurals)
        };
        self.plurals.get_or_try_init(load).await
    }
}

/// The outer error is fatal. The inner one is the reason why this server's discovery is no help.
async fn fetch_groups(connection: &Connection) -> Result<Result<Groups, String>, RequestFault> {
    let answer =
        fetch(connection, "/apis", ACCEPT_AGGREGATED_DISCOVERY_V2, Importance::Essential).await;
    let groups = match answer {
        Ok(GroupList::NamesOnly(list)) => list.groups.into_iter().map(named_group).collect(),
        Ok(GroupList::Aggregated(list)) => {
            list.items.into_iter().filter_map(aggregated_group).collect()
        }
        Err(RequestFault::Fatal(error)) => return Err(RequestFault::Fatal(error)),
        Err(fault) => return Ok(Err(format!("API discovery failed: {fault}"))),
    };
    Ok(Ok(groups))
}

fn named_group(group: APIGroup) -> (String, Vec<ServedVersion>) {
    let versions = group
        .versions
        .into_iter()
        .map(|it| ServedVersion { name: it.version, plurals: OnceCell::new() });
    (group.name, versions.collect())
}

fn aggregated_group(group: APIGroupDiscovery) -> Option<(String, Vec<ServedVersion>)> {
    Some((
        group.metadata?.name?,
        group.versions.into_iter().filter_map(aggregated_version).collect(),
    ))
}

fn aggregated_version(version: APIVersionDiscovery) -> Option<ServedVersion> {
    let name = version.version?;
    if version.freshness.as_deref() == Some("Stale") || version.resources.is_empty() {
        return Some(ServedVersion { name, plurals: OnceCell::new() });
    }
    let mut plurals = Plurals::new();
    for resource in version.resources {
        if let Some(response) = resource.response_kind
            && let Some(kind) = response.kind
            && let Some(plural) = resource.resource
        {
            plurals.insert(kind, plural);
        }
    }
    Some(ServedVersion { name, plurals: OnceCell::new_with(Some(plurals)) })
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
) -> Result<T, RequestFault> {
    let request = http::Request::get(path).header(http::header::ACCEPT, accept).body(Vec::new());
    let body = connection
        .get(&request.map_err(kube::core::request::Error::BuildRequest)?, importance)
        .await?;
    serde_json::from_slice(&body)
        .map_err(|_| RequestFault::Failed(format!("{path} is not a discovery document")))
}
