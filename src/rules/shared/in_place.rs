//! Whether runtime extensions update Machines in place. Upstream: the feature gate `InPlaceUpdates`.

use crate::model::Group;
use crate::rules::controller::Pass;
use crate::schema::installation::Controller;
use crate::schema::keys;
use crate::schema::release::Behavior;

pub fn is_in_use(group: &Group) -> bool {
    group.machines.iter().any(|machine| machine.is_updating_in_place())
        || group.sets.iter().any(|set| set.meta.is_annotated(keys::MOVE_MACHINES_TO))
}

pub fn is_enabled(pass: Pass, controller: Controller) -> bool {
    controller.releases.max.has(Behavior::InPlaceUpdates)
        && controller.in_place_updates.unwrap_or(pass.shows_in_place_updates)
}
