//! What is worth reading only because something is stuck.

use crate::analysis::{Analysis, ClusterAnalysis, Code, Subject};
use crate::model::Fleet;
use crate::schema::references::Reference;

pub enum Lead {
    /// The objects below this infrastructure machine.
    Below {
        namespace: String,
        infrastructure: Reference,
    },
    Extensions,
}

pub fn leads(fleet: &Fleet, analysis: &Analysis) -> Vec<Lead> {
    analysis.clusters.iter().flat_map(|analysed| of_cluster(fleet, analysed)).collect()
}

fn of_cluster(fleet: &Fleet, analysed: &ClusterAnalysis) -> Vec<Lead> {
    let (mut leads, mut stuck) = (Vec::new(), Vec::new());
    for finding in &analysed.findings {
        match (finding.code, &finding.subject) {
            (Code::LifecycleHook | Code::InPlaceUpdate, _) => leads.push(Lead::Extensions),
            (
                Code::MachineNotReady | Code::StartupLoop | Code::DeletionStuck,
                Subject::Machine { name, .. },
            ) => {
                stuck.push(name.as_str());
            }
            _ => {}
        }
    }
    if stuck.is_empty() {
        return leads;
    }
    let cluster = fleet.cluster(&analysed.id);
    let machines = cluster.machines().filter(|machine| stuck.contains(&machine.name()));
    let below = machines.filter_map(|machine| Some(machine.infrastructure.found()?.reference()));
    leads.extend(below.map(|infrastructure| Lead::Below {
        namespace: cluster.namespace.clone(),
        infrastructure,
    }));
    leads
}
