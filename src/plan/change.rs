//! What the admitted writes come to in one Cluster, before any verdict is asked for.

use super::attribution::reach::{ReachedField, WriteIndex};
use super::deletion::{DeletedObjects, Deletions};
use super::proposal::Proposal;
use super::stale_image;
use super::topology::reconcile::{Reconciled, TopologyController};
use crate::analysis::Finding;
use crate::apiserver::{Admitted, WriteOperation};
use crate::model::{Cluster, Fleet};
use crate::rules::Options;

pub struct ClusterChange<'a> {
    /// The answers to the updates that concern the Cluster.
    pub updates: Vec<&'a Admitted<'a>>,
    /// The fields of those updates.
    pub fields: Vec<ReachedField<'a>>,
    pub topology: Reconciled,
    pub deletions: Deletions,
    pub stale_images: Vec<Finding>,
}

/// The controllers that act on a write at once: the topology's, and the garbage collector.
pub struct Controllers<'a, 'f> {
    updates: WriteIndex<'a>,
    deleted: DeletedObjects<'a>,
    topology: TopologyController<'f>,
}

impl<'a, 'f> Controllers<'a, 'f> {
    pub fn new(
        before: &'f Fleet<'f>,
        options: &'f Options,
        proposal: &'f Proposal,
        answers: &'a [Admitted<'a>],
    ) -> Self {
        let creates_or_deletes =
            answers.iter().any(|it| it.write.operation != WriteOperation::Update);
        Self {
            updates: WriteIndex::of(answers),
            deleted: DeletedObjects::of(answers),
            topology: TopologyController { before, options, proposal, creates_or_deletes },
        }
    }

    /// `cluster` is as the admitted writes leave it.
    pub fn react(&self, cluster: &Cluster) -> ClusterChange<'a> {
        let (updates, mut fields) = self.updates.reach(cluster);
        let deletions = self.deleted.in_cluster(self.topology.before, cluster, &fields);
        let topology = match deletions.is_whole {
            true => Reconciled::default(),
            false => self.topology.reconcile(cluster, &mut fields),
        };
        let stale_images = stale_image::findings(cluster, &fields);
        ClusterChange { updates, fields, topology, deletions, stale_images }
    }
}
