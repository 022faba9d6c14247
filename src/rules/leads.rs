//! What is worth reading only because something is stuck.

use super::context::Options;
use crate::analysis::{Code, Finding, Subject};
use crate::model::{Cluster, Fleet};
use crate::schema::conditions;
use crate::schema::references::Reference;

pub enum Lead {
    /// The objects below this infrastructure machine.
    Below {
        namespace: String,
        infrastructure: Reference,
    },
    Extensions,
}

pub fn leads(fleet: &Fleet, options: &Options) -> Vec<Lead> {
    let of_cluster = |cluster: &Cluster| {
        if !may_be_stuck(cluster) {
            return Vec::new();
        }
        super::cluster::analyse(cluster, options, &[]).0.findings.iter().filter_map(|it| lead(cluster, it)).collect()
    };
    fleet.map(of_cluster).into_iter().flatten().collect()
}

/// This spares a settled Cluster a second analysis.
fn may_be_stuck(cluster: &Cluster) -> bool {
    cluster.machines().any(|machine| !machine.is_ready() || machine.is_updating_in_place())
        || cluster.resource().is_some_and(|it| it.false_since(conditions::TOPOLOGY_RECONCILED).is_some())
}

fn lead(cluster: &Cluster, finding: &Finding) -> Option<Lead> {
    match (finding.code, &finding.subject) {
        (Code::LifecycleHook | Code::InPlaceUpdate, _) => Some(Lead::Extensions),
        (Code::MachineNotReady | Code::StartupLoop | Code::DeletionStuck, Subject::Machine { name, .. }) => {
            let machine = cluster.machines().find(|machine| machine.name() == name)?;
            let infrastructure = machine.infrastructure.found()?.reference();
            Some(Lead::Below { namespace: cluster.namespace.clone(), infrastructure })
        }
        _ => None,
    }
}
