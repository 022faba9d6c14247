//! The Kubernetes version skew policy, judged on what runs and on what the specs ask for next.

mod api_servers;
mod control_plane;
mod known;
mod kubelets;
mod spelling;
mod support;

use super::context::Context;
use crate::analysis::Finding;
use api_servers::ApiServers;

pub use known::is_known;

pub fn findings(cx: Context) -> Vec<Finding> {
    let mut findings = spelling::findings(cx);
    if let Some(api_servers) = ApiServers::of(cx) {
        findings.extend(control_plane::findings(api_servers));
        findings.extend(
            cx.cluster.workers().flat_map(|workers| kubelets::findings(api_servers, workers)),
        );
    }
    findings.extend(cx.cluster.groups.iter().filter_map(|group| kubelets::mismatch(cx, group)));
    findings.extend(support::findings(cx));
    findings
}
