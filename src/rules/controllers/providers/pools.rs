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
pub struct ProviderPool<'a> {
    cluster: &'a Cluster<'a>,
    group: &'a Group,
    rules: &'static PoolRules,
    spec: Value,
}

/// Says what an edit of the field at `path` does. `object` is the group's MachinePool, or an object
/// that it refers to. Returns None if the pool's provider has no rule for the field.
pub fn role_in_pool(
    cluster: &Cluster,
    group: &Group,
    object: &Reference,
    path: &Path,
) -> Option<FieldRole> {
    ProviderPool::of(cluster, group)?.role(object, path)
}

/// Adds to `judgement`, which rests on the running versions, a reason for each change that makes
/// the provider refresh the instances.
pub fn with_refreshes(pass: Pass, mut judgement: Judgement) -> Judgement {
    let Pass { cx, group, .. } = pass;
    let Some(pool) = ProviderPool::of(cx.cluster, group) else { return judgement };
    if judgement.reason(ReasonCode::Version).is_none()
        && let Some(reason) = pool.new_version()
    {
        judgement = judgement.and(Judgement::outdated(reason));
    }
    let mut bootstrap_changes = pool.refreshing_changes(&group.reference);
    if let Some(spec) = group.spec()
        && let Some(config) = &spec.template.spec.bootstrap.config_ref
    {
        bootstrap_changes.extend(pool.refreshing_changes(config));
    }
    for (code, changes) in [
        (ReasonCode::BootstrapTemplate, bootstrap_changes),
        (ReasonCode::InfrastructureTemplate, pool.refreshing_changes(group.managing_object())),
    ] {
        if !changes.is_empty() {
            let reason = Reason { trigger: Trigger::PoolRefresh(code), changes };
            judgement = judgement.and(Judgement::outdated(reason));
        }
    }
    judgement
}

/// Whether the provider takes the version from the pool's infrastructure, and not from the
/// MachinePool.
pub fn has_own_version(group: &Group) -> bool {
    PoolRules::of(&group.managing_object().kind).is_some_and(|rules| rules.has_own_version)
}

impl<'a> ProviderPool<'a> {
    pub fn of(cluster: &'a Cluster, group: &'a Group) -> Option<Self> {
        if group.controller != ControllerKind::Pool {
            return None;
        }
        let rules = PoolRules::of(&group.managing_object().kind)?;
        let spec = spec_of(cluster.provider_object(group.managing_object()))?;
        Some(Self { cluster, group, rules, spec })
    }

    /// Returns the object and the field from which the provider takes the version.
    pub fn version_field(&self) -> (&'a Reference, &'static str) {
        if self.rules.has_own_version {
            (self.group.managing_object(), OWN_VERSION)
        } else {
            (&self.group.reference, POOL_VERSION)
        }
    }

    /// Returns the version that the instances should run. An edit of the version that refreshes no
    /// instance leaves this as it was.
    pub fn target_version(&self) -> Option<String> {
        let (object, _) = self.version_field();
        let now = self.version_in(self.cluster.provider_object(object));
        if self.effect(PoolEdit::Version) == PoolEffect::Refreshes {
            return now;
        }
        self.version_before_change().or(now)
    }

    fn version_before_change(&self) -> Option<String> {
        let (object, _) = self.version_field();
        self.version_in(self.cluster.provider_object_before_change(object))
    }

    fn version_in(&self, object: Lookup<ProviderObject>) -> Option<String> {
        let (_, field) = self.version_field();
        json::text(&spec_of(object)?, field.trim_start_matches("spec.")).map(str::to_owned)
    }

    fn new_version(&self) -> Option<Reason> {
        let earlier = self.version_before_change()?;
        let target = self.target_version()?;
        // If the provider looks the image up, only another minor is certain to be another image.
        let is_new_image = self.rules.has_own_version || Minor::of(&earlier) != Minor::of(&target);
        if !is_new_image || !self.group.service().has_yet_to_reach(&earlier, &target) {
            return None;
        }
        Some(version::differs(Some(&earlier), Some(&target)))
    }

    fn effect(&self, edit: PoolEdit) -> PoolEffect {
        (self.rules.effect)(&self.spec, edit)
    }

    fn role(&self, object: &Reference, path: &Path) -> Option<FieldRole> {
        if !path.is_under("spec") {
            return None;
        }
        let (versioned, version_field) = self.version_field();
        let names_bootstrap = path.is_under("spec.template.spec.bootstrap.configRef.name")
            || path.is_under("spec.template.spec.bootstrap.dataSecretName");
        let (edit, code) = if object == versioned && path.is_under(version_field) {
            (PoolEdit::Version, ReasonCode::Version)
        } else if object == self.group.managing_object() {
            (PoolEdit::Field(path), ReasonCode::InfrastructureTemplate)
        } else if *object != self.group.reference {
            (PoolEdit::BootstrapContent, ReasonCode::BootstrapTemplate)
        } else if names_bootstrap {
            (PoolEdit::BootstrapName, ReasonCode::BootstrapTemplate)
        } else if path.is_under(POOL_VERSION) {
            return Some(FieldRole::LaterMachines);
        } else {
            return None;
        };
        Some(match self.effect(edit) {
            PoolEffect::Refreshes => FieldRole::Compared(code),
            PoolEffect::LaterInstances => FieldRole::LaterMachines,
            PoolEffect::InPlace => FieldRole::Setting,
            PoolEffect::Unknown => FieldRole::Unknown,
        })
    }

    /// Returns the changes of `object`, apart from its version, that refresh the instances.
    fn refreshing_changes(&self, object: &Reference) -> Vec<Change> {
        let Some(earlier) = spec_of(self.cluster.provider_object_before_change(object)) else {
            return Vec::new();
        };
        let Some(now) = spec_of(self.cluster.provider_object(object)) else { return Vec::new() };
        let mut changes = Vec::new();
        for difference in diff::diff_at(Path::dotted("spec"), Some(&earlier), Some(&now)) {
            // The provider sorts a list of its own before it compares it.
            let is_order = difference.op == Op::Reorder && object == self.group.managing_object();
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

fn spec_of(object: Lookup<ProviderObject>) -> Option<Value> {
    object.found()?.spec().ok()
}
