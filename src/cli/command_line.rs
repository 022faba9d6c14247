//! Parses the command line, in which the command is optional and may come after its flags.

use std::ffi::OsString;

use clap::error::{ContextKind, ErrorKind};
use clap::{ArgMatches, FromArgMatches};

use super::args::Cli;
use super::help;

/// `words` do not include the program's name. clap returns the help and the version as errors too.
pub fn parse(mut words: Vec<OsString>) -> Result<Cli, clap::Error> {
    let mut matches = match try_parse(&words) {
        Ok(matches) => matches,
        Err(error) if error.kind() == ErrorKind::InvalidSubcommand => {
            return parse_as_overview(words, error);
        }
        Err(error) => return Err(error),
    };
    // clap forgets the values of a repeated flag that stand before the command, so the command is
    // moved to the front.
    if let Some(position) = position_of_command(&words, &matches)
        && position > 0
    {
        words[..=position].rotate_right(1);
        matches = try_parse(&words)?;
    }
    Cli::from_arg_matches(&matches)
}

/// A word that is no command is taken for a name, so that `prod` means `overview prod`.
fn parse_as_overview(
    mut words: Vec<OsString>,
    unknown_command: clap::Error,
) -> Result<Cli, clap::Error> {
    words.insert(0, "overview".into());
    let error = match try_parse(&words) {
        Ok(matches) => return Cli::from_arg_matches(&matches),
        Err(error) => error,
    };
    // In `rolout prod --wait`, the mistake is the command and not what follows it.
    let is_misspelt_command = unknown_command.get(ContextKind::SuggestedSubcommand).is_some();
    if is_misspelt_command && error.kind() == ErrorKind::UnknownArgument {
        return Err(unknown_command);
    }
    Err(error)
}

fn position_of_command(words: &[OsString], matches: &ArgMatches) -> Option<usize> {
    let command = matches.subcommand_name()?;
    for (position, word) in words.iter().enumerate() {
        // The same word may be a flag's value, as in `-n plan plan`. Then the words before it lack
        // that value, and do not parse.
        if word == command && (position == 0 || try_parse(&words[..position]).is_ok()) {
            return Some(position);
        }
    }
    None
}

fn try_parse(words: &[OsString]) -> Result<ArgMatches, clap::Error> {
    help::definition_with_pages().no_binary_name(true).try_get_matches_from(words)
}

/// Whether the words ask for `plan -o markdown`. This does not parse them, because a mistake in the
/// other flags has to be printed as a comment too.
pub fn asks_for_plan_comment(words: &[OsString]) -> bool {
    if !words.contains(&"plan".into()) {
        return false;
    }
    for word in words {
        if word == "-omarkdown" || word == "-o=markdown" || word == "--output=markdown" {
            return true;
        }
    }
    words.windows(2).any(|pair| (pair[0] == "-o" || pair[0] == "--output") && pair[1] == "markdown")
}
