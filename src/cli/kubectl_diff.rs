//! The binary as `KUBECTL_EXTERNAL_DIFF`: a plan from the stored objects to the server's dry run.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, bail};

use super::args::{Cli, Command};
use super::manifests::{self, RevisionTexts};
use super::{Exit, check_flags, plan, publish};
use crate::render::View;
use crate::source::files::Text;
use crate::source::kubectl_diff;

const VARIABLE: &str = "KUBECTL_EXTERNAL_DIFF";

/// If kubectl diff is the caller: its words, as those of a plan between its two folders.
pub fn as_plan(words: &[OsString]) -> Option<Vec<OsString>> {
    let [live, merged, flags @ ..] = words else { return None };
    if !kubectl_diff::are_its_folders(Path::new(live), Path::new(merged)) {
        return None;
    }
    let mut plan = vec!["plan".into(), "--base".into(), live.clone(), "-f".into(), merged.clone()];
    plan.extend(with_dropped_words(flags));
    Some(plan)
}

/// kubectl silently drops each word of the variable that has anything but letters, digits, `-` and
/// `=`, such as `--fail-on=refused,skew`. So the flags are read from the variable itself, unless a
/// script in between has given others.
fn with_dropped_words(given: &[OsString]) -> Vec<OsString> {
    let variable = std::env::var(VARIABLE).unwrap_or_default();
    let written = Vec::from_iter(variable.split_whitespace().skip(1));
    let is_plain = |it: char| it.is_ascii_alphanumeric() || it == '-' || it == '=';
    let passed_on = written.iter().copied().filter(|word| word.chars().all(is_plain));
    if passed_on.map(OsString::from).eq(given.iter().cloned()) {
        return written.into_iter().map(OsString::from).collect();
    }
    given.to_vec()
}

/// Exits 1 if the objects differ, as a diff does. With `--fail-on`, the gate decides.
pub async fn run(Cli { command, flags }: Cli) -> Result<Exit> {
    check_flags(command.as_ref(), &flags)?;
    let Some(Command::Plan(arguments)) = command else { bail!("kubectl diff takes no command") };
    let ([live], [merged], []) = (&*arguments.base, &*arguments.filename, &*arguments.kustomize)
    else {
        bail!("give the manifests to kubectl diff, and not in {VARIABLE}");
    };
    let live = kubectl_diff::read(live, "the stored object")?;
    let merged = kubectl_diff::read(merged, "the server's dry run")?;
    let content = |text: &Text| text.content.clone();
    let is_same = live.iter().map(content).eq(merged.iter().map(content));

    let (live, merged) = (RevisionTexts::new(live), RevisionTexts::new(merged));
    let (live, mut merged) = manifests::parse_revisions(live, merged, &flags)?;
    merged.is_dry_run = true;
    let mut report = plan::compare(&live, &merged, &arguments, &flags).await?;
    let exit = publish(&mut report, View::Plan, &arguments.subject, &flags)?;
    Ok(if report.gate.is_some() || is_same { exit } else { Exit::Failed })
}
