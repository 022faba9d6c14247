//! What the pipeline asks of the controller that manages a group.

use serde_json::Value;

use crate::analysis::{
    Finding, Health, Hold, Judgement, MachineAnalysis, Place, ReasonCode, Sample, Wait,
};
use crate::model::{AssumedMachines, Group, Machine, Owner};
use crate::rules::context::Context;
use crate::schema::kinds::{Api, GroupKind};
use crate::tree::path::Path;

/// One for each upstream controller that manages Machines. Only the verdicts and the fields have no
/// default.
pub trait GroupController: Sync {
    /// A judgement for each of the group's Machines.
    fn up_to_date(&self, pass: Pass) -> Vec<Judgement>;

    /// What an edit of this field of the owner does. `field` is in the v1beta2 layout, without list
    /// elements.
    fn field_role(&self, field: &Path) -> FieldRole;

    /// One Machine of each sort that the controller makes from a spec, the commonest last.
    fn desired_machines(&self, _assumed: &AssumedMachines) -> Vec<DesiredMachine> {
        vec![DesiredMachine::default()]
    }

    /// Whether its rules are known here, and it keeps one Machine for each replica.
    fn is_recomputed(&self) -> bool {
        true
    }

    /// A place for each Machine that goes.
    fn deletion_order(
        &self,
        _pass: Pass,
        _judgements: &[Judgement],
        _: &Remediation,
    ) -> Option<Vec<Option<Place>>> {
        None
    }

    /// Whether a runtime extension may be asked to update the outdated Machine instead.
    fn may_update_in_place(&self, _pass: Pass, _machine: &Machine) -> bool {
        false
    }

    /// What becomes of the Machines that health checks hand to the owner.
    fn remediation<'a>(&self, _pass: Pass<'a>, unhealthy: Vec<Unhealthy<'a>>) -> Remediation<'a> {
        Remediation::holding_all(unhealthy, Hold::OwnerNeverRemediates)
    }

    /// Where its pass ends while it has work to do. Asked only if `is_recomputed`. None if nothing
    /// stops it.
    fn first_stop(&self, _pass: Pass, _assessed: Assessed) -> Option<Stop> {
        None
    }

    /// What it waits for before it makes a Machine, where that is only its turn.
    fn awaited_turn(&self, _pass: Pass, _assessed: Assessed) -> Option<Wait> {
        None
    }

    /// Asked whatever the provider's release, also one whose rules are not known.
    fn known_fault(&self, _pass: Pass) -> Option<Finding> {
        None
    }

    fn notices(&self, _pass: Pass, _assessed: Assessed) -> Vec<Finding> {
        Vec::new()
    }
}

/// What one pass of a group's controller reads.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub cx: Context<'a>,
    pub group: &'a Group,
    pub owner: &'a Owner,
    /// The Cluster's topology has a version that it has not yet given to the group.
    pub awaits_topology: bool,
    /// The group's objects show that the `InPlaceUpdates` gate is on.
    pub shows_in_place_updates: bool,
}

/// What a controller records on a new Machine, and later compares with its spec.
#[derive(Default)]
pub struct DesiredMachine {
    /// An annotation that holds a copy of a config.
    pub annotation: Option<(&'static str, String)>,
    /// The kind, the API version and the spec of the Machine's bootstrap config.
    pub config: Option<(GroupKind, Api, Value)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldRole {
    /// A Machine that differs in it is outdated.
    Compared(ReasonCode),
    /// It is passed on to the Machines in place.
    Propagated,
    /// It is not compared, and only Machines that are made later get it.
    LaterMachines,
    Replicas,
    /// It steers the controller, and reaches no Machine.
    Setting,
    Unknown,
}

/// A group's Machines, each with all that the rules found of it.
#[derive(Clone, Copy)]
pub struct Assessed<'a> {
    pub group: &'a Group,
    pub analyses: &'a [MachineAnalysis],
    /// The verdicts on Machines that were not read.
    pub samples: &'a [Sample],
    pub remediation_blocker: Option<&'a Finding>,
}

#[derive(Clone, Copy)]
pub struct Unhealthy<'a> {
    pub machine: &'a Machine,
    pub health: &'a Health,
}

pub struct Remediation<'a> {
    /// In the order in which the owner picks. One without a hold is deleted now.
    pub decisions: Vec<(Unhealthy<'a>, Option<Hold>)>,
    pub blocker: Option<Finding>,
}

/// Where a controller's pass ends.
pub enum Stop {
    Blocked(Box<Finding>),
    /// It waits for something that is moving, and looks no further.
    Busy,
}

impl<'a> Pass<'a> {
    /// None where the group's owner was not found.
    pub fn of(cx: Context<'a>, group: &'a Group) -> Option<Self> {
        let shows_in_place_updates = group.shows_in_place_updates();
        Some(Self {
            cx,
            group,
            owner: group.owner()?,
            awaits_topology: false,
            shows_in_place_updates,
        })
    }
}

impl FieldRole {
    /// The role of the first of `roles` that `field` is under.
    pub fn look_up(roles: &[(&str, Self)], field: &Path) -> Option<Self> {
        roles.iter().find(|(place, _)| field.is_under(place)).map(|(_, role)| *role)
    }
}

impl<'a> Assessed<'a> {
    pub fn machines(self) -> impl Iterator<Item = (&'a Machine, &'a MachineAnalysis)> + Clone {
        self.group.machines.iter().zip(self.analyses)
    }

    /// To be replaced, and not yet being deleted.
    pub fn waiting(self) -> impl Iterator<Item = &'a Machine> + Clone {
        let is_waiting = |(machine, analysis): &(&Machine, &MachineAnalysis)| {
            analysis.judgement.needs_replacement() && !machine.is_deleting()
        };
        self.machines().filter(is_waiting).map(|(machine, _)| machine)
    }

    /// How many are to be replaced, with those that were not read.
    pub fn waiting_count(self) -> usize {
        let mut unread = 0;
        for Sample { judgement, count } in self.samples {
            if judgement.needs_replacement() {
                unread += count;
            }
        }
        self.waiting().count() + unread.min(self.group.size())
    }

    pub fn is_rolling(self) -> bool {
        self.waiting_count() > 0
    }
}

impl<'a> Remediation<'a> {
    pub fn holding_all(unhealthy: Vec<Unhealthy<'a>>, hold: Hold) -> Self {
        Self {
            decisions: unhealthy.into_iter().map(|it| (it, Some(hold.clone()))).collect(),
            blocker: None,
        }
    }
}

impl Stop {
    pub fn blocker(self) -> Option<Finding> {
        if let Self::Blocked(finding) = self { Some(*finding) } else { None }
    }
}

impl From<Finding> for Stop {
    fn from(finding: Finding) -> Self {
        Self::Blocked(Box::new(finding))
    }
}
