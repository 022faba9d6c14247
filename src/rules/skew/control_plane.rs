//! API servers stay within one minor of each other, and move up one minor at a time.

use super::api_servers::{ApiServers, SkewViolation};
use crate::analysis::{Basis, Code, Finding};
use crate::rules::shared::running::VersionRange;
use crate::schema::roles;
use crate::schema::services::WhenAhead;

pub fn findings(api_servers: ApiServers) -> Vec<Finding> {
    let mut findings = Vec::new();
    for rule in [spread, skipped, downgrade] {
        if let Some(violation) = rule(api_servers) {
            findings.push(api_servers.finding(api_servers.group, violation));
        }
    }
    findings
}

fn spread(ApiServers { group, running, .. }: ApiServers) -> Option<SkewViolation> {
    let VersionRange { oldest, newest } = running?;
    if newest.minor.minors_ahead_of(oldest.minor) <= 1 {
        return None;
    }
    let message = format!(
        "{} runs API servers {oldest} and {newest}, more than one minor apart, so they may not \
         read each other's stored objects. Replace the {} Machines first.",
        group.reference, oldest.minor,
    );
    Some(SkewViolation::new(Code::ApiServerSpread, Basis::Running, [oldest, newest], message))
}

/// The webhook compares only with the previous spec, so two quick bumps get past it.
fn skipped(ApiServers { group, running, next, .. }: ApiServers) -> Option<SkewViolation> {
    let (oldest, next) = (running?.oldest, next?);
    let between = oldest.minor.next();
    if next.minor <= between || group.service().steps_through_minors {
        return None;
    }
    let message = format!(
        "{} is set to {next} while an API server still runs {oldest}. Skipping {between} is \
         unsupported: new Machines may fail to join, or miss storage migrations. Set the version \
         to {between} and let that rollout finish first.",
        group.reference,
    );
    Some(SkewViolation::new(Code::MinorSkipped, Basis::Desired, [oldest, next], message))
}

fn downgrade(ApiServers { group, running, next, .. }: ApiServers) -> Option<SkewViolation> {
    let (newest, next) = (running?.newest, next?);
    if next.minor >= newest.minor || group.service().when_ahead == WhenAhead::ByChannel {
        return None;
    }
    let is_managed = roles::is_managed_service(&group.reference.kind);
    let advice = if is_managed {
        "The service upgraded itself and will not go back: raise the version to match".to_owned()
    } else {
        // No webhook lets a version rise by two minors at once.
        let pace =
            if newest.minor > next.minor.next() { ", by one minor in each edit" } else { "" };
        format!(
            "Kubernetes has no minor downgrade, and the older version may not read what the newer \
             one stored. Set the version back to {}{pace}",
            newest.minor
        )
    };
    let message = format!(
        "{} is set to {next} while an API server runs {newest}. {advice}.",
        group.reference
    );
    let violation =
        SkewViolation::new(Code::MinorDowngrade, Basis::Desired, [newest, next], message);
    Some(if is_managed { violation.into_warning() } else { violation })
}
