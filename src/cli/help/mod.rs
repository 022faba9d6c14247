//! `--help`, and the commands `help` and `options`.

mod layout;
mod pages;

use anyhow::{Result, bail};
use clap::CommandFactory;

pub use layout::definition_with_pages;

use super::args::Cli;
use super::{console, spelling};
use crate::render;
use crate::report::Code;
use crate::words;

/// Explains a command, or the code of a finding.
pub fn run(topic: Option<&str>) -> Result<()> {
    let Some(topic) = topic else { return print_help(&["--help"]) };
    let root = Cli::command();
    if root.find_subcommand(topic).is_some() {
        return print_help(&[topic, "--help"]);
    }

    // A report shows a code in brackets, which are easily copied with it.
    let name = topic.trim_matches(['(', ')', ':']).to_lowercase();
    let mut topics = Vec::new();
    for command in root.get_subcommands() {
        topics.push(command.get_name().to_owned());
    }
    for code in Code::all() {
        if words::code(code) == name {
            return console::print(&render::code_help(code, console::width()));
        }
        topics.push(words::code(code));
    }

    let similar = spelling::similar_to(&name, topics.iter().map(String::as_str));
    if similar.is_empty() {
        bail!("\"{topic}\" is neither a command nor the code of a finding, such as drain");
    }
    let similar = words::alternatives(&similar);
    bail!("\"{topic}\" is neither a command nor the code of a finding; did you mean {similar}?")
}

/// Lists kubectl's connection flags, as `kubectl options` does.
pub fn print_options() -> Result<()> {
    print_help(&["options", "--help"])
}

/// clap hands out the text of `--help` as an error.
fn print_help(words: &[&str]) -> Result<()> {
    match definition_with_pages().no_binary_name(true).try_get_matches_from(words) {
        Err(help) => console::print(&help.render().ansi().to_string()),
        Ok(_) => Ok(()),
    }
}
