//! The flags and feature gates that the programs of each Kubernetes minor take.
//!
//! Each table has a line for a name, with the minors in which it was added, locked to one value and
//! removed. `docs/readiness.md` says which minors rest on which source.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use super::version::Minor;

const OLDEST: Minor = Minor(29);
/// Up to this minor, the tables have everything that was removed or locked.
const NEWEST: Minor = Minor(37);
/// Up to these minors, the tables also have everything that was added, so a name that they lack
/// does not exist.
const ALL_FLAGS_UP_TO: Minor = Minor(34);
const ALL_GATES_UP_TO: Minor = Minor(36);

type FlagTable = LazyLock<HashMap<&'static str, Lifetime>>;

static API_SERVER: FlagTable = LazyLock::new(|| parse(include_str!("kube-apiserver.txt")));
static CONTROLLER_MANAGER: FlagTable =
    LazyLock::new(|| parse(include_str!("kube-controller-manager.txt")));
static SCHEDULER: FlagTable = LazyLock::new(|| parse(include_str!("kube-scheduler.txt")));
static KUBELET: FlagTable = LazyLock::new(|| parse(include_str!("kubelet.txt")));
/// The four programs share their gates.
static GATES: FlagTable = LazyLock::new(|| parse(include_str!("feature-gates.txt")));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Component {
    ApiServer,
    ControllerManager,
    Scheduler,
    Kubelet,
}

/// What a program does with a flag or a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Acceptance {
    Taken,
    Rejected(Rejection),
    /// The tables cannot tell.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rejection {
    RemovedIn(Minor),
    AddedIn(Minor),
    LockedSince(Minor),
    /// No minor of the tables has the name.
    NoSuchName,
}

#[derive(Default)]
struct Lifetime {
    added: Option<Minor>,
    /// The minor from which a gate takes only one value, and that value.
    locked: Option<(Minor, bool)>,
    removed: Option<Minor>,
}

/// Whether the tables know all that the minor has removed.
pub fn covers(minor: Minor) -> bool {
    (OLDEST..=NEWEST).contains(&minor)
}

pub fn of_flag(component: Component, name: &str, minor: Minor) -> Acceptance {
    let table = match component {
        Component::ApiServer => &API_SERVER,
        Component::ControllerManager => &CONTROLLER_MANAGER,
        Component::Scheduler => &SCHEDULER,
        Component::Kubelet => &KUBELET,
    };
    // Kubernetes: `WordSepNormalizeFunc`.
    match table.get(name.replace('_', "-").as_str()) {
        Some(lifetime) => lifetime.at(minor),
        None => of_unlisted_name(minor, ALL_FLAGS_UP_TO),
    }
}

pub fn of_gate(name: &str, value: bool, minor: Minor) -> Acceptance {
    let Some(lifetime) = GATES.get(name) else {
        return of_unlisted_name(minor, ALL_GATES_UP_TO);
    };
    // A fix may bring its gate to a late patch of the minor before.
    if lifetime.added == Some(minor.next()) {
        return Acceptance::Unknown;
    }
    let acceptance = lifetime.at(minor);
    if let Some((since, only_value)) = lifetime.locked
        && acceptance == Acceptance::Taken
        && since <= minor
        && value != only_value
    {
        return Acceptance::Rejected(Rejection::LockedSince(since));
    }
    acceptance
}

fn of_unlisted_name(minor: Minor, complete_up_to: Minor) -> Acceptance {
    if (OLDEST..=complete_up_to).contains(&minor) {
        return Acceptance::Rejected(Rejection::NoSuchName);
    }
    Acceptance::Unknown
}

impl Lifetime {
    fn at(&self, minor: Minor) -> Acceptance {
        match (self.added, self.removed) {
            (_, Some(removed)) if removed <= minor => {
                Acceptance::Rejected(Rejection::RemovedIn(removed))
            }
            (Some(added), _) if minor < added => Acceptance::Rejected(Rejection::AddedIn(added)),
            _ => Acceptance::Taken,
        }
    }
}

fn parse(table: &'static str) -> HashMap<&'static str, Lifetime> {
    let mut lifetimes = HashMap::new();
    for line in table.lines() {
        let (name, events) = line.split_once(' ').unwrap_or((line, ""));
        let mut lifetime = Lifetime::default();
        for (event, version) in events.split(' ').filter_map(|event| event.split_once('=')) {
            match (event, Minor::of(version)) {
                ("added", Some(minor)) => lifetime.added = Some(minor),
                ("always-true", Some(minor)) => lifetime.locked = Some((minor, true)),
                ("always-false", Some(minor)) => lifetime.locked = Some((minor, false)),
                ("removed", Some(minor)) => lifetime.removed = Some(minor),
                _ => unreachable!("a table of flags has the malformed line {line:?}"),
            }
        }
        lifetimes.insert(name, lifetime);
    }
    lifetimes
}

impl Component {
    pub const OF_CONTROL_PLANE: [Self; 4] =
        [Self::ApiServer, Self::ControllerManager, Self::Scheduler, Self::Kubelet];

    /// Where a kubeadm config has the component's flags. A new Machine joins the cluster, so
    /// `initConfiguration` plays no part.
    pub fn flags_at(self) -> &'static str {
        match self {
            Self::ApiServer => "clusterConfiguration.apiServer.extraArgs",
            Self::ControllerManager => "clusterConfiguration.controllerManager.extraArgs",
            Self::Scheduler => "clusterConfiguration.scheduler.extraArgs",
            Self::Kubelet => "joinConfiguration.nodeRegistration.kubeletExtraArgs",
        }
    }
}

impl fmt::Display for Component {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::ApiServer => "kube-apiserver",
            Self::ControllerManager => "kube-controller-manager",
            Self::Scheduler => "kube-scheduler",
            Self::Kubelet => "kubelet",
        })
    }
}
