//! Runs the command that was given.

mod history;
pub mod kubectl_diff;
mod plan;
mod snapshot;
mod status;

use anyhow::Result;

use super::args::{Cli, Command};
use super::publish::Exit;
use super::{completion, console, help, wait};
use crate::render::View;

pub async fn run(Cli { command, flags }: Cli) -> Result<Exit> {
    let Some(command) = command else { return status::run(View::Overview, None, &flags).await };
    match command {
        Command::Overview(name) => status::run(View::Overview, name.target(), &flags).await,
        Command::Rollout(args) if args.wait || args.watch => wait::run(&args, &flags).await,
        Command::Rollout(args) => status::run(View::Rollout, args.name.target(), &flags).await,
        Command::Versions(name) => status::run(View::Versions, name.target(), &flags).await,
        Command::Remediation(name) => status::run(View::Remediation, name.target(), &flags).await,
        Command::Plan(args) => plan::run(&args, &flags).await,
        Command::History(args) => history::run(&args, &flags).await,
        Command::Snapshot(name) => snapshot::run(name.target(), &flags).await,
        Command::Completion { shell } => {
            console::print(&completion::script(shell))?;
            Ok(Exit::Success)
        }
        Command::Options => {
            help::print_options()?;
            Ok(Exit::Success)
        }
        Command::Help { topic } => {
            help::run(topic.as_deref())?;
            Ok(Exit::Success)
        }
    }
}
