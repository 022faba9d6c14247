//! How a request can fail, and whether waiting helps.

use std::fmt;
use std::time::Duration;

use anyhow::anyhow;
use http::{HeaderMap, StatusCode, header};
use serde_json::Value;

use super::transport::{self, TransportCause};
use crate::store::{Right, Verb};

/// Of the server's own message, this many characters are kept.
const LONGEST_MESSAGE: usize = 400;

/// Each text is the reason in words, with the server's own message.
#[derive(Debug)]
pub enum RequestFault {
    NotFound(String),
    Forbidden(String),
    /// A continue token or a resource version is too old.
    Expired(String),
    /// The server refused this request, and may answer others.
    Failed(String),
    /// The same, but only for now.
    Unavailable(Outage),
    /// No other request would fare better.
    Fatal(anyhow::Error),
}

impl RequestFault {
    /// The pause that the server asked for, or zero.
    pub fn retry_after(&self) -> Duration {
        match self {
            Self::Unavailable(outage) => outage.retry_after,
            Self::Fatal(error) => retry_after(error),
            _ => Duration::ZERO,
        }
    }
}

impl fmt::Display for RequestFault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotFound(reason)
            | Self::Forbidden(reason)
            | Self::Expired(reason)
            | Self::Failed(reason) => f.write_str(reason),
            Self::Unavailable(outage) => outage.fmt(f),
            Self::Fatal(error) => error.fmt(f),
        }
    }
}

impl From<kube::core::request::Error> for RequestFault {
    fn from(error: kube::core::request::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

/// The error of a server that is down, overloaded or still starting.
#[derive(Debug)]
pub struct Outage {
    pub message: String,
    pub retry_after: Duration,
}

impl Outage {
    pub fn new(message: String) -> Self {
        Self { message, retry_after: Duration::ZERO }
    }
}

impl fmt::Display for Outage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Outage {}

/// The error of a run that cannot do without a right.
#[derive(Debug)]
pub struct Denied(pub Right);

impl fmt::Display for Denied {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0.verb {
            Verb::List => write!(f, "this user may not {}", self.0),
            Verb::Watch => write!(f, "--wait needs the right to {}", self.0),
        }
    }
}

impl std::error::Error for Denied {}

/// Whether an error of a `Session` may go away by itself, so that a retry is worth while.
pub fn is_transient(error: &anyhow::Error) -> bool {
    error.is::<Outage>()
}

/// The pause that the server asked for with an error of a `Session`, or zero.
pub fn retry_after(error: &anyhow::Error) -> Duration {
    error.downcast_ref::<Outage>().map_or(Duration::ZERO, |outage| outage.retry_after)
}

/// A failed attempt.
pub struct Setback {
    pub fault: RequestFault,
    pub retry: Retry,
}

/// Whether another attempt may succeed.
#[derive(Clone, Copy)]
pub enum Retry {
    Never,
    AFewTimes,
    /// The server is well, and asks for patience with a 429.
    WhileThrottled,
}

impl Setback {
    pub fn fatal(error: impl Into<anyhow::Error>) -> Self {
        Self { fault: RequestFault::Fatal(error.into()), retry: Retry::Never }
    }

    /// No answer began.
    pub fn unreached(server: &str, error: &kube::Error) -> Self {
        let message = format!("cannot reach {server}: {}", transport::explain(error));
        match TransportCause::of(error) {
            TransportCause::Cut => Self::cut(message),
            TransportCause::Unreachable | TransportCause::Proxy => {
                Self::fatal(Outage::new(message))
            }
            _ => Self::fatal(anyhow!(message)),
        }
    }

    pub fn cut(message: String) -> Self {
        Self { fault: RequestFault::Fatal(Outage::new(message).into()), retry: Retry::AFewTimes }
    }

    /// The answer is an error, or a web page.
    pub fn refused(server: &str, status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Self {
        let retry_after = retry_after_header(headers).unwrap_or_default();
        let fault = if is_page(headers) {
            page_fault(server, status, retry_after)
        } else {
            status_fault(server, status, retry_after, body)
        };
        let retry = match status.as_u16() {
            429 => Retry::WhileThrottled,
            500 | 502..=504 => Retry::AFewTimes,
            _ => Retry::Never,
        };
        Self { fault, retry }
    }
}

/// The fault that the `Status` in a watch's `ERROR` event tells of.
pub fn of_error_event(server: &str, status_json: &[u8]) -> RequestFault {
    let status: Value = serde_json::from_slice(status_json).unwrap_or_default();
    let code = StatusCode::from_bytes(status["code"].to_string().as_bytes())
        .unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let seconds = status["details"]["retryAfterSeconds"].as_u64().unwrap_or(0);
    status_fault(server, code, Duration::from_secs(seconds.min(u32::MAX.into())), status_json)
}

/// As in client-go, only a number of seconds counts, and not a date.
fn retry_after_header(headers: &HeaderMap) -> Option<Duration> {
    let seconds: u32 = headers.get(header::RETRY_AFTER)?.to_str().ok()?.parse().ok()?;
    Some(Duration::from_secs(seconds.into()))
}

pub fn is_page(headers: &HeaderMap) -> bool {
    headers
        .get(header::CONTENT_TYPE)
        .is_some_and(|media| media.as_bytes().starts_with(b"text/html"))
}

fn is_outage(status: StatusCode) -> bool {
    status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS
}

fn page_fault(server: &str, status: StatusCode, retry_after: Duration) -> RequestFault {
    let message = not_kubernetes(server, &format!("an HTML page ({status})"));
    if is_outage(status) {
        return RequestFault::Fatal(Outage { message, retry_after }.into());
    }
    RequestFault::Fatal(anyhow!(message))
}

fn status_fault(
    server: &str,
    status: StatusCode,
    retry_after: Duration,
    body: &[u8],
) -> RequestFault {
    let message = own_message(body);
    let answer = if message.is_empty() || Some(message.as_str()) == status.canonical_reason() {
        status.to_string()
    } else {
        format!("{status}: {message}")
    };
    let reason = format!("the server answers {answer}");
    if is_outage(status) {
        return RequestFault::Unavailable(Outage { message: reason, retry_after });
    }
    match status.as_u16() {
        401 => RequestFault::Fatal(anyhow!(
            "{server} does not accept the credentials ({answer}); log in again"
        )),
        // Only its message tells this refusal from that of the list itself.
        403 if message.contains("cannot impersonate") => {
            RequestFault::Fatal(anyhow!("{server} answers {answer}"))
        }
        403 => RequestFault::Forbidden(reason),
        404 => RequestFault::NotFound(reason),
        410 => RequestFault::Expired(reason),
        _ => RequestFault::Failed(reason),
    }
}

/// The message of a `Status`, or else the body as it is, since a proxy answers in its own way.
fn own_message(body: &[u8]) -> String {
    let status: Value = serde_json::from_slice(body).unwrap_or_default();
    let whole = String::from_utf8_lossy(body);
    let message = status["message"].as_str().unwrap_or(&whole);
    let shortened: String = message.chars().take(LONGEST_MESSAGE).collect();
    shortened.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn not_kubernetes(server: &str, answer: &str) -> String {
    format!(
        "{server} answers with {answer}, and not as a Kubernetes API server; \
         is a proxy or a login page in the way?"
    )
}
