//! Sends requests. Every one is a GET, and this is the only place that sends any.
//!
//! kube's own retries are off: they go on in silence for 164 seconds or more, and never repeat after a reset, which
//! kubectl does. kube also has no limit on a server's silence, and drops the `Warning` headers that kubectl prints.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::anyhow;
use bytes::Bytes;
use http::{HeaderMap, Response, header};
use http_body_util::BodyExt;
use kube::client::Body;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, timeout};

use super::collection::Request;
use super::fault::{self, Fault, Outage, Setback};
use super::transport;

const MOST_IN_FLIGHT: usize = 8;
/// A list that is still arriving may take any time; a server that says nothing may not.
const SILENCE_LIMIT: Duration = Duration::from_secs(20);
/// How long after the first of a run of failures requests are still repeated.
const RETRY_WINDOW: Duration = Duration::from_secs(15);
const MOST_RETRIES: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LARGEST_BODY: usize = 1 << 30;
const JSON: &str = "application/json";

pub struct Connection {
    client: kube::Client,
    /// The server's address, without credentials, for messages.
    pub server: String,
    request_timeout: Option<Duration>,
    in_flight: Semaphore,
    failing_since: Mutex<Option<Instant>>,
    warnings: Mutex<BTreeSet<String>>,
}

impl Connection {
    pub fn new(client: kube::Client, server: String, request_timeout: Option<Duration>) -> Self {
        let in_flight = Semaphore::new(MOST_IN_FLIGHT);
        Self { client, server, request_timeout, in_flight, failing_since: Mutex::default(), warnings: Mutex::default() }
    }

    pub async fn get(&self, request: &Request) -> Result<Bytes, Fault> {
        let url = &request.uri().to_string();
        let accept = request.headers().get(header::ACCEPT).and_then(|value| value.to_str().ok()).unwrap_or(JSON);
        let mut retries = 0;
        loop {
            let Setback { fault, pause } = match self.attempt(url, accept).await {
                Ok(body) => {
                    // A retry that succeeds ends the run of failures.
                    self.failing_since.lock().iter_mut().filter(|_| retries > 0).for_each(|since| **since = None);
                    return Ok(body);
                }
                Err(setback) => setback,
            };
            let pause = pause.map(|asked| asked.max(FIRST_PAUSE * 2u32.pow(retries)));
            match pause.filter(|pause| retries < MOST_RETRIES && self.is_worth_waiting(*pause)) {
                Some(pause) => sleep(pause).await,
                None => return Err(fault),
            }
            retries += 1;
        }
    }

    fn is_worth_waiting(&self, pause: Duration) -> bool {
        self.failing_since
            .lock()
            .is_ok_and(|mut since| since.get_or_insert_with(Instant::now).elapsed() + pause <= RETRY_WINDOW)
    }

    async fn attempt(&self, url: &str, accept: &str) -> Result<Bytes, Setback> {
        let _slot = self.in_flight.acquire().await;
        let Some(limit) = self.request_timeout.filter(|limit| !limit.is_zero()) else {
            return self.exchange(url, accept).await;
        };
        let url = format!("{url}{}timeout={}ms", if url.contains('?') { '&' } else { '?' }, limit.as_millis());
        timeout(limit, self.exchange(&url, accept)).await.unwrap_or_else(|_| {
            Err(Setback::fatal(Outage(format!(
                "{} did not answer within the --request-timeout of {limit:?}",
                self.server
            ))))
        })
    }

    async fn exchange(&self, url: &str, accept: &str) -> Result<Bytes, Setback> {
        let response = self.send(url, accept).await?;
        self.collect(response.into_body()).await
    }

    /// A response whose body comes bit by bit, for as long as the server likes.
    pub async fn stream(&self, request: &Request) -> Result<Body, Fault> {
        self.send(&request.uri().to_string(), JSON).await.map(Response::into_body).map_err(|setback| setback.fault)
    }

    async fn send(&self, url: &str, accept: &str) -> Result<Response<Body>, Setback> {
        let request = http::Request::get(url).header(header::ACCEPT, accept).body(Body::empty());
        let sent = self.patiently(self.client.send(request.map_err(Setback::fatal)?)).await?;
        let response = sent.map_err(|error| Setback::unreached(&self.server, &error))?;
        self.keep_warnings(response.headers());
        if response.status().is_success() && !fault::is_page(response.headers()) {
            return Ok(response);
        }
        let (head, body) = response.into_parts();
        let body = self.collect(body).await.unwrap_or_default();
        Err(Setback::refused(&self.server, head.status, &head.headers, &body))
    }

    async fn collect(&self, mut body: Body) -> Result<Bytes, Setback> {
        let mut bytes = Vec::new();
        while let Some(frame) = self.patiently(body.frame()).await? {
            let lost = |error| format!("lost the connection to {}: {}", self.server, transport::explain(&error));
            let frame = frame.map_err(|error| Setback::cut(lost(error)))?;
            bytes.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
            if bytes.len() > LARGEST_BODY {
                return Err(Setback::fatal(anyhow!("{} sends an answer larger than the limit of 1 GiB", self.server)));
            }
        }
        bytes.shrink_to_fit();
        Ok(bytes.into())
    }

    async fn patiently<T>(&self, step: impl Future<Output = T>) -> Result<T, Setback> {
        let limit = if self.request_timeout.is_some() { Duration::MAX } else { SILENCE_LIMIT };
        let silent = |_| {
            Setback::fatal(Outage(format!(
                "{} gave no answer for {limit:?}; --request-timeout sets another limit",
                self.server
            )))
        };
        timeout(limit, step).await.map_err(silent)
    }

    fn keep_warnings(&self, headers: &HeaderMap) {
        let Ok(mut warnings) = self.warnings.lock() else { return };
        let texts = headers.get_all(header::WARNING).iter().filter_map(|value| value.to_str().ok());
        warnings.extend(texts.map(|text| text.trim_start_matches("299 - ").trim_matches('"').to_owned()));
    }

    /// The `Warning` headers so far, each once.
    pub fn take_warnings(&self) -> BTreeSet<String> {
        self.warnings.lock().map(|mut warnings| std::mem::take(&mut *warnings)).unwrap_or_default()
    }
}
