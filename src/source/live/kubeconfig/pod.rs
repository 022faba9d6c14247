//! What Kubernetes tells a process that runs in a Pod.

use std::path::Path;

use kube::config::{AuthInfo, Cluster};

const TOKEN: &str = "/var/run/secrets/kubernetes.io/serviceaccount/token";
const AUTHORITY: &str = "/var/run/secrets/kubernetes.io/serviceaccount/ca.crt";
const NAMESPACE: &str = "/var/run/secrets/kubernetes.io/serviceaccount/namespace";

pub struct PodEnvironment {
    server: String,
}

impl PodEnvironment {
    pub fn around_us() -> Option<Self> {
        let (host, port) =
            (variable("KUBERNETES_SERVICE_HOST")?, variable("KUBERNETES_SERVICE_PORT")?);
        let host = if host.contains(':') { format!("[{host}]") } else { host };
        Path::new(TOKEN).exists().then(|| Self { server: format!("https://{host}:{port}") })
    }

    pub fn cluster(&self) -> Cluster {
        let (server, certificate_authority) =
            (Some(self.server.clone()), Some(AUTHORITY.to_owned()));
        Cluster { server, certificate_authority, ..Cluster::default() }
    }

    pub fn user(&self) -> AuthInfo {
        AuthInfo { token_file: Some(TOKEN.to_owned()), ..AuthInfo::default() }
    }

    /// kubectl takes it wherever the context names none, whichever server it talks to.
    pub fn namespace(&self) -> Option<String> {
        let written = || Some(std::fs::read_to_string(NAMESPACE).ok()?.trim().to_owned());
        variable("POD_NAMESPACE").or_else(written).filter(|name| !name.is_empty())
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
