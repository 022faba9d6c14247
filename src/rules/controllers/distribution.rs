//! What a product that is built on Cluster API does to a group, besides the group's own controller.

use crate::analysis::{
    Finding, InPlace, Judgement, MachineAnalysis, Note, Place, Unfinished, Wait,
};

/// The default is that of a Cluster which no such product runs.
#[derive(Default)]
pub struct DistributionWork {
    /// One for each of the group's Machines, or none.
    pub machines: Vec<NodeUpdate>,
    /// The verdict on the product's own control plane, for which the contract does not hold.
    pub control_plane: Option<Judgement>,
    pub wait: Option<Wait>,
    /// The product has paused the Cluster, and will lift the pause itself.
    pub own_pause: Option<Finding>,
    pub blocker: Option<Finding>,
    pub unfinished: Option<Unfinished>,
    /// What shows that it has finished.
    pub signs_of_rest: Vec<String>,
}

/// What the product changes on one Machine where it is.
#[derive(Clone, Default)]
pub struct NodeUpdate {
    pub judgement: Judgement,
    pub place: Option<Place>,
    pub is_under_way: bool,
}

impl DistributionWork {
    /// `judgements` are those of the group's own controller.
    pub fn add_judgements_to(&self, judgements: &mut [Judgement]) {
        for (own, update) in judgements.iter_mut().zip(&self.machines) {
            // A Machine that the product looks after does not stand alone.
            own.note.take_if(|note| matches!(note, Note::LoneMachine | Note::LoneSet));
            *own = std::mem::take(own).and(update.judgement.clone());
        }
    }

    pub fn add_progress_to(&self, machines: &mut [MachineAnalysis]) {
        for (machine, update) in machines.iter_mut().zip(&self.machines) {
            if machine.judgement.needs_replacement() {
                continue;
            }
            machine.place = machine.place.or(update.place);
            if update.is_under_way {
                machine.in_place = Some(InPlace::Updating);
            }
        }
    }
}
