//! Builds the HTTP clients for a target.

use anyhow::{Context, Result, anyhow, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use http::{HeaderValue, Uri};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::SocksV5;
use hyper_util::rt::TokioExecutor;
use kube::client::ConfigExt;
use kube::config::{AuthInfo, Cluster};
use tower::{BoxError, ServiceBuilder};
use tower_http::decompression::DecompressionLayer;

use super::credentials::{self, Prompts};
use super::kubeconfig::Target;
use super::{address, proxy, transport};

const USER_AGENT: &str = concat!("kubectl-capi-explain/", env!("CARGO_PKG_VERSION"));

/// The only client with credentials talks to the server's own origin.
pub struct Clients {
    pub server: Uri,
    own: kube::Client,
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

    pub fn to(&self, url: &Uri) -> Result<kube::Client> {
        if address::is_same_origin(url, &self.server) {
            return Ok(self.own.clone());
        }
        build(url, &self.cluster, AuthInfo::default())
    }
}

fn build(url: &Uri, cluster: &Cluster, user: AuthInfo) -> Result<kube::Client> {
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
    config.default_retry = false;
    config.headers.push((http::header::USER_AGENT, HeaderValue::from_static(USER_AGENT)));
    let client = match config.proxy_url.as_ref().and_then(proxy::socks_login) {
        Some(socks) => through_socks(&config, socks),
        None => kube::Client::try_from(config),
    };
    client.map_err(|error| anyhow!("cannot set up the connection: {}", transport::explain(&error)))
}

/// kube's own stack, but for the connector: kube never logs in to a SOCKS proxy.
fn through_socks(
    config: &kube::Config,
    socks: SocksV5<HttpConnector>,
) -> kube::Result<kube::Client> {
    let connector = config.rustls_https_connector_with_connector(socks)?;
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .layer(DecompressionLayer::new().gzip(!config.disable_compression))
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(
            hyper_util::client::legacy::Client::builder(TokioExecutor::new()).build(connector),
        );
    Ok(kube::Client::new(service, &config.default_namespace))
}

fn authorities(cluster: &Cluster) -> Result<Option<Vec<Vec<u8>>>> {
    let bundle = match (&cluster.certificate_authority_data, &cluster.certificate_authority) {
        (Some(data), _) => BASE64_STANDARD
            .decode(data.split_whitespace().collect::<String>())
            .context("certificate-authority-data is not base64")?,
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
