//! Keeps a copy of the server's objects up to date: by watching them, and by reading them all again
//! after an outage.

use std::time::Duration;

use anyhow::{Error, Result, anyhow, bail};
use tokio::time::{Instant, sleep, timeout_at};

use super::status::{StatusDisplay, StatusLine};
use crate::analysis::Focus;
use crate::cli::publish;
use crate::cli::read::{AnalysedStore, FirstRead, NoSuchCluster, ServerQuery};
use crate::report::{self, Report};
use crate::source::live::{
    Backoff, Interruption, Mirror, Prompts, Watch, is_transient, retry_after,
};
use crate::store::Store;

/// Time alone changes verdicts and makes blockers, so the objects are analysed this often even if
/// none of them changes.
pub const REFRESH_INTERVAL: Duration = Duration::from_secs(5);

/// For this long after an outage, a server that is starting may refuse what it will later allow.
const SERVER_STARTUP: Duration = Duration::from_secs(15);

pub struct LiveView<'a> {
    query: ServerQuery<'a>,
    focus: Option<Focus>,
    watch: Watch,
    mirror: Mirror,
    /// The first read has already built this store from `mirror`. It holds until the first update.
    first_store: Option<Store>,
    /// A refused watch is an error at first. Once a watch has worked or the server has been down, a
    /// refusal may come from a server that is starting, and is retried.
    retries_refusals: bool,
    reconnect_backoff: Backoff,
    pub status: StatusDisplay,
}

/// Whether an update has seen every change since the one before.
pub enum Continuity {
    Kept,
    Broken,
}

impl<'a> LiveView<'a> {
    /// Reads for the first time, however long that takes, and gives up at the first error.
    pub async fn start(query: ServerQuery<'a>, focus: Option<Focus>) -> Result<Self> {
        Ok(Self::new(query, focus, query.first_read(Prompts::Allowed).await?))
    }

    /// Reads for the first time, and waits until `deadline` for a server that is down.
    pub async fn start_with_retries(
        query: ServerQuery<'a>,
        focus: Option<Focus>,
        deadline: Instant,
    ) -> Result<Self> {
        let mut status = StatusDisplay::default();
        let mut backoff = Backoff::default();
        let mut prompts = Prompts::Allowed;
        let mut error = anyhow!("the server has not answered");
        let mut last_outage: Option<Instant> = None;
        while let Ok(outcome) = timeout_at(deadline, query.first_read(prompts)).await {
            error = match outcome {
                Ok(read) => {
                    let retries_refusals = last_outage.is_some();
                    return Ok(Self { retries_refusals, status, ..Self::new(query, focus, read) });
                }
                Err(error) => error,
            };
            if is_transient(&error) {
                last_outage = Some(Instant::now());
            }
            let may_be_starting =
                last_outage.is_some_and(|outage| outage.elapsed() <= SERVER_STARTUP);
            if error.is::<NoSuchCluster>() || !may_be_starting {
                return Err(error);
            }

            status.show(vec![StatusLine::new(format!("Connecting: {error:#}"))]);
            prompts = Prompts::Silenced;
            let pause = backoff.next_pause(retry_after(&error));
            if timeout_at(deadline, sleep(pause)).await.is_err() {
                break;
            }
        }
        Err(error.context("--timeout ran out before anything was read"))
    }

    fn new(query: ServerQuery<'a>, focus: Option<Focus>, read: FirstRead) -> Self {
        Self {
            query,
            focus,
            watch: Watch::new(read.session),
            mirror: read.mirror,
            first_store: Some(read.store),
            retries_refusals: false,
            reconnect_backoff: Backoff::default(),
            status: StatusDisplay::default(),
        }
    }

    pub fn report(&mut self) -> Report {
        let store = match self.first_store.take() {
            Some(store) => store,
            None => self.mirror.store(),
        };
        self.report_of(self.query.analyse(store))
    }

    /// Also reads the kinds that explain why a Cluster is stuck. Those are not watched.
    pub async fn report_with_follow_ups(&self) -> Report {
        let analysed = self.query.analyse(self.mirror.store());
        self.report_of(self.query.add_follow_ups(self.watch.session(), analysed).await)
    }

    fn report_of(&self, analysed: AnalysedStore) -> Report {
        let analysis = analysed.analysis.narrowed(self.focus.clone());
        let objects = analysed.store.all().map(AsRef::as_ref);
        publish::with_secrets(self.query.flags, objects, |secrets| {
            report::of_analysis(analysis, secrets)
        })
    }

    /// Whether every change up to `moment` has been seen.
    pub fn has_caught_up(&self, moment: Instant) -> bool {
        self.watch.has_caught_up(&self.mirror, moment)
    }

    /// Returns a line for each kind that cannot be watched, with the server's reason.
    pub fn watch_errors(&self) -> Vec<StatusLine> {
        self.watch.troubles().into_iter().map(StatusLine::new).collect()
    }

    /// Has the kinds that were not served or not allowed requested again.
    pub fn retry_unlisted_kinds(&mut self) {
        self.watch.retry_unlisted_kinds(&self.mirror);
    }

    /// Waits up to `max_wait` for changes. If the server is lost, this waits until it is back.
    pub async fn update(&mut self, max_wait: Duration) -> Result<Continuity> {
        self.first_store = None;
        match self.watch.update(&mut self.mirror, max_wait).await {
            Ok(()) => {
                self.retries_refusals = true;
                Ok(Continuity::Kept)
            }
            Err(Interruption::Refused(_)) if self.retries_refusals => Ok(Continuity::Kept),
            Err(Interruption::Refused(error)) => Err(error),
            Err(Interruption::Lost(error)) => {
                self.reconnect(error).await;
                Ok(Continuity::Broken)
            }
        }
    }

    async fn reconnect(&mut self, mut last_error: Error) {
        self.watch.stop();
        self.retries_refusals = true;
        loop {
            self.status.show(vec![StatusLine::new(format!("Reconnecting: {last_error:#}"))]);
            sleep(self.reconnect_backoff.next_pause(retry_after(&last_error))).await;
            match self.read_again().await {
                Ok(()) => return,
                Err(error) => last_error = error,
            }
        }
    }

    /// The session is a new one, because credentials may have expired during a long wait.
    async fn read_again(&mut self) -> Result<()> {
        let session = self.query.connect(Prompts::Silenced).await?;
        let mirror = self.query.read(&session).await?;
        if mirror.sees_less_than(&self.mirror) {
            bail!("the server does not yet list all the kinds that it listed before");
        }
        self.watch = Watch::new(session);
        self.mirror = mirror;
        Ok(())
    }
}
