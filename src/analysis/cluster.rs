//! All that the rules conclude about a fleet, and about each of its Clusters.

use jiff::Timestamp;
use jiff::civil::Date;

use super::finding::Finding;
use super::focus::Focus;
use super::group::GroupAnalysis;
use super::health::HealthCheckAnalysis;
use super::machine::MachineAnalysis;
use super::needs::RequiredInput;
use super::state::StateSummary;
use super::unfinished::UnfinishedItem;
use crate::model::ClusterId;
use crate::schema::installation::Installation;

pub struct Analysis {
    pub at: Timestamp,
    pub installation: Installation,
    /// The findings that belong to no Cluster.
    pub findings: Vec<Finding>,
    pub clusters: Vec<ClusterAnalysis>,
    /// The group or Machine that the analysis was narrowed to.
    pub focus: Option<Focus>,
}

#[derive(Default)]
pub struct ClusterAnalysis {
    pub id: ClusterId,
    pub desired_version: Option<String>,
    /// When upstream support ends for the oldest minor that the Cluster runs.
    pub end_of_life: Option<Date>,
    /// When the first certificate of the control plane expires.
    pub certificates_expire: Option<Timestamp>,
    pub groups: Vec<GroupAnalysis>,
    pub findings: Vec<Finding>,
    /// Enough versions are known that the absence of a skew finding proves that there is no skew.
    pub is_skew_known: bool,
    /// The inputs that some checks need, and that were not read.
    pub unread_inputs: Vec<RequiredInput>,
    /// Some objects of the Cluster were not read, and another read may bring them.
    pub may_gain_from_reread: bool,
    pub health_checks: Vec<HealthCheckAnalysis>,
    pub unfinished: Vec<UnfinishedItem>,
    /// The state of the whole Cluster, whatever the focus. It is None where no Machine was judged
    /// as it is today, as in a plan.
    pub state_summary: Option<StateSummary>,
}

impl ClusterAnalysis {
    /// Stands in for a Cluster on the side of a change where it does not exist.
    pub fn absent(id: &ClusterId) -> Self {
        Self { id: id.clone(), is_skew_known: true, ..Self::default() }
    }

    pub fn machines(&self) -> impl Iterator<Item = &MachineAnalysis> {
        self.groups.iter().flat_map(|group| &group.machines)
    }
}
