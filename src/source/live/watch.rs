//! Keeps a mirror current by watching each of its lists.
//!
//! kube's `watcher` lists by itself and starts over behind its caller's back. Here a watch goes on
//! from the very list that was judged, and a break is reported, since "finished" must not rest on
//! changes that were missed.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::BodyExt;
use kube::client::Body;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::collection::Collection;
use super::fault::{Denied, Fault};
use super::reads::Importance;
use super::{Mirror, Session};
use crate::schema::kinds::GroupKind;
use crate::store::{Object, ReadOutcome, Right, Verb};

/// The server ends each watch after this, so a longer silence is a dead connection.
const WATCH_SECONDS: u32 = 60;
const DEAD_AFTER: Duration = Duration::from_secs(WATCH_SECONDS as u64 + 15);
/// Events come in bursts, and a burst is judged once.
const BURST: Duration = Duration::from_millis(200);

pub enum Interruption {
    /// The lists have to be read again.
    Lost(String),
    Refused(anyhow::Error),
}

enum Update {
    Stored(usize, Object),
    Deleted(usize, Object),
}

type Message = Result<Update, Interruption>;

pub struct Watch {
    session: Arc<Session>,
    /// Dropping these ends the watches.
    tasks: JoinSet<()>,
    /// How many of the mirror's lists have been taken up.
    watched: usize,
    sender: mpsc::UnboundedSender<Message>,
    receiver: mpsc::UnboundedReceiver<Message>,
}

#[derive(Deserialize)]
struct Event<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    object: &'a RawValue,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Versioned {
    metadata: Option<Box<Versioned>>,
    resource_version: String,
}

impl Watch {
    pub fn new(session: Arc<Session>) -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        Self { session, tasks: JoinSet::new(), watched: 0, sender, receiver }
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Waits up to `patience` for changes, and applies them.
    pub async fn update(
        &mut self,
        mirror: &mut Mirror,
        patience: Duration,
    ) -> Result<(), Interruption> {
        self.watch_new_lists(mirror);
        let Ok(Some(first)) = timeout(patience, self.receiver.recv()).await else { return Ok(()) };
        sleep(BURST).await;
        for update in
            [first].into_iter().chain(std::iter::from_fn(|| self.receiver.try_recv().ok()))
        {
            let key = |object: &Object| (object.namespace.clone(), object.name.clone());
            match update? {
                Update::Stored(list, object) => {
                    mirror.listings[list].objects.insert(key(&object), object.into())
                }
                Update::Deleted(list, object) => {
                    mirror.listings[list].objects.remove(&key(&object))
                }
            };
        }
        // A change can refer to a kind that was not needed before.
        mirror.listings.iter().for_each(|listing| mirror.reads.note_references(listing));
        self.session
            .follow_references(mirror, Vec::new())
            .await
            .map_err(|error| Interruption::Lost(error.to_string()))
    }

    fn watch_new_lists(&mut self, mirror: &Mirror) {
        for (list, listing) in mirror.listings.iter().enumerate().skip(self.watched) {
            let Some(collection) = listing.collection.clone() else { continue };
            // The release is not expected to change in the middle of a rollout.
            if listing.outcome == ReadOutcome::Listed
                && listing.read.importance == Importance::Essential
            {
                let (session, sender) = (self.session.clone(), self.sender.clone());
                let mut follower = Follower {
                    list,
                    kind: listing.read.kind.clone(),
                    namespace: listing.read.namespace.clone(),
                    collection,
                    version: listing.resource_version.clone(),
                    sender,
                };
                self.tasks.spawn(async move {
                    let interruption = follower.follow(&session).await;
                    follower.sender.send(Err(interruption)).ok();
                });
            }
        }
        self.watched = mirror.listings.len();
    }
}

struct Follower {
    list: usize,
    kind: GroupKind,
    namespace: Option<String>,
    collection: Collection,
    version: String,
    sender: mpsc::UnboundedSender<Message>,
}

impl Follower {
    async fn follow(&mut self, session: &Session) -> Interruption {
        loop {
            if let Err(interruption) = self.read_until_closed(session).await {
                return interruption;
            }
            // A server that closes each watch at once must not be asked without pause.
            sleep(BURST).await;
        }
    }

    async fn read_until_closed(&mut self, session: &Session) -> Result<(), Interruption> {
        let mut body = self.open(session).await.map_err(|fault| self.interruption(fault))?;
        let mut unread = Vec::new();
        while let Some(frame) =
            timeout(DEAD_AFTER, body.frame()).await.map_err(|_| self.lost("went silent"))?
        {
            unread.extend_from_slice(
                frame.map_err(|_| self.lost("was cut"))?.data_ref().map_or(&[], |data| data),
            );
            let complete = unread.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
            let lines = unread.drain(..complete);
            for line in
                lines.as_slice().split(|byte| *byte == b'\n').filter(|line| !line.is_empty())
            {
                self.pass_on(line)?;
            }
        }
        Ok(())
    }

    async fn open(&self, session: &Session) -> Result<Body, Fault> {
        session.connection.stream(&self.collection.watch(&self.version, WATCH_SECONDS)?).await
    }

    fn pass_on(&mut self, line: &[u8]) -> Result<(), Interruption> {
        let event =
            serde_json::from_slice::<Event>(line).ok().filter(|event| event.r#type != "ERROR");
        let Event { r#type, object } = event.ok_or_else(|| self.lost("expired"))?;
        let versioned: Versioned = serde_json::from_str(object.get()).unwrap_or_default();
        self.version = versioned.metadata.unwrap_or_default().resource_version;
        let update =
            match (r#type, Object::parse(Bytes::copy_from_slice(object.get().as_bytes()), None)) {
                ("ADDED" | "MODIFIED", Ok(object)) => Update::Stored(self.list, object),
                ("DELETED", Ok(object)) => Update::Deleted(self.list, object),
                _ => return Ok(()),
            };
        self.sender.send(Ok(update)).ok();
        Ok(())
    }

    fn interruption(&self, fault: Fault) -> Interruption {
        match fault {
            Fault::Forbidden => {
                let right = Right {
                    verb: Verb::Watch,
                    kind: self.kind.clone(),
                    namespace: self.namespace.clone(),
                };
                Interruption::Refused(Denied(right).into())
            }
            Fault::Fatal(error) => Interruption::Lost(error.to_string()),
            Fault::Expired | Fault::NotFound | Fault::Failed(_) | Fault::Unavailable(_) => {
                self.lost("could not be resumed")
            }
        }
    }

    fn lost(&self, why: &str) -> Interruption {
        Interruption::Lost(format!("the watch of {} {why}", self.kind.resource()))
    }
}
