//! The top level of a report.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::cluster::Cluster;
use super::common::ObjectName;
use super::finding::Finding;
use super::gate::Gate;
use super::group::Group;
use super::history::History;
use super::machine::Machine;
use super::plan::Plan;
use crate::schema::installation::Installation;

pub const SCHEMA_VERSION: u32 = 1;

/// What `kubectl capi-explain -o json` prints. Later releases add fields and codes, and remove
/// none.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub schema_version: u32,
    /// The time as of which everything is judged.
    pub at: Timestamp,
    pub cluster_api: Installation,
    /// The result of `--fail-on`, if that was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<Gate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<Plan>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<History>,
    /// The one group or Machine that the report is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focus: Option<Focus>,
    /// Findings that belong to no Cluster.
    pub findings: Vec<Finding>,
    pub clusters: Vec<Cluster>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Focus {
    pub group: ObjectName,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
    /// The group's Machines that are certain to be deleted before that Machine, in their order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ahead: Vec<String>,
}

impl Report {
    /// Returns the target of a `plan --to-version` that is about several Clusters.
    pub fn version_of_fleet_upgrade(&self) -> Option<&str> {
        if self.clusters.len() < 2 {
            return None;
        }
        self.plan.as_ref()?.totals.to_version.as_deref()
    }

    pub fn all_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(self.clusters.iter().flat_map(|cluster| &cluster.findings))
    }

    /// Returns all findings, each with the Cluster that it belongs to, if any.
    pub fn findings_with_cluster(&self) -> Vec<(Option<&Cluster>, &Finding)> {
        let mut findings = Vec::new();
        for finding in &self.findings {
            findings.push((None, finding));
        }
        for cluster in &self.clusters {
            for finding in &cluster.findings {
                findings.push((Some(cluster), finding));
            }
        }
        findings
    }

    pub fn groups(&self) -> impl Iterator<Item = &Group> {
        self.clusters.iter().flat_map(|cluster| &cluster.groups)
    }

    pub fn machines(&self) -> impl Iterator<Item = &Machine> {
        self.clusters.iter().flat_map(Cluster::machines)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_published_schema_is_current() {
        let generator =
            schemars::generate::SchemaSettings::draft2020_12().for_serialize().into_generator();
        let schema =
            format!("{:#}\n", generator.into_root_schema_for::<super::Report>().as_value());
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/report.schema.json");
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            std::fs::write(path, &schema).unwrap();
        }
        assert!(
            std::fs::read_to_string(path).unwrap() == schema,
            "{path} is stale: run the tests with UPDATE_GENERATED=1"
        );
    }
}
