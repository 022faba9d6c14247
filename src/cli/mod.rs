//! Flags, completion and exit codes. It wires the other parts together, and knows no rule.

mod args;
mod command_line;
mod completion;
mod console;
mod directory;
mod error_comment;
mod gate;
mod help;
mod history;
mod input;
mod kubectl_diff;
mod layout;
mod leads;
mod lookup;
mod manifests;
mod names;
mod plan;
mod server;
mod target;
mod wait;
mod workload;

use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};

use crate::class;
use crate::model::Fleet;
use crate::render::{self, View};
use crate::report::{self, GateResult, Report};
use crate::rules;
use crate::source::files::STDIN;
use crate::source::live::{Denied, Wants};
use crate::source::snapshot::{self, Masker};
use crate::{model, words};
use args::{Cli, Command, GlobalFlags, Output, Subject};
use gate::{FailOn, GateRules};
use input::{Input, Reading};

/// As with `kubectl diff`. An error is 2.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Reported = 0,
    Failed = 1,
}

/// The report is printed, and the gate could not be decided for this gap.
#[derive(Debug)]
struct UndecidedGate(String);

impl fmt::Display for UndecidedGate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "--fail-on cannot pass on what it did not see: {}", self.0)
    }
}

/// Runs the command that `arguments` give, without the program's name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let words: Vec<OsString> = arguments.into_iter().collect();
    if let Some((first, typed)) = words.split_first()
        && first == completion::REQUEST
    {
        return exit_code(completion::answer(typed).map(|()| Exit::Reported));
    }
    let for_kubectl_diff = kubectl_diff::as_plan(&words);
    let is_kubectl_diff = for_kubectl_diff.is_some();
    let words = for_kubectl_diff.unwrap_or(words);
    let wants_comment = error_comment::is_asked_for(&words);
    let cli = match command_line::parse(words) {
        Ok(cli) => cli,
        Err(usage) => {
            if wants_comment && usage.use_stderr() {
                error_comment::print(&usage.render().to_string());
            }
            return console::usage(&usage);
        }
    };

    let user_flags = cli.flags.connection.for_same_user();
    let outcome =
        if is_kubectl_diff { block_on(kubectl_diff::run(cli)) } else { block_on(execute(cli)) };
    let outcome = outcome.map_err(|error| with_next_step(error, &user_flags));
    if let Err(error) = &outcome
        && wants_comment
        && !error.is::<UndecidedGate>()
    {
        error_comment::print(&format!("{error:#}"));
    }
    exit_code(outcome)
}

fn exit_code(outcome: Result<Exit>) -> ExitCode {
    ExitCode::from(outcome.map_or_else(|error| console::error(&error), |exit| exit as u8))
}

fn with_next_step(error: anyhow::Error, user_flags: &[String]) -> anyhow::Error {
    let Some(Denied(right)) = error.downcast_ref() else { return error };
    anyhow!("{error:#}; check with: {}", rules::can_i(user_flags, right))
}

fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    // A name lookup that hangs would keep an ordinary shutdown waiting.
    runtime.shutdown_background();
    outcome
}

fn check_flags(command: Option<&Command>, flags: &GlobalFlags) -> Result<()> {
    if !flags.allow.is_empty() && flags.fail_on.is_empty() {
        bail!("--allow makes an exception to a gate, so it needs --fail-on");
    }
    let is_of_today = !matches!(command, Some(Command::Plan(_) | Command::History(_)));
    if flags.output == Some(Output::Prometheus) && !is_of_today {
        bail!("-o prometheus measures what is so today, and not a plan or the history");
    }
    check_standard_input(command, flags)?;
    workload::refuse_where_unused(command, flags)
}

/// Standard input can be read only once, so a second flag would find it empty.
fn check_standard_input(command: Option<&Command>, flags: &GlobalFlags) -> Result<()> {
    let mut path_flags = match command {
        Some(Command::Plan(plan)) => vec![("-f", &plan.filename), ("--base", &plan.base)],
        Some(Command::History(history)) => vec![("--base", &history.base)],
        _ => Vec::new(),
    };
    path_flags.extend([("--from", &flags.from), ("--workload-from", &flags.workload_from)]);
    path_flags.retain(|(_, paths)| paths.iter().any(|path| path == Path::new(STDIN)));
    if let [(first, _), (second, _), ..] = path_flags[..] {
        bail!("{first} and {second} cannot both read standard input");
    }
    Ok(())
}

async fn execute(Cli { command, flags }: Cli) -> Result<Exit> {
    check_flags(command.as_ref(), &flags)?;
    let (view, subject) = match command.unwrap_or(Command::Overview(Subject::default())) {
        Command::Overview(subject) => (View::Overview, subject),
        Command::Rollout(rollout) if rollout.wait => return wait::run(&rollout, &flags).await,
        Command::Rollout(rollout) if rollout.watch => {
            return wait::watch::run(&rollout, &flags).await;
        }
        Command::Rollout(rollout) => (View::Rollout, rollout.subject),
        Command::Versions(subject) => (View::Versions, subject),
        Command::Remediation(subject) => (View::Remediation, subject),
        Command::Plan(plan) => {
            return publish(
                &mut plan::run(&plan, &flags).await?,
                View::Plan,
                &plan.subject,
                &flags,
            );
        }
        Command::History(history) => {
            return publish(
                &mut history::run(&history, &flags).await?,
                View::History,
                &history.subject,
                &flags,
            );
        }
        Command::Snapshot(subject) => return save_snapshot(&subject, &flags).await,
        Command::Help { topic } => return help::run(topic.as_deref()).map(|()| Exit::Reported),
        Command::Options => return help::print_options().map(|()| Exit::Reported),
        Command::Completion { shell } => {
            return console::print(&completion::script(shell)).map(|()| Exit::Reported);
        }
    };
    let needs_verdicts = view != View::Versions
        || flags.output == Some(Output::Prometheus)
        || flags.fail_on.iter().any(|it| !matches!(it, FailOn::Skew | FailOn::Stale));
    let input = Input::open(&flags)?;
    let wants = Wants { parts: needs_verdicts, ..Wants::default() };
    let mut reading = input.read(&subject, input.scope(&subject), &wants).await?;
    workload::add_to(&mut reading, &flags).await?;
    let analysis = reading.take_analysis().narrowed(reading.focus.take());
    let objects = reading.store.all().map(AsRef::as_ref);
    let mut report =
        input::with_secrets(&flags, objects, |secrets| report::of_analysis(analysis, secrets));
    if let Some(namespaces) =
        reading.scope.namespaces.as_ref().filter(|_| report.clusters.is_empty())
    {
        console::say(&format!(
            "Only namespace {} was looked in; -A looks in all.",
            words::list(namespaces)
        ));
    }
    let exit = publish(&mut report, view, &subject, &flags);
    // The process ends here, and freeing a fleet object by object takes longer than printing it.
    std::mem::forget((input, reading, report));
    exit
}

/// Applies `--fail-on`, and prints the report with the result.
fn publish(
    report: &mut Report,
    view: View,
    subject: &Subject,
    flags: &GlobalFlags,
) -> Result<Exit> {
    let rules = GateRules {
        fail_on: &flags.fail_on,
        allow: &flags.allow,
        is_scope_narrowed: subject.target.is_some() || flags.selector.is_some(),
    };
    report.gate = rules.decide(report, view);
    console::print(&render::render(report, &layout::of(view, subject, flags)?)?)?;

    let Some(gate) = &report.gate else { return Ok(Exit::Reported) };
    match gate.result {
        GateResult::Passed => Ok(Exit::Reported),
        GateResult::Failed => Ok(Exit::Failed),
        GateResult::Undecided => bail!(UndecidedGate(gate.gaps[0].clone())),
    }
}

async fn save_snapshot(subject: &Subject, flags: &GlobalFlags) -> Result<Exit> {
    if flags.show_secrets
        || !flags.fail_on.is_empty()
        || flags.output.is_some_and(|output| output != Output::Json)
    {
        bail!(
            "a snapshot is always masked JSON and judges nothing, so --show-secrets, --fail-on and -o do not apply"
        );
    }
    let input = Input::open(flags)?;
    let Reading { store, options, scope, .. } =
        input.read(subject, input.scope(subject), &plan::wants()).await?;
    let rendered = class::secrets::rendered(
        &Fleet::new(&store, &scope),
        options.installation.core.releases.max,
    );
    let masked = Masker::new()?.store(&model::extract(&store, &scope), &rendered);
    console::print(&render::inert_json(snapshot::save(
        &masked,
        options.installation,
        options.now,
    )?))?;
    Ok(Exit::Reported)
}
