//! Defines all that a rule may read: one Cluster, the time and the user's options.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::coverage::gaps::Gaps;
use crate::analysis::{ReasonCode, Unpredicted};
use crate::model::{Cluster, ClusterId, Workload};
use crate::schema::hidden::Sides;
use crate::schema::installation::{Installation, InstalledProvider};
use crate::schema::providers::Provider;
use crate::schema::references::Reference;
use crate::schema::release::Release;
use crate::words;

/// All that an answer depends on besides the objects.
#[derive(Clone, Debug)]
pub struct Options {
    pub now: Timestamp,
    pub installation: Installation,
    pub depth: Depth,
    /// A step that is due counts as stalled once it has taken this long, or has not begun in this
    /// time.
    pub stall_after: SignedDuration,
    /// Flags that point a suggested command at the cluster that was read.
    pub kubectl_flags: Vec<String>,
    /// `kubectl_flags`, and also the flags that name the user who read the cluster.
    pub user_flags: Vec<String>,
    /// The workload cluster of the only Cluster in scope, if the user has named it.
    pub workload: Option<Arc<Workload>>,
}

/// Which rules an analysis runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Only versions, skew and freshness are judged. No Machine gets a verdict.
    Versions,
    Everything,
    /// All rules run on a plan's specs. No controller has seen these, so no status reflects them.
    Forecast,
    /// A forecast on the specs in which an upgrade of several steps ends. Today's Machines will
    /// be gone by then, so their skew is not judged.
    EndOfUpgradePath,
}

impl Depth {
    pub fn is_forecast(self) -> bool {
        matches!(self, Self::Forecast | Self::EndOfUpgradePath)
    }
}

pub type UnpredictedFields = HashMap<ClusterId, Vec<UnpredictedField>>;

/// A part of a group's spec that a plan could not work out.
pub struct UnpredictedField {
    pub group: Reference,
    /// The comparison that reads the field, if that is known. Its result is dropped, because it
    /// rests on the stored value.
    pub comparison: Option<ReasonCode>,
    pub why: Unpredicted,
}

/// One Cluster under one set of options.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub cluster: &'a Cluster<'a>,
    pub options: &'a Options,
    /// A rule notes here what it looked for and could not see.
    pub gaps: &'a Gaps,
}

impl Context<'_> {
    pub fn now(self) -> Timestamp {
        self.options.now
    }

    /// The newest release that the control plane provider may be. Verdicts and order use the whole
    /// range.
    pub fn control_plane_release(self) -> Release {
        self.options.installation.control_plane.releases.max
    }

    pub fn core_release(self) -> Release {
        self.options.installation.core.releases.max
    }

    /// Says whether one side of a comparison may come from a manifest, as it does in a plan.
    pub fn sides(self) -> Sides {
        if self.options.depth.is_forecast() { Sides::WithManifest } else { Sides::OneSource }
    }

    pub fn installed(self, provider: Provider) -> InstalledProvider {
        self.options.installation.providers.get(provider)
    }

    pub fn elapsed(self, since: Option<Timestamp>) -> Option<SignedDuration> {
        Some(self.now().duration_since(since?))
    }

    pub fn is_overdue(self, since: Option<Timestamp>) -> bool {
        self.elapsed(since).is_some_and(|elapsed| elapsed >= self.options.stall_after)
    }

    /// Gives ` for 42 minutes`, or nothing if the start is unknown.
    pub fn lasting(self, since: Option<Timestamp>) -> String {
        words::lasting(self.elapsed(since))
    }
}
