//! `rollout --watch`: keeps the report up to date until it is interrupted.

use anyhow::Result;

use super::changes::ChangeLog;
use super::live_view::{LiveView, REFRESH_INTERVAL};
use crate::cli::args::GlobalFlags;
use crate::cli::console::{self, Pipe};
use crate::cli::publish::Exit;
use crate::cli::target::TargetName;
use crate::cli::{gate, layout};
use crate::render::{self, View};
use crate::report::Report;

/// Returns only on an error, or once nobody reads the output any more.
pub async fn run(
    mut view: LiveView<'_>,
    target: Option<&TargetName>,
    flags: &GlobalFlags,
) -> Result<Exit> {
    let mut log = ChangeLog::default();
    loop {
        let report = view.report();
        if console::can_fill_screen() {
            redraw(&report, target, flags)?;
        } else if console::print_lines(&log.changes(&report))? == Pipe::Closed {
            return Ok(Exit::Success);
        }
        let watch_errors = view.watch_errors();
        view.status.show(watch_errors);
        if !gate::blind_spots(&report, View::Rollout).is_empty() {
            view.retry_unlisted_kinds();
        }
        view.update(REFRESH_INTERVAL).await?;
    }
}

fn redraw(report: &Report, target: Option<&TargetName>, flags: &GlobalFlags) -> Result<()> {
    let page = render::render(report, &layout::of(View::Rollout, target, flags)?)?;
    console::fill_screen(&format!("As of {}. Ctrl-C ends the watch.\n{page}", report.at))
}
