//! Which Clusters are in a state that calls for the kinds of `FOLLOW_UPS`.

use crate::analysis::{Analysis, ClusterAnalysis, Code, Need, Subject};
use crate::model::Fleet;
use crate::schema::kinds::ReadWhen;
use crate::schema::references::Reference;

/// A state that one Cluster is in, and that further reads may explain.
pub struct Lead {
    pub when: ReadWhen,
    pub namespace: String,
    /// Of the Machines that are stuck. The objects below these are read too.
    pub infrastructure_machines: Vec<Reference>,
}

pub fn leads(fleet: &Fleet, analysis: &Analysis) -> Vec<Lead> {
    let mut leads = Vec::new();
    for cluster in &analysis.clusters {
        let lead = |when| Lead {
            when,
            namespace: cluster.id.namespace.clone(),
            infrastructure_machines: Vec::new(),
        };
        if cluster.unseen.contains(&Need::Room) {
            leads.push(lead(ReadWhen::WorkIsDue));
        }
        if awaits_extension(cluster) {
            leads.push(lead(ReadWhen::ExtensionIsAwaited));
        }
        let infrastructure_machines = stuck_infrastructure_machines(fleet, cluster);
        if !infrastructure_machines.is_empty() {
            leads.push(Lead { infrastructure_machines, ..lead(ReadWhen::MachineIsStuck) });
        }
    }
    leads
}

fn awaits_extension(cluster: &ClusterAnalysis) -> bool {
    let codes = [Code::LifecycleHook, Code::InPlaceUpdate];
    cluster.findings.iter().any(|finding| codes.contains(&finding.code))
}

fn stuck_infrastructure_machines(fleet: &Fleet, cluster: &ClusterAnalysis) -> Vec<Reference> {
    let codes = [Code::MachineNotReady, Code::StartupLoop, Code::DeletionStuck];
    let mut stuck = Vec::new();
    for finding in &cluster.findings {
        if let Subject::Machine { name, .. } = &finding.subject
            && codes.contains(&finding.code)
        {
            stuck.push(name.as_str());
        }
    }
    // Joining a Cluster's objects again is work that a healthy one is spared.
    if stuck.is_empty() {
        return Vec::new();
    }
    let mut references = Vec::new();
    for machine in fleet.cluster(&cluster.id).machines() {
        if stuck.contains(&machine.name())
            && let Some(infrastructure) = machine.infrastructure.found()
        {
            references.push(infrastructure.reference());
        }
    }
    references
}
