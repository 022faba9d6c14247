//! Answers a completion request from kubectl, in cobra's protocol: a candidate on each line, and
//! then a directive for the shell.

use std::ffi::OsString;

use anyhow::Result;
use clap::builder::StyledStr;
use clap::{Arg, Command, CommandFactory, ValueHint};

use super::values;
use crate::cli::args::Cli;
use crate::cli::console;

/// The first word of a request from kubectl's completer.
pub const REQUEST: &str = "__complete";

// These are values of cobra's `ShellCompDirective`.
const FILE_NAMES: &str = ":0";
const NO_FILE_NAMES: &str = ":4";
const NO_FILE_NAMES_OR_SPACE: &str = ":6";

/// The last of `words` is the one being typed.
pub fn answer(words: &[OsString]) -> Result<()> {
    let mut before: Vec<String> = words.iter().map(|word| word.display().to_string()).collect();
    let typing = before.pop().unwrap_or_default();
    let mut root = Cli::command();
    root.build();
    let cursor = CursorContext::after(&root, &before);
    // A flag that lacks its value would keep the earlier words from being parsed.
    if cursor.flag_without_value.is_some() {
        before.pop();
    }

    if let Some((argument, typed)) = cursor.value_being_typed(&typing) {
        if matches!(argument.get_value_hint(), ValueHint::AnyPath | ValueHint::FilePath) {
            return console::print(&format!("{FILE_NAMES}\n"));
        }
        return offer(values::of(argument, typed, &before), typed);
    }
    if typing.starts_with('-') {
        return offer(flag_names(cursor.command), &typing);
    }
    offer(commands_or_names(&cursor, &typing, &before), &typing)
}

/// Prints the candidates that start with `typed`, since kubectl does not filter them.
fn offer(mut candidates: Vec<String>, typed: &str) -> Result<()> {
    candidates.retain(|candidate| candidate.starts_with(typed));
    let directive = match &candidates[..] {
        // A name has to follow `machine/` at once.
        [only] if only.ends_with('/') => NO_FILE_NAMES_OR_SPACE,
        _ => NO_FILE_NAMES,
    };
    candidates.push(directive.to_owned());
    console::print(&(candidates.join("\n") + "\n"))
}

/// What the words before the cursor have settled.
struct CursorContext<'a> {
    command: &'a Command,
    /// How many positional arguments have been given.
    positionals: usize,
    /// The last word is this flag, whose value has to come next.
    flag_without_value: Option<&'a Arg>,
}

impl<'a> CursorContext<'a> {
    fn after(root: &'a Command, words: &[String]) -> Self {
        let mut cursor = Self { command: root, positionals: 0, flag_without_value: None };
        for word in words {
            if cursor.flag_without_value.is_some() {
                cursor.flag_without_value = None;
            } else if word.starts_with('-') {
                if let Some(flag) = last_flag(cursor.command, word)
                    && needs_value(flag)
                {
                    cursor.flag_without_value = Some(flag);
                }
            } else if let Some(command) = cursor.command.find_subcommand(word) {
                cursor.command = command;
            } else {
                cursor.positionals += 1;
            }
        }
        cursor
    }

    /// If `word` is a value, returns its flag or positional argument, and the value so far.
    fn value_being_typed<'w>(&self, word: &'w str) -> Option<(&'a Arg, &'w str)> {
        if let Some((name, value)) = word.split_once('=')
            && let Some(flag) = last_flag(self.command, name)
        {
            return Some((flag, value));
        }
        if let Some(flag) = self.flag_without_value {
            return Some((flag, word));
        }
        if word.starts_with('-') {
            return None;
        }
        let positional = self.command.get_positionals().nth(self.positionals)?;
        Some((positional, word))
    }
}

/// Returns the flag that `word` ends with. Short flags can be joined, as in `-Rf`, and as in
/// cobra's `checkIfFlagCompletion` the last one takes the value. `-nprod` ends with no flag.
fn last_flag<'a>(command: &'a Command, word: &str) -> Option<&'a Arg> {
    if let Some(long) = word.strip_prefix("--") {
        return command.get_arguments().find(|flag| flag.get_long() == Some(long));
    }
    let mut last = None;
    for letter in word.strip_prefix('-')?.chars() {
        if last.is_some_and(needs_value) {
            return None;
        }
        last = Some(command.get_arguments().find(|flag| flag.get_short() == Some(letter))?);
    }
    last
}

/// A boolean flag takes a value too, but only after `=`.
fn needs_value(flag: &Arg) -> bool {
    flag.get_action().takes_values() && !flag.is_require_equals_set()
}

fn flag_names(command: &Command) -> Vec<String> {
    let mut names = Vec::new();
    for flag in command.get_arguments() {
        if flag.is_hide_set() {
            continue;
        }
        if let Some(long) = flag.get_long() {
            names.push(with_description(&format!("--{long}"), flag.get_help()));
        }
        if let Some(short) = flag.get_short() {
            names.push(with_description(&format!("-{short}"), flag.get_help()));
        }
    }
    names
}

/// A name needs no command before it, so the first word may be either. No server is asked for names
/// while the word may still become a command.
fn commands_or_names(cursor: &CursorContext, typed: &str, before: &[String]) -> Vec<String> {
    let mut commands = Vec::new();
    for command in cursor.command.get_subcommands() {
        commands.push(with_description(command.get_name(), command.get_about()));
    }
    if cursor.positionals == 0
        && !commands.iter().any(|command| command.starts_with(typed))
        && let Some(overview) = cursor.command.find_subcommand("overview")
        && let Some(name) = overview.get_positionals().next()
    {
        return values::of(name, typed, before);
    }
    commands
}

fn with_description(candidate: &str, description: Option<&StyledStr>) -> String {
    match description {
        Some(description) => format!("{candidate}\t{description}"),
        None => candidate.to_owned(),
    }
}
