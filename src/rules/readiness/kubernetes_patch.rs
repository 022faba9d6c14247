//! Finds a Kubernetes patch release that the running Cluster API cannot bring a control plane to.

use super::work::GroupWork;
use crate::analysis::{Code, Finding, Severity};
use crate::model::{ControllerKind, Machine};
use crate::schema::release::{PATCH_REQUIREMENTS, PatchRequirement};
use crate::schema::version::Version;
use crate::words;

pub fn findings(work: GroupWork) -> Vec<Finding> {
    if work.group.controller != ControllerKind::KubeadmControlPlane || !work.replaces() {
        return Vec::new();
    }
    PATCH_REQUIREMENTS.iter().filter_map(|requirement| finding(work, requirement)).collect()
}

fn finding(work: GroupWork, requirement: &PatchRequirement) -> Option<Finding> {
    let (group, running) = (work.group, work.cx.options.installation.control_plane.releases);
    let version = work.new_version()?;
    if !applies(requirement, version) || running.min.has(requirement.behavior) {
        return None;
    }
    // kubeadm itself meets the requirement in a cluster that it sets up at such a patch.
    let old = group.machines.iter().filter_map(Machine::version);
    if old.chain(group.assumed_version()).all(|version| applies(requirement, version)) {
        return None;
    }

    let releases = Vec::from_iter(requirement.met_by(running.min).iter().map(ToString::to_string));
    let first = releases.first()?;
    let message = format!(
        "Kubernetes {version} needs Cluster API {}, or a later patch of that series. An earlier \
         one {}. The management cluster runs {running}.",
        words::alternatives(&Vec::from_iter(releases.iter().map(String::as_str))),
        requirement.effect,
    );
    let finding = Finding::of_group(Code::Prerequisite, group, message).keyed(requirement.effect);
    if running.max.has(requirement.behavior) {
        return Some(finding.severity(Severity::Info));
    }
    Some(finding.with_short_remedy(format!("Cluster API {first} first")))
}

fn applies(requirement: &PatchRequirement, version: &str) -> bool {
    Version::parse(version).is_some_and(|version| requirement.applies_to(version))
}
