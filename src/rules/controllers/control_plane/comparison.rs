//! The checks from which each control plane builds its verdict on a Machine.

use std::cell::OnceCell;

use serde_json::Value;

use crate::analysis::{Assumption, Change, Doubt, Judgement, Reason, ReasonCode, Trigger};
use crate::model::{Machine, Owner};
use crate::rules::controllers::interface::{DesiredMachine, Pass};
use crate::rules::shared::attribution::Attribution;
use crate::rules::shared::{rotation, version};
use crate::schema::hidden::Sides;
use crate::schema::installation::InstalledProvider;
use crate::schema::kinds::{self, Api, GroupKind};
use crate::schema::providers::{ConfigReading, Provider};
use crate::schema::secrets::Sensitivity;
use crate::store::Lookup;
use crate::tree::diff::{self, Difference};
use crate::tree::opaque;
use crate::tree::path::Path;

/// Compares the Machines of one control plane with its spec.
pub struct SpecComparison<'a> {
    pub pass: Pass<'a>,
    /// The managed fields are parsed only once a Machine is found to be outdated.
    attribution: OnceCell<Attribution>,
}

/// The differences in a config. If the config cannot be compared, the error is the judgement that
/// takes their place.
pub type ConfigDiff = Result<Vec<Difference>, Judgement>;

/// Calls `judge` on each of the control plane's Machines.
pub fn judge_each(
    pass: Pass,
    judge: impl Fn(&SpecComparison, &Machine) -> Judgement,
) -> Vec<Judgement> {
    let comparison = SpecComparison { pass, attribution: OnceCell::new() };
    pass.group.machines.iter().map(|machine| judge(&comparison, machine)).collect()
}

impl SpecComparison<'_> {
    /// Upstream: `ShouldRolloutAfter` in `util/collections/machine_filters.go`.
    pub fn rollout_after(&self, machine: &Machine) -> Judgement {
        match self.pass.owner.spec.rollout.after {
            Some(after) if machine.meta.created < Some(after) && after < self.pass.cx.now() => {
                Judgement::outdated(Reason::without_changes(Trigger::RolloutAfter(after)))
            }
            _ => Judgement::default(),
        }
    }

    /// Upstream: `MatchesKubernetesVersion` in `util/collections/machine_filters.go`.
    pub fn version(&self, machine: &Machine) -> Judgement {
        let current = machine.version();
        let desired = self.pass.owner.spec.version();
        if current == desired {
            return Judgement::default();
        }
        self.outdated(version::differs(current, desired), &["spec"])
    }

    /// Upstream: `matchesInfraMachine`, and in other providers `matchesTemplateClonedFrom`.
    pub fn infrastructure_template(&self, machine: &Machine) -> Judgement {
        let Pass { cx, owner, .. } = self.pass;
        let Some(desired) = &owner.spec.template.spec.infrastructure_ref else {
            return Judgement::default();
        };
        let infrastructure = match &machine.infrastructure {
            Lookup::Found(infrastructure) => infrastructure,
            Lookup::Missing => return Judgement::assuming(Assumption::NoInfrastructureMachine),
            Lookup::Unknown(gap) => return Judgement::unseen(gap),
        };
        let Some(cloned_from) = infrastructure.cloned_from() else {
            return Judgement::assuming(Assumption::NoClonedFrom);
        };
        if cloned_from == *desired {
            return Judgement::default();
        }
        let code = ReasonCode::InfrastructureTemplate;
        let reason = rotation::reason(cx, code, "infrastructureRef", [&cloned_from, desired]);
        self.outdated(reason, &["spec.machineTemplate", "spec.machineTemplate.spec"])
    }

    /// Joins all the parts of a provider's config into one `bootstrap-config` reason, whose paths
    /// start at the control plane's spec.
    pub fn bootstrap_config(&self, parts: impl IntoIterator<Item = ConfigDiff>) -> Judgement {
        let mut differences = Vec::new();
        let mut not_compared = Judgement::default();
        for part in parts {
            match part {
                Ok(found) => differences.extend(found),
                Err(judgement) => not_compared = not_compared.and(judgement),
            }
        }
        let doubt = take_opaque(&mut differences, self.pass.cx.sides());
        if differences.is_empty() {
            return not_compared.and(doubt);
        }
        let mut changes = Vec::new();
        for difference in differences {
            changes.push(Change::new(difference, Sensitivity::OtherProvider));
        }
        let reason = Reason { trigger: Trigger::BootstrapConfig, changes };
        self.outdated(reason, &["spec"]).and(not_compared).and(doubt)
    }

    /// Returns the bootstrap config in the control plane's spec.
    pub fn desired_config(&self, provider: Provider) -> Result<Value, Judgement> {
        self.pass.owner.config(provider).map_err(|gap| Judgement::unseen(&gap))
    }

    /// Makes a judgement of `reason`, and names who wrote each field. `prefixes` are the fields of
    /// the control plane below which the reason's paths may start.
    pub fn outdated(&self, reason: Reason, prefixes: &[&str]) -> Judgement {
        let attribution = self.attribution.get_or_init(|| Attribution::of(self.pass.owner));
        Judgement::outdated(attribution.with_writers(reason, prefixes))
    }
}

/// Returns the spec of the Machine's bootstrap config.
pub fn current_config(machine: &Machine, provider: Provider) -> Result<Value, Judgement> {
    let object = machine.config.as_ref();
    match object.and_then(|config| config.config_as_read_by(provider, ConfigReading::Stored)) {
        Lookup::Found(config) => Ok(config),
        Lookup::Missing => Err(Judgement::assuming(Assumption::NoBootstrapConfig)),
        Lookup::Unknown(gap) => Err(Judgement::unseen(&gap)),
    }
}

/// Decodes the copy of a config that a Machine has in the annotation `key`, whose value is `text`.
/// `read` converts the JSON as the provider's Go type would.
pub fn config_in_annotation(
    key: &'static str,
    text: &str,
    installed: InstalledProvider,
    read: impl FnOnce(Value, ConfigReading) -> Option<Value>,
) -> Result<Value, Judgement> {
    if opaque::is_masked_by_first_rule(text) {
        let mut path = Path::dotted("metadata.annotations");
        path.0.push(path.entry(key));
        return Err(Judgement::unknown(Doubt::Opaque(vec![path])));
    }
    // The controller drops the fields that its type lacks. Which those are is certain only for a
    // known release.
    let is_known = installed.source.names_the_release() && !installed.is_newer_than_known();
    let reading = if is_known { ConfigReading::Decoded } else { ConfigReading::Stored };
    if let Ok(copy) = serde_json::from_str(text)
        && let Some(config) = read(copy, reading)
    {
        return Ok(config);
    }
    Err(Judgement::outdated(Reason::without_changes(Trigger::UndecodableCopy(key))))
}

/// `field` is where the control plane's spec has the `desired` config.
pub fn differences(field: &str, current: &Value, desired: &Value) -> Vec<Difference> {
    diff::diff_at(Path::dotted(field), Some(current), Some(desired))
}

/// Removes the differences that masking or encryption may have made up, and returns the doubt that
/// they leave.
pub fn take_opaque(differences: &mut Vec<Difference>, sides: Sides) -> Judgement {
    let mut paths = Vec::new();
    for difference in differences.extract_if(.., |difference| sides.may_be_equal(difference)) {
        paths.push(difference.path);
    }
    if paths.is_empty() {
        return Judgement::default();
    }
    Judgement::unknown(Doubt::Opaque(paths))
}

/// Returns a new Machine that has the control plane's bootstrap config.
pub fn desired_machine(provider: Provider, control_plane: &Owner) -> DesiredMachine {
    let facts = provider.facts();
    let mut machine = DesiredMachine::default();
    // Go leaves out empty lists and maps when it writes the config.
    if let Ok(in_spec) = control_plane.config(provider)
        && let Ok(config) = facts.config.read(&in_spec, ConfigReading::Rewritten)
    {
        let kind = GroupKind::new(kinds::BOOTSTRAP_GROUP, facts.config_kinds[0]);
        machine.config = Some((kind, Api::V1beta2, config));
    }
    machine
}
