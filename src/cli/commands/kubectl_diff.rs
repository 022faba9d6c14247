//! The binary as `KUBECTL_EXTERNAL_DIFF`: a plan from the stored objects to the server's dry run.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, bail};

use super::plan;
use crate::cli::args::{Cli, Command};
use crate::cli::manifests::{self, RevisionTexts};
use crate::cli::publish::{self, Exit};
use crate::render::View;
use crate::source::files::InputFile;
use crate::source::kubectl_diff;

const VARIABLE: &str = "KUBECTL_EXTERNAL_DIFF";

/// Exits 1 if the objects differ, as a diff does. With `--fail-on`, the gate decides instead.
pub async fn run(Cli { command, flags }: Cli) -> Result<Exit> {
    let Some(Command::Plan(args)) = command else { bail!("kubectl diff takes no command") };
    let ([live], [merged], []) = (&*args.base, &*args.filename, &*args.kustomize) else {
        bail!("give the manifests to kubectl diff, and not in {VARIABLE}");
    };
    let live = kubectl_diff::read(live, "the stored object")?;
    let merged = kubectl_diff::read(merged, "the server's dry run")?;
    let has_difference = !have_same_contents(&live, &merged);

    let (live, mut merged) =
        manifests::parse_revisions(RevisionTexts::new(live), RevisionTexts::new(merged), &flags)?;
    merged.is_dry_run = true;
    let target = args.name.target();
    let mut report = plan::between_revisions(&live, &merged, target, &flags).await?;
    let exit = publish::report(&mut report, View::Plan, target, &flags)?;
    if report.gate.is_none() && has_difference {
        return Ok(Exit::Failed);
    }
    Ok(exit)
}

fn have_same_contents(live: &[InputFile], merged: &[InputFile]) -> bool {
    live.len() == merged.len() && live.iter().zip(merged).all(|(a, b)| a.content == b.content)
}

/// kubectl diff calls its external program with two folders. If `words` are such a call, this
/// returns the words of a plan between those folders.
pub fn as_plan(words: &[OsString]) -> Option<Vec<OsString>> {
    let [live, merged, flags @ ..] = words else { return None };
    if !kubectl_diff::are_diff_folders(Path::new(live), Path::new(merged)) {
        return None;
    }
    let mut plan = vec!["plan".into(), "--base".into(), live.clone(), "-f".into(), merged.clone()];
    plan.extend(restore_dropped_flags(flags));
    Some(plan)
}

/// kubectl silently drops some words of the variable, such as `--fail-on=refused,skew`. So the
/// flags are read from the variable itself, unless a script in between has passed other ones.
fn restore_dropped_flags(received: &[OsString]) -> Vec<OsString> {
    let variable = std::env::var(VARIABLE).unwrap_or_default();
    let (mut written, mut kept_by_kubectl) = (Vec::new(), Vec::new());
    for word in variable.split_whitespace().skip(1) {
        written.push(OsString::from(word));
        if word.chars().all(is_kept_by_kubectl) {
            kept_by_kubectl.push(OsString::from(word));
        }
    }
    if kept_by_kubectl == received { written } else { received.to_vec() }
}

fn is_kept_by_kubectl(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '-' || character == '='
}
