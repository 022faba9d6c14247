//! `--workload-context` and `--workload-from`: the only ways in which a workload cluster is read.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Error, Result, bail};
use futures_util::future::{join_all, try_join_all};

use super::args::{Command, GlobalFlags};
use super::input::Reading;
use super::leads;
use crate::model::{Cluster, Workload};
use crate::schema::kinds::ReadWhen;
use crate::source::documents::{self, Content};
use crate::source::files::{self, Folders};
use crate::source::live::flags::Flags;
use crate::source::live::{Prompts, Session, WorkloadList, kubeconfig};
use crate::words;

/// A workload cluster is read once, and is never saved.
pub fn refuse_where_unused(command: Option<&Command>, flags: &GlobalFlags) -> Result<()> {
    let unused_by = match command {
        Some(Command::Snapshot(_)) => "snapshot",
        Some(Command::History(_)) => "history",
        Some(Command::Rollout(rollout)) if rollout.wait => "--wait",
        Some(Command::Rollout(rollout)) if rollout.watch => "--watch",
        _ => return Ok(()),
    };
    if is_named(flags) {
        bail!(
            "{unused_by} reads no workload cluster, so --workload-context and --workload-from do \
             not apply"
        );
    }
    Ok(())
}

fn is_named(flags: &GlobalFlags) -> bool {
    flags.workload_context.is_some() || !flags.workload_from.is_empty()
}

/// Gives the rules the workload cluster of the one Cluster in scope, if a flag names it.
pub async fn add_to(reading: &mut Reading, flags: &GlobalFlags) -> Result<()> {
    if !is_named(flags) {
        return Ok(());
    }
    let fleet = reading.fleet();
    let [id] = Vec::from_iter(fleet.ids())[..] else {
        let clusters = words::count(fleet.ids().count(), "Cluster");
        bail!("a workload cluster is that of one Cluster, and the scope has {clusters}; name it");
    };
    let cluster = fleet.cluster(id);
    let workload = match &flags.workload_context {
        Some(context) => from_server(context, &flags.connection, &cluster)
            .await
            .with_context(|| format!("--workload-context {context}"))?,
        None => from_files(&flags.workload_from, &cluster).context("--workload-from")?,
    };

    let clusters = vec![id.clone()];
    leads::read_for(reading, ReadWhen::DrainIsChecked, clusters).await;
    reading.options.workload = Some(Arc::new(workload));
    reading.analysis = None;
    Ok(())
}

fn from_files(paths: &[PathBuf], cluster: &Cluster) -> Result<Workload> {
    let texts = files::read(paths, Folders::Recursive)?;
    let mut objects = Vec::new();
    for document in documents::parse(&texts)?.documents {
        match &document.content {
            Content::Object(object) => objects.push(object.clone()),
            Content::Nameless(nameless) => bail!("{}: {}", document.file(), nameless.fault),
            Content::Encrypted => bail!("{}: {}", document.file(), documents::ENCRYPTED),
            Content::Snapshot(_) => {
                bail!("{} is a snapshot, which holds no Nodes, budgets or Pods", document.file())
            }
        }
    }
    let mut workload = Workload::default();
    workload.add(&objects).map_err(Error::msg)?;
    refuse_another_cluster(&workload, cluster)?;
    Ok(workload)
}

async fn from_server(context: &str, given: &Flags, cluster: &Cluster<'_>) -> Result<Workload> {
    // The flags that name a server or a user are the management cluster's, and must not go here.
    let flags = Flags {
        kubeconfig: given.kubeconfig.clone(),
        context: Some(context.to_owned()),
        verbosity: given.verbosity,
        ..Flags::default()
    };
    let target = kubeconfig::target(&flags)?;
    let session = Session::connect(&target, given.request_timeout, Prompts::Allowed).await?;

    let mut workload = Workload::default();
    read(&session, [WorkloadList::Nodes], &mut workload).await?;
    refuse_another_cluster(&workload, cluster)?;
    read(&session, [WorkloadList::DisruptionBudgets], &mut workload).await?;

    let mut pods = BTreeSet::new();
    for budget in workload.budgets_that_could_refuse() {
        if let Some(selector) = &budget.spec.selector {
            let namespace = budget.namespace.clone();
            pods.insert(WorkloadList::Pods { namespace, selector: selector.to_string() });
        }
    }
    read(&session, pods, &mut workload).await?;

    // These only tell which Pods a drain leaves alone, and the rules do without them.
    let mut details = BTreeSet::new();
    for pod in workload.pods.values().flatten() {
        details.insert(WorkloadList::Namespaces);
        if pod.daemon_set().is_some() {
            details.insert(WorkloadList::DaemonSets { namespace: pod.namespace.clone() });
        }
    }
    let answers = join_all(details.into_iter().map(|list| session.list_workload(list))).await;
    workload.add(&Vec::from_iter(answers.into_iter().flatten().flatten())).map_err(Error::msg)?;
    Ok(workload)
}

async fn read(
    session: &Session,
    lists: impl IntoIterator<Item = WorkloadList>,
    workload: &mut Workload,
) -> Result<()> {
    let answers = try_join_all(lists.into_iter().map(|list| session.list_workload(list))).await?;
    workload.add(&answers.concat()).map_err(Error::msg)
}

/// No budget of another cluster could ever match, so a clean answer would be false.
fn refuse_another_cluster(workload: &Workload, cluster: &Cluster) -> Result<()> {
    if workload.is_of(cluster) {
        return Ok(());
    }
    let title = format!("{}/{}", cluster.namespace, cluster.name);
    match workload.node_count() {
        0 => bail!("it has no Nodes, so nothing shows that it is of Cluster {title}"),
        _ => bail!("none of its Nodes is of Cluster {title}; is this another cluster?"),
    }
}
