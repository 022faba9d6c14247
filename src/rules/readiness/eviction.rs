//! Decides whether the API server lets a Pod be evicted. Kubernetes: `Create` and
//! `checkAndDecrement` in `pkg/registry/core/pod/storage/eviction.go`.

use crate::model::{DisruptionBudget, Pod};

pub enum EvictionRefusal<'a> {
    /// The API server evicts no Pod that has more than one budget, whatever they allow.
    SeveralBudgets(Vec<&'a DisruptionBudget>),
    /// The budget's status is of an earlier spec.
    Stale(&'a DisruptionBudget),
    /// The budget requires all of its Pods to be healthy, so it never allows a disruption.
    Never(&'a DisruptionBudget),
    /// The budget allows nothing for as long as too few of its Pods are ready.
    ForNow(&'a DisruptionBudget),
}

/// `budgets` are those of the Pod's namespace.
pub fn refusal<'a>(pod: &Pod, budgets: &'a [DisruptionBudget]) -> Option<EvictionRefusal<'a>> {
    let is_not_running = ["Pending", "Succeeded", "Failed"].contains(&pod.status.phase.as_str());
    if is_not_running || pod.meta.deleted.is_some() {
        return None;
    }
    let covering = Vec::from_iter(budgets.iter().filter(|budget| budget.covers(pod)));
    if covering.len() > 1 {
        return Some(EvictionRefusal::SeveralBudgets(covering));
    }
    let budget = *covering.first()?;
    let status = &budget.status;
    if !pod.is_ready() {
        if budget.spec.unhealthy_pod_eviction_policy.as_deref() == Some("AlwaysAllow") {
            return None;
        }
        if status.current_healthy >= status.desired_healthy && status.desired_healthy > 0 {
            return None;
        }
    }
    if budget.is_stale() {
        return Some(EvictionRefusal::Stale(budget));
    }
    if status.disruptions_allowed > 0 {
        return None;
    }
    if status.desired_healthy >= status.expected_pods {
        return Some(EvictionRefusal::Never(budget));
    }
    Some(EvictionRefusal::ForNow(budget))
}

impl<'a> EvictionRefusal<'a> {
    /// Gives the budget that refuses, or the first of several.
    pub fn budget(&self) -> &'a DisruptionBudget {
        match self {
            Self::SeveralBudgets(budgets) => budgets[0],
            Self::Stale(budget) | Self::Never(budget) | Self::ForNow(budget) => budget,
        }
    }
}
