//! `rollout --wait`: keeps the objects current by watching them, and judges them again until nothing is left to do.

mod points;

use std::time::Duration;

use anyhow::{Result, bail};
use tokio::time::{Instant, sleep, timeout_at};

use super::args::{GlobalFlags, RolloutArgs};
use super::input::{self, Input, Origin};
use super::{Exit, console, publish};
use crate::render::View;
use crate::report::Report;
use crate::source::live::kubeconfig::Target;
use crate::source::live::{Interruption, Mirror, Prompts, Session, Wants, Watch};
use crate::store::Scope;
use crate::words;
use points::{Board, Point, by_status, open_points};

/// Each kind has a watch of its own, so "finished" has to hold until the others have caught up.
const SETTLING: Duration = Duration::from_secs(1);
/// Time alone changes verdicts and makes blockers, so they are judged this often without any event.
const TICK: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

pub async fn run(arguments: &RolloutArgs, flags: &GlobalFlags) -> Result<Exit> {
    if !flags.from.is_empty() || flags.at.is_some() {
        bail!("--wait follows a live cluster in real time, so --from and --at do not apply");
    }
    let input = Input::open(flags)?;
    let (scope, wants) = (input.scope(&arguments.subject), Wants { parts: true, watched: true, ..Wants::default() });
    let Origin::Server(target) = &input.origin else { bail!("--wait needs a live cluster") };
    let deadline = Instant::now() + arguments.timeout;
    let (session, mirror) = input::read_server(target, flags, &scope, &wants).await?;
    let mut follower = Follower {
        target,
        flags,
        scope: &scope,
        wants,
        watch: Watch::new(session),
        mirror,
        has_watched: false,
        board: Board::default(),
    };

    let (deadline, mut finished_since) = (deadline.max(Instant::now()), None);
    loop {
        let report = follower.judge();
        if report.clusters.is_empty() {
            bail!("there is nothing to wait for: no Cluster is in scope");
        }
        let open = open_points(&report, arguments.for_version.as_ref());
        let is_finished = open.is_empty() && !follower.mirror.has_failed_lists();
        finished_since = finished_since.or(Some(Instant::now())).filter(|_| is_finished);
        if finished_since.is_some_and(|since| since.elapsed() >= SETTLING) {
            by_status(&report).for_each(|remark| console::say(&remark));
            console::say("Finished");
            return publish(&report, View::Rollout, &arguments.subject, flags);
        }
        follower.board.show(open);
        let (patience, grace) = if is_finished { (SETTLING, 3 * SETTLING) } else { (TICK, Duration::ZERO) };
        match timeout_at(deadline + grace, follower.advance(patience)).await {
            Ok(Ok(Continuity::Kept)) if is_finished || Instant::now() < deadline => {}
            Ok(Ok(Continuity::Broken)) => finished_since = None,
            Ok(Err(error)) => return Err(error),
            _ => {
                let left = words::list(follower.board.points.iter().map(|point| &point.text));
                console::say(&format!("Not finished after {:?}: {left}", arguments.timeout));
                return publish(&report, View::Rollout, &arguments.subject, flags).map(|_| Exit::Failed);
            }
        }
    }
}

struct Follower<'a> {
    target: &'a Target,
    flags: &'a GlobalFlags,
    scope: &'a Scope,
    wants: Wants,
    watch: Watch,
    mirror: Mirror,
    has_watched: bool,
    board: Board,
}

/// Whether every change since the last look was seen.
enum Continuity {
    Kept,
    Broken,
}

impl Follower<'_> {
    fn judge(&self) -> Report {
        let store = self.mirror.store();
        input::report(&store, self.scope, &input::options(self.flags, &store, None), self.flags)
    }

    async fn advance(&mut self, patience: Duration) -> Result<Continuity> {
        let mut trouble = match self.watch.update(&mut self.mirror, patience).await {
            Ok(()) if self.mirror.has_failed_lists() => "a list failed".to_owned(),
            Ok(()) => {
                self.has_watched = true;
                return Ok(Continuity::Kept);
            }
            Err(Interruption::Lost(why)) => why,
            // A server that is starting refuses for a moment what it will allow.
            Err(Interruption::Refused(error)) if !self.has_watched => return Err(error),
            Err(Interruption::Refused(error)) => error.to_string(),
        };
        let mut pause = SETTLING / 4;
        loop {
            self.board.show(vec![Point::new(format!("Reconnecting: {trouble}"))]);
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
            match self.read_again().await {
                Ok(()) => return Ok(Continuity::Broken),
                Err(error) => trouble = format!("{error:#}"),
            }
        }
    }

    /// With a new session, since credentials may have expired during a long wait.
    async fn read_again(&mut self) -> Result<()> {
        let session = Session::connect(self.target, self.flags.connection.request_timeout, Prompts::Silenced).await?;
        let mirror = input::read_mirror(&session, self.flags, self.scope, &self.wants).await?;
        if mirror.sees_less_than(&self.mirror) {
            bail!("the server does not yet list all that it did before");
        }
        (self.watch, self.mirror) = (Watch::new(session), mirror);
        Ok(())
    }
}
