//! `plan --upgrade-capi`: judges the same objects by another release's rules. Nothing is written,
//! since the model converts the objects as the upgrade does.

use anyhow::{Result, bail};

use super::writes::Proposal;
use crate::analysis::{Code, Finding, Subject, Unpredicted};
use crate::schema::installation::Installation;
use crate::schema::release::{NEWEST, Release, Releases};

const MOST_MINORS: u32 = 3;

pub fn upgrade_capi(installation: Installation, target: Releases) -> Result<Proposal> {
    let running = installation.core.releases.min.min(installation.control_plane.releases.min);
    if target.max < running {
        bail!(
            "Cluster API is at {running} already, and a downgrade is not predicted; --capi-version \
             names the running release"
        );
    }
    let assumption = format!(
        "The core and kubeadm providers go to {target} with no manifest changed. Upgrades of other \
         providers are not covered."
    );
    let findings = Vec::from_iter(too_many_minors(installation.core.releases.max, target.min));
    let mut proposal = Proposal { assumptions: vec![assumption], findings, ..Proposal::default() };
    if !target.max.is_of_a_later_series() {
        return Ok(Proposal { releases: Some(target), ..proposal });
    }
    let message = format!(
        "Cluster API {target} is newer than this tool knows, so what it would replace is \
         not predicted. The newest known release is {NEWEST}."
    );
    proposal
        .findings
        .push(Finding::new(Code::UnknownRelease, Subject::Fleet, message).keyed(target));
    Ok(Proposal { unpredicted: Some(Unpredicted::Release(target)), ..proposal })
}

/// Upstream: `doUpgrade` in `cmd/clusterctl/client/cluster/upgrader.go`.
fn too_many_minors(running: Release, target: Release) -> Option<Finding> {
    let furthest = running.minor + MOST_MINORS;
    if target.minor <= furthest {
        return None;
    }
    let message = format!(
        "Cluster API supports an upgrade over at most three minor releases, and one from \
         {running} to {target} would span more. Go to v1.{furthest} first."
    );
    Some(Finding::new(Code::Prerequisite, Subject::Fleet, message).keyed(furthest))
}
