//! Keeps the objects current: by watching them, and by reading them all again after an outage.

use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use tokio::time::{Instant, sleep, timeout_at};

use super::points::{Board, Point};
use crate::analysis::Focus;
use crate::cli::input;
use crate::cli::names::NoSuchCluster;
use crate::cli::server::{Answer, Judged, Query};
use crate::report::{self, Report};
use crate::source::live::{Backoff, Interruption, Mirror, Prompts, Watch, may_pass, retry_after};
use crate::store::Store;

/// For this long after an outage, a server may refuse what it will allow.
const STARTUP: Duration = Duration::from_secs(15);

pub struct Follower<'a> {
    query: Query<'a>,
    watch: Watch,
    mirror: Mirror,
    /// The first read has built this store of `mirror` already. It is good until the first change.
    first_store: Option<Store>,
    /// Whether a refusal may be that of a server that is starting.
    doubts_refusals: bool,
    /// Between two attempts to reconnect.
    backoff: Backoff,
    pub board: Board,
    pub focus: Option<Focus>,
}

/// Whether every change since the last look was seen.
pub enum Continuity {
    Kept,
    Broken,
}

impl<'a> Follower<'a> {
    /// Reads for the first time, whatever that takes, and gives up at the first error.
    pub async fn start_at_once(query: Query<'a>) -> Result<Self> {
        let (answer, store) = query.first_read(Prompts::Allowed).await?;
        Ok(Self::new(query, answer, store, Board::default()))
    }

    /// Reads for the first time, and until `deadline` waits for a server that is down.
    pub async fn start_by(query: Query<'a>, deadline: Instant) -> Result<Self> {
        let mut board = Board::default();
        let mut backoff = Backoff::default();
        let mut prompts = Prompts::Allowed;
        let mut trouble = anyhow!("the server has not answered");
        let mut last_outage: Option<Instant> = None;
        while let Ok(outcome) = timeout_at(deadline, query.first_read(prompts)).await {
            trouble = match outcome {
                Ok((answer, store)) => {
                    return Ok(Self {
                        doubts_refusals: last_outage.is_some(),
                        ..Self::new(query, answer, store, board)
                    });
                }
                Err(error) => error,
            };
            if may_pass(&trouble) {
                last_outage = Some(Instant::now());
            }
            if trouble.is::<NoSuchCluster>()
                || last_outage.is_none_or(|outage| outage.elapsed() > STARTUP)
            {
                return Err(trouble);
            }
            board.show(vec![Point::new(format!("Connecting: {trouble:#}"))]);
            prompts = Prompts::Silenced;
            let pause = backoff.next_pause(retry_after(&trouble));
            if timeout_at(deadline, sleep(pause)).await.is_err() {
                break;
            }
        }
        Err(trouble.context("--timeout ran out before anything was read"))
    }

    fn new(
        query: Query<'a>,
        Answer { session, mirror }: Answer,
        store: Store,
        board: Board,
    ) -> Self {
        Self {
            query,
            watch: Watch::new(session),
            mirror,
            first_store: Some(store),
            doubts_refusals: false,
            backoff: Backoff::default(),
            board,
            focus: None,
        }
    }

    pub fn judge(&mut self) -> Report {
        let store = self.first_store.take().unwrap_or_else(|| self.mirror.store());
        self.report(self.query.judge(store))
    }

    pub async fn judge_with_leads(&self) -> Report {
        let judged = self.query.judge(self.mirror.store());
        self.report(self.query.follow_leads(self.watch.session(), judged).await)
    }

    fn report(&self, judged: Judged) -> Report {
        let analysis = judged.analysis.narrowed(self.focus.clone());
        let objects = judged.store.all().map(AsRef::as_ref);
        input::with_secrets(self.query.flags, objects, |secrets| {
            report::of_analysis(analysis, secrets)
        })
    }

    /// Whether every change up to `moment` has been seen.
    pub fn has_caught_up(&self, moment: Instant) -> bool {
        self.watch.has_caught_up(&self.mirror, moment)
    }

    /// Which kinds cannot be watched, with the server's reasons.
    pub fn troubles(&self) -> Vec<Point> {
        self.watch.troubles().into_iter().map(Point::new).collect()
    }

    /// For a report with a gap: the kinds that are not served or allowed are asked for again too.
    pub async fn advance_past_gap(&mut self, patience: Duration) -> Result<Continuity> {
        self.watch.retry_unlisted_kinds(&self.mirror);
        self.advance(patience).await
    }

    /// Waits up to `patience` for changes.
    pub async fn advance(&mut self, patience: Duration) -> Result<Continuity> {
        self.first_store = None;
        let mut trouble = match self.watch.update(&mut self.mirror, patience).await {
            Ok(()) => {
                self.doubts_refusals = true;
                return Ok(Continuity::Kept);
            }
            Err(Interruption::Refused(_)) if self.doubts_refusals => return Ok(Continuity::Kept),
            Err(Interruption::Refused(error)) => return Err(error),
            Err(Interruption::Lost(error)) => error,
        };
        self.watch.stop();
        self.doubts_refusals = true;
        loop {
            self.board.show(vec![Point::new(format!("Reconnecting: {trouble:#}"))]);
            sleep(self.backoff.next_pause(retry_after(&trouble))).await;
            match self.read_again().await {
                Ok(()) => return Ok(Continuity::Broken),
                Err(error) => trouble = error,
            }
        }
    }

    /// With a new session, since credentials may have expired during a long wait.
    async fn read_again(&mut self) -> Result<()> {
        let Answer { session, mirror } =
            self.query.read(self.query.connect(Prompts::Silenced).await?).await?;
        if mirror.sees_less_than(&self.mirror) {
            bail!("the server does not yet list all that it did before");
        }
        (self.watch, self.mirror) = (Watch::new(session), mirror);
        Ok(())
    }
}
