//! What the KubeadmControlPlane's webhook asks of the image tags of CoreDNS and etcd.

use super::request::{AdmissionRequest, is_known};
use super::versions;
use crate::apiserver::refusal::{Refusal, RefusalDoubt, Validated};
use crate::schema::kinds::Api;
use crate::schema::release::core_dns::{self, CoreDnsVersion};
use crate::schema::version::Version;

const CORE_DNS_TAG: &str = "spec.kubeadmConfigSpec.clusterConfiguration.dns.imageTag";
const ETCD_TAG: &str = "spec.kubeadmConfigSpec.clusterConfiguration.etcd.local.imageTag";
const SKIP_CORE_DNS: &str = "controlplane.cluster.x-k8s.io/skip-coredns";

/// Upstream: `validateClusterConfiguration` and `validateCoreDNSVersion`.
pub fn validate(request: &AdmissionRequest) -> Validated {
    for field in [CORE_DNS_TAG, ETCD_TAG] {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        if known_tag(request, field).is_some_and(|tag| !tag.chars().all(is_allowed)) {
            return Err(Refusal::InvalidImageTag(field));
        }
    }
    let Some(new_tag) = known_tag(request, CORE_DNS_TAG) else { return Ok(None) };
    let Some(new) = parse(request, new_tag) else {
        return Err(Refusal::NotACoreDnsVersion);
    };
    let old = request.old_text(CORE_DNS_TAG).and_then(|tag| parse(request, tag));
    match old {
        Some(old) if old != new && !request.is_annotated(SKIP_CORE_DNS) => {
            validate_migration(request, old, new)
        }
        _ => Ok(None),
    }
}

/// Upstream: `ValidUpMigration` in `coredns/corefile-migration`.
fn validate_migration(request: &AdmissionRequest, old: Numbers, new: Numbers) -> Validated {
    let spelt = |(major, (minor, patch)): Numbers| format!("v{major}.{minor}.{patch}");
    if new < old {
        return Err(Refusal::CoreDnsDowngrade(spelt(old)));
    }
    let mut doubt = None;
    for numbers in [old, new] {
        let is_supported = match numbers {
            (1, version) => core_dns::is_supported(request.release, version),
            _ => Some(false),
        };
        match is_supported {
            Some(true) => {}
            Some(false) => return Err(Refusal::UnsupportedCoreDns(spelt(numbers))),
            None => doubt = Some(RefusalDoubt::NewerCoreDns(spelt(numbers))),
        }
    }
    Ok(doubt)
}

fn known_tag<'a>(request: &'a AdmissionRequest, field: &str) -> Option<&'a str> {
    request.text(field).filter(|tag| is_known(tag))
}

/// A major, with its minor and patch.
type Numbers = (u32, CoreDnsVersion);

/// Upstream: `ParseMajorMinorPatchTolerant` with v1beta1, and later `ParseTolerantImageTag`.
fn parse(request: &AdmissionRequest, tag: &str) -> Option<Numbers> {
    let bare = tag.strip_prefix('v').unwrap_or(tag);
    let text = match request.release.api() {
        Api::V1beta1 if !versions::starts_with_three_numbers(bare) => return None,
        Api::V1beta1 => {
            let numbers = bare.split(|c: char| !c.is_ascii_digit()).take(3);
            numbers.collect::<Vec<_>>().join(".")
        }
        Api::V1beta2 if !bare.contains('.') => format!("{bare}.0"),
        Api::V1beta2 => bare.replace('_', "+"),
    };
    let version = Version::parse(&text)?;
    Some((version.major, (version.minor, version.patch.unwrap_or(0))))
}
