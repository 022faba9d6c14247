//! Describes the control plane as the skew rules see it, and builds the findings of those rules.

use crate::analysis::{Basis, Code, Finding, Remark, Severity, VersionSource};
use crate::model::Group;
use crate::rules::context::Context;
use crate::rules::shared::running::{self, VersionRange};
use crate::rules::shared::version::version_check_remark;
use crate::schema::release::Behavior;
use crate::schema::version::KubeVersion;

#[derive(Clone, Copy)]
pub struct ApiServers<'a> {
    pub cx: Context<'a>,
    pub group: &'a Group,
    /// The oldest and the newest version that the API servers run.
    pub running: Option<VersionRange<'a>>,
    /// The version that the control plane goes to next.
    pub next: Option<KubeVersion<'a>>,
}

/// Two versions that are too far apart.
pub struct SkewViolation<'a> {
    pub code: Code,
    pub severity: Severity,
    pub basis: Basis,
    pub versions: [KubeVersion<'a>; 2],
    pub message: String,
}

impl<'a> SkewViolation<'a> {
    pub fn new(code: Code, basis: Basis, versions: [KubeVersion<'a>; 2], message: String) -> Self {
        Self { code, severity: code.definition().severity, basis, versions, message }
    }

    pub fn into_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }
}

impl<'a> ApiServers<'a> {
    pub fn of(cx: Context<'a>) -> Option<Self> {
        let group = cx.cluster.control_plane()?;
        Some(Self {
            cx,
            group,
            running: running::api_servers(cx.cluster),
            next: next_version(cx, group),
        })
    }

    pub fn finding(self, group: &Group, violation: SkewViolation) -> Finding {
        let SkewViolation { code, severity, basis, versions: [one, other], message } = violation;
        let minors_apart = one.minor.0.abs_diff(other.minor.0) as usize;
        let mut finding = Finding::of_group(code, group, message)
            .basis(basis)
            .with_values((one, other))
            .extent(minors_apart);
        let is_skip_or_downgrade = matches!(code, Code::MinorSkipped | Code::MinorDowngrade);
        if is_skip_or_downgrade && group.is_in_topology() {
            finding = finding.with_remark(version_check_remark());
        }
        finding = with_version_edit(self.cx, group, finding);
        // A violation that only a stale status shows is not called an error.
        if severity == Severity::Error
            && (has_stale_version(self.group) || has_stale_version(group))
        {
            return finding.severity(Severity::Warning).with_remark(Remark::RestsOnStaleStatus);
        }
        finding.severity(severity)
    }
}

/// With chained upgrades, a topology takes the control plane through each minor. Older releases
/// pass the topology's version on as it is.
fn next_version<'a>(cx: Context<'a>, control_plane: &'a Group) -> Option<KubeVersion<'a>> {
    let own = KubeVersion::new(control_plane.desired_version()?)?;
    let Some(topology) = cx.cluster.topology() else { return Some(own) };
    let Some(topology) = KubeVersion::new(&topology.version) else { return Some(own) };
    let is_passed_on_as_is =
        !cx.core_release().has(Behavior::ChainedUpgrades) && !running::is_upgrading(control_plane);
    Some(if topology.minor < own.minor || is_passed_on_as_is { topology } else { own })
}

fn has_stale_version(group: &Group) -> bool {
    running::versions(group).source == VersionSource::StaleStatus
}

/// Adds a next step that edits the object in which the group's version is set.
fn with_version_edit(cx: Context, group: &Group, mut finding: Finding) -> Finding {
    let (object, meta) = if group.is_in_topology() {
        (cx.cluster.reference(), cx.cluster.resource().map(|cluster| &cluster.meta))
    } else {
        (group.reference.clone(), group.owner().map(|owner| &owner.meta))
    };
    if let Some(meta) = meta {
        finding = finding.advising_edit_of(meta);
    }
    finding.next(cx.edit(&object))
}
