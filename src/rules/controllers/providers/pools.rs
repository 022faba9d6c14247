//! Whether a plan's change refreshes the instances of a pool. No object records what they were
//! started with, so the objects from before the change stand for that.

use serde_json::Value;

use crate::analysis::{Change, Judgement, Reason, ReasonCode, Trigger};
use crate::model::{Cluster, ControllerKind, Group, ProviderObject};
use crate::rules::controllers::interface::{FieldRole, Pass};
use crate::rules::shared::version;
use crate::schema::providers::pools::{PoolEdit, PoolEffect, PoolRules};
use crate::schema::references::Reference;
use crate::schema::secrets::Sensitivity;
use crate::schema::version::Minor;
use crate::store::Lookup;
use crate::tree::diff::{self, Op};
use crate::tree::json;
use crate::tree::path::Path;

const POOL_VERSION: &str = "spec.template.spec.version";
const OWN_VERSION: &str = "spec.version";

/// A pool whose provider's rules are known, and whose infrastructure was read.
pub struct Pool<'a> {
    cluster: &'a Cluster<'a>,
    group: &'a Group,
    rules: &'static PoolRules,
    spec: Value,
}

/// For the field at `path` of `object`, which is the group's MachinePool or one that it names.
/// None where no rule of a pool's provider is about the field.
pub fn role_in_pool(
    cluster: &Cluster,
    group: &Group,
    object: &Reference,
    path: &Path,
) -> Option<FieldRole> {
    Pool::of(cluster, group)?.role(object, path)
}

/// Adds what the change refreshes to `judgement`, which goes by the versions that run.
pub fn with_refreshes(Pass { cx, group, .. }: Pass, mut judgement: Judgement) -> Judgement {
    let Some(pool) = Pool::of(cx.cluster, group) else { return judgement };
    if judgement.reason(ReasonCode::Version).is_none()
        && let Some(reason) = pool.new_version()
    {
        judgement = judgement.and(Judgement::outdated(reason));
    }
    let bootstrap = group.spec().and_then(|it| it.template.spec.bootstrap.config_ref.as_ref());
    let mut of_bootstrap = pool.refreshing_changes(&group.reference);
    of_bootstrap.extend(bootstrap.into_iter().flat_map(|config| pool.refreshing_changes(config)));
    for (code, changes) in [
        (ReasonCode::BootstrapTemplate, of_bootstrap),
        (ReasonCode::InfrastructureTemplate, pool.refreshing_changes(group.decider())),
    ] {
        if !changes.is_empty() {
            let reason = Reason { trigger: Trigger::PoolRefresh(code), changes };
            judgement = judgement.and(Judgement::outdated(reason));
        }
    }
    judgement
}

/// Whether the pool's provider goes by a version in its infrastructure.
pub fn has_own_version(group: &Group) -> bool {
    PoolRules::of(&group.decider().kind).is_some_and(|rules| rules.has_own_version)
}

impl<'a> Pool<'a> {
    pub fn of(cluster: &'a Cluster, group: &'a Group) -> Option<Self> {
        if group.controller != ControllerKind::Pool {
            return None;
        }
        let rules = PoolRules::of(&group.decider().kind)?;
        let spec = cluster.provider_object(group.decider()).found()?.spec().ok()?;
        Some(Self { cluster, group, rules, spec })
    }

    /// The object and the field from which the provider takes the version.
    pub fn version_field(&self) -> (&'a Reference, &'static str) {
        if self.rules.has_own_version {
            (self.group.decider(), OWN_VERSION)
        } else {
            (&self.group.reference, POOL_VERSION)
        }
    }

    /// The version that the instances are to run. An edit that refreshes none leaves it as it was.
    pub fn goal(&self) -> Option<String> {
        let (earlier, now) = self.versions();
        if self.effect(PoolEdit::Version) == PoolEffect::Refreshes { now } else { earlier.or(now) }
    }

    /// Before a plan's change, and now.
    fn versions(&self) -> (Option<String>, Option<String>) {
        let (object, field) = self.version_field();
        let version = |object: Lookup<ProviderObject>| {
            let spec = object.found()?.spec().ok()?;
            json::text(&spec, field.trim_start_matches("spec.")).map(str::to_owned)
        };
        let earlier = version(self.cluster.provider_object_before_change(object));
        (earlier, version(self.cluster.provider_object(object)))
    }

    /// Only another minor is certain to be another image, where the provider looks the image up.
    fn new_version(&self) -> Option<Reason> {
        let (earlier, goal) = (self.versions().0?, self.goal()?);
        let is_new = self.group.service().has_yet_to_reach(&earlier, &goal)
            && (self.rules.has_own_version || Minor::of(&earlier) != Minor::of(&goal));
        is_new.then(|| version::differs(Some(&earlier), Some(&goal)))
    }

    fn effect(&self, edit: PoolEdit) -> PoolEffect {
        (self.rules.effect)(&self.spec, edit)
    }

    fn role(&self, object: &Reference, path: &Path) -> Option<FieldRole> {
        let (versioned, version_field) = self.version_field();
        let names_bootstrap = path.is_under("spec.template.spec.bootstrap.configRef.name")
            || path.is_under("spec.template.spec.bootstrap.dataSecretName");
        let (edit, code) = if !path.is_under("spec") {
            return None;
        } else if object == versioned && path.is_under(version_field) {
            (PoolEdit::Version, ReasonCode::Version)
        } else if object == self.group.decider() {
            (PoolEdit::Field(path), ReasonCode::InfrastructureTemplate)
        } else if *object != self.group.reference {
            (PoolEdit::BootstrapContent, ReasonCode::BootstrapTemplate)
        } else if names_bootstrap {
            (PoolEdit::BootstrapName, ReasonCode::BootstrapTemplate)
        } else {
            return path.is_under(POOL_VERSION).then_some(FieldRole::LaterMachines);
        };
        Some(match self.effect(edit) {
            PoolEffect::Refreshes => FieldRole::Compared(code),
            PoolEffect::LaterInstances => FieldRole::LaterMachines,
            PoolEffect::InPlace => FieldRole::Setting,
            PoolEffect::Unknown => FieldRole::Unknown,
        })
    }

    /// The changes of `object`, apart from a version, for which the provider refreshes.
    fn refreshing_changes(&self, object: &Reference) -> Vec<Change> {
        let spec = |object: Lookup<ProviderObject>| object.found()?.spec().ok();
        let Some(earlier) = spec(self.cluster.provider_object_before_change(object)) else {
            return Vec::new();
        };
        let Some(now) = spec(self.cluster.provider_object(object)) else { return Vec::new() };
        let mut changes = Vec::new();
        for difference in diff::diff_at(Path::dotted("spec"), Some(&earlier), Some(&now)) {
            // The provider sorts a list of its own before it compares it.
            let is_order = difference.op == Op::Reorder && object == self.group.decider();
            if let Some(FieldRole::Compared(code)) = self.role(object, &difference.path)
                && code != ReasonCode::Version
                && !is_order
            {
                changes.push(Change::new(difference, Sensitivity::of(&object.kind)));
            }
        }
        changes
    }
}
