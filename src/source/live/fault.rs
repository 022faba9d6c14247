//! How a request can fail, and whether waiting helps.

use std::fmt;
use std::time::Duration;

use anyhow::anyhow;
use http::{HeaderMap, StatusCode, header};

use super::transport::{self, Cause};
use crate::store::{Right, Verb};

#[derive(Debug)]
pub enum Fault {
    NotFound,
    Forbidden,
    /// A continue token or a resource version is too old.
    Expired,
    /// The server refused this request, and may answer others.
    Failed(String),
    /// The same, but only for now.
    Unavailable(String),
    /// No other request would fare better.
    Fatal(anyhow::Error),
}

impl From<kube::core::request::Error> for Fault {
    fn from(error: kube::core::request::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

/// The error of a server that is down, overloaded or still starting.
#[derive(Debug)]
pub struct Outage(pub String);

impl fmt::Display for Outage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Outage {}

/// The error of a run that cannot do without a right.
#[derive(Debug)]
pub struct Denied(pub Right);

impl fmt::Display for Denied {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0.verb {
            Verb::List => write!(f, "this user may not {} (403 Forbidden)", self.0),
            Verb::Watch => write!(f, "--wait needs the right to {}", self.0),
        }
    }
}

impl std::error::Error for Denied {}

/// Whether an error of a `Session` may pass by waiting, with nothing changed on this side.
pub fn may_pass(error: &anyhow::Error) -> bool {
    error.is::<Outage>()
}

/// A failed attempt. With a pause, another one may succeed.
pub struct Setback {
    pub fault: Fault,
    pub pause: Option<Duration>,
}

impl Setback {
    pub fn fatal(error: impl Into<anyhow::Error>) -> Self {
        Self { fault: Fault::Fatal(error.into()), pause: None }
    }

    /// No answer began.
    pub fn unreached(server: &str, error: &kube::Error) -> Self {
        let message = format!("cannot reach {server}: {}", transport::explain(error));
        match Cause::of(error) {
            Cause::Cut => Self::cut(message),
            Cause::Unreachable | Cause::Proxy => Self::fatal(Outage(message)),
            Cause::ClientCertificate | Cause::Authority | Cause::ProxyLogin | Cause::Other => {
                Self::fatal(anyhow!(message))
            }
        }
    }

    pub fn cut(message: String) -> Self {
        Self { pause: Some(Duration::ZERO), ..Self::fatal(Outage(message)) }
    }

    /// The answer is an error, or a web page.
    pub fn refused(server: &str, status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Self {
        let fault = if is_page(headers) {
            page_fault(server, status)
        } else {
            status_fault(server, status, body)
        };
        let asked = headers
            .get(header::RETRY_AFTER)
            .and_then(|seconds| seconds.to_str().ok()?.parse::<u32>().ok());
        let is_worth_repeating = matches!(status.as_u16(), 429 | 500 | 502..=504);
        Self {
            fault,
            pause: is_worth_repeating.then(|| Duration::from_secs(asked.unwrap_or(0).into())),
        }
    }
}

pub fn is_page(headers: &HeaderMap) -> bool {
    headers
        .get(header::CONTENT_TYPE)
        .is_some_and(|media| media.as_bytes().starts_with(b"text/html"))
}

fn is_outage(status: StatusCode) -> bool {
    status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS
}

fn page_fault(server: &str, status: StatusCode) -> Fault {
    let message = not_kubernetes(server, &format!("an HTML page ({status})"));
    Fault::Fatal(if is_outage(status) { Outage(message).into() } else { anyhow!(message) })
}

fn status_fault(server: &str, status: StatusCode, body: &[u8]) -> Fault {
    let body: serde_json::Value = serde_json::from_slice(body).unwrap_or_default();
    let message =
        body["message"].as_str().map(|message| message.chars().take(400).collect::<String>());
    let said = message.map(|message| format!(": {message}")).unwrap_or_default();
    if is_outage(status) {
        return Fault::Unavailable(format!("the server answers {status}{said}"));
    }
    match status.as_u16() {
        401 => Fault::Fatal(anyhow!(
            "{server} does not accept the credentials (401 Unauthorized); log in again"
        )),
        // Only its message tells this refusal from that of the list itself.
        403 if said.contains("cannot impersonate") => {
            Fault::Fatal(anyhow!("{server} answers {status}{said}"))
        }
        403 => Fault::Forbidden,
        404 => Fault::NotFound,
        410 => Fault::Expired,
        _ => Fault::Failed(format!("the server answers {status}{said}")),
    }
}

pub fn not_kubernetes(server: &str, answer: &str) -> String {
    format!(
        "{server} answers with {answer}, and not as a Kubernetes API server; is a proxy or a login page in the way?"
    )
}
