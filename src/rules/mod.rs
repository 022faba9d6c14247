//! Pure functions from a cluster, a release and a time to verdicts and findings.

mod blockers;
mod commands;
mod control_plane;
mod drift;
mod gaps;
mod group;
mod health;
mod in_place;
mod judgement;
mod other_providers;
mod ownership;
mod progress;
mod reasons;
mod running;
mod settled;
mod skew;
mod stale;
pub mod topology;
mod workers;

use jiff::Timestamp;
use rayon::prelude::*;

use crate::model::{Cluster, Fleet};
use crate::report::{self, Finding, Report, Secrets};
use crate::schema::installation::Installation;
use crate::schema::release::Release;
use crate::store::{Scope, Store};
use crate::words;
use gaps::Gaps;

pub use gaps::describe as describe_gap;
pub use running::api_servers;

/// All that an answer depends on besides the objects.
#[derive(Clone, Debug)]
pub struct Options {
    pub now: Timestamp,
    pub installation: Installation,
    pub depth: Depth,
    pub secrets: Secrets,
    /// Flags that point a suggested command at the cluster that was read.
    pub kubectl_flags: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Versions, skew and freshness: no Machine gets a verdict.
    Versions,
    Everything,
}

/// One Cluster under one question.
#[derive(Clone, Copy)]
struct Context<'a> {
    cluster: &'a Cluster<'a>,
    options: &'a Options,
}

/// What rules have to say besides their verdicts.
#[derive(Default)]
struct Notes {
    findings: Vec<Finding>,
    gaps: Gaps,
}

pub fn report(store: &Store, scope: &Scope, options: &Options) -> Report {
    let fleet = Fleet::new(store, scope);
    let explained = |id| {
        let mut notes = Notes::default();
        (explain(Context { cluster: &fleet.cluster(id), options }, &mut notes), notes.gaps)
    };
    let (clusters, own_gaps): (Vec<_>, Vec<_>) = Vec::from_iter(fleet.ids()).into_par_iter().map(explained).unzip();
    let mut gaps = Gaps::default();
    own_gaps.into_iter().for_each(|own| gaps.absorb(own));
    Report {
        schema_version: report::SCHEMA_VERSION,
        at: options.now,
        cluster_api: options.installation,
        plan: None,
        findings: gaps::outside_clusters(store, &fleet, gaps, options),
        clusters,
    }
}

/// The report on one Cluster, without the findings that belong to none.
pub fn cluster(cluster: &Cluster, options: &Options) -> report::Cluster {
    explain(Context { cluster, options }, &mut Notes::default())
}

fn explain(cx: Context, notes: &mut Notes) -> report::Cluster {
    let cluster = cx.cluster;
    let mut told = report::Cluster {
        namespace: cluster.namespace.clone(),
        name: cluster.name.clone(),
        desired_version: cluster.desired_version().map(str::to_owned),
        groups: cluster.groups.iter().map(|group| group::outline(cx, group)).collect(),
        ..report::Cluster::default()
    };
    notes.findings.extend(skew::findings(cx));
    notes.findings.extend(stale::findings(cx));
    let is_whole = gaps::note_unseen_members(cx, &mut notes.gaps);

    if cx.options.depth == Depth::Everything {
        let mut health = health::assess(cx, notes);
        for (group, told) in cluster.groups.iter().zip(&mut told.groups) {
            group::explain(cx, group, told, &mut health, notes);
        }
        notes.findings.extend(ownership::findings(cx));
        told.health_checks = health.checks;
        told.unfinished = settled::unfinished(cx, &told.groups, is_whole);
    }
    told.findings = std::mem::take(&mut notes.findings);
    told.findings.extend(notes.gaps.take_malformed());
    told.findings.sort_by_key(|finding| (finding.severity.rank(), finding.category.rank()));
    told
}

impl Context<'_> {
    fn now(self) -> Timestamp {
        self.options.now
    }

    /// The newest release that the control plane provider may be. Verdicts and order use the whole range.
    fn control_plane_release(self) -> Release {
        self.options.installation.control_plane.releases.max
    }

    fn core_release(self) -> Release {
        self.options.installation.core.releases.max
    }

    /// ` for 42 minutes`, where the start is known.
    fn lasting(self, since: Option<Timestamp>) -> String {
        since.map(|since| format!(" for {}", words::span(self.now().duration_since(since)))).unwrap_or_default()
    }
}
