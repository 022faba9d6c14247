//! Builds the HTTP client for a target.

use std::net::IpAddr;

use anyhow::{Context, Result, anyhow, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use http::{HeaderValue, Uri};
use hyper_util::client::proxy::matcher::Matcher;
use kube::config::{AuthInfo, Cluster};

use super::credentials::{self, Prompts};
use super::kubeconfig::Target;
use super::transport;

const USER_AGENT: &str = concat!("kubectl-capi-explain/", env!("CARGO_PKG_VERSION"));

pub fn address(target: &Target) -> Result<Uri> {
    let server = target.cluster.server.as_deref().unwrap_or_default().trim();
    let url = if server.contains("://") { server.to_owned() } else { format!("https://{server}") };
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
    config.proxy_url = proxy(cluster, &url, |name| std::env::var(name).ok())?;
    // On loopback, compressing is work for the server that saves no time.
    config.disable_compression = cluster.disable_compression.unwrap_or(is_loopback(&url) && config.proxy_url.is_none());
    config.default_retry = false;
    config.headers.push((http::header::USER_AGENT, HeaderValue::from_static(USER_AGENT)));
    kube::Client::try_from(config)
        .map_err(|error| anyhow!("cannot set up the connection: {}", transport::explain(&error)))
}

fn authorities(cluster: &Cluster) -> Result<Option<Vec<Vec<u8>>>> {
    let given = |field: &Option<String>| field.clone().filter(|text| !text.is_empty());
    let bundle = match (given(&cluster.certificate_authority_data), given(&cluster.certificate_authority)) {
        (Some(data), _) => BASE64_STANDARD
            .decode(data.split_whitespace().collect::<String>())
            .context("certificate-authority-data is not base64")?,
        (None, Some(file)) => {
            std::fs::read(&file).with_context(|| format!("cannot read the certificate authority {file}"))?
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

fn is_loopback(url: &Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// The kubeconfig's proxy always applies; the environment's applies by scheme, minus `NO_PROXY` and loopback.
fn proxy(cluster: &Cluster, url: &Uri, environment: impl Fn(&str) -> Option<String>) -> Result<Option<Uri>> {
    let variable = |name: &str| {
        [name, &name.to_lowercase()].into_iter().find_map(|name| environment(name).filter(|it| !it.is_empty()))
    };
    let is_https = url.scheme_str() == Some("https");
    let is_direct = is_loopback(url) || variable("NO_PROXY").is_some_and(|list| is_exempt(url, &list));
    let inherited = variable(if is_https { "HTTPS_PROXY" } else { "HTTP_PROXY" }).filter(|_| !is_direct);
    let Some(proxy) = cluster.proxy_url.clone().filter(|proxy| !proxy.is_empty()).or(inherited) else {
        return Ok(None);
    };
    let proxy = if proxy.contains("://") { proxy } else { format!("http://{proxy}") };
    proxy.parse().map(Some).context("the proxy's address is not a URL")
}

fn is_exempt(url: &Uri, no_proxy: &str) -> bool {
    let port = format!(":{}", url.port_u16().unwrap_or(if url.scheme_str() == Some("https") { 443 } else { 80 }));
    let entries = no_proxy.split(',').map(str::trim).filter(|entry| !entry.is_empty());
    let hosts: Vec<&str> = entries
        .map(|entry| entry.strip_suffix(&port).unwrap_or(entry))
        .map(|it| it.strip_prefix("*.").unwrap_or(it))
        .collect();
    hosts.contains(&"*")
        || Matcher::builder().all("http://localhost").no(hosts.join(",")).build().intercept(url).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Only decides; nothing is contacted.
    fn chosen(server: &str, own: Option<&str>, variables: &[(&str, &str)]) -> Option<String> {
        let cluster = Cluster { proxy_url: own.map(str::to_owned), ..Cluster::default() };
        let environment =
            |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string());
        proxy(&cluster, &server.parse().unwrap(), environment).unwrap().map(|url| url.to_string())
    }

    #[test]
    fn the_proxy_is_chosen_as_kubectl_chooses_it() {
        let (server, via) = ("https://api.corp.localhost:6443", Some("http://127.0.0.1:1/".to_owned()));
        let https = ("HTTPS_PROXY", "127.0.0.1:1");
        assert_eq!(chosen(server, None, &[https]), via);
        assert_eq!(chosen(server, None, &[("https_proxy", "http://127.0.0.1:1")]), via);
        assert_eq!(chosen(server, None, &[("HTTP_PROXY", "127.0.0.1:1")]), None);
        assert_eq!(chosen("http://api.corp.localhost", None, &[("HTTP_PROXY", "127.0.0.1:1")]), via);
        assert_eq!(chosen("https://127.0.0.2:6443", None, &[https]), None);
        assert_eq!(chosen("https://127.0.0.2:6443", Some("http://127.0.0.1:1"), &[("NO_PROXY", "*")]), via);
        for exempting in [
            "corp.localhost",
            ".corp.localhost",
            "*.corp.localhost",
            "a,,corp.localhost,",
            "api.corp.localhost:6443",
            "*",
        ] {
            assert_eq!(chosen(server, None, &[https, ("NO_PROXY", exempting)]), None, "{exempting}");
        }
        for other in ["orp.localhost", "api.corp.localhost:443", ","] {
            assert_eq!(chosen(server, None, &[https, ("NO_PROXY", other)]), via, "{other}");
        }
        assert!(is_exempt(&"https://127.0.0.2:6443".parse().unwrap(), "127.0.0.0/8"));
        assert!(is_exempt(&"https://127.0.0.2:6443".parse().unwrap(), "127.0.0.2:6443"));
    }
}
