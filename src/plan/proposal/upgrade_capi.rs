//! `plan --upgrade-capi`: the same objects under another release's rules. The model converts them as the upgrade does.

use anyhow::{Result, bail};

use super::Proposal;
use crate::schema::installation::Installation;
use crate::schema::release::Releases;

pub fn upgrade_capi(installation: Installation, target: Releases) -> Result<Proposal> {
    let running = installation.core.releases.min.min(installation.control_plane.releases.min);
    if target.max < running {
        bail!(
            "Cluster API is at {running} already, and a downgrade is not predicted; --capi-version names the running release"
        );
    }
    let assumption = format!(
        "The core and kubeadm providers go to {target} with no manifest changed. Upgrades of other providers are not covered."
    );
    Ok(Proposal { releases: Some(target), assumptions: vec![assumption], ..Proposal::default() })
}
