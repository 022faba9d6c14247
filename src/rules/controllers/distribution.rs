//! What a product that is built on Cluster API does to a group, besides the group's own controller.

use crate::analysis::{
    DeletionRank, Finding, InPlace, Judgement, MachineAnalysis, Unfinished, VerdictNote, Wait,
};

/// The default value describes a Cluster that no such product runs.
#[derive(Default)]
pub struct DistributionWork {
    /// This list is empty, or has an entry for each of the group's Machines.
    pub machines: Vec<NodeUpdate>,
    /// The verdict on the product's own control plane, which does not follow Cluster API's
    /// contract.
    pub control_plane: Option<Judgement>,
    pub wait: Option<Wait>,
    /// The product has paused the Cluster, and will lift the pause itself.
    pub pause_by_distribution: Option<Finding>,
    pub blocker: Option<Finding>,
    pub unfinished: Option<Unfinished>,
    /// The evidence that the product has finished.
    pub evidence_of_completion: Vec<String>,
}

/// What the product changes on one Machine without replacing it.
#[derive(Clone, Default)]
pub struct NodeUpdate {
    pub judgement: Judgement,
    pub rank: Option<DeletionRank>,
    pub is_under_way: bool,
}

impl DistributionWork {
    /// `judgements` are those of the group's own controller.
    pub fn add_judgements_to(&self, judgements: &mut [Judgement]) {
        for (own, update) in judgements.iter_mut().zip(&self.machines) {
            // A Machine that the product looks after does not stand alone.
            own.note
                .take_if(|note| matches!(note, VerdictNote::LoneMachine | VerdictNote::LoneSet));
            *own = std::mem::take(own).and(update.judgement.clone());
        }
    }

    pub fn add_progress_to(&self, machines: &mut [MachineAnalysis]) {
        for (machine, update) in machines.iter_mut().zip(&self.machines) {
            if machine.judgement.needs_replacement() {
                continue;
            }
            machine.deletion_rank = machine.deletion_rank.or(update.rank);
            if update.is_under_way {
                machine.in_place = Some(InPlace::Updating);
            }
        }
    }
}
