//! The control plane waits for the topology's version, and the topology for the control plane's
//! unfinished upgrade. Upstream: `preflightChecks` in `preflight.go`, and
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
    has: &'a str,
    wanted: &'a str,
}

impl<'a> Deadlock<'a> {
    pub fn find(pass @ Pass { cx, group, owner: kcp, .. }: Pass<'a>) -> Option<Self> {
        let (wanted, has) =
            (pending::version(cx, kcp, cx.control_plane_release())?, kcp.spec.version()?);
        // Between the steps of a chain the annotation can trail for a moment.
        let is_chained =
            cx.core_release().has(Behavior::ChainedUpgrades) && Minor::of(wanted) > Minor::of(has);
        let is_unfinished = running::is_upgrading(group) && upgrading::is_under_way(cx, group);
        (is_unfinished && !is_chained).then_some(Self { pass, has, wanted })
    }

    /// Where nothing else holds up the earlier upgrade.
    pub fn blocker(&self) -> Finding {
        let finding = Finding::of_group(Code::Preflight, self.pass.group, self.second_wait());
        self.with_way_out(finding.showing((self.has, self.wanted)))
    }

    /// Where a Machine is stuck too, perhaps on the very version that the topology now corrects.
    pub fn beside(&self, mut stuck: Finding) -> Finding {
        // In a deadlock no other Machine would be made.
        stuck
            .remarks
            .retain(|remark| !matches!(remark, Remark::DeleteToRetry | Remark::NeverJoins));
        self.with_way_out(stuck.remarking(Remark::Consequence(self.second_wait())))
    }

    fn second_wait(&self) -> String {
        format!(
            "The control plane's preflight in turn waits for {}, so neither moves.",
            self.wanted
        )
    }

    fn with_way_out(&self, finding: Finding) -> Finding {
        let Self { pass: Pass { cx, group, .. }, has, wanted } = *self;
        // Any other minor could be skipped, or be a downgrade.
        if Minor::of(wanted) == Minor::of(has) {
            let advice =
                format!("Give the control plane {wanted} by hand, which the topology then keeps.");
            return finding
                .remarking(Remark::Consequence(advice))
                .next(cx.patch(&group.reference, &json!({"spec": {"version": wanted}})));
        }
        let Some(cluster) = cx.cluster.resource() else { return finding };
        let advice =
            format!("Set the topology's version back to {has} until that upgrade is done.");
        let patch = json!({
            "metadata": {"annotations": {keys::DISABLE_VERSION_CHECK: ""}},
            "spec": {"topology": {"version": has}},
        });
        finding
            .remarking(Remark::Consequence(advice))
            .remarking(version::past_topology_check())
            .advising_edit_of(&cluster.meta)
            .next(cx.patch(&cluster.reference(), &patch))
    }
}
