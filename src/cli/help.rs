//! `help`, for a command or for the code of a finding.

use anyhow::{Result, bail};
use clap::CommandFactory;

use super::args::Cli;
use super::{console, names};
use crate::render;
use crate::report::Code;
use crate::words;

pub fn run(topic: Option<&str>) -> Result<()> {
    let root = Cli::command();
    let Some(topic) = topic else { return print_usage(&["--help"]) };
    if root.find_subcommand(topic).is_some() {
        return print_usage(&[topic, "--help"]);
    }
    // A report shows a code in brackets, which are easily copied with it.
    let name = topic.trim_matches(['(', ')', ':']).to_lowercase();
    if let Some(code) = Code::all().into_iter().find(|code| words::code(code) == name) {
        return console::print(&render::code_help(code, console::width()));
    }

    let commands = root.get_subcommands().map(|command| command.get_name().to_owned());
    let known = commands.chain(Code::all().into_iter().map(words::code));
    let near = names::near(&name, known, String::as_str);
    if near.is_empty() {
        bail!("\"{topic}\" is neither a command nor the code of a finding, such as drain");
    }
    let near = words::alternatives(&Vec::from_iter(near.iter().map(String::as_str)));
    bail!("\"{topic}\" is neither a command nor the code of a finding; did you mean {near}?")
}

/// clap hands out the text of `--help` as an error.
fn print_usage(words: &[&str]) -> Result<()> {
    match Cli::from_words(words.iter().map(Into::into).collect()) {
        Err(usage) => console::print(&usage.render().ansi().to_string()),
        Ok(_) => Ok(()),
    }
}
