//! A topology's version that the control plane has not been given. Both the control plane and the
//! MachineSets stop for it. Upstream: `preflightChecks` in `preflight.go`, and
//! `controlPlaneStablePreflightCheck`.

use crate::model::Owner;
use crate::rules::context::Context;
use crate::schema::keys;
use crate::schema::release::{Behavior, Release};

/// `release` is that of the controller which asks.
pub fn version<'a>(cx: Context<'a>, control_plane: &Owner, release: Release) -> Option<&'a str> {
    let (wanted, has) = (&cx.cluster.topology()?.version, control_plane.spec.version()?);
    if wanted == has || !release.has(Behavior::TopologyPreflight) {
        return None;
    }
    if release.has(Behavior::ChainedUpgrades)
        && cx.cluster.annotation(keys::UPGRADE_STEP) == Some(has)
    {
        return None;
    }
    Some(wanted)
}
