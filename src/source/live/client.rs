//! Builds the HTTP clients for a target.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use http::{HeaderValue, Uri};
use kube::config::{AuthInfo, Cluster};

use super::credentials::{self, Prompts};
use super::kubeconfig::Target;
use super::pool::Pool;
use super::{address, proxy, transport};

const USER_AGENT: &str = concat!("kubectl-capi-explain/", env!("CARGO_PKG_VERSION"));

/// The only client with credentials talks to the server's own origin.
pub struct Clients {
    pub server: Uri,
    own: Arc<Pool>,
    cluster: Cluster,
}

impl Clients {
    pub async fn new(Target { cluster, user, .. }: &Target, prompts: Prompts) -> Result<Self> {
        let server = address::parse(cluster.server.as_deref().unwrap_or_default().trim())?;
        let user = match server.scheme_str() {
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
        Ok(Self { own: build(&server, cluster, user)?, server, cluster: cluster.clone() })
    }

    /// Behind a proxy such as Rancher's, the server's address has a path of its own.
    pub fn url(&self, path: &str) -> Result<Uri> {
        Ok(format!("{}{path}", address::shown(&self.server)).parse()?)
    }

    pub fn to(&self, url: &Uri) -> Result<Arc<Pool>> {
        if address::is_same_origin(url, &self.server) {
            return Ok(self.own.clone());
        }
        build(url, &self.cluster, AuthInfo::default())
    }
}

fn build(url: &Uri, cluster: &Cluster, user: AuthInfo) -> Result<Arc<Pool>> {
    let mut config = kube::Config::new(address::origin(url).parse()?);
    config.auth_info = user;
    config.root_cert = authorities(cluster)?;
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify == Some(true);
    config.tls_server_name = cluster.tls_server_name.clone();
    config.proxy_url = proxy::choose(cluster, url, |name| std::env::var(name).ok())?;
    // On loopback, compressing is work for the server that saves no time.
    config.disable_compression = cluster
        .disable_compression
        .unwrap_or(proxy::is_loopback(url) && config.proxy_url.is_none());
    config.headers.push((http::header::USER_AGENT, HeaderValue::from_static(USER_AGENT)));
    match Pool::new(&config) {
        Ok(pool) => Ok(Arc::new(pool)),
        Err(error) => {
            Err(anyhow!("cannot set up the connection: {}", transport::explain(error.as_ref())))
        }
    }
}

fn authorities(cluster: &Cluster) -> Result<Option<Vec<Vec<u8>>>> {
    let bundle = match (&cluster.certificate_authority_data, &cluster.certificate_authority) {
        (Some(data), _) => {
            BASE64_STANDARD.decode(data).context("certificate-authority-data is not base64")?
        }
        (None, Some(file)) => std::fs::read(file)
            .with_context(|| format!("cannot read the certificate authority {file}"))?,
        (None, None) => return Ok(None),
    };
    let blocks = pem::parse_many(bundle)
        .unwrap_or_default()
        .into_iter()
        .filter(|block| block.tag() == "CERTIFICATE");
    let certificates: Vec<Vec<u8>> = blocks.map(pem::Pem::into_contents).collect();
    if certificates.is_empty() {
        bail!("the certificate authority holds no PEM certificate");
    }
    Ok(Some(certificates))
}
