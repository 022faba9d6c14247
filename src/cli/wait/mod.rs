//! `rollout --wait` and `rollout --watch`, which keep analysing a live cluster as it changes.

mod changes;
mod live_view;
mod status;
mod unfinished;
mod until_finished;
mod watch;

use anyhow::{Result, bail};
use tokio::time::Instant;

use super::args::{GlobalFlags, RolloutArgs};
use super::publish::Exit;
use super::read::{self, Input, ObjectSource, ServerQuery};
use crate::source::live::Wants;
use live_view::LiveView;

pub async fn run(args: &RolloutArgs, flags: &GlobalFlags) -> Result<Exit> {
    let input = Input::open(flags)?;
    let ObjectSource::Server(server) = &input.source else {
        bail!("--wait and --watch need a live cluster");
    };
    let wants = Wants { provider_objects: true, watched: true, ..Wants::default() };
    let target = args.name.target();
    let deadline = Instant::now() + args.timeout;

    read::with_target(&input, target, input.scope(target), async |scope, focus| {
        let query = ServerQuery { server, flags, scope: &scope, wants: &wants };
        if args.watch {
            return watch::run(LiveView::start(query, focus).await?, target, flags).await;
        }
        let view = if args.timeout.is_zero() {
            LiveView::start(query, focus).await?
        } else {
            LiveView::start_with_retries(query, focus, deadline).await?
        };
        // With `--timeout 0`, the first read ends after the deadline.
        until_finished::run(view, deadline.max(Instant::now()), args, flags).await
    })
    .await
}
