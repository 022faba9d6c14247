//! `--workload-context` and `--workload-from`: the only ways in which a workload cluster is read.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Error, Result, bail};
use futures_util::future::{join_all, try_join_all};

use super::fleet::LoadedFleet;
use crate::cli::args::GlobalFlags;
use crate::model::{Cluster, Workload};
use crate::schema::kinds::ReadWhen;
use crate::source::documents::{self, DocumentContent};
use crate::source::files::{self, Folders};
use crate::source::live::flags::ConnectionFlags;
use crate::source::live::{Prompts, Session, WorkloadList, kubeconfig};

/// Gives the rules the workload cluster of the one Cluster in scope, if a flag names it.
pub async fn add_workload_cluster(loaded: &mut LoadedFleet, flags: &GlobalFlags) -> Result<()> {
    if !flags.names_workload_cluster() {
        return Ok(());
    }
    let fleet = loaded.fleet();
    let ids = Vec::from_iter(fleet.ids());
    let id = match ids[..] {
        [only] => only,
        [] => bail!("a workload cluster belongs to one Cluster, but none was found"),
        _ => bail!(
            "a workload cluster belongs to one Cluster, but {} Clusters were found; give its name",
            ids.len()
        ),
    };
    let cluster = fleet.cluster(id);
    let workload = match &flags.workload_context {
        Some(context) => from_server(context, &flags.connection, &cluster)
            .await
            .with_context(|| format!("--workload-context {context}"))?,
        None => from_files(&flags.workload_from, &cluster).context("--workload-from")?,
    };

    let namespaces = vec![id.namespace.clone()];
    loaded.read_follow_ups(ReadWhen::DrainIsChecked, namespaces).await;
    loaded.options.workload = Some(Arc::new(workload));
    // The analysis was made without the workload cluster.
    loaded.analysis = None;
    Ok(())
}

fn from_files(paths: &[PathBuf], cluster: &Cluster) -> Result<Workload> {
    let texts = files::read(paths, Folders::Recursive)?;
    let mut objects = Vec::new();
    for document in documents::parse(&texts)?.documents {
        match &document.content {
            DocumentContent::Object(object) => objects.push(object.clone()),
            DocumentContent::Nameless(nameless) => bail!("{}: {}", document.file(), nameless.fault),
            DocumentContent::Encrypted => bail!("{}: {}", document.file(), documents::ENCRYPTED),
            DocumentContent::Snapshot(_) => {
                bail!(
                    "{} is a snapshot, which holds nothing of a workload cluster",
                    document.file()
                )
            }
        }
    }
    let mut workload = Workload::default();
    workload.add(&objects).map_err(Error::msg)?;
    check_belongs_to(&workload, cluster)?;
    Ok(workload)
}

async fn from_server(
    context: &str,
    management: &ConnectionFlags,
    cluster: &Cluster<'_>,
) -> Result<Workload> {
    // The flags that name a server or a user are for the management cluster, and must not be sent
    // to this one.
    let flags = ConnectionFlags {
        kubeconfig: management.kubeconfig.clone(),
        context: Some(context.to_owned()),
        verbosity: management.verbosity,
        ..ConnectionFlags::default()
    };
    let server = kubeconfig::target(&flags)?;
    let session = Session::connect(&server, management.request_timeout, Prompts::Allowed).await?;

    let mut workload = Workload::default();
    read_required(&session, [WorkloadList::Nodes], &mut workload).await?;
    check_belongs_to(&workload, cluster)?;
    read_required(&session, [WorkloadList::DisruptionBudgets], &mut workload).await?;

    let mut pod_lists = BTreeSet::new();
    for budget in workload.budgets_that_could_refuse() {
        if let Some(selector) = &budget.spec.selector {
            let namespace = budget.namespace.clone();
            pod_lists.insert(WorkloadList::Pods { namespace, selector: selector.to_string() });
        }
    }
    read_required(&session, pod_lists, &mut workload).await?;

    // Namespaces and DaemonSets only show which Pods a drain skips. The rules can do without them,
    // so a list that fails is left out.
    let mut optional_lists = BTreeSet::new();
    for pod in workload.pods.values().flatten() {
        optional_lists.insert(WorkloadList::Namespaces);
        if pod.daemon_set().is_some() {
            optional_lists.insert(WorkloadList::DaemonSets { namespace: pod.namespace.clone() });
        }
    }
    let requests = optional_lists.into_iter().map(|list| session.list_workload(list));
    let mut objects = Vec::new();
    for answer in join_all(requests).await {
        objects.extend(answer.unwrap_or_default());
    }
    workload.add(&objects).map_err(Error::msg)?;
    Ok(workload)
}

async fn read_required(
    session: &Session,
    lists: impl IntoIterator<Item = WorkloadList>,
    workload: &mut Workload,
) -> Result<()> {
    let answers = try_join_all(lists.into_iter().map(|list| session.list_workload(list))).await?;
    workload.add(&answers.concat()).map_err(Error::msg)
}

/// No PodDisruptionBudget of another cluster covers a Pod on these Machines, so the report would
/// wrongly say that nothing blocks a drain.
fn check_belongs_to(workload: &Workload, cluster: &Cluster) -> Result<()> {
    if workload.belongs_to(cluster) {
        return Ok(());
    }
    let title = format!("{}/{}", cluster.namespace, cluster.name);
    if workload.node_count() == 0 {
        bail!("it has no Nodes, so nothing shows that it belongs to Cluster {title}");
    }
    bail!("none of its Nodes belongs to Cluster {title}; is this the wrong cluster?")
}
