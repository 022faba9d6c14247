//! Builds the HTTP client for a target.

use anyhow::{Context, Result, anyhow, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use http::{HeaderValue, Uri};
use kube::config::{AuthInfo, Cluster};

use super::credentials::{self, Prompts};
use super::kubeconfig::Target;
use super::{proxy, transport};

const USER_AGENT: &str = concat!("kubectl-capi-explain/", env!("CARGO_PKG_VERSION"));

pub fn address(target: &Target) -> Result<Uri> {
    let server = target.cluster.server.as_deref().unwrap_or_default().trim();
    // As with kubectl, HOST:PORT is plain HTTP, which is what `kubectl proxy` speaks.
    let url = if server.contains("://") { server.to_owned() } else { format!("http://{server}") };
    let is_usable = |url: &Uri| url.host().is_some() && matches!(url.scheme_str(), Some("http" | "https"));
    url.parse().ok().filter(is_usable).context("the API server's address is not an http or https URL")
}

pub async fn build(target: &Target, prompts: Prompts) -> Result<kube::Client> {
    let (Target { cluster, user, .. }, url) = (target, address(target)?);
    let mut config = kube::Config::new(url.clone());
    config.auth_info = match url.scheme_str() {
        Some("https") => credentials::resolve(user.clone(), cluster, prompts).await?,
        // As with kubectl, no credential travels in the clear.
        _ => AuthInfo {
            impersonate: user.impersonate.clone(),
            impersonate_groups: user.impersonate_groups.clone(),
            ..AuthInfo::default()
        },
    };
    config.root_cert = authorities(cluster)?;
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify == Some(true);
    config.tls_server_name = cluster.tls_server_name.clone().filter(|name| !name.is_empty());
    config.proxy_url = proxy::choose(cluster, &url, |name| std::env::var(name).ok())?;
    // On loopback, compressing is work for the server that saves no time.
    config.disable_compression =
        cluster.disable_compression.unwrap_or(proxy::is_loopback(&url) && config.proxy_url.is_none());
    config.default_retry = false;
    config.headers.push((http::header::USER_AGENT, HeaderValue::from_static(USER_AGENT)));
    kube::Client::try_from(config)
        .map_err(|error| anyhow!("cannot set up the connection: {}", transport::explain(&error)))
}

fn authorities(cluster: &Cluster) -> Result<Option<Vec<Vec<u8>>>> {
    let bundle = match (&cluster.certificate_authority_data, &cluster.certificate_authority) {
        (Some(data), _) => BASE64_STANDARD
            .decode(data.split_whitespace().collect::<String>())
            .context("certificate-authority-data is not base64")?,
        (None, Some(file)) => {
            std::fs::read(file).with_context(|| format!("cannot read the certificate authority {file}"))?
        }
        (None, None) => return Ok(None),
    };
    let blocks = pem::parse_many(bundle).unwrap_or_default().into_iter().filter(|block| block.tag() == "CERTIFICATE");
    let certificates: Vec<Vec<u8>> = blocks.map(pem::Pem::into_contents).collect();
    if certificates.is_empty() {
        bail!("the certificate authority holds no PEM certificate");
    }
    Ok(Some(certificates))
}
