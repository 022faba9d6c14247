//! What the flags change in the kubeconfig's entries.

use anyhow::{Result, bail};
use kube::config::{AuthInfo, Cluster};

use crate::source::live::flags::{ConnectionFlags, non_empty};

pub fn cluster(flags: &ConnectionFlags, cluster: &mut Cluster) {
    if let Some(server) = non_empty(&flags.server) {
        (cluster.server, cluster.tls_server_name) = (Some(server), None);
    }
    let authority = non_empty(&flags.certificate_authority);
    if authority.is_some() || flags.insecure_skip_tls_verify == Some(true) {
        cluster.certificate_authority = authority;
        (cluster.certificate_authority_data, cluster.insecure_skip_tls_verify) = (None, None);
    }
    cluster.insecure_skip_tls_verify =
        flags.insecure_skip_tls_verify.or(cluster.insecure_skip_tls_verify);
    cluster.tls_server_name = non_empty(&flags.tls_server_name).or(cluster.tls_server_name.take());
    cluster.disable_compression = flags.disable_compression.or(cluster.disable_compression);
}

pub fn credentials(flags: &ConnectionFlags, user: &mut AuthInfo) {
    if let Some(token) = non_empty(&flags.token) {
        (user.token, user.token_file, user.auth_provider) = (Some(token.into()), None, None);
        user.username = None;
    }
    if let Some(username) = non_empty(&flags.username) {
        (user.username, user.auth_provider) = (Some(username), None);
    }
    user.password = non_empty(&flags.password).map(Into::into).or(user.password.take());
    if let Some(certificate) = non_empty(&flags.client_certificate) {
        (user.client_certificate, user.client_certificate_data) = (Some(certificate), None);
    }
    if let Some(key) = non_empty(&flags.client_key) {
        (user.client_key, user.client_key_data) = (Some(key), None);
    }
}

pub fn impersonation(flags: &ConnectionFlags, user: &mut AuthInfo) -> Result<()> {
    user.impersonate = non_empty(&flags.impersonate).or(user.impersonate.take());
    user.impersonate_uid = non_empty(&flags.as_uid).or(user.impersonate_uid.take());
    if !flags.as_group.is_empty() {
        user.impersonate_groups = Some(flags.as_group.clone());
    }
    for (key, value) in &flags.as_user_extra {
        user.impersonate_user_extra
            .get_or_insert_default()
            .entry(key.clone())
            .or_default()
            .push(value.clone());
    }
    let has_details = !flags.as_group.is_empty()
        || non_empty(&flags.as_uid).is_some()
        || !flags.as_user_extra.is_empty();
    if has_details && user.impersonate.is_none() {
        bail!("--as-group, --as-uid and --as-user-extra need a user to impersonate: pass --as");
    }
    Ok(())
}
