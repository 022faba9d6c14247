//! The values to offer for a flag or a name. They come from the flag's definition, from the
//! kubeconfig, from the files of `--from`, or from the server.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use clap::{Arg, CommandFactory, FromArgMatches};

use crate::cli::args::{Cli, GlobalFlags};
use crate::cli::read::{Input, NameIndex, ObjectSource};
use crate::cli::runtime;
use crate::cli::target::TargetKind;
use crate::model::Fleet;
use crate::render::for_terminal;
use crate::schema::kinds;
use crate::schema::release::Release;
use crate::source::live::{Prompts, Session, kubeconfig};
use crate::store::{Scope, Store};

/// This limit leaves the process time to start and to end within two seconds. A lookup that takes
/// longer, or that fails, offers nothing.
const LOOKUP_LIMIT: Duration = Duration::from_millis(1_800);

const SPECIAL_IN_SHELLS: &str = "`$\\\"';&|<>(){}*?! ";

/// `before` are the earlier words of the command line, whose flags say where to look.
pub fn of(argument: &Arg, typed: &str, before: &[String]) -> Vec<String> {
    let flags = flags_in(before).unwrap_or_default();
    let values = match argument.get_id().as_str() {
        "context" | "workload_context" => {
            let config = kubeconfig::load(&flags.connection).unwrap_or_default();
            config.contexts.into_iter().map(|context| context.name).collect()
        }
        "kubeconfig_cluster" => {
            let config = kubeconfig::load(&flags.connection).unwrap_or_default();
            config.clusters.into_iter().map(|cluster| cluster.name).collect()
        }
        "user" => {
            let config = kubeconfig::load(&flags.connection).unwrap_or_default();
            config.auth_infos.into_iter().map(|user| user.name).collect()
        }
        "capi_version" | "upgrade_capi" => Release::all_known().map(String::from).collect(),
        "target" => target_names(flags, typed),
        "namespace" => namespaces_with_clusters(flags),
        _ => defined_values(argument, typed),
    };
    let sorted = BTreeSet::from_iter(values);
    sorted.into_iter().filter(|value| is_safe_in_shell(value)).collect()
}

/// The command line is unfinished, so its errors are ignored.
fn flags_in(words: &[String]) -> Option<GlobalFlags> {
    let lenient = Cli::command().no_binary_name(true).ignore_errors(true);
    GlobalFlags::from_arg_matches(&lenient.try_get_matches_from(words).ok()?).ok()
}

/// kubectl's shell scripts evaluate the candidates that they are given.
fn is_safe_in_shell(value: &str) -> bool {
    for_terminal(value) == value && !value.contains(|letter| SPECIAL_IN_SHELLS.contains(letter))
}

/// In a list such as `skew,blo`, each candidate repeats the items that are complete.
fn defined_values(argument: &Arg, typed: &str) -> Vec<String> {
    let mut complete_items = "";
    if let Some(delimiter) = argument.get_value_delimiter()
        && let Some(position) = typed.rfind(delimiter)
    {
        complete_items = &typed[..=position];
    }
    let mut values = Vec::new();
    for value in argument.get_possible_values() {
        values.push(format!("{complete_items}{}", value.get_name()));
    }
    values
}

fn namespaces_with_clusters(flags: GlobalFlags) -> Vec<String> {
    let clusters = clusters_in_scope(GlobalFlags { all_namespaces: Some(true), ..flags });
    clusters.into_iter().map(|(namespace, _)| namespace).collect()
}

fn target_names(flags: GlobalFlags, typed: &str) -> Vec<String> {
    let Some((prefix, _)) = typed.split_once('/') else {
        let mut names = cluster_names(flags);
        for kind in TargetKind::ALL {
            if kind != TargetKind::Cluster && !typed.is_empty() {
                names.push(format!("{}/", kind.prefix()));
            }
        }
        return names;
    };
    let names = if let Some(kind) = TargetKind::parse(prefix) {
        runtime::block_on_at_most(LOOKUP_LIMIT, async move || list_names(&flags, kind).await)
            .unwrap_or_default()
    } else {
        let namespace = Some(prefix.to_owned());
        cluster_names(GlobalFlags { namespace, all_namespaces: None, ..flags })
    };
    names.into_iter().map(|name| format!("{prefix}/{name}")).collect()
}

fn cluster_names(flags: GlobalFlags) -> Vec<String> {
    clusters_in_scope(flags).into_iter().map(|(_, name)| name).collect()
}

/// Returns the namespace and the name of each Cluster.
fn clusters_in_scope(flags: GlobalFlags) -> Vec<(String, String)> {
    runtime::block_on_at_most(LOOKUP_LIMIT, async move || list_clusters(&flags).await)
        .unwrap_or_default()
}

async fn list_clusters(flags: &GlobalFlags) -> Result<Vec<(String, String)>> {
    let input = Input::open(flags)?;
    let scope = input.scope(None);
    match &input.source {
        ObjectSource::Files(dump) => Ok(Fleet::new(&dump.store, &scope).names()),
        ObjectSource::Server(server) => {
            let session = Session::connect(server, None, Prompts::Silenced).await?;
            session.cluster_names(only_namespace(&scope)).await
        }
    }
}

async fn list_names(flags: &GlobalFlags, kind: TargetKind) -> Result<Vec<String>> {
    let input = Input::open(flags)?;
    let scope = input.scope(None);
    let mut index = NameIndex::default();
    match &input.source {
        ObjectSource::Files(dump) => index.add(&dump.store),
        ObjectSource::Server(server) => {
            // A Cluster names its control plane, and a Machine names its Node.
            let kind_to_list = match kind {
                TargetKind::Cluster | TargetKind::ControlPlane => kinds::CLUSTER,
                TargetKind::MachineDeployment => kinds::MACHINE_DEPLOYMENT,
                TargetKind::MachinePool => kinds::MACHINE_POOL,
                TargetKind::Machine | TargetKind::Node => kinds::MACHINE,
            };
            let session = Session::connect(server, None, Prompts::Silenced).await?;
            let mut store = Store::default();
            session.add_details(&mut store, [kind_to_list], &[only_namespace(&scope)]).await;
            index.add(&store);
        }
    }
    Ok(index.names_of(kind, &scope))
}

/// Flags select either one namespace or all, and None stands for all.
fn only_namespace(scope: &Scope) -> Option<String> {
    scope.namespaces.as_ref()?.first().cloned()
}
