//! `rollout --wait`: judges the objects again and again, until nothing is left to do.

mod changes;
mod follower;
mod points;
pub mod watch;

use std::time::Duration;

use anyhow::{Result, bail};
use tokio::time::{Instant, timeout, timeout_at};

use super::args::{GlobalFlags, RolloutArgs};
use super::input::{Input, Origin};
use super::server::Query;
use super::{Exit, console, gate, lookup, publish};
use crate::render::View;
use crate::source::live::Wants;
use crate::words;
use follower::{Continuity, Follower};
use points::{Point, by_status, on_other_versions, open_points};

/// Each kind has a watch of its own, so "finished" has to hold until the others have caught up.
const SETTLING: Duration = Duration::from_secs(1);
/// Time alone changes verdicts and makes blockers, so they are judged this often without any event.
const TICK: Duration = Duration::from_secs(5);
/// For what a stuck Cluster leads to, once the time is up.
const LAST_LOOK: Duration = Duration::from_secs(3);
const NOT_CONFIRMED: &str = "nothing is left to do, but the server has not confirmed that";

pub async fn run(arguments: &RolloutArgs, flags: &GlobalFlags) -> Result<Exit> {
    if !flags.from.is_empty() || flags.at.is_some() {
        bail!("--wait follows a live cluster in real time, so --from and --at do not apply");
    }
    let input = Input::open(flags)?;
    let wants = Wants { parts: true, watched: true, ..Wants::default() };
    let Origin::Server(target) = &input.origin else { bail!("--wait needs a live cluster") };
    let deadline = Instant::now() + arguments.timeout;
    lookup::about(
        &input,
        &arguments.subject,
        input.scope(&arguments.subject),
        async |scope, focus| {
            let query = Query { target, flags, scope: &scope, wants: &wants };
            let mut follower = match arguments.timeout {
                Duration::ZERO => Follower::start_at_once(query).await?,
                _ => Follower::start_by(query, deadline).await?,
            };
            follower.focus = focus;
            follow(follower, deadline.max(Instant::now()), arguments, flags).await
        },
    )
    .await
}

async fn follow(
    mut follower: Follower<'_>,
    deadline: Instant,
    arguments: &RolloutArgs,
    flags: &GlobalFlags,
) -> Result<Exit> {
    let mut finished_since = None;
    loop {
        let mut report = follower.judge();
        if report.clusters.is_empty() {
            bail!("there is nothing to wait for: no Cluster is in scope");
        }
        if let Some(focus) = report
            .focus
            .as_ref()
            .filter(|it| it.machine.is_none() && report.clusters[0].groups.is_empty())
        {
            bail!("there is nothing to wait for: {} is gone", focus.group);
        }
        let gap = gate::blind_spots(&report, View::Rollout).first().map(|gap| gap.to_string());
        let mut open = open_points(&report, arguments.for_version.as_ref());
        open.extend(gap.as_ref().map(|gap| Point::new(format!("Not seen: {gap}"))));
        let is_finished = open.is_empty();
        finished_since = is_finished.then(|| finished_since.unwrap_or_else(Instant::now));
        if let Some(since) = finished_since
            && since.elapsed() >= SETTLING
            && follower.has_caught_up(since)
        {
            let behind = arguments.for_version.iter().flat_map(|it| on_other_versions(&report, it));
            for remark in by_status(&report).chain(behind) {
                console::say(&remark);
            }
            console::say("Finished");
            return publish(&mut report, View::Rollout, &arguments.subject, flags);
        }
        open.extend(follower.troubles());
        follower.board.show(open);
        let step = match (is_finished, gap) {
            (true, _) => timeout_at(deadline + 3 * SETTLING, follower.advance(SETTLING)).await,
            (false, None) => timeout_at(deadline, follower.advance(TICK)).await,
            (false, Some(_)) => timeout_at(deadline, follower.advance_past_gap(TICK)).await,
        };
        match step {
            Ok(Ok(Continuity::Kept)) if is_finished || Instant::now() < deadline => {}
            Ok(Ok(Continuity::Broken)) => finished_since = None,
            Ok(Err(error)) => return Err(error),
            _ => {
                let left = words::list(follower.board.points.iter().map(|point| &point.text));
                let left = if left.is_empty() { NOT_CONFIRMED } else { &left };
                console::say(&format!("Not finished after {:?}: {left}", arguments.timeout));
                let mut report =
                    timeout(LAST_LOOK, follower.judge_with_leads()).await.unwrap_or(report);
                return publish(&mut report, View::Rollout, &arguments.subject, flags)
                    .map(|_| Exit::Failed);
            }
        }
    }
}
