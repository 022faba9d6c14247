//! Reports every condition that has long been failing, and that no other finding quotes. The rule
//! knows no provider, and upstream has no counterpart.
//!
//! The search goes from the bottom up: a Machine's objects, the Machine, its group, and the
//! Cluster. Each step returns whether the trouble there is explained, so that the summary
//! conditions above can be left out. Any other condition is quoted, whatever is wrong below it.

mod notice;
mod status;

use std::collections::HashSet;

use super::context::{Context, Depth};
use crate::analysis::{Category, Code, Finding, GroupAnalysis, Key, MachineAnalysis, Subject};
use crate::model::{Condition, ControllerKind, Group, Machine, Owner, ProviderObject};
use crate::schema::conditions::{self, Summarized};
use crate::schema::references::Reference;
use notice::UnreportedFailure;
use status::FailingStatus;

/// `other_findings` are all that the other rules found in the Cluster.
pub fn findings(cx: Context, groups: &[GroupAnalysis], other_findings: &[Finding]) -> Vec<Finding> {
    // No controller has reported on the specs of a plan.
    if cx.options.depth == Depth::Forecast {
        return Vec::new();
    }
    let mut search = FailureSearch::new(cx, other_findings);
    let mut explained = Explained::default();
    for (group, analysis) in cx.cluster.groups.iter().zip(groups) {
        let is_explained = search.in_group(group, analysis);
        if group.is_control_plane() {
            explained.control_plane |= is_explained;
        } else {
            explained.workers |= is_explained;
        }
    }
    search.in_cluster(explained);
    notice::findings(cx, search.unreported)
}

/// Gives the most specific failure that a provider's object reports, however recent it is.
pub fn cause_in(object: &ProviderObject) -> Option<String> {
    let FailingStatus { failure, conditions, .. } = FailingStatus::of_provider_object(object);
    failure.or(conditions.first().map(Condition::text))
}

/// The most specific of a Machine's own failing conditions, which its `Ready` only sums up.
pub fn specific_condition(machine: &Machine) -> Option<Condition> {
    let conditions = FailingStatus::of(&machine.resource).conditions;
    conditions.into_iter().find(|condition| !is_overall_summary(condition))
}

/// The parts of an object whose trouble some finding reports, or which have work under way.
#[derive(Clone, Copy, Default)]
struct Explained {
    itself: bool,
    node: bool,
    machines: bool,
    bootstrap_config: bool,
    infrastructure: bool,
    control_plane: bool,
    workers: bool,
}

impl Explained {
    fn covers(self, part: Summarized) -> bool {
        match part {
            Summarized::Node => self.node,
            Summarized::Machines => self.machines,
            Summarized::BootstrapConfig => self.bootstrap_config,
            Summarized::Infrastructure => self.infrastructure,
            Summarized::ControlPlane => self.control_plane,
            Summarized::Workers => self.workers,
            Summarized::Everything => {
                self.itself
                    || self.node
                    || self.machines
                    || self.bootstrap_config
                    || self.infrastructure
                    || self.control_plane
                    || self.workers
            }
        }
    }
}

/// The group and the Machine that an object belongs to.
#[derive(Clone, Copy, Default)]
struct Belonging<'a> {
    group: Option<&'a Group>,
    machine: Option<&'a Machine>,
}

struct FailureSearch<'a> {
    cx: Context<'a>,
    other_findings: &'a [Finding],
    /// The messages that the other findings quote.
    quoted: HashSet<Key>,
    /// The Machines that a blocker or `not-ready` is about.
    named_machines: HashSet<&'a str>,
    blocked_groups: HashSet<&'a Reference>,
    unreported: Vec<UnreportedFailure<'a>>,
}

impl<'a> FailureSearch<'a> {
    fn new(cx: Context<'a>, other_findings: &'a [Finding]) -> Self {
        let mut quoted = HashSet::new();
        let mut named_machines = HashSet::new();
        let mut blocked_groups = HashSet::new();
        for finding in other_findings {
            quoted.extend(&finding.quotes);
            let is_blocker = finding.category() == Category::Blocker;
            if is_blocker {
                blocked_groups.extend(finding.subject.group());
            }
            if is_blocker || finding.code == Code::NotReady {
                named_machines.extend(finding.subject.machines().iter().map(String::as_str));
            }
        }
        Self { cx, other_findings, quoted, named_machines, blocked_groups, unreported: Vec::new() }
    }

    fn in_cluster(&mut self, mut explained: Explained) {
        let Some(cluster) = self.cx.cluster.resource() else { return };
        let mut status = FailingStatus::of(cluster);
        if let Some(infrastructure) = self.cx.cluster.infrastructure() {
            let infrastructure = FailingStatus::of_provider_object(&infrastructure);
            if infrastructure.failure.is_some() {
                // A Cluster copies the `failureMessage` of its infrastructure.
                status.failure = None;
            }
            explained.infrastructure =
                self.in_object(infrastructure, Belonging::default(), Explained::default());
        }
        if cluster.is_deleting() {
            explained =
                Explained { infrastructure: true, control_plane: true, workers: true, ..explained };
        }
        explained.itself = self.other_findings.iter().any(|finding| {
            finding.subject == Subject::Cluster
                && (finding.category() == Category::Blocker || finding.code == Code::Unreachable)
        });
        // The topology's own rules report when it waits or fails.
        if self.other_findings.iter().any(|finding| is_about_topology(finding.code)) {
            status.conditions.retain(|condition| condition.name != conditions::TOPOLOGY_RECONCILED);
        }
        self.in_object(status, Belonging::default(), explained);
    }

    fn in_group(&mut self, group: &'a Group, analysis: &GroupAnalysis) -> bool {
        let belonging = Belonging { group: Some(group), machine: None };
        let mut explained = Explained::default();
        for (machine, analysis) in group.machines.iter().zip(&analysis.machines) {
            explained.machines |= self.in_machine(group, machine, analysis);
        }
        let is_blocked = self.blocked_groups.contains(&group.reference);
        let is_busy = is_blocked || has_work(self.cx, group, analysis);
        explained.machines |= is_busy;

        if group.controller == ControllerKind::Pool
            && let Some(pool) = self.cx.cluster.provider_object(group.managing_object()).found()
        {
            let mut status = FailingStatus::of_provider_object(pool);
            // `providers::status` decides whether a pool's `failureMessage` counts.
            status.failure = None;
            explained.infrastructure = self.in_object(status, belonging, explained) || is_busy;
        }
        for set in &group.sets {
            let mut status = FailingStatus::of(set);
            // A failed preflight check means that the group awaits its turn, or has a blocker.
            if is_busy {
                status.conditions.retain(|condition| !condition.reports_preflight_check());
            }
            explained.machines |= self.in_object(status, belonging, explained);
        }
        let Some(owner) = group.owner() else { return explained.machines };
        let mut status = FailingStatus::of(owner);
        if group.controller.is_run_by_provider() && is_serving(owner) {
            // Some providers leave a `failureMessage` behind when they recover.
            status.failure = None;
        }
        if is_busy && !is_blocked {
            status.conditions.retain(|condition| !is_overall_summary(condition));
        }
        self.in_object(status, belonging, explained) || explained.covers(Summarized::Everything)
    }

    fn in_machine(
        &mut self,
        group: &'a Group,
        machine: &'a Machine,
        analysis: &MachineAnalysis,
    ) -> bool {
        let belonging = Belonging { group: Some(group), machine: Some(machine) };
        let mut explained = Explained::default();
        let mut status = FailingStatus::of(&machine.resource);
        let config = machine.config.found().map(FailingStatus::of_provider_object);
        let infrastructure = machine.infrastructure.found().map(FailingStatus::of_provider_object);
        if config.iter().chain(&infrastructure).any(|object| object.failure.is_some()) {
            // A Machine copies the `failureMessage` of its objects.
            status.failure = None;
        }
        if let Some(config) = config {
            explained.bootstrap_config = self.in_object(config, belonging, Explained::default());
        }
        if let Some(infrastructure) = infrastructure {
            explained.infrastructure =
                self.in_object(infrastructure, belonging, Explained::default());
        }

        let is_named = self.named_machines.contains(machine.name()) || analysis.remedy.is_some();
        // A Machine that runs no kubelet waits for its Node for ever.
        explained.node = is_named
            || machine.is_deleting()
            || !machine.expects_node
            || (!machine.has_node() && explained.covers(Summarized::Everything));
        // The finding about a stuck start-up or deletion has already looked at the Machine's
        // objects.
        if machine.is_deleting() || (is_named && !machine.has_joined()) {
            explained.bootstrap_config = true;
            explained.infrastructure = true;
        }
        self.in_object(status, belonging, explained) || explained.covers(Summarized::Everything)
    }

    /// Notes the failures of one object that no finding reports yet. Returns whether any of the
    /// object's trouble is reported, here or by another finding.
    fn in_object(
        &mut self,
        status: FailingStatus,
        belonging: Belonging<'a>,
        below: Explained,
    ) -> bool {
        let mut explained = below;
        let mut is_reported = status.failure.is_some();
        let mut unreported = Vec::new();
        let mut messages = HashSet::new();
        for condition in &status.conditions {
            let message = Key::of(condition.text());
            if !self.quoted.contains(&message) {
                let is_overdue = self.cx.is_overdue(condition.since.or(status.created));
                if !is_overdue || messages.contains(&message) {
                    continue;
                }
                let Some(part) = unexplained_part(condition, &status, explained) else { continue };
                messages.insert(message);
                unreported.push(part);
            }
            is_reported = true;
            explained.itself = true;
            explained.node |= condition.name == conditions::NODE_READY;
        }
        let failure = status.failure.filter(|message| !self.quoted.contains(&Key::of(message)));
        if failure.is_some() || !unreported.is_empty() {
            self.unreported.push(UnreportedFailure {
                object: status.object,
                group: belonging.group,
                machine: belonging.machine,
                failure,
                conditions: unreported,
            });
        }
        is_reported
    }
}

/// Gives what a condition adds to that which is explained already. Returns None for a summary that
/// only repeats it.
fn unexplained_part(
    condition: &Condition,
    status: &FailingStatus,
    explained: Explained,
) -> Option<Condition> {
    let Some(part) = conditions::summarized_by(&condition.name) else {
        return Some(condition.clone());
    };
    if !explained.covers(part) {
        return Some(condition.clone());
    }
    if is_overall_summary(condition) && !status.object.kind.is_upstream() {
        let repeats = status.is_repeated_by(condition) || condition.only_relays_others();
        return if repeats { None } else { Some(condition.clone()) };
    }
    // These two summaries also report etcd members and Nodes that have no Machine, which no other
    // object shows.
    let probed = [conditions::ETCD_CLUSTER_HEALTHY, conditions::CONTROL_PLANE_COMPONENTS_HEALTHY];
    if probed.contains(&condition.name.as_str()) {
        condition.without_machine_entries()
    } else {
        None
    }
}

fn is_overall_summary(condition: &Condition) -> bool {
    conditions::summarized_by(&condition.name) == Some(Summarized::Everything)
}

/// Whether the group is rolling, scaling, being deleted or awaiting its turn. If that work does not
/// advance, a blocker says so.
fn has_work(cx: Context, group: &Group, analysis: &GroupAnalysis) -> bool {
    let is_outdated = analysis.machines.iter().any(MachineAnalysis::is_outdated)
        || analysis.judgement.as_ref().is_some_and(|judgement| judgement.is_outdated());
    let is_changing = group.machines.iter().any(|machine| {
        let is_starting = !machine.is_ready() && !cx.is_overdue(machine.meta.created);
        is_starting || machine.is_deleting() || machine.is_updating_in_place()
    });
    let owner_reports_work = group.owner().is_some_and(|owner| {
        let of_work = [conditions::ROLLING_OUT, conditions::SCALING_UP, conditions::SCALING_DOWN];
        owner.is_deleting() || of_work.iter().any(|name| owner.true_since(name).is_some())
    });
    is_outdated || is_changing || owner_reports_work || analysis.wait.is_some()
}

fn is_serving(owner: &Owner) -> bool {
    let status = &owner.status;
    status
        .ready
        .unwrap_or(status.is_true(conditions::AVAILABLE) || status.is_true(conditions::READY))
}

fn is_about_topology(code: Code) -> bool {
    matches!(
        code,
        Code::TopologyFailed | Code::LifecycleHook | Code::UpgradeDeferred | Code::EndlessUpgrade
    )
}
