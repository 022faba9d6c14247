//! The control plane as the skew rules see it, and what their findings have in common.

use crate::analysis::{Basis, Code, Finding, Remark, Severity, Source};
use crate::model::Group;
use crate::rules::context::Context;
use crate::rules::shared::running::{self, Span};
use crate::rules::shared::version::past_topology_check;
use crate::schema::release::Behavior;
use crate::schema::version::KubeVersion;

#[derive(Clone, Copy)]
pub struct ApiServers<'a> {
    pub cx: Context<'a>,
    pub group: &'a Group,
    pub running: Option<Span<'a>>,
    /// The version that it goes to next.
    pub next: Option<KubeVersion<'a>>,
}

/// Two versions that are too far apart.
pub struct Violation<'a> {
    pub code: Code,
    pub severity: Severity,
    pub basis: Basis,
    pub versions: [KubeVersion<'a>; 2],
    pub says: String,
}

impl<'a> Violation<'a> {
    pub fn new(code: Code, basis: Basis, versions: [KubeVersion<'a>; 2], says: String) -> Self {
        Self { code, severity: code.definition().severity, basis, versions, says }
    }

    pub fn lowered(self) -> Self {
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

    /// What only a stale status shows is not called an error.
    pub fn finding(self, group: &Group, violation: Violation) -> Finding {
        let Violation { code, severity, basis, versions: [one, other], says } = violation;
        let finding = Finding::of_group(code, group, says).basis(basis).showing((one, other));
        let finding = finding.extent(one.minor.0.abs_diff(other.minor.0) as usize);
        let takes_back_a_version = matches!(code, Code::MinorSkipped | Code::MinorDowngrade);
        let is_checked = takes_back_a_version && group.is_in_topology();
        let finding = finding.remarking(is_checked.then(past_topology_check));
        let finding = with_version_edit(self.cx, group, finding);
        let is_stale = [self.group, group]
            .iter()
            .any(|it| running::versions(it).source == Source::StaleStatus);
        match severity {
            Severity::Error if is_stale => {
                finding.severity(Severity::Warning).remarking(Remark::RestsOnStaleStatus)
            }
            severity => finding.severity(severity),
        }
    }
}

/// A topology takes the control plane through each minor where it can; older releases hand its
/// version over as it is.
fn next_version<'a>(cx: Context<'a>, control_plane: &'a Group) -> Option<KubeVersion<'a>> {
    let own = KubeVersion::new(control_plane.desired_version()?)?;
    let Some(topology) = cx.cluster.topology().and_then(|it| KubeVersion::new(&it.version)) else {
        return Some(own);
    };
    let is_handed_over =
        !cx.core_release().has(Behavior::ChainedUpgrades) && !running::is_upgrading(control_plane);
    Some(if topology.minor < own.minor || is_handed_over { topology } else { own })
}

/// The next step opens the place where a group's version is set.
fn with_version_edit(cx: Context, group: &Group, finding: Finding) -> Finding {
    let (object, meta) = match group.is_in_topology() {
        true => (cx.cluster.reference(), cx.cluster.resource().map(|cluster| &cluster.meta)),
        false => (group.reference.clone(), group.owner().map(|owner| &owner.meta)),
    };
    meta.into_iter().fold(finding, Finding::advising_edit_of).next(cx.edit(&object))
}
