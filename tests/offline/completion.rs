//! Help and completion.

use crate::scripted::{Reply, Scripted};
use crate::support::run::{Run, assert_says, each, text};
use crate::support::world::steady;
use crate::support::{assert_generated, write};

const COMPLETER: &str = env!("CARGO_BIN_EXE_kubectl_complete-capi_explain");

/// The candidates, and last the directive.
fn complete(before: &str, typing: &str) -> Vec<String> {
    let printed = Run::program(COMPLETER, before).arg(typing).finish().success();
    printed.lines().map(|line| line.split('\t').next().unwrap().to_owned()).collect()
}

#[test]
fn the_scripts_are_current() {
    for (shell, file) in [
        ("bash", "kubectl-capi-explain.bash"),
        ("zsh", "_kubectl-capi-explain"),
        ("fish", "kubectl-capi-explain.fish"),
        ("powershell", "kubectl-capi-explain.ps1"),
        ("kubectl", "kubectl_complete-capi_explain"),
    ] {
        assert_generated(
            &format!("completions/{file}"),
            &Run::new("completion").arg(shell).finish().success(),
        );
    }
}

#[test]
fn the_bash_script_completes_the_bare_binary() {
    let script = crate::support::project("completions/kubectl-capi-explain.bash");
    let line = "source \"$0\"; COMP_WORDS=(kubectl-capi-explain rollout --wai); COMP_CWORD=2
        $(complete -p kubectl-capi-explain | grep -o ' _[^ ]*') kubectl-capi-explain --wai rollout; echo \"${COMPREPLY[@]}\"";
    assert_eq!(Run::program("bash", "-c").arg(line).arg(script).finish().success(), "--wait\n");
}

/// The commands, and an empty word for the tool as a whole.
fn commands() -> Vec<String> {
    let mut commands = complete("", "");
    assert_eq!(commands.pop().unwrap(), ":4");
    commands.push(String::new());
    commands
}

fn help_of(command: &str) -> String {
    Run::new(command).arg("--help").finish().success()
}

/// The tool's own words in a line of shell, if that runs the tool.
fn words_in_example(line: &str) -> Option<&str> {
    for program in ["kubectl capi-explain ", "kubectl-capi-explain "] {
        if let Some((_, rest)) = line.split_once(program) {
            return rest.split(['>', ')']).next();
        }
    }
    None
}

#[test]
fn every_help_starts_with_examples_that_parse() {
    // With no cluster and no files, an example that parses gets as far as its input.
    let lacks_input = [
        "no kubeconfig",
        "has no context",
        "No such file",
        "standard input is empty",
        "Git ",
        "merge base",
    ];
    for command in commands() {
        let help = help_of(&command);
        assert_eq!(Run::new(&command).arg("-h").finish().success(), help);
        let (start, _flags) = help.split_once("Usage: kubectl capi-explain").unwrap();
        let (_, examples) = start.split_once("Examples:").expect(&command);
        let examples = Vec::from_iter(examples.lines().filter_map(words_in_example));
        assert!(examples.len() >= 2, "{help}");
        for example in examples {
            let outcome = Run::new(example).finish();
            let has_parsed =
                outcome.code == 2 && lacks_input.iter().any(|cause| outcome.stderr.contains(cause));
            assert!(outcome.code == 0 || has_parsed, "{example}: {outcome:?}");
        }
    }
}

#[test]
fn a_help_that_lists_fail_on_explains_each_value() {
    let values = "unsafe refused removed skew blocker error unknown outdated control-plane \
                  scale-down warning stale CODE";
    for command in ["", "overview", "rollout", "versions", "remediation", "plan", "history"] {
        let help = help_of(command);
        let (_, table) = help.split_once("Conditions for --fail-on").unwrap();
        for value in values.split(' ') {
            let (_, rest) = table.split_once(&format!("\n  {value}  ")).expect(value);
            assert!(rest.trim_start_matches(' ').starts_with(char::is_uppercase), "{table}");
        }
    }
    assert!(!help_of("snapshot").contains("--fail-on"));
}

#[test]
fn only_options_lists_the_connection_flags_and_they_are_still_completed() {
    let connection = ["--kubeconfig <", "--context <", "--server <", "--token <", "--as <"];
    let options = Run::new("options").finish().success();
    assert_says(&options, &connection);
    assert!(!options.contains("--namespace"), "{options}");

    for command in ["", "rollout", "plan", "snapshot"] {
        let help = help_of(command);
        assert_says(&help, &["-n, --namespace", "-A, --all-namespaces"]);
        assert!(!connection.iter().any(|flag| help.contains(flag)), "{help}");
        assert_says(help.lines().last().unwrap(), &["kubectl capi-explain options"]);
        assert_eq!(complete(command, "--kubec"), ["--kubeconfig", ":4"]);
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_says(&Run::new("completion").arg(shell).finish().success(), &["tls-server-name"]);
    }
}

#[test]
fn a_cluster_named_options_is_reached_through_overview() {
    let fleet = steady().and(steady().moved("other", "options"));
    let report = fleet.ask("overview options");
    let names = Vec::from_iter(each(&report.0, "clusters").map(|cluster| text(&cluster["name"])));
    assert_eq!(names, ["options"]);
}

#[test]
fn commands_flags_and_values_are_completed() {
    assert_eq!(complete("", "r"), ["rollout", "remediation", ":4"]);
    assert_eq!(complete("-n rollout", "ve"), ["versions", ":4"]);
    assert_eq!(complete("rollout -A", "--fo"), ["--for-version", ":4"]);
    assert_eq!(complete("rollout -o", "j"), ["json", ":4"]);
    assert_eq!(complete("rollout", "--output=m"), ["markdown", ":4"]);
    assert_eq!(complete("--fail-on", "skew,b"), ["skew,blocker", ":4"]);
    assert_eq!(
        complete("--fail-on", "cert"),
        ["certificates-expire", "certificates-unavailable", ":4"]
    );
    assert_eq!(complete("completion", "z"), ["zsh", ":4"]);
    assert_eq!(complete("plan -f", ""), [":0"]);
    assert_eq!(complete("--kubeconfig", ""), [":0"]);
}

#[test]
fn clusters_are_completed_from_files_and_only_plain_names_are_offered() {
    let folder = tempfile::tempdir().unwrap();
    let dump = write(&folder, "dump.yaml", steady().and(steady().moved("other", "p$(id)")).yaml());
    assert_eq!(complete(&format!("rollout --from {dump}"), "p"), ["prod", ":4"]);
    for (before, typing, offered) in [
        ("", "pro", ["prod", ":4"]),
        ("rollout", "ma", ["machine/", ":6"]),
        ("history", "machines/prod-cp-2", ["machines/prod-cp-2f7qb", ":4"]),
        ("versions", "steady/", ["steady/prod", ":4"]),
    ] {
        assert_eq!(complete(&format!("{before} --from {dump}"), typing), offered);
    }
    assert_eq!(complete(&format!("rollout --from {dump} -n"), ""), ["other", "steady", ":4"]);
}

#[test]
fn completion_gives_up_on_a_silent_server() {
    let server = Scripted::start(|_| Some(Reply::Silence));
    assert_eq!(complete(&format!("rollout --server {}", server.url), ""), [":4"]);
    assert!(!server.requests().is_empty());
}

#[test]
fn the_last_of_joined_flags_takes_the_value() {
    assert_eq!(complete("plan -Rf", ""), [":0"]);
    assert_eq!(complete("plan", "-Rf="), [":0"]);
    assert_eq!(complete("rollout -Ao", "ya"), ["yaml", ":4"]);
    // Here the last letter is the end of a value.
    assert_eq!(complete("plan -nself", ""), [":4"]);
    assert_eq!(complete("plan -RA", ""), [":4"]);
}

#[test]
fn a_null_anywhere_in_a_kubeconfig_is_an_empty_value() {
    let folder = tempfile::tempdir().unwrap();
    let contexts_with = |user: &str| {
        let config = format!("contexts: [{{name: own}}, null]\nusers: [{{name: a, user: {user}}}]");
        complete(&format!("--kubeconfig {} --context", write(&folder, "config", config)), "")
    };
    for user in [
        "null",
        "{exec: {command: login, env: [{name: PROFILE, value: null}, null]}}",
        "{exec: {command: login, args: [null], provideClusterInfo: null, interactiveMode: ''}}",
        "{auth-provider: {name: null, config: {id-token: null}}}",
        "{auth-provider: {name: oidc, config: null}}",
        "{as-groups: [null], as-user-extra: {a: null, b: [null]}}",
        "{extensions: [{name: a, extension: null}]}",
    ] {
        assert_eq!(contexts_with(user), ["own", ":4"], "{user}");
    }
    assert_eq!(contexts_with("{exec: {args: login}}"), [":4"]);
}
