//! Applies the Kubernetes version skew policy to the running versions and to the desired ones.

mod api_servers;
mod control_plane;
mod known;
mod kubelets;
mod support;
mod unparsable;

use super::context::Context;
use crate::analysis::Finding;
use api_servers::ApiServers;

pub use known::is_known;

pub fn findings(cx: Context) -> Vec<Finding> {
    let mut findings = unparsable::findings(cx);
    if let Some(api_servers) = ApiServers::of(cx) {
        findings.extend(control_plane::findings(api_servers));
        for workers in cx.cluster.workers() {
            findings.extend(kubelets::findings(api_servers, workers));
        }
    }
    for group in &cx.cluster.groups {
        findings.extend(kubelets::mismatch(cx, group));
    }
    findings.extend(support::findings(cx));
    findings
}
