//! The command line: flags, commands, gates, the terminal and exit codes. This part connects the
//! others, and holds no rule of Cluster API.
//!
//! A run parses its flags (`command_line`), picks one of the `commands`, gets the objects (`read`),
//! makes a report, and prints that with the result of its gate (`publish`).

mod args;
mod command_line;
mod commands;
mod completion;
mod console;
mod flag_checks;
mod gate;
mod help;
mod layout;
mod manifests;
mod publish;
mod read;
mod runtime;
mod spelling;
mod target;
mod wait;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Result, anyhow};

use crate::rules;
use crate::source::live::Denied;
use commands::kubectl_diff;
use publish::{Exit, UndecidedGate};

/// Runs the command that `arguments` give. They do not include the program's name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let exit = match run_arguments(arguments.into_iter().collect()) {
        Ok(exit) => exit,
        Err(error) => {
            console::say(&format!("error: {error:#}"));
            Exit::Error
        }
    };
    ExitCode::from(exit as u8)
}

fn run_arguments(words: Vec<OsString>) -> Result<Exit> {
    // The shell's completion script calls the program with the words typed so far.
    if let Some((first, typed)) = words.split_first()
        && first == completion::REQUEST
    {
        completion::answer(typed)?;
        return Ok(Exit::Success);
    }

    let plan_for_kubectl_diff = kubectl_diff::as_plan(&words);
    let is_kubectl_diff = plan_for_kubectl_diff.is_some();
    let words = plan_for_kubectl_diff.unwrap_or(words);
    // `plan -o markdown` prints even an error as a pull request comment.
    let needs_comment = command_line::asks_for_plan_comment(&words);
    let cli = match command_line::parse(words) {
        Ok(cli) => cli,
        // clap returns the help and the version as errors that belong on standard output.
        Err(help) if !help.use_stderr() => {
            help.print().ok();
            return Ok(Exit::Success);
        }
        Err(mistake) => {
            let message = mistake.render().to_string();
            if needs_comment {
                publish::error_comment(&message);
            }
            for line in message.lines() {
                console::say(line);
            }
            return Ok(Exit::Error);
        }
    };

    let user_flags = cli.flags.connection.for_same_user();
    let outcome = runtime::block_on(async {
        flag_checks::check(&cli)?;
        if is_kubectl_diff { kubectl_diff::run(cli).await } else { commands::run(cli).await }
    });
    let Err(error) = outcome else { return outcome };
    let error = with_command_to_check_rights(error, &user_flags);
    // An undecided gate has printed its report, which is the comment.
    if needs_comment && !error.is::<UndecidedGate>() {
        publish::error_comment(&format!("{error:#}"));
    }
    Err(error)
}

/// Adds the matching `kubectl auth can-i` to an error about a missing right.
fn with_command_to_check_rights(error: anyhow::Error, user_flags: &[String]) -> anyhow::Error {
    let Some(Denied(right)) = error.downcast_ref() else { return error };
    anyhow!("{error:#}; check with: {}", rules::can_i(user_flags, right))
}
