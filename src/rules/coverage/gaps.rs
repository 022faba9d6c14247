//! Collects what the rules looked for and could not see.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::analysis::{Doubt, Judgement, Severity, Verdict};
use crate::store::Gap;

/// Each gap, and whether a verdict needs what is missing.
#[derive(Default)]
pub struct Gaps(RefCell<BTreeMap<Gap, bool>>);

impl Gaps {
    /// The gap costs a verdict.
    pub fn needed(&self, gap: &Gap) {
        self.add(gap.clone(), true);
    }

    /// The gap costs detail, and no verdict.
    pub fn wanted(&self, gap: &Gap) {
        self.add(gap.clone(), false);
    }

    pub fn note_those_of(&self, judgement: &Judgement) {
        for gap in judgement.doubts.iter().filter_map(Doubt::gap) {
            self.add(gap.clone(), judgement.verdict() == Verdict::Unknown);
        }
        judgement.reasons.iter().filter_map(|reason| reason.gap()).for_each(|gap| self.wanted(gap));
    }

    pub fn has_needed(&self, is_chosen: impl Fn(&Gap) -> bool) -> bool {
        self.0.borrow().iter().any(|(gap, is_needed)| *is_needed && is_chosen(gap))
    }

    fn add(&self, gap: Gap, is_needed: bool) {
        *self.0.borrow_mut().entry(gap).or_default() |= is_needed;
    }

    pub fn union(all: Vec<Self>) -> Self {
        let union = Self::default();
        all.into_iter()
            .flat_map(|gaps| gaps.0.into_inner())
            .for_each(|(gap, is_needed)| union.add(gap, is_needed));
        union
    }

    /// Takes out the gaps that `is_chosen` picks, each with the severity of its finding.
    pub fn take(&mut self, is_chosen: impl Fn(&Gap) -> bool) -> Vec<(Gap, Severity)> {
        let chosen = self.0.get_mut().extract_if(.., |gap, _| is_chosen(gap));
        chosen
            .map(|(gap, is_needed)| {
                (gap, if is_needed { Severity::Warning } else { Severity::Info })
            })
            .collect()
    }
}
