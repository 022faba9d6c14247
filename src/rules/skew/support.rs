//! Reports the versions that Kubernetes no longer maintains or soon will not, and those that
//! Cluster API was not tested with.

use std::collections::BTreeSet;

use jiff::tz::TimeZone;

use crate::analysis::{Basis, Code, Finding, Subject};
use crate::rules::context::Context;
use crate::rules::shared::running;
use crate::schema::version::Minor;
use crate::words;

/// An end of life is announced this many days ahead.
const NOTICE_DAYS: i32 = 60;

pub fn findings(cx: Context) -> Vec<Finding> {
    let mut running = BTreeSet::new();
    let mut desired = BTreeSet::from_iter(cx.cluster.desired_version().and_then(Minor::of));
    for group in &cx.cluster.groups {
        running.extend(running::version_names(group).filter_map(Minor::of));
        desired.extend(group.desired_version().and_then(Minor::of));
    }
    let mut findings = Vec::new();
    for rule in [end_of_life, end_of_life_ahead, untested] {
        if let Some(finding) = rule(cx, &running, &desired) {
            findings.push(finding.about(&cx.cluster.reference()));
        }
    }
    findings
}

fn end_of_life(
    cx: Context,
    running: &BTreeSet<Minor>,
    desired: &BTreeSet<Minor>,
) -> Option<Finding> {
    let today = TimeZone::UTC.to_datetime(cx.now()).date();
    let ended: Vec<Minor> = running
        .union(desired)
        .copied()
        .filter(|minor| minor.end_of_life().is_some_and(|day| day < today))
        .collect();
    let message = format!(
        "Kubernetes {} {} had no upstream security fixes since {}. Plan an upgrade, unless a \
         vendor supports you.",
        words::list(&ended),
        words::agree(ended.len(), "has", "have"),
        ended.last()?.end_of_life()?,
    );
    Some(
        Finding::new(Code::EndOfLife, Subject::Cluster, message)
            .basis(basis(&ended, running))
            .keyed(ended),
    )
}

fn end_of_life_ahead(
    cx: Context,
    running: &BTreeSet<Minor>,
    desired: &BTreeSet<Minor>,
) -> Option<Finding> {
    let today = TimeZone::UTC.to_datetime(cx.now()).date();
    let mut ends = running.union(desired).filter_map(|minor| Some((*minor, minor.end_of_life()?)));
    let (minor, day) =
        ends.find(|(_, day)| (0..=NOTICE_DAYS).contains(&(*day - today).get_days()))?;
    let message = format!(
        "Upstream security fixes for Kubernetes {minor} end on {day}. Plan an upgrade, unless a \
         vendor supports you."
    );
    Some(
        Finding::new(Code::EndOfLife, Subject::Cluster, message)
            .basis(basis(&[minor], running))
            .keyed(minor),
    )
}

fn basis(affected: &[Minor], running: &BTreeSet<Minor>) -> Basis {
    if affected.iter().any(|minor| running.contains(minor)) {
        Basis::Running
    } else {
        Basis::Desired
    }
}

fn untested(cx: Context, running: &BTreeSet<Minor>, desired: &BTreeSet<Minor>) -> Option<Finding> {
    let releases = cx.options.installation.core.releases;
    let tested =
        *releases.min.tested_kubernetes()?.start()..=*releases.max.tested_kubernetes()?.end();
    let outside: Vec<Minor> =
        running.union(desired).copied().filter(|minor| !tested.contains(&minor.0)).collect();
    let advice = if outside.first()?.0 < *tested.start() {
        "Upgrade Kubernetes"
    } else {
        "Upgrade Cluster API"
    };
    let message = format!(
        "Cluster API {releases} was tested with Kubernetes {} to {}, and not with {}, so a \
         rollout may fail. {advice} first.",
        Minor(*tested.start()),
        Minor(*tested.end()),
        words::list(&outside),
    );
    Some(
        Finding::new(Code::UntestedVersion, Subject::Cluster, message)
            .basis(basis(&outside, running))
            .keyed((outside, releases)),
    )
}
