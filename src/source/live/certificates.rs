//! The certificates in a kubeconfig, and which field is at fault where one cannot be used.

use anyhow::{Context, Result, anyhow, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use kube::client::RustlsTlsError;
use kube::config::{AuthInfo, Cluster, KubeconfigError};

pub const SUPPORTED_KEYS: &str =
    "only RSA of 2048 to 4096 bits, ECDSA P-256 or P-384, and Ed25519 are supported, not P-521";

/// The certificates to trust in place of the system's, in DER.
pub fn authorities(cluster: &Cluster) -> Result<Option<Vec<Vec<u8>>>> {
    let field = authority_field(cluster);
    let bundle = match (&cluster.certificate_authority_data, &cluster.certificate_authority) {
        (None, None) => return Ok(None),
        // client-go's `TLSConfigFor` refuses this too.
        _ if cluster.insecure_skip_tls_verify == Some(true) => bail!(
            "{field} and insecure-skip-tls-verify are both set, so the authority would not be \
             checked; remove one of them"
        ),
        (Some(data), _) => {
            BASE64_STANDARD.decode(data).ok().with_context(|| format!("{field} is not base64"))?
        }
        (None, Some(file)) => {
            std::fs::read(file).with_context(|| format!("cannot read {field}"))?
        }
    };
    let mut certificates = Vec::new();
    for block in pem::parse_many(bundle).unwrap_or_default() {
        if block.tag() == "CERTIFICATE" {
            certificates.push(block.into_contents());
        }
    }
    if certificates.is_empty() {
        bail!("{field} holds no PEM certificate");
    }
    Ok(Some(certificates))
}

/// Rewrites an error of kube's TLS set-up so that it names the kubeconfig's field at fault. `user`
/// is the kubeconfig's own entry, without what a credential plugin has returned.
pub fn with_field_at_fault(
    error: anyhow::Error,
    cluster: &Cluster,
    user: &AuthInfo,
) -> anyhow::Error {
    let (certificate, key) = (certificate_field(user), key_field(user));
    let cause = error.root_cause();
    match error.chain().find_map(|link| link.downcast_ref()) {
        Some(KubeconfigError::LoadClientCertificate(_)) => {
            return anyhow!("cannot read {certificate}: {cause}");
        }
        Some(KubeconfigError::LoadClientKey(_)) => return anyhow!("cannot read {key}: {cause}"),
        _ => {}
    }
    let Some(kube::Error::RustlsTls(tls_error)) = error.downcast_ref() else { return error };
    match tls_error {
        RustlsTlsError::MissingCertificate => anyhow!("{certificate} holds no PEM certificate"),
        RustlsTlsError::MissingPrivateKey => anyhow!("{key} holds no unencrypted PEM private key"),
        RustlsTlsError::InvalidPrivateKey(rustls::Error::InconsistentKeys(_)) => {
            anyhow!("{key} is not the key of {certificate}")
        }
        RustlsTlsError::InvalidPrivateKey(rustls::Error::InvalidCertificate(_)) => anyhow!(
            "{certificate} is not a valid X.509 v3 certificate; \
             one of v1, as MicroK8s issues, has to be issued again as v3"
        ),
        RustlsTlsError::InvalidPrivateKey(_) => anyhow!("cannot use {key}: {SUPPORTED_KEYS}"),
        RustlsTlsError::AddRootCertificate(_) => {
            anyhow!("cannot use {}: {cause}", authority_field(cluster))
        }
        // The parser's own error would quote a line of the key.
        RustlsTlsError::InvalidIdentityPem(_) | RustlsTlsError::UnknownPrivateKeyFormat => {
            anyhow!("{certificate} or {key} is not the PEM of a certificate or a private key")
        }
        _ => error,
    }
}

fn authority_field(cluster: &Cluster) -> String {
    match (&cluster.certificate_authority_data, &cluster.certificate_authority) {
        (Some(_), _) => "certificate-authority-data".to_owned(),
        (None, Some(file)) => format!("certificate-authority {file}"),
        (None, None) => "the system's certificate authorities".to_owned(),
    }
}

fn certificate_field(user: &AuthInfo) -> String {
    match (&user.client_certificate_data, &user.client_certificate) {
        (Some(_), _) => "client-certificate-data".to_owned(),
        (None, Some(file)) => format!("client-certificate {file}"),
        _ if user.exec.is_some() => "the credential plugin's clientCertificateData".to_owned(),
        _ => "client-certificate".to_owned(),
    }
}

fn key_field(user: &AuthInfo) -> String {
    match (&user.client_key_data, &user.client_key) {
        (Some(_), _) => "client-key-data".to_owned(),
        (None, Some(file)) => format!("client-key {file}"),
        _ if user.exec.is_some() => "the credential plugin's clientKeyData".to_owned(),
        _ => "client-key".to_owned(),
    }
}
