//! API servers stay within one minor of each other, and move up one minor at a time.

use super::{ApiServers, edit_version};
use crate::model::ControllerKind;
use crate::report::{Basis, Code, Finding, Severity};
use crate::rules::Context;

pub fn findings(cx: Context, api_servers: ApiServers) -> Vec<Finding> {
    let findings = [spread(api_servers), skipped(api_servers), downgrade(api_servers)].into_iter().flatten();
    findings
        .map(|finding| finding.about(&api_servers.group.reference).next(edit_version(cx, api_servers.group)))
        .collect()
}

fn spread(ApiServers { group, running, .. }: ApiServers) -> Option<Finding> {
    let running = running.filter(|running| running.newest.minor.lead_over(running.oldest.minor) > 1)?;
    let message = format!(
        "{} runs API servers {} and {}, more than one minor apart, so they may not read each other's stored objects. Replace the {} Machines first.",
        group.reference, running.oldest, running.newest, running.oldest.minor,
    );
    Some(Finding::new(Code::ApiServerSpread, message).basis(Basis::Running))
}

/// The webhook compares only with the previous spec, so two quick bumps get past it.
fn skipped(ApiServers { group, running, next }: ApiServers) -> Option<Finding> {
    let (oldest, next) = (running?.oldest, next?);
    let between = oldest.minor.next();
    let message = format!(
        "{} is set to {next} while an API server still runs {oldest}. Skipping {between} is unsupported: new Machines may fail to join, or miss storage migrations. Set the version to {between} and let that rollout finish first.",
        group.reference,
    );
    (next.minor > between).then(|| Finding::new(Code::MinorSkipped, message).basis(Basis::Desired))
}

fn downgrade(ApiServers { group, running, next }: ApiServers) -> Option<Finding> {
    let (newest, next) = (running?.newest, next.filter(|next| running.is_some_and(|it| next.minor < it.newest.minor))?);
    let start = format!("{} is set to {next} while an API server runs {newest}", group.reference);
    let is_cloud_service =
        group.controller == ControllerKind::OtherControlPlane && group.reference.kind.kind.contains("Managed");
    let finding = match is_cloud_service {
        true => Finding::new(
            Code::MinorDowngrade,
            format!("{start}. The service upgraded itself and will not go back: raise the version to match."),
        )
        .severity(Severity::Warning),
        false => Finding::new(
            Code::MinorDowngrade,
            format!(
                "{start}. Kubernetes has no minor downgrade, and the older version may not read what the newer one stored. Set the version back to {}.",
                newest.minor
            ),
        ),
    };
    Some(finding.basis(Basis::Desired))
}
