//! API servers stay within one minor of each other, and move up one minor at a time.

use super::api_servers::{ApiServers, Violation};
use crate::analysis::{Basis, Code, Finding};
use crate::rules::shared::running::Span;
use crate::schema::roles;
use crate::schema::services::Ahead;

pub fn findings(api_servers: ApiServers) -> Vec<Finding> {
    let violations =
        [spread(api_servers), skipped(api_servers), downgrade(api_servers)].into_iter().flatten();
    violations.map(|violation| api_servers.finding(api_servers.group, violation)).collect()
}

fn spread(ApiServers { group, running, .. }: ApiServers) -> Option<Violation> {
    let Span { oldest, newest } = running?;
    if newest.minor.lead_over(oldest.minor) <= 1 {
        return None;
    }
    let says = format!(
        "{} runs API servers {oldest} and {newest}, more than one minor apart, so they may not read each other's stored \
         objects. Replace the {} Machines first.",
        group.reference, oldest.minor,
    );
    Some(Violation::new(Code::ApiServerSpread, Basis::Running, [oldest, newest], says))
}

/// The webhook compares only with the previous spec, so two quick bumps get past it.
fn skipped(ApiServers { group, running, next, .. }: ApiServers) -> Option<Violation> {
    let (oldest, next) = (running?.oldest, next?);
    let between = oldest.minor.next();
    if next.minor <= between || group.service().steps_through_minors {
        return None;
    }
    let says = format!(
        "{} is set to {next} while an API server still runs {oldest}. Skipping {between} is unsupported: new Machines may \
         fail to join, or miss storage migrations. Set the version to {between} and let that rollout finish first.",
        group.reference,
    );
    Some(Violation::new(Code::MinorSkipped, Basis::Desired, [oldest, next], says))
}

fn downgrade(ApiServers { group, running, next, .. }: ApiServers) -> Option<Violation> {
    let (newest, next) = (running?.newest, next?);
    if next.minor >= newest.minor || group.service().ahead == Ahead::ByChannel {
        return None;
    }
    let violation = |outlook: &str| {
        let says = format!(
            "{} is set to {next} while an API server runs {newest}. {outlook}.",
            group.reference
        );
        Violation::new(Code::MinorDowngrade, Basis::Desired, [newest, next], says)
    };
    if roles::is_managed_service(&group.reference.kind) {
        return Some(
            violation(
                "The service upgraded itself and will not go back: raise the version to match",
            )
            .lowered(),
        );
    }
    // No webhook lets a version rise by two minors at once.
    let pace = if newest.minor > next.minor.next() { ", by one minor in each edit" } else { "" };
    Some(violation(&format!(
        "Kubernetes has no minor downgrade, and the older version may not read what the newer one \
         stored. Set the version back to {}{pace}",
        newest.minor
    )))
}
