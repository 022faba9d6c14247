//! Builds the HTTP clients for a target.

use std::sync::Arc;

use anyhow::Result;
use http::{HeaderValue, Uri};
use kube::config::{AuthInfo, Cluster};

use super::credentials::{self, Prompts};
use super::kubeconfig::ServerTarget;
use super::pool::ConnectionPool;
use super::{address, certificates, proxy};

const USER_AGENT: &str = concat!("kubectl-capi-explain/", env!("CARGO_PKG_VERSION"));

/// The only client with credentials talks to the server's own origin.
pub struct Clients {
    pub server: Uri,
    own: Arc<ConnectionPool>,
    cluster: Cluster,
}

impl Clients {
    pub async fn new(
        ServerTarget { cluster, user, .. }: &ServerTarget,
        prompts: Prompts,
    ) -> Result<Self> {
        let server = address::parse(cluster.server.as_deref().unwrap_or_default().trim())?;
        let identity = match server.scheme_str() {
            Some("https") => credentials::resolve(user.clone(), cluster, prompts).await?,
            // As with kubectl, no credential travels in the clear.
            _ => AuthInfo {
                impersonate: user.impersonate.clone(),
                impersonate_groups: user.impersonate_groups.clone(),
                impersonate_uid: user.impersonate_uid.clone(),
                impersonate_user_extra: user.impersonate_user_extra.clone(),
                ..AuthInfo::default()
            },
        };
        let own = build(&server, cluster, identity)
            .map_err(|error| certificates::with_field_at_fault(error, cluster, user))?;
        Ok(Self { own, server, cluster: cluster.clone() })
    }

    /// Behind a proxy such as Rancher's, the server's address has a path of its own.
    pub fn url(&self, path: &str) -> Result<Uri> {
        Ok(format!("{}{path}", address::shown(&self.server)).parse()?)
    }

    pub fn to(&self, url: &Uri) -> Result<Arc<ConnectionPool>> {
        if address::is_same_origin(url, &self.server) {
            return Ok(self.own.clone());
        }
        build(url, &self.cluster, AuthInfo::default())
    }
}

fn build(url: &Uri, cluster: &Cluster, user: AuthInfo) -> Result<Arc<ConnectionPool>> {
    let mut config = kube::Config::new(address::origin(url).parse()?);
    config.auth_info = user;
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify == Some(true);
    config.tls_server_name = cluster.tls_server_name.clone();
    config.proxy_url = proxy::choose(cluster, url, |name| std::env::var(name).ok())?;
    let is_https = |url: &Uri| url.scheme_str() == Some("https");
    config.root_cert = if is_https(url) || config.proxy_url.as_ref().is_some_and(is_https) {
        certificates::authorities(cluster)?
    } else {
        // Without TLS nothing is trusted, so the system's authorities need not be loaded either.
        Some(Vec::new())
    };
    // On loopback, compressing is work for the server that saves no time.
    config.disable_compression = cluster
        .disable_compression
        .unwrap_or(proxy::is_loopback(url) && config.proxy_url.is_none());
    config.headers.push((http::header::USER_AGENT, HeaderValue::from_static(USER_AGENT)));
    Ok(Arc::new(ConnectionPool::new(&config)?))
}
