//! Resolves the name that the user gave to a Cluster, and to the part of it that the report is
//! about.

use std::fmt;

use anyhow::{Result, bail};
use clap::CommandFactory;

use super::input::{Input, ObjectSource};
use super::name_index::NameIndex;
use crate::analysis::Focus;
use crate::cli::args::Cli;
use crate::cli::target::{TargetKind, TargetName};
use crate::model::Fleet;
use crate::schema::kinds;
use crate::source::live::{Prompts, Session, Wants};
use crate::store::{Gap, GapCause, Scope, Store};

/// Runs `work` on the Cluster of `target`, or on the whole scope if there is no target.
///
/// A name is tried as that of a Cluster first, which takes no search. If `work` then fails with
/// [`NoSuchCluster`], the name is searched for and `work` runs again.
pub async fn with_target<T>(
    input: &Input<'_>,
    target: Option<&TargetName>,
    mut scope: Scope,
    work: impl AsyncFn(Scope, Option<Focus>) -> Result<T>,
) -> Result<T> {
    let Some(target) = target else { return work(scope, None).await };
    if let Some(namespace) = &target.namespace {
        if let Some(named) = input.flags.named_namespace()
            && named != namespace
        {
            bail!("{target} is in namespace {namespace}, but -n says {named}");
        }
        scope.namespaces = Some([namespace.clone()].into());
    }
    if target.may_be(TargetKind::Cluster) {
        match work(scope.clone(), None).await {
            Err(error) if error.is::<NoSuchCluster>() => {}
            outcome => return outcome,
        }
    }

    let (index, unread_machines) = index_names(input, target, &scope).await?;
    let Some(found) = index.find(target, &scope)? else {
        let mut message = index.describe_missing(target, &scope);
        if let Some(gap) = unread_machines {
            message += &format!(" ({gap})");
        } else if let Some(command) = misspelt_command(target) {
            message += &format!(" (or did you mean the command {command}?)");
        }
        bail!(message);
    };
    scope.namespaces = Some([found.cluster.namespace.clone()].into());
    scope.cluster = Some(found.cluster.name.clone());
    work(scope, found.focus.clone()).await
}

/// The scope names a Cluster that does not exist, so the name may be that of something else.
#[derive(Debug)]
pub struct NoSuchCluster;

impl fmt::Display for NoSuchCluster {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the Cluster does not exist")
    }
}

impl std::error::Error for NoSuchCluster {}

/// Passes if the scope names no Cluster. A Cluster that the selector leaves out still exists.
pub fn check_cluster_exists(store: &Store, scope: &Scope) -> Result<(), NoSuchCluster> {
    if scope.cluster.is_none() {
        return Ok(());
    }
    let without_selector = Scope { selector: None, ..scope.clone() };
    if Fleet::new(store, &without_selector).ids().next().is_none() {
        return Err(NoSuchCluster);
    }
    Ok(())
}

/// Collects the names in the namespaces of the scope. If the target is not among them, it adds
/// those of the other namespaces, so that the error can point there. It also returns why Machines
/// could not be listed, if they could not.
async fn index_names(
    input: &Input<'_>,
    target: &TargetName,
    scope: &Scope,
) -> Result<(NameIndex, Option<Gap>)> {
    let mut index = NameIndex::default();
    if let Some(earlier) = input.earlier {
        index.add(earlier);
    }
    let server = match &input.source {
        ObjectSource::Files(dump) => {
            index.add(&dump.store);
            return Ok((index, None));
        }
        ObjectSource::Server(server) => server,
    };

    let request_timeout = input.flags.connection.request_timeout;
    let session = Session::connect(server, request_timeout, Prompts::Allowed).await?;
    let all_clusters = Scope { namespaces: scope.namespaces.clone(), ..Scope::default() };
    let store = session.read(&all_clusters, &Wants::default()).await?.store();
    index.add(&store);

    if scope.namespaces.is_some() && index.find(target, scope)?.is_none() {
        let mut named_kinds = vec![kinds::CLUSTER];
        if target.kind != Some(TargetKind::Cluster) {
            named_kinds.extend([kinds::MACHINE_DEPLOYMENT, kinds::MACHINE_POOL, kinds::MACHINE]);
        }
        let mut all_namespaces = Store::default();
        session.add_details(&mut all_namespaces, named_kinds, &[None]).await;
        index.add(&all_namespaces);
    }

    let namespace = scope.namespaces.iter().flatten().next().map_or("", String::as_str);
    match store.gap_in_cluster(&kinds::MACHINE, namespace, "") {
        Some(gap) if gap.cause != GapCause::NotExported => Ok((index, Some(gap))),
        _ => Ok((index, None)),
    }
}

/// A name needs no command before it, so a misspelt command arrives here as a bare name.
fn misspelt_command(target: &TargetName) -> Option<String> {
    if target.kind.is_some() {
        return None;
    }
    for command in Cli::command().get_subcommands() {
        if strsim::damerau_levenshtein(command.get_name(), &target.name) <= 2 {
            return Some(command.get_name().to_owned());
        }
    }
    None
}
