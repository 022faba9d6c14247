//! How far the planner has come. The plans themselves are in Secrets, so they are never compared.
//! Upstream: `OnChange` in `pkg/controllers/capr/planner/controller.go`.

use serde_json::Value;

use crate::analysis::{Doubt, InPlaceSupport, Judgement, Unfinished, VerdictNote};
use crate::model::{Condition, Machine};
use crate::rules::controllers::interface::Pass;
use crate::rules::shared::version;
use crate::schema::conditions;
use crate::schema::providers::rancher::{APPLIED_SPEC, VERSION};
use crate::tree::path::Path;
use crate::tree::{diff, json};

pub struct Planner<'a> {
    pub control_plane: Pass<'a>,
    pub spec: Value,
    pub status: Value,
    /// The fields of the spec that have not reached every Machine. This is None until a first spec
    /// has been applied.
    unapplied: Option<Vec<Path>>,
}

impl<'a> Planner<'a> {
    pub fn of(control_plane: Pass<'a>) -> Self {
        let spec = control_plane.owner.written_spec();
        let status = control_plane.owner.written_status();
        let mut unapplied = None;
        if let Some(applied) = json::get(&status, APPLIED_SPEC) {
            let differences =
                diff::diff(&without_empty_values(applied), &without_empty_values(&spec));
            unapplied = Some(differences.into_iter().map(|difference| difference.path).collect());
        }
        Self { control_plane, spec, status, unapplied }
    }

    /// `status.ready` stays true through an upgrade, and so does not count.
    pub fn has_finished(&self) -> bool {
        self.has_applied_spec() && self.ready().is_some_and(Condition::is_true)
    }

    fn has_applied_spec(&self) -> bool {
        self.unapplied.as_ref().is_some_and(Vec::is_empty)
    }

    /// Returns the control plane's `Ready` condition if it is not true.
    pub fn not_ready(&self) -> Option<&'a Condition> {
        self.ready().filter(|ready| !ready.is_true())
    }

    fn ready(&self) -> Option<&'a Condition> {
        self.control_plane.owner.status.condition(conditions::READY)
    }

    pub fn unfinished(&self) -> Option<Unfinished> {
        if self.has_finished() {
            return None;
        }
        Some(match self.not_ready() {
            Some(ready) => Unfinished::ProviderReports(ready.to_string()),
            None => Unfinished::SpecNotApplied,
        })
    }

    /// Whether the Machine's kubelet has yet to get the spec's version. Upstream's
    /// `kubeletVersionUpToDate` ignores the build, but another build is another plan.
    pub fn lags(&self, machine: &Machine) -> bool {
        machine.running_version().is_some_and(|kubelet| self.is_another_version(kubelet))
    }

    fn is_another_version(&self, version: &str) -> bool {
        let group = self.control_plane.group;
        let desired = group.desired_version();
        desired.is_some_and(|desired| group.service().has_yet_to_reach(version, desired))
    }

    /// Whether a change of the spec is being applied to the Machine at this moment.
    pub fn is_updating(&self, machine: &Machine) -> bool {
        !self.has_applied_spec()
            && machine.has_node()
            && !machine.is_deleting()
            && awaited_condition(machine).is_some()
    }

    pub fn judge(&self, machine: &Machine) -> Judgement {
        if self.lags(machine) {
            let mut judgement = self.outdated(machine.running_version());
            if self.status["agentConnected"] != true {
                judgement.note = Some(VerdictNote::KubeletMayBeStale);
            }
            return judgement;
        }
        // A Machine that has yet to join gets the current plan.
        if self.has_finished() || !machine.has_node() {
            return Judgement::default();
        }
        // A Machine that awaits its turn reports `Reconciled` too, so that condition proves nothing
        // while fields other than the version are unapplied.
        let is_reconciled =
            machine.running_version().is_some() && machine.status.is_true(conditions::RECONCILED);
        if is_reconciled && self.unapplied.is_some() && self.unapplied_config().is_empty() {
            return Judgement::default();
        }
        self.unknown(awaited_condition(machine))
    }

    pub fn judge_control_plane(&self) -> Judgement {
        let applied = json::text(&self.status[APPLIED_SPEC], VERSION);
        if applied.is_some_and(|applied| self.is_another_version(applied)) {
            return self.outdated(applied);
        }
        if self.has_finished() {
            return Judgement::default();
        }
        self.unknown(self.not_ready())
    }

    fn outdated(&self, running: Option<&str>) -> Judgement {
        let desired = self.control_plane.group.desired_version();
        let reason =
            version::runs_another(running.unwrap_or_default(), desired.unwrap_or_default());
        Judgement { in_place_support: InPlaceSupport::Version, ..Judgement::outdated(reason) }
    }

    fn unknown(&self, condition: Option<&Condition>) -> Judgement {
        Judgement::unknown(Doubt::UpdatedInPlaceBy {
            product: "Rancher",
            fields: self.unapplied_config(),
            state: condition.map(Condition::text),
        })
    }

    /// Returns the unapplied fields other than the version, which each kubelet shows for itself.
    fn unapplied_config(&self) -> Vec<Path> {
        self.unapplied.iter().flatten().filter(|path| !path.is_under(VERSION)).cloned().collect()
    }
}

/// If the planner waits for the Machine, returns the condition that says why. Upstream:
/// `setMachineConditionStatus` in `planner.go`.
pub fn awaited_condition(machine: &Machine) -> Option<&Condition> {
    machine.status.condition(conditions::RECONCILED).filter(|condition| !condition.is_true())
}

/// The copy of the spec in the status has been through Go's types, which leave out or add empty
/// values. A support bundle spells those as the text `null`. `false` and `0` are kept, because they
/// can be a user's setting.
fn without_empty_values(spec: &Value) -> Value {
    let Value::Object(fields) = spec else { return spec.clone() };
    let mut kept = serde_json::Map::new();
    for (name, field) in fields {
        let field = without_empty_values(field);
        let is_empty = json::is_zero(&field) && !field.is_boolean() && !field.is_number();
        if !is_empty && field != "null" {
            kept.insert(name.clone(), field);
        }
    }
    kept.into()
}
