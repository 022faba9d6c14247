//! The objects of a workload cluster that decide whether its Nodes can be drained. They are never
//! in the store, and so in no snapshot.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::cluster::Cluster;
use super::condition::Condition;
use super::decode::section;
use super::machine::Machine;
use super::meta::Meta;
use crate::schema::selector::{LabelSelector, Labels};
use crate::schema::{keys, kinds};
use crate::store::Object;
use crate::tree::json::null_is_default;

#[derive(Debug, Default)]
pub struct Workload {
    nodes: Vec<Node>,
    /// The labels of each namespace, by its name.
    pub namespaces: HashMap<String, Labels>,
    /// The PodDisruptionBudgets, by namespace.
    pub budgets: BTreeMap<String, Vec<DisruptionBudget>>,
    /// The Pods, by namespace. From a server, only those under a budget that could refuse an
    /// eviction are read.
    pub pods: BTreeMap<String, Vec<Pod>>,
    /// The names of the DaemonSets, by namespace.
    pub daemon_sets: HashMap<String, BTreeSet<String>>,
}

#[derive(Debug)]
pub struct WorkloadObject<Spec, Status> {
    pub namespace: String,
    pub name: String,
    pub meta: Meta,
    pub spec: Spec,
    pub status: Status,
}

type Node = WorkloadObject<NodeSpec, NoStatus>;
pub type DisruptionBudget = WorkloadObject<BudgetSpec, BudgetStatus>;
pub type Pod = WorkloadObject<PodSpec, PodStatus>;

#[derive(Debug, Default, Deserialize)]
struct NoStatus {}

#[derive(Debug, Default, Deserialize)]
struct NodeSpec {
    #[serde(rename = "providerID")]
    provider_id: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BudgetSpec {
    /// An empty selector selects every Pod, and an absent one selects none.
    pub selector: Option<LabelSelector>,
    pub unhealthy_pod_eviction_policy: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BudgetStatus {
    pub observed_generation: Option<i64>,
    pub disruptions_allowed: i64,
    pub current_healthy: i64,
    pub desired_healthy: i64,
    pub expected_pods: i64,
    #[serde(deserialize_with = "null_is_default")]
    pub conditions: Vec<Condition>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PodSpec {
    pub node_name: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct PodStatus {
    pub phase: String,
    #[serde(deserialize_with = "null_is_default")]
    conditions: Vec<Condition>,
}

impl Workload {
    /// Adds the objects of the kinds that a drain depends on, and ignores the others. The error
    /// names a malformed object.
    pub fn add(&mut self, objects: &[Arc<Object>]) -> Result<(), String> {
        for object in objects {
            let (kind, namespace) = (&object.kind, object.namespace.clone());
            if *kind == kinds::NODE {
                self.nodes.push(WorkloadObject::parse(object)?);
            } else if *kind == kinds::DISRUPTION_BUDGET {
                self.budgets.entry(namespace).or_default().push(WorkloadObject::parse(object)?);
            } else if *kind == kinds::POD {
                self.pods.entry(namespace).or_default().push(WorkloadObject::parse(object)?);
            } else if *kind == kinds::DAEMON_SET {
                self.daemon_sets.entry(namespace).or_default().insert(object.name.clone());
            } else if *kind == kinds::NAMESPACE {
                let meta: Meta = parse_section(object, "metadata", &object.sections.metadata)?;
                self.namespaces.insert(object.name.clone(), meta.labels);
            }
        }
        // Files may overlap, and so may the Pods of two budgets.
        for budgets in self.budgets.values_mut() {
            remove_duplicates(budgets);
        }
        for pods in self.pods.values_mut() {
            remove_duplicates(pods);
        }
        Ok(())
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Whether these are the objects of `cluster`. Names repeat between clusters, so they count
    /// only where there are no provider IDs to compare. Upstream: `reconcileNode` in
    /// `machine_controller_noderef.go`.
    pub fn belongs_to(&self, cluster: &Cluster) -> bool {
        let NodeNames(nodes) = self.nodes_by_provider_id();
        let provider_ids: Vec<&str> =
            cluster.machines().filter_map(|machine| machine.spec.provider_id.as_deref()).collect();
        if !provider_ids.is_empty() && !nodes.is_empty() {
            return provider_ids.iter().any(|id| nodes.contains_key(id));
        }
        self.nodes.iter().any(|node| node.is_annotated_with(cluster))
    }

    pub fn nodes_by_provider_id(&self) -> NodeNames<'_> {
        let mut names = HashMap::new();
        for node in &self.nodes {
            if let Some(id) = &node.spec.provider_id {
                names.insert(id.as_str(), node.name.as_str());
            }
        }
        NodeNames(names)
    }

    /// The budgets whose Pods are worth reading: those that allow no disruption now, and those
    /// that may share a Pod with another.
    pub fn budgets_that_could_refuse(&self) -> Vec<&DisruptionBudget> {
        let mut found = Vec::new();
        for budgets in self.budgets.values() {
            for budget in budgets {
                if budget.allows_none() || budgets.iter().any(|other| budget.may_share_pods(other))
                {
                    found.push(budget);
                }
            }
        }
        found
    }

    pub fn pods_under<'a>(&'a self, budget: &'a DisruptionBudget) -> impl Iterator<Item = &'a Pod> {
        self.pods.get(&budget.namespace).into_iter().flatten().filter(|pod| budget.covers(pod))
    }
}

/// The names of Nodes, by provider ID.
pub struct NodeNames<'a>(HashMap<&'a str, &'a str>);

impl<'a> NodeNames<'a> {
    pub fn of(&self, machine: &'a Machine) -> Option<&'a str> {
        let by_id = machine.spec.provider_id.as_deref().and_then(|id| self.0.get(id));
        by_id.copied().or(machine.status.node.as_deref())
    }
}

impl<Spec: DeserializeOwned + Default, Status: DeserializeOwned + Default>
    WorkloadObject<Spec, Status>
{
    fn parse(object: &Object) -> Result<Self, String> {
        Ok(Self {
            namespace: object.namespace.clone(),
            name: object.name.clone(),
            meta: parse_section(object, "metadata", &object.sections.metadata)?,
            spec: parse_section(object, "spec", &object.sections.spec)?,
            status: parse_section(object, "status", &object.sections.status)?,
        })
    }
}

fn parse_section<T: DeserializeOwned + Default>(
    object: &Object,
    name: &str,
    json: &[u8],
) -> Result<T, String> {
    section(name, json).map_err(|fault| object.malformed(fault).to_string())
}

fn remove_duplicates<Spec, Status>(objects: &mut Vec<WorkloadObject<Spec, Status>>) {
    objects.sort_by(|one, other| one.name.cmp(&other.name));
    objects.dedup_by(|one, other| one.name == other.name);
}

impl Node {
    fn is_annotated_with(&self, cluster: &Cluster) -> bool {
        let namespace = self.meta.annotation(keys::CLUSTER_NAMESPACE);
        self.meta.annotation(keys::CLUSTER_NAME) == Some(&cluster.name)
            && namespace.is_none_or(|namespace| namespace == cluster.namespace)
    }
}

impl DisruptionBudget {
    pub fn covers(&self, pod: &Pod) -> bool {
        self.spec.selector.as_ref().is_some_and(|selector| selector.matches(&pod.meta.labels))
    }

    /// Whether the disruption controller has yet to count Pods for the current spec.
    pub fn is_stale(&self) -> bool {
        self.status.observed_generation.unwrap_or(0) < self.meta.generation.unwrap_or(0)
    }

    pub fn allows_none(&self) -> bool {
        self.is_stale() || self.status.disruptions_allowed <= 0
    }

    /// Two budgets are known to be apart only where they require different values of one label.
    fn may_share_pods(&self, other: &Self) -> bool {
        let (Some(own), Some(theirs)) = (&self.spec.selector, &other.spec.selector) else {
            return false;
        };
        for (key, values) in own.required_labels() {
            for (other_key, other_values) in theirs.required_labels() {
                if key == other_key && values.iter().all(|value| !other_values.contains(value)) {
                    return false;
                }
            }
        }
        self.name != other.name
    }
}

impl Pod {
    pub fn readiness(&self) -> Option<&Condition> {
        self.status.conditions.iter().find(|condition| condition.name == "Ready")
    }

    pub fn is_ready(&self) -> bool {
        self.readiness().is_some_and(Condition::is_true)
    }

    /// The name of the DaemonSet that controls the Pod.
    pub fn daemon_set(&self) -> Option<&str> {
        let controller = self.meta.controller()?;
        if controller.kind.kind != kinds::DAEMON_SET.kind {
            return None;
        }
        Some(&controller.name)
    }
}
