//! The scripts that the command `completion` prints.

use clap::CommandFactory;

use super::request::REQUEST;
use crate::cli::args::{Cli, Shell};

pub fn script(shell: Shell) -> String {
    match shell {
        Shell::Kubectl => format!(
            "#!/bin/sh\n\
             # kubectl runs this from the PATH to complete `kubectl capi-explain`.\n\
             exec kubectl capi-explain {REQUEST} \"$@\"\n"
        ),
        Shell::Bash => generate(clap_complete::Shell::Bash),
        Shell::Zsh => generate(clap_complete::Shell::Zsh),
        Shell::Fish => generate(clap_complete::Shell::Fish),
        Shell::Powershell => generate(clap_complete::Shell::PowerShell),
    }
}

fn generate(shell: clap_complete::Shell) -> String {
    let program = env!("CARGO_PKG_NAME");
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), program, &mut script);
    // clap's bash script spells a program with dashes in two ways, and then matches no subcommand.
    let (wrong, right) = (program.replace('-', "__subcmd__"), program.replace('-', "__"));
    String::from_utf8_lossy(&script).replace(&wrong, &right)
}
