//! Where to connect and as whom, decided as kubectl decides it.
//!
//! kube's `Config::infer` cannot stand in. It fails on a missing file in `KUBECONFIG`, lets `current-context: ""` hide a
//! later file's, demands a context, makes an unknown user anonymous and ignores `POD_NAMESPACE`. Worst, it falls back to
//! the Pod's own cluster on any error in a kubeconfig.

mod file;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use kube::config::{AuthInfo, Cluster, Kubeconfig};

use super::flags::Flags;

const SERVICE_ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

pub struct Target {
    pub cluster: Cluster,
    pub user: AuthInfo,
    pub namespace: String,
}

/// The merged kubeconfig. The first file to define a name wins it.
pub fn load(flags: &Flags) -> Result<Kubeconfig> {
    let listed = env::var_os("KUBECONFIG").filter(|list| !list.is_empty());
    let candidates: Vec<PathBuf> = match (&flags.kubeconfig, listed) {
        (Some(file), _) => return read(file),
        (None, Some(list)) => env::split_paths(&list).collect(),
        (None, None) => env::home_dir().map(|home| home.join(".kube/config")).into_iter().collect(),
    };
    let mut present = candidates.iter().filter(|file| file.exists());
    present.try_fold(Kubeconfig::default(), |merged, file| Ok(merged.merge(read(file)?)?))
}

fn read(path: &Path) -> Result<Kubeconfig> {
    file::read(path).with_context(|| format!("cannot read the kubeconfig {}", path.display()))
}

pub fn target(flags: &Flags) -> Result<Target> {
    let config = load(flags)?;
    let is_empty = config.clusters.is_empty() && config.contexts.is_empty() && config.current_context.is_none();
    let names_entries = flags.context.is_some() || flags.cluster.is_some() || flags.user.is_some();
    let mut target = match is_empty && !names_entries && flags.server.is_none() {
        true => in_cluster()
            .filter(|_| flags.kubeconfig.is_none())
            .context("no kubeconfig: set KUBECONFIG or pass --kubeconfig, or read exported objects with --from")?,
        false => select(&config, flags)?,
    };
    flags.override_cluster(&mut target.cluster);
    flags.override_user(&mut target.user)?;
    if target.cluster.server.as_deref().is_none_or(str::is_empty) {
        bail!(
            "the kubeconfig names no server: it has no current context, or its cluster has no address; pass --context"
        );
    }
    Ok(target)
}

fn select(config: &Kubeconfig, flags: &Flags) -> Result<Target> {
    fn pick<'a, T: Clone + Default + 'a>(
        what: &str,
        wanted: Option<&String>,
        mut entries: impl Iterator<Item = (&'a String, &'a Option<T>)>,
    ) -> Result<T> {
        let Some(wanted) = wanted.filter(|name| !name.is_empty()) else { return Ok(T::default()) };
        let found = entries
            .find(|(name, _)| *name == wanted)
            .with_context(|| format!("the kubeconfig has no {what} \"{wanted}\""))?;
        Ok(found.1.clone().unwrap_or_default())
    }
    let contexts = config.contexts.iter().map(|it| (&it.name, &it.context));
    let context = pick("context", flags.context.as_ref().or(config.current_context.as_ref()), contexts)?;
    let clusters = config.clusters.iter().map(|it| (&it.name, &it.cluster));
    let users = config.auth_infos.iter().map(|it| (&it.name, &it.auth_info));
    let brings_credentials = flags.token.is_some() || flags.client_certificate.is_some();
    let user = pick("user", flags.user.as_ref().or(context.user.as_ref()), users);
    Ok(Target {
        cluster: pick("cluster", flags.cluster.as_ref().or(Some(&context.cluster)), clusters)?,
        user: if brings_credentials && flags.user.is_none() { user.unwrap_or_default() } else { user? },
        namespace: context.namespace.filter(|name| !name.is_empty()).unwrap_or_else(|| "default".to_owned()),
    })
}

fn in_cluster() -> Option<Target> {
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    let (host, port) = (variable("KUBERNETES_SERVICE_HOST")?, variable("KUBERNETES_SERVICE_PORT")?);
    let file = |name| format!("{SERVICE_ACCOUNT}/{name}");
    let server = if host.contains(':') { format!("https://[{host}]:{port}") } else { format!("https://{host}:{port}") };
    let own_namespace = || std::fs::read_to_string(file("namespace")).ok().map(|name| name.trim().to_owned());
    Path::new(&file("token")).exists().then(|| Target {
        cluster: Cluster { server: Some(server), certificate_authority: Some(file("ca.crt")), ..Cluster::default() },
        user: AuthInfo { token_file: Some(file("token")), ..AuthInfo::default() },
        namespace: variable("POD_NAMESPACE").or_else(own_namespace).unwrap_or_else(|| "default".to_owned()),
    })
}

fn text(path: &Path) -> Option<String> {
    Some(path.to_string_lossy().into_owned())
}

impl Flags {
    fn override_cluster(&self, cluster: &mut Cluster) {
        if self.server.is_some() {
            (cluster.server, cluster.tls_server_name) = (self.server.clone(), None);
        }
        if self.certificate_authority.is_some() || self.insecure_skip_tls_verify == Some(true) {
            cluster.certificate_authority = self.certificate_authority.as_deref().and_then(text);
            (cluster.certificate_authority_data, cluster.insecure_skip_tls_verify) = (None, None);
        }
        cluster.insecure_skip_tls_verify = self.insecure_skip_tls_verify.or(cluster.insecure_skip_tls_verify);
        cluster.tls_server_name = self.tls_server_name.clone().or(cluster.tls_server_name.take());
        cluster.disable_compression = self.disable_compression.then_some(true).or(cluster.disable_compression);
    }

    fn override_user(&self, user: &mut AuthInfo) -> Result<()> {
        if let Some(token) = self.token.as_ref().filter(|token| !token.is_empty()) {
            (user.token, user.token_file, user.auth_provider) = (Some(token.as_str().into()), None, None);
        }
        if let Some(certificate) = &self.client_certificate {
            (user.client_certificate, user.client_certificate_data) = (text(certificate), None);
        }
        if let Some(key) = &self.client_key {
            (user.client_key, user.client_key_data) = (text(key), None);
        }
        user.impersonate = self.impersonate.clone().or(user.impersonate.take()).filter(|name| !name.is_empty());
        user.impersonate_uid = self.as_uid.clone().or(user.impersonate_uid.take());
        if !self.as_group.is_empty() {
            user.impersonate_groups = Some(self.as_group.clone());
        }
        if user.impersonate.is_none() && (!self.as_group.is_empty() || self.as_uid.is_some()) {
            bail!("--as-group and --as-uid need a user to impersonate: pass --as");
        }
        Ok(())
    }
}
