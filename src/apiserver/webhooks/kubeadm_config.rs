//! The rules for a kubeadm config, in whichever kind it stands. Upstream: `Validate` in
//! `bootstrap/kubeadm/webhooks/admission`.

use std::collections::HashSet;

use serde_json::Value;

use super::request::AdmissionRequest;
use crate::apiserver::refusal::Refusal;
use crate::schema::kinds::Api;
use crate::schema::kubeadm;
use crate::tree::json;

pub fn validate(request: &AdmissionRequest) -> Result<(), Refusal> {
    let place = request.kind.kubeadm_config_at();
    let Some(config) = place.and_then(|place| json::get(&request.new["spec"], place)) else {
        return Ok(());
    };
    // The CRDs refuse a repeated flag before the webhook is asked.
    if request.release.api() == Api::V1beta2
        && let Some(flag) = kubeadm::convert::repeated_flag(config)
    {
        return Err(Refusal::RepeatedFlag(flag.to_owned()));
    }
    validate_files(config)?;
    for user in json::items(config, "users") {
        validate_source(user, "passwd", "passwdFrom")?;
    }
    let has_ignition = json::get(config, "ignition").is_some_and(|section| !json::is_zero(section));
    if has_ignition && json::text(config, "format") != Some("ignition") {
        return Err(Refusal::IgnitionWithoutFormat);
    }
    Ok(())
}

/// Upstream: `validateFiles`.
fn validate_files(config: &Value) -> Result<(), Refusal> {
    let mut paths = HashSet::new();
    for file in json::items(config, "files") {
        validate_source(file, "content", "contentFrom")?;
        if let Some(path) = file["path"].as_str()
            && !paths.insert(path)
        {
            return Err(Refusal::RepeatedFile(path.to_owned()));
        }
    }
    Ok(())
}

/// A file's content and a user's password are each given in place, or by a Secret's name and key.
fn validate_source(
    holder: &Value,
    inline: &'static str,
    reference: &'static str,
) -> Result<(), Refusal> {
    let is_set = |field: &str| json::get(holder, field).is_some_and(|value| !json::is_zero(value));
    if !is_set(reference) {
        return Ok(());
    }
    if is_set(inline) {
        return Err(Refusal::TwoSources { inline, reference });
    }
    if !is_set(&format!("{reference}.secret.name")) || !is_set(&format!("{reference}.secret.key")) {
        return Err(Refusal::SecretUnnamed(reference));
    }
    Ok(())
}
