//! Keeps one list current, as client-go's `Reflector.ListAndWatch` does. It watches, and when that
//! fails it backs off, lists again and tries a new watch. So a kind that cannot be watched is
//! listed at a slow pace, and no other kind is read for it.
//!
//! kube's `watcher` lists by itself and starts over behind its caller's back. Here a watch goes on
//! from the very list that was judged, and each break is reported, since "finished" must not rest
//! on changes that were missed.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::BodyExt;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::mpsc::UnboundedSender;
use tokio::time::{Instant, sleep, timeout};

use super::backoff::Backoff;
use super::collection::{Collection, ListDetail};
use super::fault::{self, RequestFault};
use super::listing::Listing;
use super::read::Read;
use super::session::Session;
use crate::store::{Object, ReadOutcome};

/// The server ends each watch after this, so a longer silence is a dead connection.
const WATCH_SECONDS: u32 = 60;
const DEAD_AFTER: Duration = Duration::from_secs(WATCH_SECONDS as u64 + 15);
/// A watch that ends sooner has failed, like client-go's "very short watch".
const SHORTEST_WATCH: Duration = Duration::from_secs(1);

/// What a reflector reports about its list.
pub enum ListEvent {
    /// From here on, each change is reported.
    WatchOpened,
    WatchClosed,
    Stored(Object),
    Deleted(Object),
    Relisted(Box<Listing>),
    /// The server will not serve the watch, for this reason.
    WatchRefused(String),
    /// This user lacks the right to watch.
    WatchForbidden,
    /// The kind could be listed before, and now cannot, for this reason.
    ListRefused(String),
    /// No request fares better, so the reflector has ended.
    ServerLost(anyhow::Error),
}

pub struct Reflector {
    session: Arc<Session>,
    read: Read,
    /// Absent while the kind has never been listed.
    position: Option<WatchPosition>,
    /// The list's place in the mirror, which is sent with each event.
    index: usize,
    sender: UnboundedSender<(usize, ListEvent)>,
}

/// Where the next watch starts.
struct WatchPosition {
    collection: Collection,
    resource_version: String,
}

#[derive(Deserialize)]
struct WatchEvent<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    object: &'a RawValue,
}

impl WatchPosition {
    fn after(listing: &Listing) -> Option<Self> {
        if listing.outcome != ReadOutcome::Listed {
            return None;
        }
        let collection = listing.collection.clone()?;
        Some(Self { collection, resource_version: listing.resource_version.clone() })
    }
}

impl Reflector {
    pub fn new(
        session: Arc<Session>,
        listing: &Listing,
        index: usize,
        sender: UnboundedSender<(usize, ListEvent)>,
    ) -> Self {
        let position = WatchPosition::after(listing);
        Self { session, read: listing.read.clone(), position, index, sender }
    }

    /// `retry_after` is the pause that the server asked for, if it refused the first list.
    pub async fn run(mut self, mut retry_after: Duration) {
        let mut backoff = Backoff::default();
        let mut can_watch = true;
        loop {
            let mut unanswered = None;
            if can_watch && let Some(mut position) = self.position.take() {
                let fault = self.watch_until_fault(&mut position).await;
                self.position = Some(position);
                retry_after = fault.retry_after();
                match fault {
                    // Only the next list shows whether this concerns the watch or the whole server.
                    RequestFault::Fatal(error) => unanswered = Some(error.to_string()),
                    RequestFault::Forbidden(reason) => {
                        self.send(ListEvent::WatchForbidden);
                        self.send(ListEvent::WatchRefused(reason));
                    }
                    fault => self.send(ListEvent::WatchRefused(fault.to_string())),
                }
            }
            sleep(backoff.next_pause(retry_after)).await;

            // Discovery is asked anew, since the kind may have been installed or upgraded.
            let listing =
                match self.session.renewed().list(self.read.clone(), ListDetail::Whole).await {
                    Ok(listing) => listing,
                    Err(error) => return self.send(ListEvent::ServerLost(error)),
                };
            if let Some(reason) = unanswered {
                self.send(ListEvent::WatchRefused(reason));
            }
            retry_after = listing.retry_after();
            can_watch = listing.fault.is_none();
            self.pass_on_list(listing);
        }
    }

    /// A list that fails does not replace one that worked: its objects are not gone.
    fn pass_on_list(&mut self, listing: Listing) {
        if let Some(fault) = &listing.fault
            && self.position.is_some()
        {
            return self.send(ListEvent::ListRefused(fault.to_string()));
        }
        self.position = WatchPosition::after(&listing);
        self.send(ListEvent::Relisted(Box::new(listing)));
    }

    async fn watch_until_fault(&self, position: &mut WatchPosition) -> RequestFault {
        loop {
            let start = Instant::now();
            let outcome = self.watch_once(position).await;
            self.send(ListEvent::WatchClosed);
            if let Err(fault) = outcome {
                return fault;
            }
            if start.elapsed() < SHORTEST_WATCH {
                return RequestFault::Failed("the server ends the watch at once".to_owned());
            }
        }
    }

    /// A watch that is cut or goes silent has simply ended: the next starts from its last event.
    async fn watch_once(&self, position: &mut WatchPosition) -> Result<(), RequestFault> {
        let request = position.collection.watch(&position.resource_version, WATCH_SECONDS)?;
        let mut body = self.session.connection.stream(&request).await?;
        self.send(ListEvent::WatchOpened);
        let mut unread = Vec::new();
        while let Ok(Some(Ok(frame))) = timeout(DEAD_AFTER, body.frame()).await {
            let Some(data) = frame.data_ref() else { continue };
            for piece in data.split_inclusive(|byte| *byte == b'\n') {
                unread.extend_from_slice(piece);
                if piece.ends_with(b"\n") {
                    self.pass_on_event(&std::mem::take(&mut unread), position)?;
                }
            }
        }
        Ok(())
    }

    fn pass_on_event(&self, line: &[u8], position: &mut WatchPosition) -> Result<(), RequestFault> {
        if line.trim_ascii().is_empty() {
            return Ok(());
        }
        let Ok(event) = serde_json::from_slice::<WatchEvent>(line) else {
            return Err(RequestFault::Failed(
                "the server sends something that is no event".to_owned(),
            ));
        };
        let json = Bytes::copy_from_slice(event.object.get().as_bytes());
        if event.r#type == "ERROR" {
            return Err(fault::of_error_event(self.session.server(), &json));
        }
        if let Some(resource_version) = resource_version(&json) {
            position.resource_version = resource_version;
        }
        match (event.r#type, Object::parse(json, None)) {
            ("ADDED" | "MODIFIED", Ok(object)) => self.send(ListEvent::Stored(object)),
            ("DELETED", Ok(object)) => self.send(ListEvent::Deleted(object)),
            _ => {}
        }
        Ok(())
    }

    fn send(&self, event: ListEvent) {
        // The receiver is dropped only together with this task.
        self.sender.send((self.index, event)).ok();
    }
}

fn resource_version(json: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    struct VersionedObject {
        metadata: VersionMetadata,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct VersionMetadata {
        resource_version: String,
    }
    let object: VersionedObject = serde_json::from_slice(json).ok()?;
    Some(object.metadata.resource_version)
}
