//! From what the user named to the Cluster that is read, and the one thing in it that the report is
//! about.

use anyhow::{Result, anyhow, bail};
use clap::CommandFactory;

use super::args::{Cli, Subject};
use super::directory::Directory;
use super::input::{Input, Origin};
use super::names::NoSuchCluster;
use super::target::{Sort, Target};
use crate::analysis::Focus;
use crate::schema::kinds;
use crate::source::live::{Prompts, Session, Wants};
use crate::store::{GapCause, Scope, Store};

/// Runs `work` on the subject's Cluster. A name is tried as a Cluster's first, since that takes no
/// search.
pub async fn about<T>(
    input: &Input<'_>,
    subject: &Subject,
    mut scope: Scope,
    work: impl AsyncFn(Scope, Option<Focus>) -> Result<T>,
) -> Result<T> {
    let Some(target) = &subject.target else { return work(scope, None).await };
    if let Some(own) = &target.namespace {
        if let Some(named) = input.flags.named_namespace().filter(|named| named != own) {
            bail!("{own}/{} is in namespace {own}, but -n says {named}", target.name);
        }
        scope.namespaces = Some([own.clone()].into());
    }
    if target.may_be(Sort::Cluster) {
        match work(scope.clone(), None).await {
            Err(error) if error.is::<NoSuchCluster>() => {}
            outcome => return outcome,
        }
    }
    let (directory, unseen) = search(input, target, &scope).await?;
    let Some(entry) = directory.find(target, &scope)? else {
        let remark = unseen
            .or(command_meant(target))
            .map(|remark| format!(" ({remark})"))
            .unwrap_or_default();
        return Err(anyhow!("{}{remark}", directory.not_found(target, &scope)));
    };
    let (namespace, cluster) = (entry.cluster.namespace, entry.cluster.name);
    work(
        Scope { namespaces: Some([namespace].into()), cluster: Some(cluster), ..scope },
        entry.focus,
    )
    .await
}

/// All that is in scope, and if the name is not there, in the other namespaces too. With the gap,
/// if Machines could not be listed.
async fn search(
    input: &Input<'_>,
    target: &Target,
    scope: &Scope,
) -> Result<(Directory, Option<String>)> {
    let mut directory = Directory::default();
    input.earlier.iter().for_each(|store| directory.add(store));
    let server = match &input.origin {
        Origin::Files(dump) => {
            directory.add(&dump.store);
            return Ok((directory, None));
        }
        Origin::Server(server) => server,
    };
    let session =
        Session::connect(server, input.flags.connection.request_timeout, Prompts::Allowed).await?;
    let whole = Scope { namespaces: scope.namespaces.clone(), ..Scope::default() };
    let store = session.read(&whole, &Wants::default()).await?.store();
    directory.add(&store);
    if scope.namespaces.is_some() && directory.find(target, scope)?.is_none() {
        let mut everywhere = Store::default();
        let named =
            [kinds::CLUSTER, kinds::MACHINE_DEPLOYMENT, kinds::MACHINE_POOL, kinds::MACHINE];
        let wanted = named
            .into_iter()
            .filter(|kind| target.sort != Some(Sort::Cluster) || *kind == kinds::CLUSTER);
        session.add_details(&mut everywhere, wanted, &[None]).await;
        directory.add(&everywhere);
    }
    let namespace = scope.namespaces.iter().flatten().next().map_or("", String::as_str);
    let gap = store
        .gap_in_cluster(&kinds::MACHINE, namespace, "")
        .filter(|gap| gap.cause != GapCause::NotExported);
    Ok((directory, gap.map(|gap| gap.to_string())))
}

/// A command that is misspelt is taken for a name.
fn command_meant(target: &Target) -> Option<String> {
    let is_near = |command: &&clap::Command| {
        strsim::damerau_levenshtein(command.get_name(), &target.name) <= 2
    };
    let root = Cli::command();
    let command = root.get_subcommands().find(is_near).filter(|_| target.sort.is_none())?;
    Some(format!("or is the command {} meant?", command.get_name()))
}
