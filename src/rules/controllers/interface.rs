//! What the rules ask of the controller that manages a group, and the values that pass between
//! them.

use std::ops::ControlFlow;
use std::slice;

use serde_json::Value;

use super::control_plane::scale_down::{self, ScaleDownPolicy};
use crate::analysis::{
    DeletionRank, Finding, Health, Judgement, MachineAnalysis, ReasonCode, RemediationHold, Sample,
    Wait,
};
use crate::model::{AssumedMachines, Group, Machine, Owner};
use crate::rules::context::Context;
use crate::schema::kinds::{Api, GroupKind};
use crate::tree::path::Path;

/// The rules of one upstream controller that manages Machines. Only `table` and `up_to_date` have
/// no default.
pub trait GroupController: Sync {
    /// Returns those of the controller's rules that are plain data.
    fn table(&self) -> &'static ControllerTable;

    /// Returns a judgement for each of the group's Machines.
    fn up_to_date(&self, pass: Pass) -> Vec<Judgement>;

    /// Says what an edit of this field of the owner does. `field` is in the v1beta2 layout, without
    /// list elements.
    fn field_role(&self, field: &Path) -> FieldRole {
        self.table().field_role(field)
    }

    /// Returns one Machine of each sort that the controller makes from a spec, the commonest last.
    fn desired_machines(&self, _assumed: &AssumedMachines) -> Vec<DesiredMachine> {
        vec![DesiredMachine::default()]
    }

    /// Whether the controller's rules are known here, and it keeps one Machine for each replica.
    fn has_known_rules(&self) -> bool {
        true
    }

    /// Gives each Machine that is deleted its rank in the order. Returns None if the order is not
    /// known.
    fn deletion_order(
        &self,
        pass: Pass,
        judgements: &[Judgement],
        remediation: &RemediationDecisions,
    ) -> Option<Vec<Option<DeletionRank>>> {
        let policies = slice::from_ref(self.table().scale_down.as_ref()?);
        scale_down::ranks(pass.cx, pass.group, judgements, &remediation.queue(), policies)
    }

    /// Whether the controller may ask a runtime extension to update the outdated Machine in place.
    fn may_update_in_place(&self, _pass: Pass, _machine: &Machine) -> bool {
        false
    }

    /// Decides what becomes of the Machines that health checks hand to the owner.
    fn remediation<'a>(
        &self,
        _pass: Pass<'a>,
        unhealthy: Vec<UnhealthyMachine<'a>>,
    ) -> RemediationDecisions<'a> {
        RemediationDecisions::holding_all(unhealthy, RemediationHold::OwnerNeverRemediates)
    }

    /// Makes the checks of the controller's `Reconcile` in their order, and breaks at the first at
    /// which the controller returns.
    fn reconcile(&self, _pass: Pass, _assessed: AssessedMachines) -> ControlFlow<ReconcileStop> {
        ControlFlow::Continue(())
    }

    /// Returns what stops the controller while it has work to do. The answer holds only if
    /// `has_known_rules`.
    fn first_stop(&self, pass: Pass, assessed: AssessedMachines) -> Option<ReconcileStop> {
        self.reconcile(pass, assessed).break_value()
    }

    /// Returns what the controller waits for before it makes a Machine, if the wait is routine and
    /// no blocker.
    fn awaited_turn(&self, _pass: Pass, _assessed: AssessedMachines) -> Option<Wait> {
        None
    }

    /// Looks for a known bug of the provider. This is called for every release, even one whose
    /// rules are not known.
    fn known_fault(&self, _pass: Pass) -> Option<Finding> {
        None
    }

    /// Returns the findings that block nothing, such as a rollout that is scheduled.
    fn notices(&self, _pass: Pass, _assessed: AssessedMachines) -> Vec<Finding> {
        Vec::new()
    }
}

/// The rules of a controller that are plain data.
pub struct ControllerTable {
    /// A field has the role of the first row that it is under.
    pub field_roles: &'static [(&'static str, FieldRole)],
    pub other_fields: FieldRole,
    /// How a control plane picks the Machine to delete. This is None for a controller that has no
    /// known order, or that overrides `deletion_order`.
    pub scale_down: Option<ScaleDownPolicy<'static>>,
}

impl ControllerTable {
    pub fn field_role(&self, field: &Path) -> FieldRole {
        for (prefix, role) in self.field_roles {
            if field.is_under(prefix) {
                return *role;
            }
        }
        self.other_fields
    }
}

/// What an edit of a field does to the Machines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldRole {
    /// A Machine that differs in the field is outdated.
    Compared(ReasonCode),
    /// The controller copies the field to its Machines in place.
    Propagated,
    /// The field is not compared, and only Machines that are made later get it.
    LaterMachines,
    Replicas,
    /// The field steers the controller, and reaches no Machine.
    Setting,
    Unknown,
}

/// What a group's controller reads in one call of its `Reconcile`.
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

impl<'a> Pass<'a> {
    /// Returns None if the group's owner was not found.
    pub fn of(cx: Context<'a>, group: &'a Group) -> Option<Self> {
        Some(Self {
            cx,
            group,
            owner: group.owner()?,
            awaits_topology: false,
            shows_in_place_updates: group.shows_in_place_updates(),
        })
    }
}

/// What a controller records on a new Machine, and later compares with its spec.
#[derive(Default)]
pub struct DesiredMachine {
    /// The key and the value of an annotation that holds a copy of a config.
    pub annotation: Option<(&'static str, String)>,
    /// The kind, the API version and the spec of the Machine's bootstrap config.
    pub config: Option<(GroupKind, Api, Value)>,
}

/// A group's Machines, each with all that the rules found of it.
#[derive(Clone, Copy)]
pub struct AssessedMachines<'a> {
    pub group: &'a Group,
    pub analyses: &'a [MachineAnalysis],
    /// The verdicts on Machines that were not read.
    pub samples: &'a [Sample],
    pub remediation_blocker: Option<&'a Finding>,
}

impl<'a> AssessedMachines<'a> {
    pub fn machines(self) -> impl Iterator<Item = (&'a Machine, &'a MachineAnalysis)> + Clone {
        self.group.machines.iter().zip(self.analyses)
    }

    pub fn newest(self) -> Option<(&'a Machine, &'a MachineAnalysis)> {
        self.machines().max_by_key(|(machine, _)| machine.oldest_first_key())
    }

    /// Returns the Machines that have to be replaced and are not yet being deleted.
    pub fn to_replace(self) -> impl Iterator<Item = &'a Machine> + Clone {
        self.machines()
            .filter(|(machine, analysis)| {
                analysis.judgement.needs_replacement() && !machine.is_deleting()
            })
            .map(|(machine, _)| machine)
    }

    /// Counts the Machines that have to be replaced, including those that were not read.
    pub fn count_to_replace(self) -> usize {
        let mut unread = 0;
        for Sample { judgement, count } in self.samples {
            if judgement.needs_replacement() {
                unread += count;
            }
        }
        self.to_replace().count() + unread.min(self.group.size())
    }

    pub fn is_rolling(self) -> bool {
        self.count_to_replace() > 0
    }
}

/// A Machine that a health check hands to its owner.
#[derive(Clone, Copy)]
pub struct UnhealthyMachine<'a> {
    pub machine: &'a Machine,
    pub health: &'a Health,
}

/// What an owner does with its unhealthy Machines.
pub struct RemediationDecisions<'a> {
    /// The Machines are in the order in which the owner picks them. One without a hold is deleted
    /// now.
    pub decisions: Vec<(UnhealthyMachine<'a>, Option<RemediationHold>)>,
    pub blocker: Option<Finding>,
}

impl<'a> RemediationDecisions<'a> {
    pub fn holding_all(unhealthy: Vec<UnhealthyMachine<'a>>, hold: RemediationHold) -> Self {
        let mut decisions = Vec::new();
        for machine in unhealthy {
            decisions.push((machine, Some(hold.clone())));
        }
        Self { decisions, blocker: None }
    }

    /// Names the Machines that a control plane remediates, in order. It remediates none while the
    /// first is held.
    pub fn queue(&self) -> Vec<&'a str> {
        let Some((_, None)) = self.decisions.first() else { return Vec::new() };
        self.decisions.iter().map(|(unhealthy, _)| unhealthy.machine.name()).collect()
    }
}

/// Why a controller returns from `Reconcile` before its work is done.
pub enum ReconcileStop {
    Blocked(Box<Finding>),
    /// The controller waits for something that is making progress.
    Busy,
}

impl ReconcileStop {
    pub fn blocker(self) -> Option<Finding> {
        match self {
            Self::Blocked(finding) => Some(*finding),
            Self::Busy => None,
        }
    }
}

impl From<Finding> for ReconcileStop {
    fn from(finding: Finding) -> Self {
        Self::Blocked(Box::new(finding))
    }
}

/// With `?`, this returns from `GroupController::reconcile` if a check has found something.
pub fn stop_if(found: Option<impl Into<ReconcileStop>>) -> ControlFlow<ReconcileStop> {
    match found {
        Some(stop) => ControlFlow::Break(stop.into()),
        None => ControlFlow::Continue(()),
    }
}
