//! Versions that the skew policy cannot be applied to.

use std::collections::BTreeMap;

use crate::report::{Basis, Code, Finding};
use crate::rules::{Context, running};
use crate::schema::references::Reference;
use crate::schema::version::Version;

pub fn findings(cx: Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some((cluster, topology)) = cx.cluster.resource().zip(cx.cluster.topology()) {
        findings.extend(finding(cx, &cluster.object.reference(), &topology.version, Basis::Desired));
    }
    for group in &cx.cluster.groups {
        let running = running::of(group).counts.into_iter().map(|(version, _)| (version, Basis::Running));
        let versions: BTreeMap<&str, Basis> =
            running.chain(group.desired_version().map(|it| (it, Basis::Desired))).collect();
        findings
            .extend(versions.into_iter().filter_map(|(version, basis)| finding(cx, &group.reference, version, basis)));
    }
    findings
}

fn finding(cx: Context, object: &Reference, version: &str, basis: Basis) -> Option<Finding> {
    let (code, fault) = match Version::parse(version) {
        Some(Version { major: 1, .. }) => return None,
        Some(_) => (Code::NotKubernetesVersion, "is not a Kubernetes version"),
        None => (Code::UnparsableVersion, "cannot be parsed"),
    };
    let message = format!("The version \"{version}\" of {object} {fault}, so its skew is not checked.");
    Some(Finding::new(code, message).basis(basis).about(object).next(cx.describe(object)))
}
