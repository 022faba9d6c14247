//! A topology's version that the control plane has not been given. Both the control plane and the
//! MachineSets stop for it. Upstream: `preflightChecks` in `preflight.go`, and
//! `controlPlaneStablePreflightCheck`.

use crate::model::Owner;
use crate::rules::context::Context;
use crate::schema::keys;
use crate::schema::release::{Behavior, Release};

/// Returns the topology's version if a controller of `release` waits for the control plane to get
/// it.
pub fn version<'a>(cx: Context<'a>, control_plane: &Owner, release: Release) -> Option<&'a str> {
    let desired = &cx.cluster.topology()?.version;
    let current = control_plane.spec.version()?;
    if desired == current || !release.has(Behavior::TopologyPreflight) {
        return None;
    }
    if release.has(Behavior::ChainedUpgrades)
        && cx.cluster.annotation(keys::UPGRADE_STEP) == Some(current)
    {
        return None;
    }
    Some(desired)
}
