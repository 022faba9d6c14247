//! Which proxy a connection goes through, decided as kubectl decides it.
//!
//! kube sends loopback through `HTTPS_PROXY` too, ignores `HTTP_PROXY` and lets `NO_PROXY` cancel
//! the kubeconfig's own proxy. In `NO_PROXY` it fails on a stray comma, and matches neither
//! subdomains nor an address with a port.

use std::net::IpAddr;

use anyhow::{Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use http::{HeaderValue, Uri};
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::proxy::matcher::Matcher;
use kube::config::Cluster;
use percent_encoding::percent_decode_str;

use super::address;

pub fn is_loopback(url: &Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// The kubeconfig's proxy always applies; the environment's applies by scheme, minus `NO_PROXY` and
/// loopback.
pub fn choose(
    cluster: &Cluster,
    url: &Uri,
    environment: impl Fn(&str) -> Option<String>,
) -> Result<Option<Uri>> {
    let proxy = match &cluster.proxy_url {
        Some(proxy) if !proxy.is_empty() => Some(proxy.clone()),
        _ => from_environment(url, &environment),
    };
    let Some(proxy) = proxy else { return Ok(None) };
    let proxy = if proxy.contains("://") { proxy } else { format!("http://{proxy}") };
    if let Ok(proxy) = proxy.parse::<Uri>()
        && matches!(proxy.scheme_str(), Some("http" | "https" | "socks5" | "socks5h"))
    {
        return Ok(Some(proxy));
    }
    bail!("the proxy's address is not an http, https or socks5 URL");
}

fn from_environment(url: &Uri, environment: &impl Fn(&str) -> Option<String>) -> Option<String> {
    if is_loopback(url) {
        return None;
    }
    if let Some(no_proxy) = variable("NO_PROXY", environment)
        && is_exempt(url, &no_proxy)
    {
        return None;
    }
    let name = if url.scheme_str() == Some("https") { "HTTPS_PROXY" } else { "HTTP_PROXY" };
    variable(name, environment)
}

/// The variable under its name in upper case, or else in lower case. An empty one is not set.
fn variable(name: &str, environment: &impl Fn(&str) -> Option<String>) -> Option<String> {
    match environment(name) {
        Some(value) if !value.is_empty() => Some(value),
        _ => environment(&name.to_lowercase()).filter(|value| !value.is_empty()),
    }
}

pub fn is_socks(proxy: &Uri) -> bool {
    matches!(proxy.scheme_str(), Some("socks5" | "socks5h"))
}

/// As with Go, the proxy looks up the server's name under both of these schemes.
pub fn socks<C>(proxy: &Uri, to_proxy: C) -> SocksV5<C> {
    let socks = SocksV5::new(proxy.clone(), to_proxy);
    match login(proxy) {
        Some((user, password)) => socks.with_auth(user, password),
        None => socks,
    }
}

/// Connects through an HTTP proxy's `CONNECT`.
pub fn tunnel<C>(proxy: &Uri, to_proxy: C) -> Result<Tunnel<C>> {
    let tunnel = Tunnel::new(proxy.clone(), to_proxy);
    let Some((user, password)) = login(proxy) else { return Ok(tunnel) };
    let encoded = BASE64_STANDARD.encode(format!("{user}:{password}"));
    Ok(tunnel.with_auth(HeaderValue::from_str(&format!("Basic {encoded}"))?))
}

/// The user and the password in a proxy's address.
fn login(proxy: &Uri) -> Option<(String, String)> {
    let (login, _) = proxy.authority()?.as_str().rsplit_once('@')?;
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    Some((decoded(user), decoded(password)))
}

fn is_exempt(url: &Uri, no_proxy: &str) -> bool {
    let port = format!(":{}", address::port(url));
    let mut hosts = Vec::new();
    for entry in no_proxy.split(',').map(str::trim) {
        if !entry.is_empty() {
            let host = entry.strip_suffix(&port).unwrap_or(entry);
            hosts.push(host.strip_prefix("*.").unwrap_or(host));
        }
    }
    if hosts.contains(&"*") {
        return true;
    }
    // The matcher needs some proxy in order to say whether it would be used. None is contacted.
    let matcher = Matcher::builder().all("http://localhost").no(hosts.join(",")).build();
    matcher.intercept(url).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Only decides; nothing is contacted.
    fn chosen(server: &str, own: Option<&str>, variables: &[(&str, &str)]) -> Option<String> {
        let cluster = Cluster { proxy_url: own.map(str::to_owned), ..Cluster::default() };
        let environment = |name: &str| {
            variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string())
        };
        choose(&cluster, &server.parse().unwrap(), environment).unwrap().map(|url| url.to_string())
    }

    #[test]
    fn the_proxy_is_chosen_as_kubectl_chooses_it() {
        let (server, via) =
            ("https://api.corp.localhost:6443", Some("http://127.0.0.1:1/".to_owned()));
        let https = ("HTTPS_PROXY", "127.0.0.1:1");
        assert_eq!(chosen(server, None, &[https]), via);
        assert_eq!(chosen(server, None, &[("https_proxy", "http://127.0.0.1:1")]), via);
        assert_eq!(chosen(server, None, &[("HTTP_PROXY", "127.0.0.1:1")]), None);
        assert_eq!(
            chosen("http://api.corp.localhost", None, &[("HTTP_PROXY", "127.0.0.1:1")]),
            via
        );
        assert_eq!(chosen("https://127.0.0.2:6443", None, &[https]), None);
        assert_eq!(
            chosen("https://127.0.0.2:6443", Some("http://127.0.0.1:1"), &[("NO_PROXY", "*")]),
            via
        );
        for exempting in [
            "corp.localhost",
            ".corp.localhost",
            "*.corp.localhost",
            "a,,corp.localhost,",
            "api.corp.localhost:6443",
            "*",
        ] {
            assert_eq!(
                chosen(server, None, &[https, ("NO_PROXY", exempting)]),
                None,
                "{exempting}"
            );
        }
        for other in ["orp.localhost", "api.corp.localhost:443", ","] {
            assert_eq!(chosen(server, None, &[https, ("NO_PROXY", other)]), via, "{other}");
        }
        assert!(is_exempt(&"https://127.0.0.2:6443".parse().unwrap(), "127.0.0.0/8"));
        assert!(is_exempt(&"https://127.0.0.2:6443".parse().unwrap(), "127.0.0.2:6443"));
    }
}
