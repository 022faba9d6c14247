//! What the admitted writes and the controllers' reactions change in one Cluster, before any
//! Machine is judged.

use super::attribution::affected::{AttributedField, WriteIndex};
use super::deletion::{DeletedObjects, Deletions};
use super::proposal::Proposal;
use super::stale_image;
use super::topology::reconcile::{Reconciled, TopologyController};
use crate::analysis::Finding;
use crate::apiserver::{Admitted, WriteOperation};
use crate::model::{Cluster, Fleet};
use crate::rules::Options;

pub struct ClusterChange<'a> {
    /// The updates that concern the Cluster, each with the server's answer.
    pub updates: Vec<&'a Admitted<'a>>,
    /// The fields that those updates edit.
    pub fields: Vec<AttributedField<'a>>,
    pub topology: Reconciled,
    pub deletions: Deletions,
    pub stale_images: Vec<Finding>,
}

/// The controllers that act on a write at once: the topology controller and the garbage collector.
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
            answers.iter().any(|answer| answer.write.operation != WriteOperation::Update);
        Self {
            updates: WriteIndex::of(answers),
            deleted: DeletedObjects::of(answers),
            topology: TopologyController { before, options, proposal, creates_or_deletes },
        }
    }

    /// `cluster` is as the admitted writes leave it.
    pub fn react(&self, cluster: &Cluster) -> ClusterChange<'a> {
        let (updates, mut fields) = self.updates.for_cluster(cluster);
        let deletions = self.deleted.in_cluster(self.topology.before, cluster, &fields);
        let topology = if deletions.is_cluster_deleted {
            Reconciled::default()
        } else {
            self.topology.reconcile(cluster, &mut fields)
        };
        let stale_images = stale_image::findings(cluster, &fields);
        ClusterChange { updates, fields, topology, deletions, stale_images }
    }
}
