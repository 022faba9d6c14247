//! How far the planner has come. The plans themselves are in Secrets, so they are never compared.
//! Upstream: `OnChange` in `pkg/controllers/capr/planner/controller.go`.

use serde_json::Value;

use crate::analysis::{Doubt, Judgement, Note, TakenInPlace, Unfinished};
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
    /// The fields of the spec that have not reached every Machine. None before any spec has.
    unapplied: Option<Vec<Path>>,
}

impl<'a> Planner<'a> {
    pub fn of(control_plane: Pass<'a>) -> Self {
        let (spec, status) =
            (control_plane.owner.written_spec(), control_plane.owner.written_status());
        let unapplied = json::get(&status, APPLIED_SPEC).map(|applied| {
            let differences = diff::diff(&as_decoded(applied), &as_decoded(&spec));
            differences.into_iter().map(|difference| difference.path).collect()
        });
        Self { control_plane, spec, status, unapplied }
    }

    /// `status.ready` stays true through an upgrade, and so does not count.
    pub fn has_finished(&self) -> bool {
        self.has_applied_spec() && self.ready().is_some_and(Condition::is_true)
    }

    fn has_applied_spec(&self) -> bool {
        self.unapplied.as_ref().is_some_and(Vec::is_empty)
    }

    pub fn ready(&self) -> Option<&'a Condition> {
        self.control_plane.owner.status.condition(conditions::READY)
    }

    pub fn unfinished(&self) -> Option<Unfinished> {
        match self.ready() {
            _ if self.has_finished() => None,
            Some(ready) if !ready.is_true() => Some(Unfinished::StatusSays(ready.to_string())),
            _ => Some(Unfinished::SpecNotApplied),
        }
    }

    /// Whether the Machine's kubelet has yet to get the spec's version. Upstream's
    /// `kubeletVersionUpToDate` ignores the build, but another build is another plan.
    pub fn lags(&self, machine: &Machine) -> bool {
        machine.running_version().is_some_and(|kubelet| self.is_another_version(kubelet))
    }

    fn is_another_version(&self, version: &str) -> bool {
        let group = self.control_plane.group;
        let wanted = group.desired_version();
        wanted.is_some_and(|wanted| group.service().has_yet_to_reach(version, wanted))
    }

    /// Whether a change of the spec is being applied to the Machine at this moment.
    pub fn is_updating(&self, machine: &Machine) -> bool {
        !self.has_applied_spec()
            && machine.has_node()
            && !machine.is_deleting()
            && awaited(machine).is_some()
    }

    pub fn judge(&self, machine: &Machine) -> Judgement {
        if self.lags(machine) {
            let is_connected = self.status["agentConnected"] == true;
            let note = (!is_connected).then_some(Note::KubeletMayBeStale);
            return Judgement { note, ..self.outdated(machine.running_version()) };
        }
        // A Machine that has yet to join gets the current plan.
        if self.has_finished() || !machine.has_node() {
            return Judgement::default();
        }
        // One that awaits its turn is reconciled too, so that proves nothing of other fields.
        let is_in_step =
            machine.running_version().is_some() && machine.status.affirms(conditions::RECONCILED);
        if is_in_step && self.unapplied.is_some() && self.unapplied_config().is_empty() {
            return Judgement::default();
        }
        self.unknown(awaited(machine))
    }

    pub fn judge_control_plane(&self) -> Judgement {
        let applied = json::text(&self.status[APPLIED_SPEC], VERSION);
        if applied.is_some_and(|applied| self.is_another_version(applied)) {
            return self.outdated(applied);
        }
        if self.has_finished() {
            return Judgement::default();
        }
        self.unknown(self.ready().filter(|ready| !ready.is_true()))
    }

    fn outdated(&self, has: Option<&str>) -> Judgement {
        let wanted = self.control_plane.group.desired_version();
        let reason = version::runs_another(has.unwrap_or_default(), wanted.unwrap_or_default());
        Judgement { takes_in_place: TakenInPlace::Version, ..Judgement::outdated(reason) }
    }

    fn unknown(&self, condition: Option<&Condition>) -> Judgement {
        Judgement::unknown(Doubt::UpdatedInPlaceBy {
            product: "Rancher",
            fields: self.unapplied_config(),
            state: condition.map(Condition::text),
        })
    }

    /// The unapplied fields but the version, which each kubelet shows.
    fn unapplied_config(&self) -> Vec<Path> {
        self.unapplied.iter().flatten().filter(|path| !path.is_under(VERSION)).cloned().collect()
    }
}

/// The condition of a Machine that the planner waits for, which says why. Upstream:
/// `setMachineConditionStatus` in `planner.go`.
pub fn awaited(machine: &Machine) -> Option<&Condition> {
    machine.status.condition(conditions::RECONCILED).filter(|condition| !condition.is_true())
}

/// The copy in the status has been through Go's types, which leave out or add empty values. A
/// support bundle spells those as the text `null`. `false` and `0` can be a user's setting.
fn as_decoded(spec: &Value) -> Value {
    let Value::Object(fields) = spec else { return spec.clone() };
    let mut decoded = serde_json::Map::new();
    for (name, field) in fields {
        let field = as_decoded(field);
        let is_empty = json::is_zero(&field) && !field.is_boolean() && !field.is_number();
        if !is_empty && field != "null" {
            decoded.insert(name.clone(), field);
        }
    }
    decoded.into()
}
