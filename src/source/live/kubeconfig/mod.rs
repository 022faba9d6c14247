//! Where to connect and as whom, decided as kubectl decides it.
//!
//! kube's `Config::infer` cannot stand in. It fails on a missing file in `KUBECONFIG`, lets
//! `current-context: ""` hide a later file's, demands a context, makes an unknown user anonymous
//! and ignores `POD_NAMESPACE`. Worst, it falls back to the Pod's own cluster on any error in a
//! kubeconfig.

mod file;
mod overrides;
mod pod;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use kube::config::{AuthInfo, Cluster, Context, Kubeconfig};

use super::flags::{ConnectionFlags, non_empty};
use pod::PodEnvironment;

#[derive(Default)]
pub struct ServerTarget {
    pub cluster: Cluster,
    pub user: AuthInfo,
    pub namespace: String,
    pub prints_requests: bool,
    pub fails_on_warnings: bool,
}

/// The merged kubeconfig. The first file to define a name wins it.
pub fn load(flags: &ConnectionFlags) -> Result<Kubeconfig> {
    let named = flags.kubeconfig.as_ref().filter(|file| !file.is_empty());
    let listed = env::var_os("KUBECONFIG").filter(|list| !list.is_empty());
    let candidates: Vec<PathBuf> = match (named, listed) {
        (Some(file), _) => return read(file.as_ref()),
        (None, Some(list)) => env::split_paths(&list).collect(),
        (None, None) => env::home_dir().map(|home| home.join(".kube/config")).into_iter().collect(),
    };
    let mut merged = Kubeconfig::default();
    for file in &candidates {
        if file.exists() {
            merged = merged.merge(read(file)?)?;
        }
    }
    Ok(merged)
}

fn read(path: &Path) -> Result<Kubeconfig> {
    file::read(path).with_context(|| format!("cannot read the kubeconfig {}", path.display()))
}

pub fn target(flags: &ConnectionFlags) -> Result<ServerTarget> {
    let config = load(flags)?;
    let contexts = config.contexts.iter().map(|it| (&it.name, &it.context));
    let context =
        pick("context", non_empty(&flags.context).or(config.current_context.clone()), contexts)?;
    let pod = PodEnvironment::around_us();
    let (mut cluster, mut user) = match &pod {
        // Where the kubeconfig has a cluster, a slip must not lead to the Pod's own.
        Some(pod) if config.clusters.is_empty() && !names_a_cluster(flags, &context) => {
            (pod.cluster(), pod.user())
        }
        _ => entries(&config, &context, flags)?,
    };
    overrides::cluster(flags, &mut cluster);
    overrides::credentials(flags, &mut user);
    overrides::impersonation(flags, &mut user)?;
    if cluster.server.is_none() && config.clusters.is_empty() {
        bail!(
            "no kubeconfig: set KUBECONFIG or pass --kubeconfig, or read exported objects with \
             --from"
        );
    }
    if cluster.server.is_none() {
        bail!(
            "the kubeconfig names no server: it has no current context, or its cluster has no \
             address; pass --context"
        );
    }
    let namespace =
        context.namespace.or_else(|| pod?.namespace()).unwrap_or_else(|| "default".to_owned());
    let prints_requests = flags.verbosity > Some(0);
    let fails_on_warnings = flags.warnings_as_errors == Some(true);
    Ok(ServerTarget { cluster, user, namespace, prints_requests, fails_on_warnings })
}

fn names_a_cluster(flags: &ConnectionFlags, context: &Context) -> bool {
    !context.cluster.is_empty()
        || [&flags.server, &flags.cluster, &flags.user]
            .into_iter()
            .any(|it| non_empty(it).is_some())
}

fn entries(
    config: &Kubeconfig,
    context: &Context,
    flags: &ConnectionFlags,
) -> Result<(Cluster, AuthInfo)> {
    let clusters = config.clusters.iter().map(|it| (&it.name, &it.cluster));
    let cluster =
        pick("cluster", non_empty(&flags.cluster).or(Some(context.cluster.clone())), clusters)?;
    let users = config.auth_infos.iter().map(|it| (&it.name, &it.auth_info));
    let user = pick("user", non_empty(&flags.user).or(context.user.clone()), users);
    let brings_credentials = [&flags.token, &flags.client_certificate, &flags.username]
        .into_iter()
        .any(|it| non_empty(it).is_some());
    if brings_credentials && non_empty(&flags.user).is_none() {
        return Ok((cluster, user.unwrap_or_default()));
    }
    Ok((cluster, user?))
}

/// The entry of that name, or an empty one where none is named.
fn pick<'a, T: Clone + Default + 'a>(
    what: &str,
    wanted: Option<String>,
    mut entries: impl Iterator<Item = (&'a String, &'a Option<T>)>,
) -> Result<T> {
    let Some(wanted) = wanted.filter(|name| !name.is_empty()) else { return Ok(T::default()) };
    let found = entries.find(|(name, _)| **name == wanted);
    let (_, entry) = found.with_context(|| format!("the kubeconfig has no {what} \"{wanted}\""))?;
    Ok(entry.clone().unwrap_or_default())
}
