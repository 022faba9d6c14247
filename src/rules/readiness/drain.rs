//! Finds the PodDisruptionBudgets that keep a Pod on a Node which is to be drained. The Machine
//! controller retries a refused eviction without end. Upstream: `isNodeDrainAllowed` in
//! `machine_controller.go`, and `drain/filters.go`.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;

use super::eviction::{self, EvictionRefusal};
use super::work::{self, GroupWork, MissingInput};
use crate::analysis::{Code, Finding, MachineAnalysis, ReplacedBy};
use crate::model::{
    DisruptionBudget, DrainBehavior, DrainRule, Group, Machine, NodeNames, Pod, PodMatch, Workload,
};
use crate::rules::context::Context;
use crate::schema::keys;
use crate::schema::release::Behavior;
use crate::words;

/// `drains` is None where the workload cluster was not read.
pub fn check<'a>(
    work: GroupWork<'a>,
    drains: Option<&Drains<'a>>,
    findings: &mut Vec<Finding>,
) -> Result<(), MissingInput> {
    if work.group.machines.is_empty() && work.replaces() {
        return Err(MissingInput);
    }
    let mut leaving = Vec::new();
    for (machine, analysis) in work.machines() {
        if machine.has_node()
            && will_be_deleted(analysis)
            && drains_without_end(work.group, machine)
        {
            leaving.push(machine);
        }
    }
    if leaving.is_empty() {
        return Ok(());
    }
    drains.ok_or(MissingInput)?.check(work.group, &leaving, findings)
}

/// The objects of one workload cluster, indexed for the drains of all its groups.
pub struct Drains<'a> {
    cx: Context<'a>,
    workload: &'a Workload,
    nodes: NodeNames<'a>,
    pods_by_node: HashMap<&'a str, Vec<&'a Pod>>,
    rules: Vec<DrainRule>,
    /// Whether the status and the Pods were read of each budget that allows no disruption.
    is_complete: bool,
}

/// The Pods that one budget keeps on the Nodes of one group.
struct BlockedPods<'a> {
    refusal: EvictionRefusal<'a>,
    pods: Vec<(&'a Pod, &'a Machine)>,
}

fn will_be_deleted(machine: &MachineAnalysis) -> bool {
    work::is_replaced(&machine.judgement)
        || machine.departure.is_some()
        || machine.replaced_by == Some(ReplacedBy::HealthCheck)
}

/// An owner passes its timeout and its annotations on to its Machines in place, so a change of
/// those counts for the old Machines too.
fn drains_without_end(group: &Group, machine: &Machine) -> bool {
    let mut timeout = machine.spec.deletion.node_drain_timeout_seconds;
    let mut is_excluded = machine.meta.is_annotated(keys::EXCLUDE_DRAIN);
    if group.reference.kind.is_upstream()
        && let Some(spec) = group.spec()
    {
        timeout = spec.template.spec.deletion.node_drain_timeout_seconds;
        is_excluded |= spec.template.metadata.is_annotated(keys::EXCLUDE_DRAIN);
    }
    !is_excluded && timeout.is_none_or(|seconds| seconds == 0)
}

fn can_be_judged(workload: &Workload, budget: &DisruptionBudget) -> bool {
    if !budget.allows_none() {
        return true;
    }
    if budget.status.expected_pods > 0 {
        return workload.pods_under(budget).next().is_some();
    }
    // A manifest has no generation, and so its status says nothing about Pods.
    budget.meta.generation.or(budget.status.observed_generation).is_some()
}

impl<'a> Drains<'a> {
    pub fn of(cx: Context<'a>) -> Option<Self> {
        let workload = cx.options.workload.as_deref()?;
        let mut pods_by_node: HashMap<&str, Vec<&Pod>> = HashMap::new();
        for pod in workload.pods.values().flatten() {
            if let Some(node) = &pod.spec.node_name {
                pods_by_node.entry(node).or_default().push(pod);
            }
        }
        let mut budgets = workload.budgets.values().flatten();
        let is_complete = budgets.all(|budget| can_be_judged(workload, budget));
        let has_rules = cx.core_release().has(Behavior::DrainRules);
        let rules = if has_rules { DrainRule::all(cx.cluster)? } else { Vec::new() };
        let nodes = workload.nodes_by_provider_id();
        Some(Self { cx, workload, nodes, pods_by_node, rules, is_complete })
    }

    fn check(
        &self,
        group: &Group,
        leaving: &[&'a Machine],
        findings: &mut Vec<Finding>,
    ) -> Result<(), MissingInput> {
        let mut is_complete = self.is_complete;
        let mut by_budget = BTreeMap::new();
        for &machine in leaving {
            let Some(node) = self.nodes.of(machine) else { continue };
            let Some(pods) = self.pods_by_node.get(node) else { continue };
            for &pod in pods {
                let Some(budgets) = self.workload.budgets.get(&pod.namespace) else { continue };
                let Some(refusal) = eviction::refusal(pod, budgets) else { continue };
                match self.is_evicted(pod, machine) {
                    Ok(true) => {
                        let key = (&pod.namespace, &refusal.budget().name);
                        let blocked = BlockedPods { refusal, pods: Vec::new() };
                        by_budget.entry(key).or_insert(blocked).pods.push((pod, machine));
                    }
                    Ok(false) => {}
                    Err(MissingInput) => is_complete = false,
                }
            }
        }
        for blocked in by_budget.values() {
            findings.extend(self.finding(group, blocked));
        }
        if is_complete { Ok(()) } else { Err(MissingInput) }
    }

    /// Upstream: `makeFilters` in `drain/filters.go`, in its order.
    fn is_evicted(&self, pod: &Pod, machine: &Machine) -> Result<bool, MissingInput> {
        if let Some(daemon_set) = pod.daemon_set() {
            // Where no DaemonSet of the namespace was read, the Pod's own is taken to exist.
            let known = self.workload.daemon_sets.get(&pod.namespace);
            return Ok(known.is_some_and(|names| !names.contains(daemon_set)));
        }
        if pod.meta.is_annotated(keys::MIRROR_POD) {
            return Ok(false);
        }
        let release = self.cx.core_release();
        match pod.meta.label(keys::DRAIN).map(str::to_lowercase).as_deref() {
            Some("skip") if release.has(Behavior::DrainRules) => return Ok(false),
            Some("wait-completed") if release.has(Behavior::DrainWaitsForCompletion) => {
                return Ok(false);
            }
            _ => {}
        }
        for rule in &self.rules {
            if self.applies_to_machine(rule, machine) && self.applies_to_pod(rule, pod)? {
                return Ok(rule.drain.behavior == DrainBehavior::Drain);
            }
        }
        Ok(true)
    }

    /// Upstream: `machineDrainRuleAppliesToMachine`.
    fn applies_to_machine(&self, rule: &DrainRule, machine: &Machine) -> bool {
        let cluster = self.cx.cluster.resource();
        for term in &rule.machines {
            if term.selector.matches(&machine.meta.labels)
                && cluster.is_none_or(|cluster| term.cluster_selector.matches(&cluster.meta.labels))
            {
                return true;
            }
        }
        rule.machines.is_empty()
    }

    /// Upstream: `machineDrainRuleAppliesToPod`.
    fn applies_to_pod(&self, rule: &DrainRule, pod: &Pod) -> Result<bool, MissingInput> {
        for PodMatch { selector, namespace_selector } in &rule.pods {
            if !selector.matches(&pod.meta.labels) {
                continue;
            }
            if namespace_selector.is_empty() {
                return Ok(true);
            }
            let labels = self.workload.namespaces.get(&pod.namespace).ok_or(MissingInput)?;
            if namespace_selector.matches(labels) {
                return Ok(true);
            }
        }
        Ok(rule.pods.is_empty())
    }

    fn finding(&self, group: &Group, blocked: &BlockedPods) -> Option<Finding> {
        let budget = blocked.refusal.budget();
        let (why, way_out) = self.explain(&blocked.refusal)?;
        let mut places = Vec::new();
        for (pod, _) in &blocked.pods {
            let node = pod.spec.node_name.as_deref().unwrap_or_default();
            places.push(format!("Pod {} on Node {node}", pod.name));
        }
        let title = format!("{}/{}", budget.namespace, budget.name);
        let message = format!(
            "PodDisruptionBudget {title} blocks the eviction of {}, so a drain in {} cannot end: \
             {why}. {way_out}, or set a drain timeout on that {}.",
            words::list(places),
            group.reference,
            group.reference.kind.kind,
        );
        let mut machines = Vec::from_iter(blocked.pods.iter().map(|(_, machine)| *machine));
        machines.dedup_by_key(|machine| machine.name().to_owned());
        let list = ["-n", &budget.namespace, "get", "poddisruptionbudgets"];
        let finding = Finding::of_machines(Code::DrainWillBlock, group, machines, message)
            .keyed(&title)
            .extent(blocked.pods.len())
            .with_short_remedy(format!("budget {title} to allow a disruption"));
        Some(finding.next(self.cx.in_workload_cluster(&list)))
    }

    /// Says why the budget refuses, and the way out. Returns None while it is too early to call the
    /// refusal a blocker.
    fn explain(&self, refusal: &EvictionRefusal) -> Option<(String, &'static str)> {
        let status = &refusal.budget().status;
        let required = words::count(status.desired_healthy.max(0) as usize, "healthy Pod");
        let healthy = status.current_healthy;
        Some(match refusal {
            EvictionRefusal::SeveralBudgets(budgets) => {
                let others = words::list(budgets[1..].iter().map(|budget| &budget.name));
                let why = format!(
                    "the Pod is also selected by {others}, and a Pod with more than one budget is \
                     never evicted"
                );
                (why, "Make only one budget select the Pod")
            }
            EvictionRefusal::Stale(_) => (
                "its status describes an earlier spec".to_owned(),
                "Check that kube-controller-manager runs",
            ),
            EvictionRefusal::Never(_) => (
                format!(
                    "it requires {required} and covers only {}, which leaves none to spare",
                    status.expected_pods
                ),
                "Add a replica, loosen the budget",
            ),
            EvictionRefusal::ForNow(budget) => {
                // A Pod that is not ready is normal in the middle of a drain.
                let since = self.refusing_since(budget);
                if !self.cx.is_overdue(since) {
                    return None;
                }
                let lasting = self.cx.lasting(since);
                let why = format!("it requires {required}, and has had {healthy}{lasting}");
                (why, "Repair the Pods that are not ready")
            }
        })
    }

    fn refusing_since(&self, budget: &DisruptionBudget) -> Option<Timestamp> {
        for condition in &budget.status.conditions {
            if condition.name == "DisruptionAllowed" && condition.is_false() {
                return condition.since;
            }
        }
        let mut latest = None;
        for pod in self.workload.pods_under(budget).filter(|pod| !pod.is_ready()) {
            latest = latest.max(pod.readiness().and_then(|ready| ready.since).or(pod.meta.created));
        }
        latest
    }
}
