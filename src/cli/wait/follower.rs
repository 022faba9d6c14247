//! Keeps the objects current: by watching them, and by reading them again where no watch can tell.

use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use tokio::time::{Instant, sleep, timeout_at};

use super::points::{Board, Point};
use crate::analysis::Focus;
use crate::cli::input;
use crate::cli::names::NoSuchCluster;
use crate::cli::server::{Answer, Judged, Query};
use crate::report::{self, Report};
use crate::source::live::{Interruption, Mirror, Prompts, Watch, may_pass};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// For this long after an outage, a server may refuse what it will allow.
const STARTUP: Duration = Duration::from_secs(15);

pub struct Follower<'a> {
    query: Query<'a>,
    watch: Watch,
    mirror: Mirror,
    /// Whether a refusal may be that of a server that is starting.
    doubts_refusals: bool,
    /// Between two reads for the kinds that were not listed.
    pauses: Pauses,
    next_read: Instant,
    pub board: Board,
    pub focus: Option<Focus>,
}

/// Whether every change since the last look was seen.
pub enum Continuity {
    Kept,
    Broken,
}

/// Each is twice the one before, up to the longest.
struct Pauses(Duration);

impl Pauses {
    fn next(&mut self) -> Duration {
        let pause = self.0;
        self.0 = LONGEST_PAUSE.min(pause * 2);
        pause
    }
}

impl<'a> Follower<'a> {
    /// Reads for the first time, whatever that takes, and gives up at the first error.
    pub async fn start_at_once(query: Query<'a>) -> Result<Self> {
        let (answer, _) = query.first_read(Prompts::Allowed).await?;
        Ok(Self::new(query, answer, Board::default()))
    }

    /// Reads for the first time, and until `deadline` waits for a server that is down.
    pub async fn start_by(query: Query<'a>, deadline: Instant) -> Result<Self> {
        let (mut board, mut pauses, mut prompts) =
            (Board::default(), Pauses(FIRST_PAUSE), Prompts::Allowed);
        let (mut trouble, mut last_outage) =
            (anyhow!("the server has not answered"), None::<Instant>);
        while let Ok(outcome) = timeout_at(deadline, query.first_read(prompts)).await {
            trouble = match outcome {
                Ok((answer, _)) => {
                    return Ok(Self {
                        doubts_refusals: last_outage.is_some(),
                        ..Self::new(query, answer, board)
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
            if timeout_at(deadline, sleep(pauses.next())).await.is_err() {
                break;
            }
        }
        Err(trouble.context("--timeout ran out before anything was read"))
    }

    fn new(query: Query<'a>, Answer { session, mirror }: Answer, board: Board) -> Self {
        let (watch, pauses) = (Watch::new(session), Pauses(FIRST_PAUSE));
        Self {
            query,
            watch,
            mirror,
            doubts_refusals: false,
            pauses,
            next_read: Instant::now(),
            board,
            focus: None,
        }
    }

    pub fn judge(&self) -> Report {
        self.report(self.query.judge(self.mirror.store()))
    }

    pub async fn judge_with_leads(&self) -> Report {
        let judged = self.query.judge(self.mirror.store());
        self.report(self.query.follow_leads(self.watch.session(), judged).await)
    }

    fn report(&self, judged: Judged) -> Report {
        let analysis = judged.analysis.narrowed(self.focus.clone());
        report::of_analysis(analysis, input::secrets(self.query.flags))
    }

    pub fn has_failed_lists(&self) -> bool {
        self.mirror.has_failed_lists()
    }

    /// For a report with a gap. No event tells that a kind is served or allowed at last, so it is
    /// asked for again.
    pub async fn advance_past_gap(&mut self, patience: Duration) -> Result<Continuity> {
        if !self.mirror.has_unlisted_kinds() {
            return self.advance(patience).await;
        }
        if Instant::now() < self.next_read {
            return self.advance(patience.min(self.next_read - Instant::now())).await;
        }
        let outcome = self.read_again().await;
        self.next_read = Instant::now() + self.pauses.next();
        // After a failure the watches still run, and tell if the server is gone.
        Ok(if outcome.is_ok() { Continuity::Broken } else { Continuity::Kept })
    }

    /// Waits up to `patience` for changes.
    pub async fn advance(&mut self, patience: Duration) -> Result<Continuity> {
        let mut trouble = match self.watch.update(&mut self.mirror, patience).await {
            Ok(()) if self.mirror.has_failed_lists() => "a list failed".to_owned(),
            Ok(()) => {
                self.doubts_refusals = true;
                return Ok(Continuity::Kept);
            }
            Err(Interruption::Lost(why)) => why,
            Err(Interruption::Refused(error)) if !self.doubts_refusals => return Err(error),
            Err(Interruption::Refused(error)) => error.to_string(),
        };
        let mut pauses = Pauses(FIRST_PAUSE);
        loop {
            self.board.show(vec![Point::new(format!("Reconnecting: {trouble}"))]);
            sleep(pauses.next()).await;
            match self.read_again().await {
                Ok(()) => return Ok(Continuity::Broken),
                Err(error) => trouble = format!("{error:#}"),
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
