//! `rollout --watch`: keeps the report current until it is interrupted.

use anyhow::{Result, bail};

use super::TICK;
use super::changes::ChangeLog;
use super::follower::Follower;
use crate::cli::args::{GlobalFlags, Output, RolloutArgs, Subject};
use crate::cli::input::{Input, Origin};
use crate::cli::server::Query;
use crate::cli::{Exit, console, gate, layout, lookup};
use crate::render::{self, View};
use crate::report::Report;
use crate::source::live::Wants;

pub async fn run(arguments: &RolloutArgs, flags: &GlobalFlags) -> Result<Exit> {
    if !flags.from.is_empty() || flags.at.is_some() {
        bail!("--watch follows a live cluster in real time, so --from and --at do not apply");
    }
    if !flags.fail_on.is_empty() {
        bail!("--watch never ends, so --fail-on does not apply; --wait ends with the rollout");
    }
    if flags.output.is_some_and(|output| output != Output::Wide) {
        bail!("--watch writes text for people, so -o takes only wide");
    }
    let (input, subject) = (Input::open(flags)?, &arguments.subject);
    let Origin::Server(target) = &input.origin else { bail!("--watch needs a live cluster") };
    let wants = Wants { parts: true, watched: true, ..Wants::default() };
    lookup::about(&input, subject, input.scope(subject), async |scope, focus| {
        let query = Query { target, flags, scope: &scope, wants: &wants };
        let mut follower = Follower::start_at_once(query).await?;
        follower.focus = focus;
        follow(follower, subject, flags).await
    })
    .await
}

/// Returns only once nobody reads the output any more.
async fn follow(
    mut follower: Follower<'_>,
    subject: &Subject,
    flags: &GlobalFlags,
) -> Result<Exit> {
    let mut log = ChangeLog::default();
    loop {
        let report = follower.judge();
        if console::can_redraw_output() {
            redraw(&report, subject, flags)?;
        } else if !console::print_lines(&log.changes(&report))? {
            return Ok(Exit::Reported);
        }
        let troubles = follower.troubles();
        follower.board.show(troubles);
        if !gate::blind_spots(&report, View::Rollout).is_empty() {
            follower.advance_past_gap(TICK).await?;
        } else {
            follower.advance(TICK).await?;
        }
    }
}

fn redraw(report: &Report, subject: &Subject, flags: &GlobalFlags) -> Result<()> {
    let page = render::render(report, &layout::of(View::Rollout, subject, flags)?)?;
    console::fill_screen(&format!("As of {}. Ctrl-C ends the watch.\n{page}", report.at))
}
