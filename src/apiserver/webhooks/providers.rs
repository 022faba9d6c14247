//! What the webhooks of other control plane providers refuse in every known release, of the edits
//! that would otherwise reach Machines.

use super::request::AdmissionRequest;
use super::versions;
use crate::apiserver::refusal::Refusal;
use crate::schema::providers::{Provider, ProviderFacts};
use crate::schema::version::Version;

type Webhook = fn(&AdmissionRequest) -> Result<(), Refusal>;

const WEBHOOKS: [(&str, Webhook); 2] =
    [("AWSManagedControlPlane", validate_eks), ("AzureManagedControlPlane", validate_aks)];

pub fn validate(request: &AdmissionRequest) -> Result<(), Refusal> {
    if let Some(provider) = Provider::of_control_plane(request.kind) {
        return validate_by_facts(request, provider.facts());
    }
    match WEBHOOKS.iter().find(|(kind, _)| *kind == request.kind.kind) {
        Some((_, webhook)) => webhook(request),
        None => Ok(()),
    }
}

/// Upstream: `ValidateUpdate` in the webhook of each provider's control plane.
fn validate_by_facts(request: &AdmissionRequest, facts: &ProviderFacts) -> Result<(), Refusal> {
    for field in facts.immutable_fields {
        let old = request.old_text(field);
        if old.is_some() && old != request.text(field) {
            return Err(Refusal::Immutable((*field).to_owned()));
        }
    }
    if facts.refuses_skipped_minor { versions::validate_step(request) } else { Ok(()) }
}

/// Only the minor counts. Upstream: `validateEKSVersion` in `awsmanagedcontrolplane_webhook.go`.
fn validate_eks(request: &AdmissionRequest) -> Result<(), Refusal> {
    if let Some((text, old, new)) = old_and_new_version(request, "spec.version")
        && (new.major, new.minor) < (old.major, old.minor)
    {
        return Err(Refusal::VersionLowered(text.to_owned()));
    }
    Ok(())
}

/// A new version may be below neither the old one, nor the one to which an upgrade channel has
/// taken the cluster. Upstream: `validateAzureManagedControlPlaneK8sVersionUpdate`.
fn validate_aks(request: &AdmissionRequest) -> Result<(), Refusal> {
    if request.old_text("spec.version") == request.text("spec.version") {
        return Ok(());
    }
    for field in ["spec.version", "status.autoUpgradeVersion"] {
        if let Some((text, old, new)) = old_and_new_version(request, field)
            && new < old
            && !new.agrees_with(old)
        {
            return Err(Refusal::VersionLowered(text.to_owned()));
        }
    }
    Ok(())
}

/// The stored version at `old_field`, as written and parsed, and the new `spec.version`.
fn old_and_new_version<'a>(
    request: &'a AdmissionRequest,
    old_field: &str,
) -> Option<(&'a str, Version, Version)> {
    let text = request.old_text(old_field)?;
    Some((text, Version::parse(text)?, Version::parse(request.text("spec.version")?)?))
}
