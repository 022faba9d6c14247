//! A MachineDrainRule, which says how some Pods leave the Nodes of some Machines.

use serde::Deserialize;

use super::cluster::Cluster;
use super::decode::section;
use crate::schema::kinds;
use crate::schema::selector::LabelSelector;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DrainRule {
    pub drain: DrainConfig,
    /// The rule is for a Machine that matches any of these, or for every Machine if there are none.
    pub machines: Vec<MachineMatch>,
    /// The rule is for a Pod that matches any of these, or for every Pod if there are none.
    pub pods: Vec<PodMatch>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DrainConfig {
    pub behavior: DrainBehavior,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum DrainBehavior {
    #[default]
    Drain,
    Skip,
    WaitCompleted,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MachineMatch {
    pub selector: LabelSelector,
    pub cluster_selector: LabelSelector,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodMatch {
    pub selector: LabelSelector,
    pub namespace_selector: LabelSelector,
}

impl DrainRule {
    /// The rules in the Cluster's namespace, sorted by name. Returns `None` if one is malformed.
    pub fn all(cluster: &Cluster) -> Option<Vec<Self>> {
        let mut rules = Vec::new();
        for object in cluster.store.of_kind(&kinds::MACHINE_DRAIN_RULE) {
            if object.namespace == cluster.namespace {
                rules.push(section("spec", &object.sections.spec).ok()?);
            }
        }
        Some(rules)
    }
}
