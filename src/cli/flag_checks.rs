//! Refuses the combinations of flags that clap cannot check, before anything is read.

use std::path::Path;

use anyhow::{Result, bail};

use super::args::{Cli, Command, GlobalFlags, OutputFormat};
use crate::source::files::STDIN;

pub fn check(Cli { command, flags }: &Cli) -> Result<()> {
    if !flags.allow.is_empty() && flags.fail_on.is_empty() {
        bail!("--allow makes an exception to --fail-on, so it needs --fail-on too");
    }
    if flags.output == Some(OutputFormat::Prometheus)
        && matches!(command, Some(Command::Plan(_) | Command::History(_)))
    {
        bail!("-o prometheus reports the current state, so plan and history do not take it");
    }
    check_standard_input(command.as_ref(), flags)?;

    match command {
        Some(Command::Snapshot(_)) => check_snapshot(flags),
        Some(Command::History(_)) => refuse_workload_cluster("history", flags),
        Some(Command::Rollout(rollout)) if rollout.wait => check_live("--wait", flags),
        Some(Command::Rollout(rollout)) if rollout.watch => check_watch(flags),
        _ => Ok(()),
    }
}

/// Standard input can be read only once, so a second flag would find it empty.
fn check_standard_input(command: Option<&Command>, flags: &GlobalFlags) -> Result<()> {
    let mut path_flags = match command {
        Some(Command::Plan(plan)) => vec![("-f", &plan.filename), ("--base", &plan.base)],
        Some(Command::History(history)) => vec![("--base", &history.base)],
        _ => Vec::new(),
    };
    path_flags.extend([("--from", &flags.from), ("--workload-from", &flags.workload_from)]);

    let mut readers = Vec::new();
    for (flag, paths) in path_flags {
        if paths.iter().any(|path| path == Path::new(STDIN)) {
            readers.push(flag);
        }
    }
    if let [first, second, ..] = readers[..] {
        bail!("{first} and {second} cannot both read standard input");
    }
    Ok(())
}

fn check_snapshot(flags: &GlobalFlags) -> Result<()> {
    refuse_workload_cluster("snapshot", flags)?;
    let is_json = matches!(flags.output, None | Some(OutputFormat::Json));
    if flags.show_secrets || !flags.fail_on.is_empty() || !is_json {
        bail!(
            "a snapshot is no report, and is always JSON with its secrets masked, so --fail-on, -o \
             and --show-secrets do not apply"
        );
    }
    Ok(())
}

fn check_watch(flags: &GlobalFlags) -> Result<()> {
    check_live("--watch", flags)?;
    if !flags.fail_on.is_empty() {
        bail!("--watch never ends, so --fail-on does not apply; use --wait instead");
    }
    if !matches!(flags.output, None | Some(OutputFormat::Wide)) {
        bail!("--watch prints only text, so -o can only be wide");
    }
    Ok(())
}

/// `mode` is `--wait` or `--watch`.
fn check_live(mode: &str, flags: &GlobalFlags) -> Result<()> {
    refuse_workload_cluster(mode, flags)?;
    if !flags.from.is_empty() || flags.at.is_some() {
        bail!("{mode} follows a live cluster in real time, so --from and --at do not apply");
    }
    Ok(())
}

/// A workload cluster is read only once and is never saved, so `mode` cannot make use of one.
fn refuse_workload_cluster(mode: &str, flags: &GlobalFlags) -> Result<()> {
    if flags.names_workload_cluster() {
        bail!(
            "{mode} reads no workload cluster, so --workload-context and --workload-from do not \
             apply"
        );
    }
    Ok(())
}
