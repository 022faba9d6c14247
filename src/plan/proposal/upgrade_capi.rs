//! `plan --upgrade-capi`: the same objects under another release's rules. The model converts them as the upgrade does.

use anyhow::{Result, bail};

use super::Proposal;
use crate::analysis::{Code, Finding, Subject, Unpredicted};
use crate::schema::installation::Installation;
use crate::schema::release::{NEWEST, Releases};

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
    let proposal = Proposal { assumptions: vec![assumption], ..Proposal::default() };
    if !target.max.is_of_a_later_series() {
        return Ok(Proposal { releases: Some(target), ..proposal });
    }
    let says = format!(
        "Cluster API {target} is of a later series than this tool knows, so what it replaces is not predicted. \
         The newest known release is {NEWEST}."
    );
    let findings = vec![Finding::new(Code::UnknownRelease, Subject::Fleet, says).keyed(target)];
    Ok(Proposal { unpredicted: Some(Unpredicted::Release(target)), findings, ..proposal })
}
