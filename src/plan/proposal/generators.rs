//! Manifests of other kinds from which a stored Cluster is generated, such as Rancher's own.

use super::endings::Ending;
use super::manifests::{self, Manifests};
use crate::model::Fleet;

/// Without a base nothing tells whether such an object changes, and no rule tells what follows.
pub fn of_stored_clusters(given: &Manifests, fleet: &Fleet) -> Vec<Ending> {
    let mut endings = Vec::new();
    if given.others.is_empty() {
        return endings;
    }
    for cluster in fleet.clusters() {
        let Some(resource) = cluster.resource() else { continue };
        let mut generators = Vec::from_iter(resource.meta.owners().cloned());
        generators.extend(cluster.generated_from());
        generators.extend(resource.spec.control_plane_ref.clone());
        for other in &given.others {
            if generators.contains(&other.object.reference())
                && manifests::may_share_namespace(&other.object, &resource.object)
            {
                let predicate = format!(
                    "decides about the Machines of Cluster {}, and what its fields do to them is \
                     not predicted. --to-version plans a new version",
                    cluster.name
                );
                endings.push(Ending::not_predicted(&other.object, &predicate));
            }
        }
    }
    endings
}
