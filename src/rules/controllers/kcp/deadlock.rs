//! A deadlock: the control plane waits for the topology's version, while the topology waits for the
//! control plane's unfinished upgrade. Upstream: `preflightChecks` in `preflight.go`, and
//! `computeControlPlaneVersion` in `desired_state.go`.

use serde_json::json;

use crate::analysis::{Code, Finding, Remark};
use crate::rules::controllers::interface::Pass;
use crate::rules::controllers::topology::pending;
use crate::rules::shared::{running, upgrading, version};
use crate::schema::keys;
use crate::schema::release::Behavior;
use crate::schema::version::Minor;

pub struct Deadlock<'a> {
    pass: Pass<'a>,
    control_plane_version: &'a str,
    topology_version: &'a str,
}

impl<'a> Deadlock<'a> {
    pub fn find(pass: Pass<'a>) -> Option<Self> {
        let Pass { cx, group, owner: kcp, .. } = pass;
        let topology_version = pending::version(cx, kcp, cx.control_plane_release())?;
        let control_plane_version = kcp.spec.version()?;
        // Between the steps of a chained upgrade, the annotation that names the step can lag for a
        // moment.
        let is_chained = cx.core_release().has(Behavior::ChainedUpgrades)
            && Minor::of(topology_version) > Minor::of(control_plane_version);
        let is_unfinished = running::is_upgrading(group) && upgrading::is_under_way(cx, group);
        if is_chained || !is_unfinished {
            return None;
        }
        Some(Self { pass, control_plane_version, topology_version })
    }

    /// Describes the deadlock when nothing else blocks the earlier upgrade.
    pub fn blocker(&self) -> Finding {
        let finding = Finding::of_group(Code::Preflight, self.pass.group, self.description());
        self.advise(finding.with_values((self.control_plane_version, self.topology_version)))
    }

    /// Adds the deadlock to the finding on a Machine that is stuck too, perhaps on the very version
    /// that the topology now corrects.
    pub fn add_to(&self, mut stuck: Finding) -> Finding {
        // Deleting the Machine would not help, since no other is made in a deadlock.
        stuck
            .remarks
            .retain(|remark| !matches!(remark, Remark::DeleteToRetry | Remark::NeverJoins));
        self.advise(stuck.with_remark(Remark::Consequence(self.description())))
    }

    fn description(&self) -> String {
        format!(
            "The control plane in turn waits for {} from the topology, so neither moves.",
            self.topology_version
        )
    }

    fn advise(&self, finding: Finding) -> Finding {
        let Self { pass: Pass { cx, group, .. }, control_plane_version, topology_version } = *self;
        // Setting another minor by hand could skip one, or be a downgrade.
        if Minor::of(topology_version) == Minor::of(control_plane_version) {
            let advice = format!(
                "Put {topology_version} in the control plane's spec.version by hand. The topology \
                 then keeps it."
            );
            let patch = json!({"spec": {"version": topology_version}});
            return finding
                .with_remark(Remark::Consequence(advice))
                .next(cx.patch(&group.reference, &patch));
        }
        let Some(cluster) = cx.cluster.resource() else { return finding };
        let advice = format!(
            "Set spec.topology.version back to {control_plane_version} until that upgrade is done."
        );
        let patch = json!({
            "metadata": {"annotations": {keys::DISABLE_VERSION_CHECK: ""}},
            "spec": {"topology": {"version": control_plane_version}},
        });
        finding
            .with_remark(Remark::Consequence(advice))
            .with_remark(version::version_check_remark())
            .advising_edit_of(&cluster.meta)
            .next(cx.patch(&cluster.reference(), &patch))
    }
}
