//! What a group's rollout strategy makes of an outdated Machine.

use crate::analysis::{Judgement, Note, TakenInPlace};
use crate::model::{GroupSpec, StrategyName};

/// No strategy has a say in which Machines are outdated. For `InPlace`, upstream is the patch "Add
/// support for in-place upgrade" in aws/eks-anywhere-build-tooling.
pub fn apply(spec: &GroupSpec, judgement: &mut Judgement) {
    if spec.rollout.strategy.name == StrategyName::InPlace {
        judgement.takes_in_place = TakenInPlace::Everything;
    }
    if judgement.is_outdated() && !spec.has_known_steps() {
        judgement.note = Some(Note::UnknownSteps);
    }
}
