//! Reconciles one part of a Cluster as the topology controller would after a change, again and
//! again until there is nothing more to write.

use serde_json::Value;

use super::class_template::{self, NewTemplate};
use super::writes::{GroupWrites, RotatedTemplate};
use super::{endless, next_spec};
use crate::class::blueprint::{Blueprint, PartId, PatchTarget, TemplateRole, TopologyPart};
use crate::class::group_state::GroupState;
use crate::class::live::LiveSpec;
use crate::class::obstacle::{self, Obstacle};
use crate::class::patches::{self, PatchOperation};
use crate::class::{builtins, desired};
use crate::model::{ControllerKind, Group};

/// One part of a Cluster, before and after the change.
pub struct PartReconciler<'a> {
    /// This is None for workers that the change adds.
    old: Option<TopologyPart<'a>>,
    new: TopologyPart<'a>,
    group: Option<&'a Group>,
    current: GroupState,
    /// The version that the part moves to, and the names that its templates have been given so far.
    next: GroupState,
    old_variables: Value,
}

pub enum PartFailure {
    /// The controller fails after the change, and did not before.
    ControllerFails(Obstacle),
    /// What the controller does cannot be predicted.
    Unknown(Obstacle),
}

impl PartFailure {
    fn before_change(obstacle: Obstacle) -> Self {
        Self::Unknown(obstacle.into_preexisting())
    }

    fn after_change(obstacle: Obstacle) -> Self {
        if obstacle.stops_controller() {
            Self::ControllerFails(obstacle)
        } else {
            Self::Unknown(obstacle)
        }
    }
}

/// Whether the change touches a class's template or the operations on it.
enum TemplateInputs {
    Same,
    Changed,
}

impl<'a> PartReconciler<'a> {
    /// `id` is one of the parts of `after`.
    pub fn new(
        before: &'a Blueprint,
        after: &'a Blueprint,
        id: PartId<'a>,
        group: Option<&'a Group>,
    ) -> Result<Self, PartFailure> {
        let old = before.part(id).map_err(PartFailure::before_change)?;
        let Some(new) = after.part(id).map_err(PartFailure::after_change)? else {
            return Err(PartFailure::ControllerFails(Obstacle::NoWorkerClass(String::new())));
        };
        let current = match group {
            Some(group) => GroupState::of(group),
            None => GroupState::of_new_group(before.version()),
        };
        let mut next = current.clone();
        if before.version() != after.version() {
            next.version = after.version().to_owned();
        }
        let old_variables = match &old {
            Some(old) => builtins::patch_variables(old, &current),
            None => Value::Null,
        };
        Ok(Self { old, new, group, current, next, old_variables })
    }

    /// Whether the extension of an external patch is given the same variables for this part.
    pub fn has_same_extension_request(&self) -> bool {
        let Some(old) = &self.old else { return false };
        old.variables_and_overrides().eq(self.new.variables_and_overrides())
            && class_template::copy_back_same_fields(old, &self.new)
            && self.old_variables[builtins::NAME] == builtins::of(&self.new, &self.next)
    }

    /// Returns None where the change cannot make any of the part's objects different.
    pub fn run(mut self) -> Result<Option<GroupWrites>, PartFailure> {
        loop {
            let variables = builtins::patch_variables(&self.new, &self.next);
            let Some(mut writes) = self.reconcile_once(&variables)? else { return Ok(None) };
            self.rename(&mut writes.rotated);

            // The next reconcile sees the new names, and a template that holds one changes too.
            let next_variables = builtins::patch_variables(&self.new, &self.next);
            let is_last = self.new.targets().all(|target| {
                patches::have_same_inputs([target, target], [&variables, &next_variables])
            });
            if is_last {
                let roles = Vec::from_iter(writes.rotated.iter().map(|rotated| rotated.role));
                writes.endless_patch =
                    endless::find(&self.new, &self.next, &next_variables, &roles);
                return Ok(Some(writes));
            }
        }
    }

    /// Each template gets a new name only once, however often it is rotated, so that `run` ends.
    fn rename(&mut self, rotated: &mut [RotatedTemplate]) {
        for RotatedTemplate { role, template, .. } in rotated {
            if self.next.template(*role) == self.current.template(*role) {
                self.next.rotate(*role);
            }
            template.name = self.next.template_name(*role).to_owned();
        }
    }

    fn reconcile_once(&self, variables: &Value) -> Result<Option<GroupWrites>, PartFailure> {
        let mut writes = GroupWrites::default();
        let mut unchanged_roles = Vec::new();
        let mut first_unknown = None;
        for target in self.new.targets() {
            match self.reconcile_template(target, variables, &mut writes) {
                Ok(TemplateInputs::Same) => unchanged_roles.push(target.role),
                Ok(TemplateInputs::Changed) => {}
                // The loop goes on, because a later template may fail for certain.
                Err(PartFailure::Unknown(obstacle)) => {
                    first_unknown.get_or_insert(obstacle);
                }
                Err(failure) => return Err(failure),
            }
        }
        if let Some(obstacle) = first_unknown {
            return Err(PartFailure::Unknown(obstacle));
        }
        if unchanged_roles.len() == self.new.targets().count() {
            return Ok(None);
        }
        // The prediction is trusted only if the part's other live objects are reproduced too.
        for role in unchanged_roles {
            if let Err(obstacle @ Obstacle::LiveDiffers { .. }) = self.check_live(role) {
                return Err(PartFailure::Unknown(obstacle));
            }
        }
        Ok(Some(writes))
    }

    fn reconcile_template(
        &self,
        new: PatchTarget,
        new_variables: &Value,
        writes: &mut GroupWrites,
    ) -> Result<TemplateInputs, PartFailure> {
        let Some(old) = self.old_target(new.role) else {
            desired::initial_spec(new, new_variables).map_err(PartFailure::after_change)?;
            return Err(PartFailure::Unknown(Obstacle::LiveMissing { kind: new.rendered_kind() }));
        };
        let variables = [&self.old_variables, new_variables];
        let is_same_template = class_template::is_same(old, new);
        if is_same_template && patches::have_same_inputs([old, new], variables) {
            return Ok(TemplateInputs::Same);
        }
        let old_operations =
            patches::operations(old, &self.old_variables).map_err(PartFailure::before_change)?;
        let new_operations =
            patches::operations(new, new_variables).map_err(PartFailure::after_change)?;
        if is_same_template && old_operations == new_operations {
            return Ok(TemplateInputs::Same);
        }
        let operations = [&old_operations[..], &new_operations[..]];
        writes.origins.add_changed_operations(new.role, operations, variables);
        self.write_changed_template([old, new], operations, writes)?;
        Ok(TemplateInputs::Changed)
    }

    /// Renders the template before and after the change, and applies the difference to the live
    /// object.
    fn write_changed_template(
        &self,
        [old, new]: [PatchTarget; 2],
        [old_operations, new_operations]: [&[PatchOperation]; 2],
        writes: &mut GroupWrites,
    ) -> Result<(), PartFailure> {
        let live = self.live(old).map_err(PartFailure::Unknown)?;
        let live_object = live.as_ref().map(|live| live.object);
        let old_template = desired::template(old).map_err(PartFailure::before_change)?;
        let before = desired::spec(old, &old_template, old_operations, live_object)
            .map_err(PartFailure::before_change)?;
        let NewTemplate { template: new_template, assumed_default } =
            NewTemplate::of(old, &old_template, new).map_err(PartFailure::after_change)?;
        let after = desired::spec(new, &new_template, new_operations, live_object)
            .map_err(PartFailure::after_change)?;
        writes.origins.add_template_edits(new, [&old_template, &new_template]);

        let Some(live) = live else {
            if before == after && assumed_default.is_none() {
                return Ok(());
            }
            let kind = new.rendered_kind();
            return Err(PartFailure::Unknown(Obstacle::ProviderDecides { kind }));
        };
        live.check_matches(&before).map_err(PartFailure::before_change)?;
        let spec = next_spec::of(new, &live, &before, &after).map_err(PartFailure::after_change)?;
        match (spec, self.current.template(new.role)) {
            (Some(spec), Some(in_use)) => {
                let template = next_spec::new_copy(new, live.object, spec);
                writes.rotated.push(RotatedTemplate {
                    role: new.role,
                    reference_path: in_use.path,
                    template,
                });
            }
            (spec, _) => {
                // Nothing is rotated only if the assumption about the default holds.
                if let Some(path) = assumed_default {
                    return Err(PartFailure::Unknown(Obstacle::MayBeDefault(path)));
                }
                if writes.spec.is_none() {
                    writes.spec = spec;
                }
            }
        }
        Ok(())
    }

    /// Fails unless the live object in `role` is what the class renders before the change.
    fn check_live(&self, role: TemplateRole) -> Result<(), Obstacle> {
        let Some(old) = self.old_target(role) else { return Ok(()) };
        let Some(live) = self.live(old)? else { return Ok(()) };
        let operations = patches::operations(old, &self.old_variables)?;
        let template = desired::template(old)?;
        live.check_matches(&desired::spec(old, &template, &operations, Some(live.object))?)
    }

    /// The live object that was made from `target`. This is None for a MachinePool, and for a part
    /// without a group, since no Machine is compared with their objects.
    fn live(&self, target: PatchTarget) -> Result<Option<LiveSpec<'a>>, Obstacle> {
        let Some(group) = self.group else { return Ok(None) };
        if group.controller == ControllerKind::Pool {
            return Ok(None);
        }
        let blueprint = self.new.blueprint;
        let missing = || Obstacle::LiveMissing { kind: target.rendered_kind() };
        let owner = &obstacle::require(group.owner.as_ref(), missing)?.object;
        if target.role == TemplateRole::Object {
            return Ok(Some(LiveSpec::of(owner, blueprint.release)));
        }
        let in_use = self.current.template(target.role).ok_or_else(missing)?;
        let lookup = blueprint.store.lookup(&owner.namespace, &in_use.reference);
        Ok(Some(LiveSpec::of(obstacle::require(lookup, missing)?, blueprint.release)))
    }

    fn old_target(&self, role: TemplateRole) -> Option<PatchTarget<'_>> {
        self.old.as_ref()?.target(role)
    }
}
