//! Reports the versions that are not Kubernetes versions, to which the skew policy cannot be
//! applied.

use std::collections::BTreeMap;

use crate::analysis::{Basis, Code, Finding, Subject};
use crate::rules::context::Context;
use crate::rules::shared::running;
use crate::schema::version::Version;

pub fn findings(cx: Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(topology) = cx.cluster.topology() {
        findings.extend(unusable(cx, Subject::Cluster, &topology.version, Basis::Desired));
    }
    for group in &cx.cluster.groups {
        let mut versions = BTreeMap::new();
        for version in running::version_names(group) {
            versions.insert(version, Basis::Running);
        }
        if let Some(version) = group.desired_version() {
            versions.insert(version, Basis::Desired);
        }
        for (version, basis) in versions {
            findings.extend(unusable(cx, Subject::Group(group.reference.clone()), version, basis));
        }
    }
    findings
}

fn unusable(cx: Context, subject: Subject, version: &str, basis: Basis) -> Option<Finding> {
    let (code, fault) = match Version::parse(version) {
        Some(Version { major: 1, .. }) => return None,
        Some(_) => (Code::NotKubernetesVersion, "is not a Kubernetes version"),
        None => (Code::UnparsableVersion, "cannot be parsed"),
    };
    let object = subject.group().cloned().unwrap_or(cx.cluster.reference());
    let message =
        format!("The version \"{version}\" of {object} {fault}, so its skew is not checked.");
    Some(
        Finding::new(code, subject, message)
            .basis(basis)
            .about(&object)
            .keyed(version)
            .next(cx.describe(&object)),
    )
}
