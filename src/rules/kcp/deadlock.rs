//! The control plane waits for the topology's version, and the topology for the control plane's
//! unfinished upgrade. Upstream: `preflightChecks` in `preflight.go`, and
//! `computeControlPlaneVersion` in `desired_state.go`.

use serde_json::json;

use crate::analysis::{Code, Finding, Remark};
use crate::rules::controller::Pass;
use crate::rules::shared::{running, upgrading};
use crate::rules::topology::pending;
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
        let says = format!("{} {}", self.second_wait(), self.advice_to_go_back());
        self.going_back(
            Finding::of_group(Code::Preflight, self.pass.group, says)
                .showing((self.has, self.wanted)),
        )
    }

    /// Where a Machine is stuck too, perhaps on the very version that the topology now corrects.
    pub fn beside(&self, mut stuck: Finding) -> Finding {
        let Self { pass: Pass { cx, group, .. }, has, wanted } = *self;
        // In a deadlock no other Machine would be made.
        stuck
            .remarks
            .retain(|remark| !matches!(remark, Remark::DeleteToRetry | Remark::NeverJoins));
        let stuck = stuck.remarking(Remark::Consequence(self.second_wait()));
        // Any other minor could be skipped, or be a downgrade.
        if Minor::of(wanted) != Minor::of(has) {
            return self.going_back(stuck.remarking(Remark::Consequence(self.advice_to_go_back())));
        }
        let advice =
            format!("Give the control plane {wanted} by hand, which the topology then keeps.");
        stuck
            .remarking(Remark::Consequence(advice))
            .next(cx.patch(&group.reference, &json!({"spec": {"version": wanted}})))
    }

    fn second_wait(&self) -> String {
        format!(
            "The control plane's preflight in turn waits for {}, so neither moves.",
            self.wanted
        )
    }

    fn advice_to_go_back(&self) -> String {
        format!("Set the topology's version back to {} until that upgrade is done.", self.has)
    }

    fn going_back(&self, finding: Finding) -> Finding {
        let cx = self.pass.cx;
        let Some(cluster) = cx.cluster.resource() else { return finding };
        finding.advising_edit_of(&cluster.meta).next(cx.edit(&cluster.reference()))
    }
}
