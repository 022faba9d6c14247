//! Keeps a mirror current with a reflector for each of its lists, and knows which of them lag.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

use super::fault::Denied;
use super::listing::Listing;
use super::mirror::Mirror;
use super::read::Importance;
use super::reflector::{ListEvent, Reflector};
use super::session::Session;
use crate::schema::kinds;
use crate::store::{ReadOutcome, Right, Verb};

/// Events come in bursts, and a burst is judged once.
const BURST: Duration = Duration::from_millis(200);

pub enum Interruption {
    /// The server cannot be reached, or no longer takes the credentials.
    Lost(anyhow::Error),
    /// This user may not even watch Clusters.
    Refused(anyhow::Error),
}

pub struct Watch {
    session: Arc<Session>,
    /// Dropping these ends the watches.
    reflectors: JoinSet<()>,
    /// The lists that have a reflector, by their place in the mirror.
    states: BTreeMap<usize, ListState>,
    sender: UnboundedSender<(usize, ListEvent)>,
    receiver: UnboundedReceiver<(usize, ListEvent)>,
}

#[derive(Default)]
struct ListState {
    is_watched: bool,
    /// Why the list is not watched, in words for the user.
    trouble: Option<String>,
}

impl Watch {
    pub fn new(session: Arc<Session>) -> Self {
        let (sender, receiver) = unbounded_channel();
        Self { session, reflectors: JoinSet::new(), states: BTreeMap::new(), sender, receiver }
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
        self.start_reflectors(mirror, needs_following);
        let Ok(Some((index, event))) = timeout(patience, self.receiver.recv()).await else {
            return Ok(());
        };
        let mut outcome = self.apply(mirror, index, event);
        sleep(BURST).await;
        while let Ok((index, event)) = self.receiver.try_recv() {
            outcome = outcome.and(self.apply(mirror, index, event));
        }
        // A change can refer to a kind that was not needed before.
        for listing in &mirror.listings {
            mirror.planner.note_references(listing);
        }
        self.session.follow_references(mirror, Vec::new()).await.map_err(Interruption::Lost)?;
        outcome
    }

    /// Ends all watches, so that none goes on asking a server that is lost.
    pub fn stop(&mut self) {
        self.reflectors.abort_all();
        self.states.clear();
    }

    /// From now on, also asks again for the kinds that are not served or not allowed. No event
    /// tells when that changes.
    pub fn retry_unlisted_kinds(&mut self, mirror: &Mirror) {
        self.start_reflectors(mirror, |_| true);
    }

    /// Whether the mirror holds every change up to `moment`: each list is watched, or was read
    /// after that.
    pub fn has_caught_up(&self, mirror: &Mirror, moment: Instant) -> bool {
        for (index, listing) in essential_lists(mirror) {
            let is_watched = self.states.get(&index).is_some_and(|state| state.is_watched);
            let is_recent = listing.outcome == ReadOutcome::Listed && listing.asked_at >= moment;
            if needs_following(listing) && !is_watched && !is_recent {
                return false;
            }
        }
        true
    }

    /// A sentence for each list that the server keeps from being watched.
    pub fn troubles(&self) -> Vec<String> {
        self.states.values().filter_map(|state| state.trouble.clone()).collect()
    }

    fn start_reflectors(&mut self, mirror: &Mirror, is_wanted: fn(&Listing) -> bool) {
        for (index, listing) in mirror.listings.iter().enumerate() {
            let is_followed = match listing.read.importance {
                Importance::Essential => is_wanted(listing),
                Importance::Optional => is_changing_detail(listing),
            };
            if self.states.contains_key(&index) || !is_followed {
                continue;
            }
            let reflector =
                Reflector::new(self.session.clone(), listing, index, self.sender.clone());
            self.reflectors.spawn(reflector.run(listing.retry_after()));
            self.states.insert(index, ListState::default());
        }
    }

    fn apply(
        &mut self,
        mirror: &mut Mirror,
        index: usize,
        event: ListEvent,
    ) -> Result<(), Interruption> {
        let listing = &mut mirror.listings[index];
        let state = self.states.entry(index).or_default();
        match event {
            ListEvent::WatchOpened => *state = ListState { is_watched: true, trouble: None },
            ListEvent::WatchClosed => state.is_watched = false,
            ListEvent::Stored(object) => listing.add(Ok(object)),
            ListEvent::Deleted(object) => {
                listing.objects.remove(&(object.namespace, object.name));
            }
            ListEvent::Relisted(newer) => *listing = *newer,
            ListEvent::WatchRefused(reason) => {
                let resource = listing.read.kind.resource();
                state.trouble =
                    Some(format!("Cannot watch {resource}, so listing them instead: {reason}"));
            }
            ListEvent::ListRefused(reason) => {
                let resource = listing.read.kind.resource();
                state.trouble = Some(format!("Cannot list {resource}, trying again: {reason}"));
            }
            ListEvent::WatchForbidden if listing.read.kind == kinds::CLUSTER => {
                let namespace = listing.read.namespace.clone();
                let right = Right { verb: Verb::Watch, kind: kinds::CLUSTER, namespace };
                return Err(Interruption::Refused(Denied(right).into()));
            }
            ListEvent::WatchForbidden => {}
            ListEvent::ServerLost(error) => return Err(Interruption::Lost(error)),
        }
        Ok(())
    }
}

/// An infrastructure cluster is followed where it can be read, but nothing waits for it. The
/// release is not expected to change in the middle of a rollout.
fn is_changing_detail(listing: &Listing) -> bool {
    listing.outcome == ReadOutcome::Listed && !kinds::RELEASE_SOURCES.contains(&listing.read.kind)
}

fn essential_lists(mirror: &Mirror) -> impl Iterator<Item = (usize, &Listing)> {
    let all = mirror.listings.iter().enumerate();
    all.filter(|(_, listing)| listing.read.importance == Importance::Essential)
}

/// A kind that is not served or not allowed matters only if the report has a gap for it.
fn needs_following(listing: &Listing) -> bool {
    matches!(listing.outcome, ReadOutcome::Listed | ReadOutcome::Failed(_))
}
