//! Turns a kubeconfig user into a plain token or certificate, so that an exec plugin runs once.
//!
//! kube would run the plugin three times for each client, blocking and without a limit, hand it a
//! piped standard input and drop its `installHint`. It also refuses a token file that ends in a
//! newline, and panics on such a token.

use std::io::{ErrorKind, IsTerminal};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::Timestamp;
use kube::config::{
    AuthInfo, AuthProviderConfig, Cluster, ExecAuthCluster, ExecConfig, ExecInteractiveMode,
};
use secrecy::ExposeSecret;
use serde_json::{Value, json};

/// With nobody at the terminal to log in, a plugin that takes longer is stuck.
const UNATTENDED_LIMIT: Duration = Duration::from_secs(25);

/// Whether a plugin may talk to the user.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prompts {
    Allowed,
    Silenced,
}

pub async fn resolve(mut user: AuthInfo, cluster: &Cluster, prompts: Prompts) -> Result<AuthInfo> {
    let mut token = own_token(&mut user)?;
    if let Some(provider) = user.auth_provider.take_if(|provider| provider.name == "oidc")
        && token.is_none()
    {
        token = Some(id_token(&provider)?);
    }
    // kube would send a name only together with a password.
    if user.username.is_some() && user.password.is_none() {
        user.password = Some(String::new().into());
    }
    let has_certificate =
        user.client_certificate.is_some() || user.client_certificate_data.is_some();
    let has_credentials = token.is_some() || has_certificate || user.username.is_some();
    if let Some(plugin) = user.exec.take()
        && !has_credentials
    {
        let status = run(&plugin, cluster, prompts).await?;
        token = given(&status, "token").map(str::to_owned);
        user.client_certificate_data =
            given(&status, "clientCertificateData").map(|pem| BASE64_STANDARD.encode(pem));
        user.client_key_data =
            given(&status, "clientKeyData").map(|pem| BASE64_STANDARD.encode(pem).into());
    }
    if token.as_ref().is_some_and(|token| token.chars().any(|c| !c.is_ascii_graphic() && c != ' '))
    {
        bail!("the bearer token holds a line break or another character that HTTP cannot carry");
    }
    user.token = token.map(Into::into);
    Ok(user)
}

/// A field of an ExecCredential's status, unless it is empty.
fn given<'a>(status: &'a Value, field: &str) -> Option<&'a str> {
    status[field].as_str().map(str::trim).filter(|text| !text.is_empty())
}

/// As in client-go's `NewBearerAuthWithRefreshRoundTripper`, a token file wins over a written token
/// for as long as it can be read and is not empty.
fn own_token(user: &mut AuthInfo) -> Result<Option<String>> {
    let written = user.token.take().map(|token| token.expose_secret().trim().to_owned());
    let Some(file) = user.token_file.take() else {
        if written.as_deref() == Some("") {
            bail!("the bearer token holds nothing but white space");
        }
        return Ok(written);
    };
    let written = written.filter(|token| !token.is_empty());
    match std::fs::read_to_string(&file) {
        Ok(content) if !content.trim().is_empty() => Ok(Some(content.trim().to_owned())),
        _ if written.is_some() => Ok(written),
        Ok(_) => bail!("the token file {file} is empty"),
        Err(error) => bail!("cannot read the token file {file}: {error}"),
    }
}

/// The OIDC token is never refreshed here: a refresh token may work only once, and only kubectl
/// writes the next one to the kubeconfig.
fn id_token(provider: &AuthProviderConfig) -> Result<String> {
    if let Some(token) = provider.config.get("id-token")
        && !token.is_empty()
        && expiry(token).is_none_or(|expiry| Timestamp::now() < expiry)
    {
        return Ok(token.clone());
    }
    bail!(
        "the kubeconfig's OIDC token is missing or has expired; \
         run any kubectl command first, which renews it"
    );
}

fn expiry(jwt: &str) -> Option<Timestamp> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(jwt.split('.').nth(1)?).ok()?;
    let claims: Value = serde_json::from_slice(&claims).ok()?;
    Timestamp::from_second(claims["exp"].as_f64()? as i64).ok()
}

/// The `status` of the plugin's ExecCredential.
async fn run(plugin: &ExecConfig, cluster: &Cluster, prompts: Prompts) -> Result<Value> {
    let program =
        plugin.command.as_deref().context("the kubeconfig's exec entry has no command")?;
    let is_attended = prompts == Prompts::Allowed && std::io::stderr().is_terminal();
    let is_interactive = prompts == Prompts::Allowed
        && std::io::stdin().is_terminal()
        && plugin.interactive_mode != Some(ExecInteractiveMode::Never);
    if plugin.interactive_mode == Some(ExecInteractiveMode::Always) && !is_interactive {
        bail!("the credential plugin {program} needs a terminal on standard input");
    }
    let mut spec = json!({"interactive": is_interactive});
    if plugin.provide_cluster_info {
        spec["cluster"] = serde_json::to_value(ExecAuthCluster::try_from(cluster)?)?;
    }
    let request = json!({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec});
    let mut variables = Vec::new();
    for entry in plugin.env.iter().flatten() {
        if let Some(name) = entry.get("name") {
            variables.push((name, entry.get("value").map_or("", String::as_str)));
        }
    }
    let spawned = tokio::process::Command::new(program)
        .args(plugin.args.iter().flatten())
        .envs(variables)
        .env("KUBERNETES_EXEC_INFO", request.to_string())
        .stdin(if is_interactive { Stdio::inherit() } else { Stdio::null() })
        .stderr(if prompts == Prompts::Allowed { Stdio::inherit() } else { Stdio::null() })
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn();
    let child = match (spawned, &plugin.install_hint) {
        (Err(error), Some(hint)) if error.kind() == ErrorKind::NotFound => {
            bail!(
                "the credential plugin {program} is not installed. {}",
                hint.split_whitespace().collect::<Vec<_>>().join(" ")
            )
        }
        (spawned, _) => {
            spawned.with_context(|| format!("cannot run the credential plugin {program}"))?
        }
    };
    let limit = if is_attended || is_interactive { Duration::MAX } else { UNATTENDED_LIMIT };
    let Ok(output) = tokio::time::timeout(limit, child.wait_with_output()).await else {
        bail!(
            "the credential plugin {program} gave no answer in {}s; log in at a terminal first",
            limit.as_secs()
        );
    };
    let output = output?;
    if !output.status.success() {
        bail!("the credential plugin {program} failed ({})", output.status);
    }
    let status =
        serde_saphyr::from_slice::<Value>(&output.stdout).unwrap_or_default()["status"].clone();
    if given(&status, "token").is_none() && given(&status, "clientKeyData").is_none() {
        bail!(
            "the credential plugin {program} printed no ExecCredential with a token or a \
             certificate"
        );
    }
    Ok(status)
}
