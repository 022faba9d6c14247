//! Lays out the help of each command. As in kubectl, `-h` and `--help` print the same page, the
//! examples come before the flags, and only the command `options` lists the connection flags.

use clap::{Arg, Command, CommandFactory};

use super::pages::{self, HelpPage, ListedFlags};
use crate::cli::args::Cli;
use crate::cli::console;
use crate::cli::gate::NAMED_CONDITIONS;
use crate::source::live::flags::CONNECTION_HEADING;

const WIDTH_IN_PIPE: usize = 100;
const MAX_WIDTH: usize = 120;

const POINTER_TO_OPTIONS: &str = "Use \"kubectl capi-explain options\" for the connection flags, \
                                  such as --kubeconfig and --context.";

/// The command line with its help pages. Completion uses the plain `Cli::command()`, in which no
/// flag that has an effect is hidden.
pub fn definition_with_pages() -> Command {
    let width = console::width().unwrap_or(WIDTH_IN_PIPE).min(MAX_WIDTH);
    let root = Cli::command().term_width(width);
    let global_flags: Vec<Arg> = root.get_arguments().cloned().collect();

    let root = root.mut_subcommands(|command| {
        let Some(page) = pages::of_command(command.get_name()) else { return command };
        // clap does not pass a global flag on to a command that has its own copy.
        let command = command.args(global_flags.clone());
        with_page(command, page, width)
    });
    with_page(root, &pages::ROOT, width)
}

fn with_page(command: Command, page: &HelpPage, width: usize) -> Command {
    let command = command.mut_args(|flag| {
        if flag.is_global_set() && !is_listed(&flag, page) { flag.hide(true) } else { flag }
    });
    let style = *command.get_styles().get_header();

    // The examples are a part of the template, because clap would break their lines anywhere else.
    let mut template = "{about}.\n\n{before-help}".to_owned();
    template += &format!("{style}Examples:{style:#}{}\n\n", page.examples);
    template += "{usage-heading} {usage}\n\n{all-args}";
    if command.get_arguments().any(|flag| flag.get_id() == "fail_on" && !flag.is_hide_set()) {
        template += &format!("\n\n{style}Conditions for --fail-on and --allow:{style:#}");
        template += &table_of_conditions(width);
    }
    template += "{after-help}";

    let command = command.help_template(template).before_help(page.description);
    match page.flags {
        ListedFlags::AllExcept(_) => command.after_help(POINTER_TO_OPTIONS),
        ListedFlags::Connection | ListedFlags::None => command,
    }
}

fn is_listed(global_flag: &Arg, page: &HelpPage) -> bool {
    let is_for_connection = global_flag.get_help_heading() == Some(CONNECTION_HEADING);
    match page.flags {
        ListedFlags::AllExcept(unused) => {
            !is_for_connection && !unused.contains(&global_flag.get_id().as_str())
        }
        ListedFlags::Connection => is_for_connection,
        ListedFlags::None => false,
    }
}

fn table_of_conditions(width: usize) -> String {
    let mut table = String::new();
    for condition in &NAMED_CONDITIONS {
        table += &table_row(condition.name, condition.help, width);
    }
    let any_code = "The report has a finding with this code, such as certificates-expire";
    table + &table_row("CODE", any_code, width)
}

fn table_row(name: &str, help: &str, width: usize) -> String {
    let first_column = format!("  {name:15}");
    let indent = " ".repeat(first_column.len());
    let wrapping = textwrap::Options::new(width)
        .initial_indent(&first_column)
        .subsequent_indent(&indent)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    format!("\n{}", textwrap::fill(help, wrapping))
}
