//! Whether runtime extensions update Machines in place. Upstream: the feature gate
//! `InPlaceUpdates`.

use crate::rules::controllers::interface::Pass;
use crate::schema::installation::Controller;
use crate::schema::release::Behavior;

pub fn is_enabled(pass: Pass, controller: Controller) -> bool {
    controller.releases.max.has(Behavior::InPlaceUpdates)
        && controller.in_place_updates.unwrap_or(pass.shows_in_place_updates)
}
