//! The completion scripts, in the real zsh and fish.

use crate::support::run::Run;
use crate::support::terminal::in_terminal;
use crate::support::{project, write};

/// What is typed, and the word that it is completed to.
const CASES: [(&str, &str); 3] = [
    ("hist", "history"),
    ("plan --workers", "--workers-each-minor"),
    ("rollout -o prom", "prometheus"),
];

#[test]
fn fish_completes_commands_flags_and_values() {
    for (typed, word) in CASES {
        let run = Run::program("fish", "--no-config -c")
            .arg("source $argv[1]; complete -C \"kubectl-capi-explain $argv[2]\"");
        let offered =
            run.arg(project("completions/kubectl-capi-explain.fish")).arg(typed).finish().success();
        assert_eq!(offered.split(['\t', '\n']).next(), Some(word));
    }
}

#[test]
fn zsh_completes_commands_flags_and_values() {
    let home = tempfile::tempdir().unwrap();
    let setup = format!(
        "fpath=({} $fpath); autoload compinit; compinit -u -D; PS1='ready>'; kubectl-capi-explain() {{ echo \"got $@[-1].\" }}",
        project("completions").display()
    );
    write(&home, ".zshrc", setup);
    let mut shell =
        in_terminal(Run::program("zsh", "--no-globalrcs -i").env("HOME", home.path())).start();
    shell.stdout.wait_for("ready>");
    for (typed, word) in CASES {
        shell.type_in(&format!("kubectl-capi-explain {typed}\t\n"));
        shell.stdout.wait_for(&format!("got {word}."));
    }
}
