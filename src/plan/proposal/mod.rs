//! What `-f`, `--to-version` and `--upgrade-capi` would write, before anybody has judged it.

mod appliers;
mod apply;
pub mod classes;
mod files;
mod manifest;
mod prune;
mod to_version;
mod upgrade_capi;

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use crate::analysis::{Finding, PlanKind, Uncertainty, Unpredicted, UpgradeStep};
use crate::model::ClusterId;
use crate::schema::installation::Installation;
use crate::schema::release::Releases;
use crate::store::Object;
use crate::tree::diff::Difference;
use crate::tree::path::Path;

pub use files::{Earlier, files};
pub use manifest::{Manifest, Manifests, title};
pub use prune::pruned;
pub use to_version::{Pace, to_version};
pub use upgrade_capi::upgrade_capi;

#[derive(Default)]
pub struct Proposal {
    pub kind: PlanKind,
    /// One for each object that changes.
    pub edits: Vec<ObjectEdit>,
    /// The new objects, as a server would store them.
    pub created: Vec<Object>,
    pub deleted: Vec<Deletion>,
    /// Objects whose name or namespace is not yet expanded, so that they may be any.
    pub unnamed: Vec<Object>,
    /// The Cluster API release to go to.
    pub releases: Option<Releases>,
    /// What leaves every group open.
    pub unpredicted: Option<Unpredicted>,
    /// The way to the edits, for each Cluster. Without, they are made at once.
    pub routes: Option<HashMap<ClusterId, Route>>,
    /// Those that belong to no Cluster.
    pub findings: Vec<Finding>,
    /// The title of each new object, also of a Machine, which `created` leaves out.
    pub new_objects: Vec<String>,
    pub skipped_objects: usize,
    pub assumptions: Vec<String>,
}

pub struct ObjectEdit {
    pub live: Arc<Object>,
    /// The Cluster that the object says it belongs to.
    pub cluster: Option<ClusterId>,
    pub before: Value,
    pub after: Value,
    pub fields: Vec<FieldEdit>,
    /// That of its manifest, if it has one.
    pub file: Option<String>,
    pub obstacle: Option<Obstacle>,
    /// The topology controller owns an edited field, and will write it back.
    pub is_reverted: bool,
    /// Where the update is refused, the applier deletes the object and makes it anew.
    pub is_forced: bool,
}

/// Why applying a manifest fails, whatever the webhooks would say.
#[derive(Clone, Hash)]
pub enum Obstacle {
    NoValue(Path),
    Conflict { field: Path, manager: String },
}

pub struct Deletion {
    pub object: Arc<Object>,
    /// That of the manifest which it had.
    pub file: Option<String>,
}

pub struct FieldEdit {
    pub difference: Difference,
    /// Why the new value is not known, if it is not.
    pub uncertainty: Option<Uncertainty>,
}

/// Steps that are each finished before the next begins.
#[derive(Default)]
pub struct Route {
    pub steps: Vec<UpgradeStep>,
    pub findings: Vec<Finding>,
}

impl Proposal {
    pub fn installation(&self, running: Installation) -> Installation {
        self.releases.map_or(running, |releases| running.as_requested(releases))
    }

    pub fn goes_step_by_step(&self) -> bool {
        self.routes.is_some()
    }
}

impl ObjectEdit {
    /// One that is written as it stands.
    pub fn new(
        live: &Arc<Object>,
        cluster: Option<ClusterId>,
        [before, after]: [Value; 2],
        fields: Vec<FieldEdit>,
    ) -> Self {
        let live = live.clone();
        Self {
            live,
            cluster,
            before,
            after,
            fields,
            file: None,
            obstacle: None,
            is_reverted: false,
            is_forced: false,
        }
    }
}

impl FieldEdit {
    pub fn certain(difference: Difference) -> Self {
        Self { difference, uncertainty: None }
    }
}
