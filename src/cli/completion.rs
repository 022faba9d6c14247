//! Completion scripts, and the answers to kubectl's completion requests. Both walk the clap
//! definition.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::time::Duration;

use anyhow::Result;
use clap::{Arg, Command, CommandFactory, FromArgMatches, ValueHint};

use super::args::{Cli, GlobalFlags, Shell, Subject};
use super::directory::Directory;
use super::input::{Input, Origin};
use super::target::Sort;
use super::{block_on, console};
use crate::model::Fleet;
use crate::render::for_terminal;
use crate::schema::kinds;
use crate::schema::release::Release;
use crate::source::live::{Prompts, Session, kubeconfig};
use crate::store::Store;

/// The first word of a request from kubectl's completer.
pub const REQUEST: &str = "__complete";
/// Leaves the process time to start and end within two seconds.
const PATIENCE: Duration = Duration::from_millis(1_800);
const FILE_NAMES: &str = ":0";
const NO_FILE_NAMES: &str = ":4";
const NO_FILE_NAMES_OR_SPACE: &str = ":6";

pub fn script(shell: Shell) -> String {
    let generator = match shell {
        Shell::Kubectl => {
            return format!(
                "#!/bin/sh\n# kubectl runs this from the PATH to complete `kubectl capi-explain`.\nexec kubectl capi-explain {REQUEST} \"$@\"\n"
            );
        }
        Shell::Bash => clap_complete::Shell::Bash,
        Shell::Zsh => clap_complete::Shell::Zsh,
        Shell::Fish => clap_complete::Shell::Fish,
        Shell::Powershell => clap_complete::Shell::PowerShell,
    };
    let (name, mut script) = (env!("CARGO_PKG_NAME"), Vec::new());
    clap_complete::generate(generator, &mut Cli::command(), name, &mut script);
    // clap's bash script spells a name with dashes in two ways, and then matches no subcommand.
    String::from_utf8_lossy(&script)
        .replace(&name.replace('-', "__subcmd__"), &name.replace('-', "__"))
}

/// The last of `words` is the one being typed. kubectl does not filter, so this does.
pub fn answer(words: &[OsString]) -> Result<()> {
    let words: Vec<String> = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let (typing, before) =
        words.split_last().map_or(("", &[][..]), |(last, before)| (last.as_str(), before));
    let mut root = Cli::command();
    root.build();
    let place = Place::after(&root, before);
    let inline = typing
        .split_once('=')
        .and_then(|(name, value)| Some((last_flag(place.command, name)?, value)));
    let value_of = inline.or(place.open_flag.map(|flag| (flag, typing)));
    let positional = if typing.starts_with('-') {
        None
    } else {
        place.command.get_positionals().nth(place.positionals)
    };
    let (candidates, typed) = match value_of.or(positional.map(|argument| (argument, typing))) {
        Some((argument, _))
            if matches!(argument.get_value_hint(), ValueHint::AnyPath | ValueHint::FilePath) =>
        {
            return console::print(&format!("{FILE_NAMES}\n"));
        }
        Some((argument, typed)) => (
            values(
                argument,
                typed,
                &before[..before.len() - usize::from(place.open_flag.is_some())],
            ),
            typed,
        ),
        None if typing.starts_with('-') => (flag_names(place.command), typing),
        None => (commands_or_targets(&place, typing, before), typing),
    };
    let offered: Vec<&String> = candidates.iter().filter(|it| it.starts_with(typed)).collect();
    let directive = if matches!(offered[..], [only] if only.ends_with('/')) {
        NO_FILE_NAMES_OR_SPACE
    } else {
        NO_FILE_NAMES
    };
    console::print(&format!(
        "{}{directive}\n",
        String::from_iter(offered.iter().map(|it| format!("{it}\n")))
    ))
}

/// A name needs no command. No server is asked while the word may yet be one.
fn commands_or_targets(place: &Place, typed: &str, before: &[String]) -> Vec<String> {
    let commands = Vec::from_iter(
        place.command.get_subcommands().map(|it| described(it.get_name(), it.get_about())),
    );
    let subject =
        place.command.find_subcommand("overview").and_then(|it| it.get_positionals().next());
    match subject
        .filter(|_| place.positionals == 0 && commands.iter().all(|it| !it.starts_with(typed)))
    {
        Some(subject) => values(subject, typed, before),
        None => commands,
    }
}

/// Where the words so far leave the command line.
struct Place<'a> {
    command: &'a Command,
    positionals: usize,
    /// A flag that still lacks its value.
    open_flag: Option<&'a Arg>,
}

impl<'a> Place<'a> {
    fn after(root: &'a Command, words: &[String]) -> Self {
        let mut place = Self { command: root, positionals: 0, open_flag: None };
        for word in words {
            if place.open_flag.take().is_some() {
                continue;
            }
            if word.starts_with('-') {
                place.open_flag = last_flag(place.command, word).filter(|it| needs_value(it));
                continue;
            }
            match place.command.find_subcommand(word) {
                Some(command) => place.command = command,
                None => place.positionals += 1,
            }
        }
        place
    }
}

fn spellings(argument: &Arg) -> impl Iterator<Item = String> {
    argument
        .get_long()
        .map(|long| format!("--{long}"))
        .into_iter()
        .chain(argument.get_short().map(|short| format!("-{short}")))
}

/// The flag that `word` ends with. Short flags can be joined, as in `-Rf`, and as in cobra's
/// `checkIfFlagCompletion` the last one takes the value. In `-nprod` no flag is at the end.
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

/// A switch takes a value too, but only after `=`.
fn needs_value(flag: &Arg) -> bool {
    flag.get_action().takes_values() && !flag.is_require_equals_set()
}

fn flag_names(command: &Command) -> Vec<String> {
    command
        .get_arguments()
        .filter(|argument| !argument.is_hide_set())
        .flat_map(|argument| spellings(argument).map(|it| described(&it, argument.get_help())))
        .collect()
}

fn described(word: &str, help: Option<&clap::builder::StyledStr>) -> String {
    help.map_or(word.to_owned(), |help| format!("{word}\t{help}"))
}

fn values(argument: &Arg, typed: &str, before: &[String]) -> Vec<String> {
    let parsed =
        Cli::command().no_binary_name(true).ignore_errors(true).try_get_matches_from(before);
    let flags = parsed
        .ok()
        .and_then(|matches| GlobalFlags::from_arg_matches(&matches).ok())
        .unwrap_or_default();
    let config = || kubeconfig::load(&flags.connection).unwrap_or_default();
    let names: BTreeSet<String> = match argument.get_id().as_str() {
        "context" | "workload_context" => config().contexts.into_iter().map(|it| it.name).collect(),
        "kubeconfig_cluster" => config().clusters.into_iter().map(|it| it.name).collect(),
        "user" => config().auth_infos.into_iter().map(|it| it.name).collect(),
        "capi_version" | "upgrade_capi" => Release::all_known().map(String::from).collect(),
        "target" => targets(flags, typed),
        "namespace" => clusters(GlobalFlags { all_namespaces: Some(true), ..flags })
            .into_iter()
            .map(|(it, _)| it)
            .collect(),
        _ => {
            let earlier = argument
                .get_value_delimiter()
                .and_then(|comma| typed.rfind(comma))
                .map_or("", |at| &typed[..=at]);
            argument
                .get_possible_values()
                .iter()
                .map(|value| format!("{earlier}{}", value.get_name()))
                .collect()
        }
    };
    // kubectl's shell scripts evaluate what they are given, so only plain names are offered.
    let is_plain = |name: &String| {
        for_terminal(name) == *name && !name.contains(|c: char| "`$\\\"';&|<>(){}*?! ".contains(c))
    };
    names.into_iter().filter(is_plain).collect()
}

fn targets(flags: GlobalFlags, typed: &str) -> BTreeSet<String> {
    let Some((start, _)) = typed.split_once('/') else {
        let prefixes = Sort::all()
            .filter(|sort| *sort != Sort::Cluster && !typed.is_empty())
            .map(|it| format!("{}/", it.prefix()));
        return clusters(flags).into_iter().map(|(_, name)| name).chain(prefixes).collect();
    };
    let names = match Sort::spelt(start) {
        Some(sort) => in_time(async move || list_names(&flags, sort).await),
        None => Vec::from_iter(
            clusters(GlobalFlags {
                namespace: Some(start.to_owned()),
                all_namespaces: None,
                ..flags
            })
            .into_iter()
            .map(|it| it.1),
        ),
    };
    names.into_iter().map(|name| format!("{start}/{name}")).collect()
}

/// The namespace and name of each Cluster in scope.
fn clusters(flags: GlobalFlags) -> Vec<(String, String)> {
    in_time(async move || list_clusters(&flags).await)
}

/// Nothing, where it fails or takes too long.
fn in_time<T: Send + 'static>(
    lookup: impl AsyncFnOnce() -> Result<Vec<T>> + Send + 'static,
) -> Vec<T> {
    let (sender, receiver) = std::sync::mpsc::channel();
    // The inner limit ends a credential plugin that is still running; the outer one covers a slow
    // file.
    std::thread::spawn(move || {
        sender
            .send(block_on(async { tokio::time::timeout(PATIENCE.mul_f32(0.9), lookup()).await? }))
    });
    receiver.recv_timeout(PATIENCE).ok().and_then(Result::ok).unwrap_or_default()
}

async fn list_names(flags: &GlobalFlags, sort: Sort) -> Result<Vec<String>> {
    let input = Input::open(flags)?;
    let (scope, mut directory) = (input.scope(&Subject::default()), Directory::default());
    match &input.origin {
        Origin::Files(dump) => directory.add(&dump.store),
        Origin::Server(target) => {
            let kind = match sort {
                Sort::Cluster | Sort::ControlPlane => kinds::CLUSTER,
                Sort::Deployment => kinds::MACHINE_DEPLOYMENT,
                Sort::Pool => kinds::MACHINE_POOL,
                Sort::Machine | Sort::Node => kinds::MACHINE,
            };
            let (mut store, namespace) =
                (Store::default(), scope.namespaces.iter().flatten().next().cloned());
            Session::connect(target, None, Prompts::Silenced)
                .await?
                .add_details(&mut store, [kind], &[namespace])
                .await;
            directory.add(&store);
        }
    }
    let own = directory
        .entries()
        .iter()
        .filter(|it| it.sort == sort && scope.has_namespace(&it.cluster.namespace));
    Ok(own.map(|entry| entry.name.clone()).collect())
}

async fn list_clusters(flags: &GlobalFlags) -> Result<Vec<(String, String)>> {
    let input = Input::open(flags)?;
    let scope = input.scope(&Subject::default());
    match &input.origin {
        Origin::Files(dump) => Ok(Fleet::new(&dump.store, &scope).names()),
        Origin::Server(target) => {
            let session = Session::connect(target, None, Prompts::Silenced).await?;
            session.cluster_names(scope.namespaces.and_then(|names| names.into_iter().next())).await
        }
    }
}
