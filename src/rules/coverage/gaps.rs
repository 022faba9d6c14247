//! Collects what the rules looked for and could not see.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::analysis::{Doubt, Judgement, Severity, Verdict};
use crate::store::{Gap, GapCause};

/// Each gap, with the most that it costs any rule.
#[derive(Default)]
pub struct Gaps(RefCell<BTreeMap<Gap, GapCost>>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum GapCost {
    Detail,
    Verdict,
}

impl Gaps {
    /// Notes a gap that leaves a verdict unknown.
    pub fn note_essential(&self, gap: &Gap) {
        self.add(gap.clone(), GapCost::Verdict);
    }

    /// Notes a gap that costs only detail, and no verdict.
    pub fn note_optional(&self, gap: &Gap) {
        self.add(gap.clone(), GapCost::Detail);
    }

    pub fn note_gaps_in(&self, judgement: &Judgement) {
        for gap in judgement.doubts.iter().filter_map(Doubt::gap) {
            if judgement.verdict() == Verdict::Unknown {
                self.note_essential(gap);
            } else {
                self.note_optional(gap);
            }
        }
        for reason in &judgement.reasons {
            if let Some(gap) = reason.gap() {
                self.note_optional(gap);
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (gap, cost) in other.0.into_inner() {
            self.add(gap, cost);
        }
    }

    fn add(&self, gap: Gap, cost: GapCost) {
        let mut gaps = self.0.borrow_mut();
        let highest = gaps.entry(gap).or_insert(cost);
        *highest = cost.max(*highest);
    }

    pub fn costs_a_verdict(&self) -> bool {
        self.0.borrow().values().any(|cost| *cost == GapCost::Verdict)
    }

    /// Whether a verdict needs a kind that the server does not serve.
    pub fn needs_unserved_kind(&self) -> bool {
        let gaps = self.0.borrow();
        gaps.iter().any(|(gap, cost)| *cost == GapCost::Verdict && gap.cause == GapCause::NotServed)
    }

    /// Takes out the gaps that `is_chosen` picks, each with the severity of its finding.
    pub fn take(&mut self, is_chosen: impl Fn(&Gap) -> bool) -> Vec<(Gap, Severity)> {
        let chosen = self.0.get_mut().extract_if(.., |gap, _| is_chosen(gap));
        chosen.map(with_severity).collect()
    }

    pub fn into_remaining(self) -> impl Iterator<Item = (Gap, Severity)> {
        self.0.into_inner().into_iter().map(with_severity)
    }
}

fn with_severity((gap, cost): (Gap, GapCost)) -> (Gap, Severity) {
    match cost {
        GapCost::Verdict => (gap, Severity::Warning),
        GapCost::Detail => (gap, Severity::Info),
    }
}
