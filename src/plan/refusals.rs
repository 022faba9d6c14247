//! Edits that the API server would turn down: the version rules of the webhooks, and a flag given twice.

use super::apply::Applied;
use super::manifest;
use crate::model::Cluster;
use crate::rules::topology::is_upgrading;
use crate::schema::kinds::{self, Api};
use crate::schema::release::{Behavior, Release};
use crate::schema::version::Version;
use crate::schema::{keys, kubeadm};
use crate::tree::json;

/// For any object but a Cluster.
pub fn of_object(applied: &Applied) -> Option<String> {
    let kind = &applied.live.kind;
    let is_v1beta2 = json::text(&applied.after, "apiVersion").and_then(Api::of) == Some(Api::V1beta2);
    let config = manifest::config_in(&applied.live, &applied.after).filter(|_| is_v1beta2 && applied.open.is_empty());
    if let Some(flag) = config.and_then(|(_, config)| kubeadm::convert::repeated_flag(config)) {
        return Some(format!(
            "the flag {flag} would be in its list twice; if the manifest has it once, another field manager owns the old value"
        ));
    }
    let place = if *kind == kinds::KCP { "spec.version" } else { "spec.template.spec.version" };
    let (old, new) = changed_version(applied, place).filter(|_| kind.is_upstream())?;
    bad_syntax(new).or_else(|| too_far(old?, new).filter(|_| *kind == kinds::KCP))
}

fn changed_version<'a>(applied: &'a Applied, place: &str) -> Option<(Option<&'a str>, &'a str)> {
    let (old, new) = (json::text(&applied.before, place), json::text(&applied.after, place)?);
    (old != Some(new)).then_some((old, new))
}

fn bad_syntax(version: &str) -> Option<String> {
    Version::parse(version)
        .is_none_or(|parsed| parsed.patch.is_none())
        .then(|| format!("{version} is not a version of three numbers"))
}

fn too_far(old: &str, new: &str) -> Option<String> {
    let (from, to) = (Version::parse(old)?, Version::parse(new)?);
    ((to.major, to.minor) > (from.major, from.minor + 1)).then(|| format!("{new} is more than one minor above {old}"))
}

/// `class` is the Cluster's ClusterClass, where it could be read.
pub fn of_cluster(
    applied: &Applied,
    cluster: &Cluster,
    class: Option<&serde_json::Value>,
    release: Release,
) -> Option<String> {
    let (old, new) = changed_version(applied, "spec.topology.version")?;
    let is_chained = release.has(Behavior::ChainedUpgrades);
    let listed = class.filter(|_| is_chained).map_or(&[][..], |class| json::items(class, "spec.kubernetesVersions"));
    if !listed.is_empty() && !listed.iter().any(|version| version == new) {
        return Some(format!("{new} is not among the kubernetesVersions of the ClusterClass"));
    }
    let is_unchecked = applied.after["metadata"]["annotations"].get(keys::DISABLE_VERSION_CHECK).is_some();
    let Some(old) = old.filter(|_| bad_syntax(new).is_none() && !is_unchecked) else { return bad_syntax(new) };
    if Version::parse(new) < Version::parse(old) {
        return Some(format!("a topology cannot be downgraded from {old}"));
    }
    // Where the class cannot be read, it may well have a plan.
    let has_plan = class.is_none_or(|class| {
        !listed.is_empty() || json::get(class, "spec.upgrade.external.generateUpgradePlanExtension").is_some()
    });
    if let Some(why) = too_far(old, new).filter(|_| !(is_chained && has_plan)) {
        return Some(format!("{why}, and the ClusterClass plans no chained upgrade"));
    }
    if is_chained && cluster.resource()?.meta.has_pending_hook("AfterClusterUpgrade") {
        return Some("the AfterClusterUpgrade hook of the last upgrade is still pending".to_owned());
    }
    let is_guarded =
        release.has(Behavior::RefusesAnyChangeInUpgrade) || Version::parse(new)?.minor != Version::parse(old)?.minor;
    let managed =
        cluster.groups.iter().filter(|group| cluster.topology().is_some_and(|it| it.position(group).is_some()));
    let unfinished = managed
        .into_iter()
        .find(|group| group.desired_version().is_some_and(|has| has != old) || is_upgrading(group))?;
    is_guarded.then(|| format!("the upgrade to {old} is not finished on {}", unfinished.reference))
}
