//! Versions that the skew policy cannot be applied to.

use std::collections::BTreeMap;

use crate::analysis::{Basis, Code, Finding, Subject};
use crate::rules::context::Context;
use crate::rules::shared::running;
use crate::schema::version::Version;

pub fn findings(cx: Context) -> Vec<Finding> {
    let of_topology = cx
        .cluster
        .topology()
        .and_then(|it| unusable(cx, Subject::Cluster, &it.version, Basis::Desired));
    let mut findings = Vec::from_iter(of_topology);
    for group in &cx.cluster.groups {
        let running = running::versions(group)
            .counts
            .into_iter()
            .map(|(version, _)| (version, Basis::Running));
        let versions: BTreeMap<&str, Basis> =
            running.chain(group.desired_version().map(|it| (it, Basis::Desired))).collect();
        let subject = || Subject::Group(group.reference.clone());
        findings.extend(
            versions
                .into_iter()
                .filter_map(|(version, basis)| unusable(cx, subject(), version, basis)),
        );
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
    let says =
        format!("The version \"{version}\" of {object} {fault}, so its skew is not checked.");
    Some(
        Finding::new(code, subject, says)
            .basis(basis)
            .about(&object)
            .keyed(version)
            .next(cx.describe(&object)),
    )
}
