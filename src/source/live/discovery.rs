//! Where a server serves a kind. Only the groups that are needed are asked for, so a broken one stalls nothing.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;

use super::requests::{Connection, Fault};
use crate::schema::kinds::GroupKind;

const JSON: &str = "application/json";
const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json";

/// A kind at one version.
#[derive(Clone, Debug)]
pub struct Endpoint {
    pub version: String,
    pub plural: String,
}

#[derive(Default)]
pub struct Catalog(OnceCell<Result<HashMap<String, Vec<Version>>, String>>);

/// Both the aggregated list and the older one, which names the groups only.
#[derive(Deserialize)]
struct Groups {
    #[serde(default, alias = "groups")]
    items: Vec<Group>,
}

#[derive(Deserialize)]
struct Group {
    metadata: Option<Named>,
    name: Option<String>,
    #[serde(default)]
    versions: Vec<Version>,
}

#[derive(Deserialize)]
struct Named {
    #[serde(default)]
    name: String,
}

#[derive(Deserialize)]
struct Version {
    version: String,
    resources: Option<Vec<Resource>>,
    freshness: Option<String>,
    #[serde(skip)]
    fetched: OnceCell<Vec<Resource>>,
}

#[derive(Deserialize)]
struct Resources {
    resources: Vec<Resource>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Resource {
    #[serde(alias = "resource")]
    name: String,
    kind: Option<String>,
    response_kind: Option<ResponseKind>,
}

#[derive(Deserialize)]
struct ResponseKind {
    kind: String,
}

impl Catalog {
    pub async fn load(&self, connection: &Connection) -> Result<(), Fault> {
        self.groups(connection).await.map(drop)
    }

    async fn groups(&self, connection: &Connection) -> Result<&HashMap<String, Vec<Version>>, Fault> {
        let load = || async {
            let name = |group: &Group| {
                group.metadata.as_ref().map(|it| it.name.clone()).or(group.name.clone()).unwrap_or_default()
            };
            match fetch::<Groups>(connection, "/apis", AGGREGATED).await {
                Ok(list) => Ok(Ok(list.items.into_iter().map(|group| (name(&group), group.versions)).collect())),
                Err(Fault::Fatal(error)) => Err(Fault::Fatal(error)),
                Err(Fault::Failed(message)) => Ok(Err(format!("API discovery failed: {message}"))),
                Err(_) => Ok(Err("the server refuses API discovery".to_owned())),
            }
        };
        self.0.get_or_try_init(load).await?.as_ref().map_err(|message| Fault::Failed(message.clone()))
    }

    /// Whether discovery, as far as it has already answered, says that the group lacks this version.
    pub fn rules_out(&self, group: &str, version: &str) -> bool {
        let groups = self.0.get().and_then(|groups| groups.as_ref().ok());
        groups.is_some_and(|groups| {
            groups.get(group).is_some_and(|versions| versions.iter().all(|it| it.version != version))
        })
    }

    /// The kind at `wanted`, or else at the version that the server prefers.
    pub async fn find(
        &self,
        connection: &Connection,
        kind: &GroupKind,
        wanted: Option<&str>,
    ) -> Result<Endpoint, Fault> {
        let mut versions: Vec<&Version> =
            self.groups(connection).await?.get(&*kind.group).into_iter().flatten().collect();
        versions.sort_by_key(|version| Some(version.version.as_str()) != wanted);
        let mut outcome = Fault::NotFound;
        for version in versions {
            let url = format!("/apis/{}/{}", kind.group, version.version);
            let fetched = || async { fetch::<Resources>(connection, &url, JSON).await.map(|list| list.resources) };
            let resources = match version.resources.as_ref().filter(|_| version.freshness.as_deref() != Some("Stale")) {
                Some(resources) => Ok(resources),
                None => version.fetched.get_or_try_init(fetched).await,
            };
            let is_it = |resource: &&Resource| {
                let served = resource.kind.as_ref().or(resource.response_kind.as_ref().map(|response| &response.kind));
                served.is_some_and(|served| *served == kind.kind) && !resource.name.contains('/')
            };
            match resources.map(|resources| resources.iter().find(is_it)) {
                Ok(Some(found)) => {
                    return Ok(Endpoint { version: version.version.clone(), plural: found.name.clone() });
                }
                Ok(None) | Err(Fault::NotFound) => {}
                Err(Fault::Fatal(error)) => return Err(Fault::Fatal(error)),
                Err(fault) => outcome = fault,
            }
        }
        Err(outcome)
    }
}

async fn fetch<T: DeserializeOwned>(connection: &Connection, url: &str, accept: &str) -> Result<T, Fault> {
    let request = http::Request::get(url).header(http::header::ACCEPT, accept).body(Vec::new());
    let body = connection.get(&request.map_err(kube::core::request::Error::BuildRequest)?).await?;
    serde_json::from_slice(&body).map_err(|_| Fault::Failed(format!("{url} is not a discovery document")))
}
