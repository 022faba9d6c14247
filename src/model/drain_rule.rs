//! A MachineDrainRule, which says how some Pods leave the Nodes of some Machines.

use serde::Deserialize;

use super::cluster::Cluster;
use super::decode::section;
use crate::schema::kinds;
use crate::schema::selector::Selector;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DrainRule {
    pub drain: DrainConfig,
    /// Alternatives. With none, the rule is for every Machine.
    pub machines: Vec<MachineMatch>,
    /// Alternatives. With none, the rule is for every Pod.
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
    pub selector: Selector,
    pub cluster_selector: Selector,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodMatch {
    pub selector: Selector,
    pub namespace_selector: Selector,
}

impl DrainRule {
    /// Those of the Cluster's namespace, by name. None where one is malformed.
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
