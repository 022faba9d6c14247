//! A report about one group or one Machine. The whole Cluster is judged first, and then all is left
//! out that does not bear on it, so that gates and `--wait` follow.

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Category, Cluster, Code, Finding, Group, InPlace, Key, Machine, ObjectName, Outcome, Pending,
    Phase, Report, Totals, Verdict,
};
use crate::analysis::Running;
use crate::schema::references::Reference;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Focus {
    pub group: ObjectName,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
    /// The Machines of the group that are certain to go before it, in their order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ahead: Vec<String>,
}

impl Focus {
    pub fn on(group: &Reference, machine: Option<&str>) -> Self {
        Self { group: group.into(), machine: machine.map(str::to_owned), ahead: Vec::new() }
    }
}

impl Report {
    pub fn narrowed(mut self, focus: Option<Focus>) -> Self {
        let Some(mut focus) = focus else { return self };
        for cluster in &mut self.clusters {
            to_group(cluster, &focus.group);
            if let Some(name) = &focus.machine {
                focus.ahead =
                    cluster.groups.iter().flat_map(|group| ahead_of(group, name)).collect();
                to_machine(cluster, name);
            }
        }
        if let Some(plan) = &mut self.plan {
            let outcomes = self
                .clusters
                .iter()
                .flat_map(|it| &it.groups)
                .filter_map(|group| group.plan.as_ref());
            plan.totals = recounted(std::mem::take(&mut plan.totals), outcomes);
        }
        Self { focus: Some(focus), ..self }
    }
}

fn to_group(cluster: &mut Cluster, name: &ObjectName) {
    cluster.groups.retain(|group| group.object() == *name);
    // A group that waits its turn is held by whatever holds the others.
    let waits = cluster.groups.iter().any(|group| group.waits_for.is_some());
    cluster.findings.retain(|it| {
        it.group.as_ref().is_none_or(|own| own == name)
            || it.is_blind_spot()
            || (waits && it.category == Category::Blocker)
    });
    // A topology is not reconciled for as long as any of its groups awaits a version.
    let has_failed = cluster.findings.iter().any(|finding| finding.code == Code::TopologyFailed);
    cluster.unfinished.retain(|it| {
        it.group.as_ref().map_or(has_failed || !it.is_of_any_group, |own| own == name)
    });
    cluster.steps.retain(|step| step.group.as_ref().is_none_or(|own| own == name));
    let checks = Vec::from_iter(
        cluster.groups.iter().flat_map(|it| &it.machines).flat_map(|it| &it.health.checks),
    );
    cluster.health_checks.retain(|check| checks.contains(&&check.name));
}

fn ahead_of(group: &Group, name: &str) -> Vec<String> {
    let place = group.machines.iter().find(|it| it.name == name).and_then(|it| it.order);
    let mut ahead = Vec::from_iter(
        group
            .machines
            .iter()
            .filter(|it| it.order.is_some() && it.latest_order.or(it.order) < place),
    );
    ahead.sort_by_key(|machine| machine.order);
    ahead.into_iter().map(|machine| machine.name.clone()).collect()
}

fn to_machine(cluster: &mut Cluster, name: &str) {
    let Some(group) = cluster.groups.first_mut() else { return };
    group.machines.retain(|machine| machine.name == name);
    group.gone.retain(|machine| machine.name == name);
    group.rollouts.retain(|event| event.machines.iter().any(|it| it == name));
    let machine = group.machines.first();
    let version = machine
        .filter(|it| it.node.is_some())
        .and_then(|it| it.kubelet_version.clone().or(it.version.clone()));
    group.running = Vec::from_iter(version.map(|version| Running { version, count: 1 }));
    group.plan = group.plan.take().map(|of_group| outcome(machine, &of_group));

    let open = machine.and_then(what_is_open);
    let is_anothers =
        |it: &Finding| it.object.as_ref().is_some_and(|it| it.kind == "Machine" && it.name != name);
    let is_its_own =
        |it: &Finding| it.chain.iter().any(|it| it.kind == "Machine" && it.name == name);
    cluster.findings.retain(|it| match it.category {
        Category::Blocker => open.is_some() || is_its_own(it),
        _ => !is_anothers(it) || it.is_blind_spot(),
    });
    // Where its verdict is unknown, its group's status has the last word.
    let goes_by_group = machine.is_some_and(|it| it.verdict == Verdict::Unknown);
    cluster.unfinished.retain(|it| machine.is_some() && (it.group.is_none() || goes_by_group));
    let pending = |what| Pending {
        text: format!("Machine {name} {what}"),
        group: None,
        is_of_any_group: false,
        cause: Key::of(what),
    };
    cluster.unfinished.extend(open.map(pending));
}

fn what_is_open(machine: &Machine) -> Option<&'static str> {
    match machine.phase {
        Phase::Draining => Some("is being deleted"),
        Phase::Starting => Some("is starting"),
        _ if machine.in_place == Some(InPlace::Due) => Some("is yet to be updated in place"),
        _ if machine.is_outdated() || machine.replaced_by.is_some() => {
            Some("is yet to be replaced")
        }
        Phase::Done | Phase::Waiting | Phase::Unreported => None,
    }
}

fn outcome(machine: Option<&Machine>, of_group: &Outcome) -> Outcome {
    let holds = |test: fn(&Machine) -> bool| !of_group.is_deleted && machine.is_some_and(test);
    let (is_replaced, is_unknown) = (
        of_group.is_replaced && holds(|it| it.becomes(Verdict::Outdated)),
        holds(|it| it.not_predicted),
    );
    Outcome {
        machines: Some(1),
        replaced: is_replaced.into(),
        unknown: is_unknown.into(),
        updated_in_place: (of_group.updated_in_place > 0 && !is_replaced && !is_unknown).into(),
        already_outdated: holds(|it| it.is_outdated() && !it.becomes(Verdict::Outdated)).into(),
        removed: of_group.is_deleted.into(),
        is_deleted: of_group.is_deleted,
        is_replaced,
        is_unknown,
        ..Outcome::default()
    }
}

fn recounted<'a>(whole: Totals, outcomes: impl Iterator<Item = &'a Outcome>) -> Totals {
    let Totals {
        replaced,
        updated_in_place,
        unknown,
        added,
        removed,
        deleted,
        already_outdated,
        groups_deleted,
        ..
    } = Totals::default();
    let mut totals = Totals {
        replaced,
        updated_in_place,
        unknown,
        added,
        removed,
        deleted,
        already_outdated,
        groups_deleted,
        ..whole
    };
    outcomes.for_each(|outcome| totals.add(outcome));
    totals
}
