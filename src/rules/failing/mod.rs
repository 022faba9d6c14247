//! Every condition that has long been failing, and that no other finding quotes. The rule knows no
//! provider, and upstream has no counterpart.
//!
//! It goes from the bottom up: a Machine's objects, the Machine, its group, and the Cluster. Each
//! step returns whether the trouble there is explained, so that the summaries above can be left
//! out. Any other condition is quoted, whatever is wrong below it.

mod notice;
mod reporter;

use std::collections::HashSet;

use super::context::{Context, Depth};
use crate::analysis::{Category, Code, Finding, GroupAnalysis, Key, MachineAnalysis, Subject};
use crate::model::{Condition, ControllerKind, Group, Machine, Owner, ProviderObject};
use crate::schema::conditions::{self, Summarized};
use crate::schema::references::Reference;
use notice::Untold;
use reporter::Reporter;

/// `others` are the Cluster's other findings.
pub fn findings(cx: Context, groups: &[GroupAnalysis], others: &[Finding]) -> Vec<Finding> {
    // No controller has reported on the specs of a plan.
    if cx.options.depth == Depth::Forecast {
        return Vec::new();
    }
    let mut search = Search::new(cx, others);
    let (mut control_plane, mut workers) = (false, false);
    for (group, analysis) in cx.cluster.groups.iter().zip(groups) {
        let is_explained = search.in_group(group, analysis);
        if group.is_control_plane() {
            control_plane |= is_explained;
        } else {
            workers |= is_explained;
        }
    }
    search.in_cluster(Explained { control_plane, workers, ..Explained::default() });
    notice::findings(cx, search.untold)
}

/// The most specific thing that a provider's object says is wrong, however young.
pub fn cause_in(object: &ProviderObject) -> Option<String> {
    let Reporter { failure, conditions, .. } = Reporter::of_provider(object);
    failure.or(conditions.first().map(Condition::text))
}

/// The most specific of a Machine's own failing conditions, which its `Ready` only sums up.
pub fn specific_condition(machine: &Machine) -> Option<Condition> {
    let conditions = Reporter::of(&machine.resource).conditions;
    conditions.into_iter().find(|condition| !is_overall_summary(condition))
}

/// The parts of an object whose trouble a finding tells, or which have work under way.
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
struct Holder<'a> {
    group: Option<&'a Group>,
    machine: Option<&'a Machine>,
}

struct Search<'a> {
    cx: Context<'a>,
    others: &'a [Finding],
    /// The messages that the other findings quote.
    quoted: HashSet<Key>,
    /// The Machines that a blocker or `not-ready` is about.
    named_machines: HashSet<&'a str>,
    blocked_groups: HashSet<&'a Reference>,
    untold: Vec<Untold<'a>>,
}

impl<'a> Search<'a> {
    fn new(cx: Context<'a>, others: &'a [Finding]) -> Self {
        let (mut quoted, mut named_machines) = (HashSet::new(), HashSet::new());
        let mut blocked_groups = HashSet::new();
        for finding in others {
            quoted.extend(&finding.quotes);
            let is_blocker = finding.category() == Category::Blocker;
            if is_blocker {
                blocked_groups.extend(finding.subject.group());
            }
            if is_blocker || finding.code == Code::NotReady {
                named_machines.extend(finding.subject.machines().iter().map(String::as_str));
            }
        }
        Self { cx, others, quoted, named_machines, blocked_groups, untold: Vec::new() }
    }

    fn in_cluster(&mut self, mut explained: Explained) {
        let Some(cluster) = self.cx.cluster.resource() else { return };
        let mut reporter = Reporter::of(cluster);
        if let Some(infrastructure) = self.cx.cluster.infrastructure() {
            let infrastructure = Reporter::of_provider(&infrastructure);
            if infrastructure.failure.is_some() {
                // A Cluster copies the `failureMessage` of its infrastructure.
                reporter.failure = None;
            }
            explained.infrastructure =
                self.in_object(infrastructure, Holder::default(), Explained::default());
        }
        if cluster.is_deleting() {
            explained =
                Explained { infrastructure: true, control_plane: true, workers: true, ..explained };
        }
        explained.itself = self.others.iter().any(|finding| {
            finding.subject == Subject::Cluster
                && (finding.category() == Category::Blocker || finding.code == Code::Unreachable)
        });
        // The topology's own rules tell when it waits or fails.
        if self.others.iter().any(|finding| is_about_topology(finding.code)) {
            reporter.conditions.retain(|it| it.name != conditions::TOPOLOGY_RECONCILED);
        }
        self.in_object(reporter, Holder::default(), explained);
    }

    fn in_group(&mut self, group: &'a Group, analysis: &GroupAnalysis) -> bool {
        let holder = Holder { group: Some(group), machine: None };
        let mut explained = Explained::default();
        for (machine, analysis) in group.machines.iter().zip(&analysis.machines) {
            explained.machines |= self.in_machine(group, machine, analysis);
        }
        let is_blocked = self.blocked_groups.contains(&group.reference);
        let is_busy = is_blocked || has_work(self.cx, group, analysis);
        explained.machines |= is_busy;

        if group.controller == ControllerKind::Pool
            && let Some(pool) = self.cx.cluster.provider_object(group.decider()).found()
        {
            let mut reporter = Reporter::of_provider(pool);
            // Whether this counts is for `providers::status` to say.
            reporter.failure = None;
            explained.infrastructure = self.in_object(reporter, holder, explained) || is_busy;
        }
        for set in &group.sets {
            let mut reporter = Reporter::of(set);
            // A preflight check is the group's turn in an upgrade, or else its blocker.
            if is_busy {
                reporter.conditions.retain(|it| !it.tells_of_preflight_check());
            }
            explained.machines |= self.in_object(reporter, holder, explained);
        }
        let Some(owner) = group.owner() else { return explained.machines };
        let mut reporter = Reporter::of(owner);
        if group.controller.is_providers() && is_serving(owner) {
            // Some providers leave a `failureMessage` behind when they recover.
            reporter.failure = None;
        }
        if is_busy && !is_blocked {
            reporter.conditions.retain(|it| !is_overall_summary(it));
        }
        self.in_object(reporter, holder, explained) || explained.covers(Summarized::Everything)
    }

    fn in_machine(
        &mut self,
        group: &'a Group,
        machine: &'a Machine,
        analysis: &MachineAnalysis,
    ) -> bool {
        let holder = Holder { group: Some(group), machine: Some(machine) };
        let mut explained = Explained::default();
        let mut reporter = Reporter::of(&machine.resource);
        let config = machine.config.found().map(Reporter::of_provider);
        let infrastructure = machine.infrastructure.found().map(Reporter::of_provider);
        if config.iter().chain(&infrastructure).any(|object| object.failure.is_some()) {
            // A Machine copies the `failureMessage` of its objects.
            reporter.failure = None;
        }
        if let Some(config) = config {
            explained.bootstrap_config = self.in_object(config, holder, Explained::default());
        }
        if let Some(infrastructure) = infrastructure {
            explained.infrastructure = self.in_object(infrastructure, holder, Explained::default());
        }

        let is_named = self.named_machines.contains(machine.name()) || analysis.remedy.is_some();
        // A Machine that runs no kubelet waits for its Node for ever.
        explained.node = is_named
            || machine.is_deleting()
            || !machine.expects_node
            || (!machine.has_node() && explained.covers(Summarized::Everything));
        // The finding about a Machine that does not come or go has followed it to the cause.
        if machine.is_deleting() || (is_named && !machine.has_joined()) {
            (explained.bootstrap_config, explained.infrastructure) = (true, true);
        }
        self.in_object(reporter, holder, explained) || explained.covers(Summarized::Everything)
    }

    /// Notes what is untold of one object. Returns whether any of its trouble is now told.
    fn in_object(&mut self, reporter: Reporter, holder: Holder<'a>, below: Explained) -> bool {
        let mut explained = below;
        let mut is_told = reporter.failure.is_some();
        let (mut untold, mut messages) = (Vec::new(), HashSet::new());
        for condition in &reporter.conditions {
            let message = Key::of(condition.text());
            if self.quoted.contains(&message) {
                is_told = true;
            } else if self.cx.is_overdue(condition.since.or(reporter.created))
                && !messages.contains(&message)
                && let Some(own) = own_part(condition, &reporter, explained)
            {
                messages.insert(message);
                untold.push(own);
                is_told = true;
            } else {
                continue;
            }
            explained.itself = true;
            explained.node |= condition.name == conditions::NODE_READY;
        }
        let failure = reporter.failure.filter(|it| !self.quoted.contains(&Key::of(it)));
        if failure.is_some() || !untold.is_empty() {
            self.untold.push(Untold {
                object: reporter.object,
                group: holder.group,
                machine: holder.machine,
                failure,
                conditions: untold,
            });
        }
        is_told
    }
}

/// What a condition adds to that which is explained already. None for a summary that only repeats.
fn own_part(condition: &Condition, reporter: &Reporter, explained: Explained) -> Option<Condition> {
    let Some(part) = conditions::summarized_by(&condition.name) else {
        return Some(condition.clone());
    };
    let is_covered = explained.covers(part);
    if is_overall_summary(condition) && !reporter.object.kind.is_upstream() {
        let repeats = reporter.is_repeated_by(condition) || condition.has_no_words_of_its_own();
        return (!is_covered || !repeats).then(|| condition.clone());
    }
    if !is_covered {
        return Some(condition.clone());
    }
    // The control plane adds to these what it finds of members and Nodes that have no Machine.
    let probed = [conditions::ETCD_CLUSTER_HEALTHY, conditions::CONTROL_PLANE_COMPONENTS_HEALTHY];
    if probed.contains(&condition.name.as_str()) { condition.apart_from_machines() } else { None }
}

fn is_overall_summary(condition: &Condition) -> bool {
    conditions::summarized_by(&condition.name) == Some(Summarized::Everything)
}

/// Whether the group rolls, scales, goes or awaits its turn. If that does not advance, a blocker
/// says so.
fn has_work(cx: Context, group: &Group, analysis: &GroupAnalysis) -> bool {
    let is_outdated = analysis.machines.iter().any(MachineAnalysis::is_outdated)
        || analysis.judgement.as_ref().is_some_and(|judgement| judgement.is_outdated());
    let is_changing = group.machines.iter().any(|machine| {
        let is_starting = !machine.is_ready() && !cx.is_overdue(machine.meta.created);
        is_starting || machine.is_deleting() || machine.is_updating_in_place()
    });
    let says_so = group.owner().is_some_and(|owner| {
        let of_work = [conditions::ROLLING_OUT, conditions::SCALING_UP, conditions::SCALING_DOWN];
        owner.is_deleting() || of_work.iter().any(|name| owner.true_since(name).is_some())
    });
    is_outdated || is_changing || says_so || analysis.wait.is_some()
}

fn is_serving(owner: &Owner) -> bool {
    let status = &owner.status;
    status
        .ready
        .unwrap_or(status.affirms(conditions::AVAILABLE) || status.affirms(conditions::READY))
}

fn is_about_topology(code: Code) -> bool {
    matches!(
        code,
        Code::TopologyFailed | Code::LifecycleHook | Code::UpgradeDeferred | Code::EndlessUpgrade
    )
}
