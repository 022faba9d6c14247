//! The end of a run: masks a report, decides its gate, prints it and picks the exit code.

use std::fmt;

use anyhow::{Result, bail};

use super::args::GlobalFlags;
use super::gate::GateRules;
use super::target::TargetName;
use super::{console, layout};
use crate::class;
use crate::render::{self, View};
use crate::report::{GateResult, Report, Secrets};
use crate::store::Object;

/// The exit codes are those of `kubectl diff`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    /// `--fail-on` matched, `--wait` ran out of time, or `kubectl diff` found a difference.
    Failed = 1,
    Error = 2,
}

/// The report was printed, but something that the gate needs could not be seen.
#[derive(Debug)]
pub struct UndecidedGate {
    first_gap: String,
}

impl fmt::Display for UndecidedGate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "--fail-on could not be checked: {}", self.first_gap)
    }
}

/// Applies `--fail-on` to the report, and prints the report with the result.
pub fn report(
    report: &mut Report,
    view: View,
    target: Option<&TargetName>,
    flags: &GlobalFlags,
) -> Result<Exit> {
    let rules = GateRules {
        fail_on: &flags.fail_on,
        allow: &flags.allow,
        is_scope_narrowed: target.is_some() || flags.selector.is_some(),
    };
    report.gate = rules.decide(report, view);
    let layout = layout::of(view, target, flags)?;
    console::print(&render::render(report, &layout)?)?;

    let Some(gate) = &report.gate else { return Ok(Exit::Success) };
    match gate.result {
        GateResult::Passed => Ok(Exit::Success),
        GateResult::Failed => Ok(Exit::Failed),
        GateResult::Undecided => bail!(UndecidedGate { first_gap: gate.gaps[0].clone() }),
    }
}

/// Makes a report in which the secrets among `objects` are masked. `--show-secrets` masks nothing,
/// and so also skips the search for them.
pub fn with_secrets<'a>(
    flags: &GlobalFlags,
    objects: impl Iterator<Item = &'a Object>,
    make_report: impl FnOnce(Secrets) -> Report,
) -> Report {
    if flags.show_secrets {
        return make_report(Secrets::Shown);
    }
    make_report(Secrets::Masked(&class::secrets::known(objects)))
}

/// Prints an error of `plan -o markdown` as a comment. Otherwise a job would post nothing, and the
/// result of an earlier run would stay on the pull request.
pub fn error_comment(error: &str) {
    // The error also goes to standard error, so a failure to print it here loses nothing.
    console::print(&render::error_comment(error.trim_start_matches("error: "))).ok();
}
