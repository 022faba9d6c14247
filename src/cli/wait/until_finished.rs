//! `rollout --wait`: analyses the objects after each change, until nothing is left to do.

use std::time::Duration;

use anyhow::{Result, bail};
use tokio::time::{Instant, timeout, timeout_at};

use super::live_view::{Continuity, LiveView, REFRESH_INTERVAL};
use super::status::StatusLine;
use super::unfinished;
use crate::cli::args::{GlobalFlags, RolloutArgs};
use crate::cli::publish::{self, Exit};
use crate::cli::{console, gate};
use crate::render::View;
use crate::report::Report;
use crate::words;

/// Each kind has a watch of its own, and one may lag behind another. So a rollout has to look
/// finished for this long before it counts as finished.
const CONFIRMATION: Duration = Duration::from_secs(1);
/// A rollout that looks finished at the deadline gets this much longer to be confirmed.
const CONFIRMATION_GRACE: Duration = Duration::from_secs(3);
/// After the deadline, the reads that explain why a Cluster is stuck may take this long.
const FOLLOW_UP_LIMIT: Duration = Duration::from_secs(3);

pub async fn run(
    mut view: LiveView<'_>,
    deadline: Instant,
    args: &RolloutArgs,
    flags: &GlobalFlags,
) -> Result<Exit> {
    let mut finished_since = None;
    loop {
        let report = view.report();
        check_anything_to_wait_for(&report)?;
        let mut waiting_for = unfinished::status_lines(&report, args.for_version.as_ref());
        if let Some(gap) = gate::blind_spots(&report, View::Rollout).first() {
            waiting_for.push(StatusLine::new(format!("Missing information: {gap}")));
            view.retry_unlisted_kinds();
        }

        let looks_finished = waiting_for.is_empty();
        if looks_finished {
            let since = *finished_since.get_or_insert_with(Instant::now);
            if since.elapsed() >= CONFIRMATION && view.has_caught_up(since) {
                return finish(report, args, flags);
            }
        } else {
            finished_since = None;
        }
        waiting_for.extend(view.watch_errors());
        view.status.show(waiting_for);

        let update = if looks_finished {
            timeout_at(deadline + CONFIRMATION_GRACE, view.update(CONFIRMATION)).await
        } else {
            timeout_at(deadline, view.update(REFRESH_INTERVAL)).await
        };
        let Ok(continuity) = update else { return give_up(&view, report, args, flags).await };
        match continuity? {
            Continuity::Broken => finished_since = None,
            Continuity::Kept if looks_finished || Instant::now() < deadline => {}
            Continuity::Kept => return give_up(&view, report, args, flags).await,
        }
    }
}

fn check_anything_to_wait_for(report: &Report) -> Result<()> {
    let Some(cluster) = report.clusters.first() else {
        bail!("there is nothing to wait for: no Cluster was found");
    };
    // A Machine that is gone has finished, but a group that is gone never will.
    if let Some(focus) = &report.focus
        && focus.machine.is_none()
        && cluster.groups.is_empty()
    {
        bail!("there is nothing to wait for: {} is gone", focus.group);
    }
    Ok(())
}

fn finish(mut report: Report, args: &RolloutArgs, flags: &GlobalFlags) -> Result<Exit> {
    for caveat in unfinished::caveats(&report, args.for_version.as_ref()) {
        console::say(&caveat);
    }
    console::say("Finished");
    publish::report(&mut report, View::Rollout, args.name.target(), flags)
}

async fn give_up(
    view: &LiveView<'_>,
    last_report: Report,
    args: &RolloutArgs,
    flags: &GlobalFlags,
) -> Result<Exit> {
    let mut unfinished = words::list(view.status.texts());
    if unfinished.is_empty() {
        unfinished += "the rollout looks finished, but the server has not confirmed that";
    }
    console::say(&format!("Not finished after {:?}: {unfinished}", args.timeout));

    let detailed_report = timeout(FOLLOW_UP_LIMIT, view.report_with_follow_ups()).await;
    let mut report = detailed_report.unwrap_or(last_report);
    publish::report(&mut report, View::Rollout, args.name.target(), flags)?;
    Ok(Exit::Failed)
}
