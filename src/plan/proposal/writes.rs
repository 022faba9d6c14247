//! The list of writes that every kind of plan starts from.

use std::collections::HashMap;
use std::sync::Arc;

use crate::analysis::{Finding, OtherInput, PlanKind, Unpredicted, UpgradeStep};
use crate::apiserver::{ObjectWrite, Timing};
use crate::model::ClusterId;
use crate::schema::installation::Installation;
use crate::schema::release::Releases;
use crate::store::Object;

#[derive(Default)]
pub struct Proposal {
    pub kind: PlanKind,
    /// One write for each object that is created, changed or deleted.
    pub writes: Vec<ObjectWrite>,
    /// Manifests whose name or namespace is not yet expanded, so that they may be for any object.
    pub unnamed: Vec<Object>,
    /// The manifests of kinds that no rule judges. Hosts and address pools are among them.
    pub others: Vec<Arc<Object>>,
    /// The Kubernetes version that the upgrade paths lead to.
    pub to_version: Option<String>,
    /// The Cluster API release to go to.
    pub releases: Option<Releases>,
    /// Why no group's verdict can be predicted.
    pub unpredicted: Option<Unpredicted>,
    /// The steps that lead each Cluster to the writes. If this is None, the writes are made at
    /// once.
    pub upgrade_paths: Option<HashMap<ClusterId, UpgradePath>>,
    /// Findings that belong to no Cluster.
    pub findings: Vec<Finding>,
    pub skipped_objects: usize,
    pub unjudged: OtherInput,
    pub assumptions: Vec<String>,
}

/// The steps of one Cluster's upgrade. Each is finished before the next begins.
#[derive(Default)]
pub struct UpgradePath {
    pub steps: Vec<UpgradeStep>,
    pub findings: Vec<Finding>,
}

impl Proposal {
    /// The controllers that run after the change.
    pub fn installation(&self, running: Installation) -> Installation {
        match self.releases {
            Some(releases) => running.as_requested(releases),
            None => running,
        }
    }

    pub fn timing(&self) -> Timing {
        if self.upgrade_paths.is_some() { Timing::StepByStep } else { Timing::AtOnce }
    }
}
