//! The checks of which each control plane makes up its verdict on a Machine.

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
use crate::schema::providers::{Provider, Reading};
use crate::schema::secrets::Sensitivity;
use crate::store::Lookup;
use crate::tree::diff::{self, Difference};
use crate::tree::opaque;
use crate::tree::path::Path;

pub struct Comparison<'a> {
    pub pass: Pass<'a>,
    attribution: OnceCell<Attribution>,
}

/// The differences in a config, or else what stands for them where it cannot be compared.
pub type Compared = Result<Vec<Difference>, Judgement>;

impl<'a> Comparison<'a> {
    pub fn new(pass: Pass<'a>) -> Self {
        Self { pass, attribution: OnceCell::new() }
    }

    /// Upstream: `ShouldRolloutAfter` in `util/collections/machine_filters.go`.
    pub fn rollout_after(&self, machine: &Machine) -> Judgement {
        match self.pass.owner.spec.rollout.after {
            Some(after) if machine.meta.created < Some(after) && after < self.pass.cx.now() => {
                Judgement::outdated(Reason::bare(Trigger::RolloutAfter(after)))
            }
            _ => Judgement::default(),
        }
    }

    /// Upstream: `MatchesKubernetesVersion` in `util/collections/machine_filters.go`.
    pub fn version(&self, machine: &Machine) -> Judgement {
        let (has, wanted) = (machine.version(), self.pass.owner.spec.version());
        if has == wanted {
            return Judgement::default();
        }
        self.outdated(version::differs(has, wanted), &["spec"])
    }

    /// Upstream: `matchesInfraMachine`, and in other providers `matchesTemplateClonedFrom`.
    pub fn template(&self, machine: &Machine) -> Judgement {
        let Pass { cx, owner, .. } = self.pass;
        let Some(wanted) = &owner.spec.template.spec.infrastructure_ref else {
            return Judgement::default();
        };
        let infrastructure = match &machine.infrastructure {
            Lookup::Found(infrastructure) => infrastructure,
            Lookup::Missing => return Judgement::assuming(Assumption::NoInfrastructureMachine),
            Lookup::Unknown(gap) => return Judgement::unseen(gap),
        };
        let Some(template) = infrastructure.cloned_from() else {
            return Judgement::assuming(Assumption::NoClonedFrom);
        };
        if template == *wanted {
            return Judgement::default();
        }
        let reason = rotation::reason(
            cx,
            ReasonCode::InfrastructureTemplate,
            "infrastructureRef",
            [&template, wanted],
        );
        self.outdated(reason, &["spec.machineTemplate", "spec.machineTemplate.spec"])
    }

    /// One `bootstrap-config` reason for all the parts of a provider's config. Its paths start at
    /// the control plane's spec.
    pub fn bootstrap_config(&self, parts: impl IntoIterator<Item = Compared>) -> Judgement {
        let (mut differences, mut others) = (Vec::new(), Judgement::default());
        for part in parts {
            match part {
                Ok(found) => differences.extend(found),
                Err(judgement) => others = others.and(judgement),
            }
        }
        let (open, certain) = without_opaque(differences, self.pass.cx.sides());
        if certain.is_empty() {
            return others.and(open);
        }
        let changes = certain
            .into_iter()
            .map(|difference| Change::new(difference, Sensitivity::Foreign))
            .collect();
        self.outdated(Reason { trigger: Trigger::BootstrapConfig, changes }, &["spec"])
            .and(others)
            .and(open)
    }

    /// The config that the control plane asks for.
    pub fn wanted(&self, provider: Provider) -> Result<Value, Judgement> {
        self.pass.owner.config(provider).map_err(|gap| Judgement::unseen(&gap))
    }

    /// `places` are the fields of the control plane that the reason's paths may start below.
    pub fn outdated(&self, reason: Reason, places: &[&str]) -> Judgement {
        Judgement::outdated(
            self.attribution.get_or_init(|| Attribution::of(self.pass.owner)).sign(reason, places),
        )
    }
}

/// A Machine whose bootstrap config is the control plane's, after `adjust`.
pub fn desired_machine(
    provider: Provider,
    control_plane: &Owner,
    adjust: impl FnOnce(&mut Value),
) -> DesiredMachine {
    let facts = provider.facts();
    let wanted = control_plane.config(provider).ok();
    // Go leaves out empty lists and maps when it writes the config.
    let Some(mut config) = wanted.and_then(|it| facts.config.read(&it, Reading::Rewritten).ok())
    else {
        return DesiredMachine::default();
    };
    adjust(&mut config);
    let kind = GroupKind::new(kinds::BOOTSTRAP_GROUP, facts.config_kinds[0]);
    DesiredMachine { annotation: None, config: Some((kind, Api::V1beta2, config)) }
}

/// The spec of the Machine's bootstrap config.
pub fn config_of(machine: &Machine, provider: Provider) -> Result<Value, Judgement> {
    match machine
        .config
        .as_ref()
        .and_then(|config| config.config_as_read_by(provider, Reading::Stored))
    {
        Lookup::Found(config) => Ok(config),
        Lookup::Missing => Err(Judgement::assuming(Assumption::NoBootstrapConfig)),
        Lookup::Unknown(gap) => Err(Judgement::unseen(&gap)),
    }
}

/// Decodes `text`, the Machine's annotation `key`, which holds a copy of a config. `read` gives it
/// its shape.
pub fn copy_in(
    key: &'static str,
    text: &str,
    installed: InstalledProvider,
    read: impl FnOnce(Value, Reading) -> Option<Value>,
) -> Result<Value, Judgement> {
    if opaque::is_masked_by_first_rule(text) {
        let mut path = Path::dotted("metadata.annotations");
        path.0.push(path.entry(key));
        return Err(Judgement::unknown(Doubt::Opaque(vec![path])));
    }
    // A field that is not known here is one that the controller lacks only if its release is known.
    let is_known = installed.source.names_the_release() && !installed.is_newer_than_known();
    let copy = serde_json::from_str(text).ok();
    copy.and_then(|copy| read(copy, if is_known { Reading::Decoded } else { Reading::Stored }))
        .ok_or_else(|| Judgement::outdated(Reason::bare(Trigger::UndecodableCopy(key))))
}

/// `place` is where the control plane's spec has what is `wanted`.
pub fn differences(place: &str, current: &Value, wanted: &Value) -> Vec<Difference> {
    diff::diff_at(Path::dotted(place), Some(current), Some(wanted))
}

/// The doubt about differences that masking or encryption may have made up, and the others.
pub fn without_opaque(differences: Vec<Difference>, sides: Sides) -> (Judgement, Vec<Difference>) {
    let (opaque, certain): (Vec<_>, Vec<_>) =
        differences.into_iter().partition(|it| sides.may_be_equal(it));
    if opaque.is_empty() {
        return (Judgement::default(), certain);
    }
    (Judgement::unknown(Doubt::Opaque(opaque.into_iter().map(|it| it.path).collect())), certain)
}
