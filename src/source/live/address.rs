//! The server's address, and where a redirect leads.

use anyhow::{Context, Result};
use http::{Response, Uri, header};

pub fn parse(server: &str) -> Result<Uri> {
    // As with kubectl, HOST:PORT is plain HTTP, which is what `kubectl proxy` speaks.
    let url = if server.contains("://") { server.to_owned() } else { format!("http://{server}") };
    usable(&url).context("the API server's address is not an http or https URL")
}

fn usable(url: &str) -> Option<Uri> {
    let url: Uri = url.parse().ok()?;
    let is_usable = url.host().is_some() && matches!(url.scheme_str(), Some("http" | "https"));
    is_usable.then_some(url)
}

/// The scheme, the host and the port, and never a password.
pub fn origin(url: &Uri) -> String {
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{}://{}{port}", url.scheme_str().unwrap_or_default(), url.host().unwrap_or_default())
}

/// The origin and the path, which behind a proxy such as Rancher's names the cluster.
pub fn shown(url: &Uri) -> String {
    format!("{}{}", origin(url), url.path().trim_end_matches('/'))
}

pub fn port(url: &Uri) -> u16 {
    url.port_u16().unwrap_or(if url.scheme_str() == Some("https") { 443 } else { 80 })
}

pub fn is_same_origin(one: &Uri, other: &Uri) -> bool {
    let parts = |url: &Uri| (url.scheme().cloned(), url.host().map(str::to_lowercase), port(url));
    parts(one) == parts(other)
}

/// Where the answer to a request for `url` points, if it is a redirect.
pub fn redirect<T>(url: &Uri, response: &Response<T>) -> Option<Uri> {
    if !matches!(response.status().as_u16(), 301..=303 | 307 | 308) {
        return None;
    }
    let location = response.headers().get(header::LOCATION)?.to_str().ok()?;
    let absolute = match location.as_bytes() {
        [b'/', b'/', ..] => format!("{}:{location}", url.scheme()?),
        [b'/', ..] => format!("{}{location}", origin(url)),
        _ => location.to_owned(),
    };
    usable(&absolute)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_scheme_host_and_port_are_the_same_origin() {
        let server = parse("https://api.localhost/prefix").unwrap();
        for (location, expected) in [
            ("/other?a=b", Some(true)),
            ("https://API.localhost:443/", Some(true)),
            ("//api.localhost/a", Some(true)),
            ("//other.localhost/a", Some(false)),
            ("https://api.localhost@other.localhost/", Some(false)),
            ("https://sub.api.localhost/", Some(false)),
            ("https://api.localhost:8443/", Some(false)),
            ("http://api.localhost:443/", Some(false)),
            ("ftp://api.localhost/", None),
            ("", None),
        ] {
            let response = Response::builder()
                .status(307)
                .header(header::LOCATION, location)
                .body(())
                .unwrap();
            assert_eq!(
                redirect(&server, &response).map(|url| is_same_origin(&server, &url)),
                expected,
                "{location}"
            );
        }
    }
}
