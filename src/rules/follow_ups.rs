//! Decides which Clusters need a follow-up read of the kinds in `FOLLOW_UPS`.

use crate::analysis::{Analysis, ClusterAnalysis, Code, RequiredInput, Subject};
use crate::model::Fleet;
use crate::schema::kinds::ReadWhen;
use crate::schema::references::Reference;

/// A follow-up read that may explain the state of one Cluster.
pub struct FollowUpRead {
    pub when: ReadWhen,
    pub namespace: String,
    /// The infrastructure machines of the stuck Machines. The objects below them are read too.
    pub infrastructure_machines: Vec<Reference>,
}

pub fn follow_up_reads(fleet: &Fleet, analysis: &Analysis) -> Vec<FollowUpRead> {
    let mut reads = Vec::new();
    for cluster in &analysis.clusters {
        if cluster.unread_inputs.contains(&RequiredInput::Capacity) {
            reads.push(FollowUpRead::new(ReadWhen::WorkIsDue, cluster));
        }
        if awaits_extension(cluster) {
            reads.push(FollowUpRead::new(ReadWhen::ExtensionIsAwaited, cluster));
        }
        let infrastructure_machines = stuck_infrastructure_machines(fleet, cluster);
        if !infrastructure_machines.is_empty() {
            let read = FollowUpRead::new(ReadWhen::MachineIsStuck, cluster);
            reads.push(FollowUpRead { infrastructure_machines, ..read });
        }
    }
    reads
}

impl FollowUpRead {
    fn new(when: ReadWhen, cluster: &ClusterAnalysis) -> Self {
        Self { when, namespace: cluster.id.namespace.clone(), infrastructure_machines: Vec::new() }
    }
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
    // `Fleet::cluster` parses the Cluster's objects again, which a healthy Cluster is spared.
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
