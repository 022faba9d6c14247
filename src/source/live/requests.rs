//! Sends requests. Every one is a GET, and this is the only place that sends any.
//!
//! kube's own retries are not used: they go on in silence for 164 seconds or more, and never repeat
//! after a reset, which kubectl does. kube also has no limit on a server's silence, follows no
//! redirect, and drops the `Warning` headers that kubectl prints.

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::anyhow;
use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Response, StatusCode, Uri, header};
use http_body_util::BodyExt;
use kube::client::Body;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, timeout};

use super::address;
use super::client::Clients;
use super::credentials::Prompts;
use super::fault::{self, Outage, RequestFault, Setback};
use super::kubeconfig::ServerTarget;
use super::read::Importance;
use super::retries::Retries;
use super::transport;

const MOST_IN_FLIGHT: usize = 8;
/// A list that is still arriving may take any time; a server that says nothing may not.
const SILENCE_LIMIT: Duration = Duration::from_secs(20);
const OPTIONAL_SILENCE_LIMIT: Duration = Duration::from_secs(5);
const OPTIONAL_LIMIT: Duration = Duration::from_secs(30);
const MOST_REDIRECTS: usize = 10;
const LARGEST_BODY: usize = 1 << 30;

pub type HttpRequest = http::Request<Vec<u8>>;

pub struct Connection {
    clients: Clients,
    /// The server's address, without credentials, for messages.
    pub server: String,
    request_timeout: Option<Duration>,
    prints_requests: bool,
    in_flight: Semaphore,
    retries: Retries,
    warnings: Mutex<BTreeSet<String>>,
}

impl Connection {
    pub async fn new(
        target: &ServerTarget,
        request_timeout: Option<Duration>,
        prompts: Prompts,
    ) -> anyhow::Result<Self> {
        let clients = Clients::new(target, prompts).await?;
        Ok(Self {
            server: address::shown(&clients.server),
            clients,
            request_timeout,
            prints_requests: target.prints_requests,
            in_flight: Semaphore::new(MOST_IN_FLIGHT),
            retries: Retries::default(),
            warnings: Mutex::default(),
        })
    }

    pub async fn get(
        &self,
        request: &HttpRequest,
        importance: Importance,
    ) -> Result<Bytes, RequestFault> {
        let mut repeats = 0;
        loop {
            // Boxed, because the nested futures are otherwise deeper than the compiler allows.
            let setback = match Box::pin(self.attempt(request, importance)).await {
                Ok(body) => {
                    self.retries.note_success(repeats);
                    return Ok(body);
                }
                Err(setback) => setback,
            };
            let Some(pause) = self.retries.pause(importance, repeats, &setback) else {
                return Err(setback.fault);
            };
            sleep(pause).await;
            repeats += 1;
        }
    }

    /// A response whose body comes bit by bit, for as long as the server likes.
    pub async fn stream(&self, request: &HttpRequest) -> Result<Body, RequestFault> {
        let silence = self.silence_limit(Importance::Essential);
        self.open(&request.uri().to_string(), request.headers(), silence)
            .await
            .map_err(|setback| setback.fault)
    }

    async fn attempt(
        &self,
        request: &HttpRequest,
        importance: Importance,
    ) -> Result<Bytes, Setback> {
        let _slot = self.in_flight.acquire().await;
        let exchange = self.exchange_in_time(request, self.silence_limit(importance));
        if importance == Importance::Essential {
            return exchange.await;
        }
        let Ok(answer) = timeout(OPTIONAL_LIMIT, exchange).await else {
            let message = format!("{} took over {OPTIONAL_LIMIT:?} to answer", self.server);
            return Err(Setback::fatal(Outage::new(message)));
        };
        answer
    }

    fn silence_limit(&self, importance: Importance) -> Duration {
        match (importance, self.request_timeout) {
            (Importance::Optional, _) => OPTIONAL_SILENCE_LIMIT,
            (Importance::Essential, None) => SILENCE_LIMIT,
            (Importance::Essential, Some(_)) => Duration::MAX,
        }
    }

    /// One exchange within `--request-timeout`. The server is told of that limit too.
    async fn exchange_in_time(
        &self,
        request: &HttpRequest,
        silence: Duration,
    ) -> Result<Bytes, Setback> {
        let (path, headers) = (request.uri(), request.headers());
        let Some(limit) = self.request_timeout.filter(|limit| !limit.is_zero()) else {
            return self.exchange(&path.to_string(), headers, silence).await;
        };
        let separator = if path.query().is_some() { '&' } else { '?' };
        let path = format!("{path}{separator}timeout={}ms", limit.as_millis());
        let Ok(answer) = timeout(limit, self.exchange(&path, headers, silence)).await else {
            let message =
                format!("{} did not answer within the --request-timeout of {limit:?}", self.server);
            return Err(Setback::fatal(Outage::new(message)));
        };
        answer
    }

    async fn exchange(
        &self,
        path: &str,
        headers: &HeaderMap,
        silence: Duration,
    ) -> Result<Bytes, Setback> {
        let body = self.open(path, headers, silence).await?;
        self.collect(body, silence).await
    }

    /// The body of a successful answer.
    async fn open(
        &self,
        path: &str,
        headers: &HeaderMap,
        silence: Duration,
    ) -> Result<Body, Setback> {
        let (url, response) = self.follow_redirects(path, headers, silence).await?;
        let (head, body) = response.into_parts();
        let answerer = self.name_of(&url);
        self.keep_warnings(&head.headers);
        if head.status.is_success() && !fault::is_page(&head.headers) {
            return Ok(body);
        }
        if matches!(head.status.as_u16(), 401 | 403)
            && !address::is_same_origin(&url, &self.clients.server)
        {
            return Err(Setback::fatal(anyhow!(
                "{} redirects to {answerer}, which answers {}; credentials are never taken to \
                 another host, so name it with --server if you trust it",
                self.server,
                head.status
            )));
        }
        let body = self.collect(body, silence).await.unwrap_or_default();
        Err(Setback::refused(&answerer, head.status, &head.headers, &body))
    }

    /// Who answers `url`, for a message. The path that a redirect chose may hold a ticket.
    fn name_of(&self, url: &Uri) -> String {
        if address::is_same_origin(url, &self.clients.server) {
            return self.server.clone();
        }
        address::origin(url)
    }

    /// The last answer, and where it came from.
    async fn follow_redirects(
        &self,
        path: &str,
        headers: &HeaderMap,
        silence: Duration,
    ) -> Result<(Uri, Response<Body>), Setback> {
        let mut url = self.clients.url(path).map_err(Setback::fatal)?;
        for redirects in 0..MOST_REDIRECTS {
            let start = Instant::now();
            let answer = self.within(silence, self.send(&url, headers)).await.flatten();
            if self.prints_requests {
                print_request(
                    &url,
                    redirects,
                    answer.as_ref().ok().map(Response::status),
                    start.elapsed(),
                );
            }
            let response = answer?;
            let Some(next) = address::redirect(&url, &response) else { return Ok((url, response)) };
            url = next;
        }
        Err(Setback::fatal(anyhow!(
            "{} redirects {MOST_REDIRECTS} times without an end",
            self.server
        )))
    }

    async fn send(&self, url: &Uri, headers: &HeaderMap) -> Result<Response<Body>, Setback> {
        let accept = headers
            .get(header::ACCEPT)
            .cloned()
            .unwrap_or(HeaderValue::from_static("application/json"));
        let request = http::Request::get(url).header(header::ACCEPT, accept).body(Body::empty());
        let client = self.clients.to(url).map_err(Setback::fatal)?;
        let answer = client.send(request.map_err(Setback::fatal)?).await;
        answer.map_err(|error| Setback::unreached(&self.name_of(url), &error))
    }

    async fn collect(&self, mut body: Body, silence: Duration) -> Result<Bytes, Setback> {
        let lost = |error| {
            format!("lost the connection to {}: {}", self.server, transport::explain(&error))
        };
        let mut bytes = Vec::new();
        while let Some(frame) = self.within(silence, body.frame()).await? {
            let frame = frame.map_err(|error| Setback::cut(lost(error)))?;
            bytes.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
            if bytes.len() > LARGEST_BODY {
                return Err(Setback::fatal(anyhow!(
                    "{} sends an answer larger than the limit of 1 GiB",
                    self.server
                )));
            }
        }
        bytes.shrink_to_fit();
        Ok(bytes.into())
    }

    /// Waits for `step`, unless the server stays silent for longer than `silence`.
    async fn within<T>(
        &self,
        silence: Duration,
        step: impl Future<Output = T>,
    ) -> Result<T, Setback> {
        let Ok(output) = timeout(silence, step).await else {
            let message = format!(
                "{} gave no answer for {silence:?}; --request-timeout sets another limit",
                self.server
            );
            return Err(Setback::fatal(Outage::new(message)));
        };
        Ok(output)
    }

    fn keep_warnings(&self, headers: &HeaderMap) {
        let Ok(mut warnings) = self.warnings.lock() else { return };
        for value in headers.get_all(header::WARNING) {
            if let Ok(text) = value.to_str() {
                warnings.insert(text.trim_start_matches("299 - ").trim_matches('"').to_owned());
            }
        }
    }

    /// The `Warning` headers so far, each once.
    pub fn take_warnings(&self) -> BTreeSet<String> {
        self.warnings.lock().map(|mut warnings| std::mem::take(&mut *warnings)).unwrap_or_default()
    }
}

/// No header is printed, and no query that a redirect chose, since a login's may hold a ticket.
fn print_request(url: &Uri, redirects: usize, status: Option<StatusCode>, time: Duration) {
    let path =
        if redirects == 0 { url.path_and_query().map_or("", |it| it.as_str()) } else { url.path() };
    let status = status.map_or("no answer".to_owned(), |status| status.to_string());
    let (origin, path) = (address::origin(url), path.escape_debug());
    writeln!(std::io::stderr(), "GET {origin}{path} {status} in {} ms", time.as_millis()).ok();
}
