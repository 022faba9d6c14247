//! What the topology controller writes after a change. A copy of a template that differs in its spec is made anew under
//! another name, and the control plane is patched. Upstream: `reconcileReferencedTemplate` and
//! `reconcileReferencedObject` in `reconcile_state.go`.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::blueprint::{self, Blueprint, Holder, Part, Role, Target};
use super::current::Current;
use super::desired::{self, Live};
use super::obstacle::Obstacle;
use super::origin::Origins;
use super::patches::{self, Operation};
use super::{builtins, defaults, variables};
use crate::model::{Cluster, ControllerKind, Group, TemplateRef, Topology};
use crate::schema::release::Behavior;
use crate::store::Object;
use crate::tree::diff::{self, Difference};
use crate::tree::path::Path;
use crate::tree::{json, opaque};

pub struct Outcome<'a> {
    /// Each group whose objects may change.
    pub groups: Vec<(&'a Group, Result<Written, Obstacle>)>,
    /// The variables whose CEL rules might refuse the change.
    pub unchecked: Vec<String>,
}

#[derive(Default)]
pub struct Written {
    /// The spec of a control plane that is patched.
    pub spec: Option<Value>,
    pub rotated: Vec<Rotated>,
    pub origins: Origins,
    /// The patch that writes a template's name back into it.
    pub endless: Option<String>,
}

pub struct Rotated {
    pub role: Role,
    /// Where the spec of the group's own object names it.
    pub place: &'static str,
    pub template: Object,
}

/// `cluster` has the groups, which are the same before and after. Fails where the controller would.
pub fn outcome<'a>(cluster: &'a Cluster, before: &Blueprint, after: &Blueprint) -> Result<Outcome<'a>, Obstacle> {
    let managed = || cluster.groups.iter().filter_map(|group| Some((group, Part::of(group, cluster.topology()?)?)));
    let unchecked = variables::unchecked([&before.class, &after.class], [&before.cluster, &after.cluster]);
    let all = |obstacle: Obstacle| managed().map(|(group, _)| (group, Err(obstacle.clone()))).collect();
    if let Err(invalid) = variables::validate(&after.class, &after.cluster) {
        return match variables::validate(&before.class, &before.cluster) {
            Err(earlier) if earlier == invalid => {
                Ok(Outcome { groups: all(Obstacle::Variables(invalid).already()), unchecked })
            }
            _ => Err(Obstacle::Variables(invalid)),
        };
    }
    let external = [after, before].into_iter().flat_map(|it| it.class.external_patches()).next().map(|(name, _)| name);
    let (mut groups, mut is_request_same) =
        (Vec::new(), before.class.external_patches().eq(after.class.external_patches()));
    let by_part: HashMap<Part, &Group> = managed().map(|(group, part)| (part, group)).collect();
    let open_defaults = variables::with_new_default([&before.class, &after.class], &before.written);
    for part in after.parts() {
        let group = by_part.get(&part).copied();
        let written = Round::of([before, after], part, group).and_then(|round| {
            is_request_same &= external.is_none() || round.is_request_same();
            round.run()
        });
        match (written, group) {
            // An extension may add what a later patch needs.
            (Err(Stop::Stuck(obstacle)), _) if external.is_none() => return Err(obstacle),
            (Err(Stop::Open(obstacle) | Stop::Stuck(obstacle)), Some(group)) => groups.push((group, Err(obstacle))),
            (Ok(Some(written)), Some(group)) => groups.push((group, written.unless_it_rests_on(&open_defaults))),
            (Ok(None), _) | (_, None) => {}
        }
    }
    if let Some(patch) =
        external.filter(|_| !is_request_same || !groups.is_empty() || !before.parts().eq(after.parts()))
    {
        groups = all(Obstacle::External(patch.to_owned()));
    }
    Ok(Outcome { groups, unchecked })
}

impl Written {
    fn unless_it_rests_on(self, defaults: &[String]) -> Result<Self, Obstacle> {
        let changes = [Role::Object, Role::Bootstrap, Role::Infrastructure].map(|role| self.origins.changes(role));
        let read = defaults.iter().find(|name| changes.iter().any(|via| via.variables.contains(*name)));
        read.map_or(Ok(self), |name| Err(Obstacle::DefaultChanges(name.clone())))
    }
}

/// The specs that the controller gives a group which has none yet, as far as they can be rendered.
pub fn first_specs(blueprint: &Blueprint, topology: &Topology, group: &Group) -> Vec<(Role, TemplateRef, Value)> {
    let Some(Ok(holder)) = Part::of(group, topology).and_then(|part| blueprint.holder(part)) else { return Vec::new() };
    let variables = holder.variables(&Current::of(group));
    holder.targets().filter_map(|it| Some((it.role, it.template.clone(), render(it, &variables).ok()?))).collect()
}

enum Stop {
    /// The controller fails after the change, and did not before.
    Stuck(Obstacle),
    /// What it does cannot be told.
    Open(Obstacle),
}

impl Stop {
    fn before(obstacle: Obstacle) -> Self {
        Self::Open(obstacle.already())
    }

    fn after(obstacle: Obstacle) -> Self {
        if obstacle.stops_controller() { Self::Stuck(obstacle) } else { Self::Open(obstacle) }
    }
}

/// One part, before and after the change.
struct Round<'a> {
    /// None for workers that are new.
    old: Option<Holder<'a>>,
    new: Holder<'a>,
    group: Option<&'a Group>,
    current: Current,
    old_variables: Value,
    /// The version that the part moves to, and the names of its templates so far.
    next: Current,
}

impl<'a> Round<'a> {
    fn of([before, after]: [&'a Blueprint; 2], part: Part<'a>, group: Option<&'a Group>) -> Result<Self, Stop> {
        let old = before.holder(part).transpose().map_err(Stop::before)?;
        let new = after.holder(part).unwrap_or(Err(Obstacle::NoWorkerClass(String::new()))).map_err(Stop::after)?;
        let current = group.map_or_else(|| Current::new("new", before.version()), Current::of);
        let mut next = current.clone();
        if before.version() != after.version() {
            next.version = after.version().to_owned();
        }
        let old_variables = old.as_ref().map(|old| old.variables(&current)).unwrap_or_default();
        Ok(Self { old, new, group, current, old_variables, next })
    }

    /// Whether an extension is given the same variables for the part.
    fn is_request_same(&self) -> bool {
        let is_same = |old: &Holder| old.values().eq(self.new.values()) && copies_back_alike(old, &self.new);
        self.old.as_ref().is_some_and(is_same)
            && self.old_variables[builtins::NAME] == builtins::of(&self.new, &self.next)
    }

    /// None where nothing of the part can be different.
    fn run(mut self) -> Result<Option<Written>, Stop> {
        // The next round of the controller sees the new names, and whatever holds one changes too.
        loop {
            let variables = self.new.variables(&self.next);
            let Some(mut written) = self.write(&variables)? else { return Ok(None) };
            for Rotated { role, template, .. } in &mut written.rotated {
                if self.next.template(*role) == self.current.template(*role) {
                    self.next.rotate(*role);
                }
                template.name = self.next.template_name(*role).to_owned();
            }
            let renamed = self.new.variables(&self.next);
            if self.new.targets().all(|it| patches::have_same_inputs([it, it], [&variables, &renamed])) {
                return Ok(Some(Written { endless: self.endless_patch(&written.rotated, &renamed), ..written }));
            }
        }
    }

    fn write(&self, variables: &Value) -> Result<Option<Written>, Stop> {
        let (mut written, mut unchanged, mut open) = (Written::default(), Vec::new(), None);
        for target in self.new.targets() {
            match self.write_one(target, variables, &mut written) {
                Ok(Rendered::AsBefore) => unchanged.push(target.role),
                Ok(Rendered::Rotated | Rendered::InPlace) => {}
                Err(Stop::Open(obstacle)) => open = open.or(Some(obstacle)),
                Err(stuck) => return Err(stuck),
            }
        }
        if unchanged.len() == self.new.targets().count() {
            return Ok(None);
        }
        match open.or_else(|| unchanged.into_iter().find_map(|role| self.mismatch(role))) {
            Some(obstacle) => Err(Stop::Open(obstacle)),
            None => Ok(Some(written)),
        }
    }

    fn write_one(&self, new: Target, variables: &Value, written: &mut Written) -> Result<Rendered, Stop> {
        let Some(old) = self.old.as_ref().and_then(|old| old.target(new.role)) else {
            render(new, variables).map_err(Stop::after)?;
            return if self.group.is_some() {
                Err(Stop::Open(Obstacle::LiveMissing { kind: new.kind() }))
            } else {
                Ok(Rendered::InPlace)
            };
        };
        let is_same_template = is_same_template(old, new);
        if is_same_template && patches::have_same_inputs([old, new], [&self.old_variables, variables]) {
            return Ok(Rendered::AsBefore);
        }
        let old_operations = patches::operations(old, &self.old_variables).map_err(Stop::before)?;
        let new_operations = patches::operations(new, variables).map_err(Stop::after)?;
        if is_same_template && old_operations == new_operations {
            return Ok(Rendered::AsBefore);
        }
        written.origins.add_changed(new.role, [&old_operations, &new_operations], [&self.old_variables, variables]);

        let live = self.live(old).map_err(Stop::Open)?;
        let version_of = |target: Target| {
            let live = live.as_ref().filter(|live| live.object.kind.group == target.template.reference.kind.group);
            live.map_or(target.template.api_version.clone(), |live| live.object.api_version.clone())
        };
        let old_template = desired::template(old).map_err(Stop::before)?;
        let before = desired::spec(old, &old_template, &old_operations, &version_of(old)).map_err(Stop::before)?;
        let (new_template, presumed) = match is_same_template {
            true => (old_template.clone(), None),
            false => as_stored(old, &old_template, new).map_err(Stop::after)?,
        };
        written.origins.add_edited(new, [&old_template, &new_template]);
        let after = desired::spec(new, &new_template, &new_operations, &version_of(new)).map_err(Stop::after)?;

        let rendered = match live {
            Some(live) => {
                live.prove(&before).map_err(Stop::before)?;
                let place = self.current.template(new.role).map_or("", |(place, _)| place);
                apply(new, place, &live, [&before, &after], written).map_err(Stop::after)?
            }
            None if before != after && self.group.is_some() => {
                return Err(Stop::Open(Obstacle::ProviderDecides { kind: new.kind() }));
            }
            None => Rendered::InPlace,
        };
        match presumed {
            Some(path) if rendered != Rendered::Rotated => Err(Stop::Open(Obstacle::MayBeDefault(path))),
            _ => Ok(rendered),
        }
    }

    /// None where no Machine is compared with what the part gets.
    fn live(&self, target: Target) -> Result<Option<Live<'a>>, Obstacle> {
        let Some(group) = self.group.filter(|group| group.controller != ControllerKind::Pool) else { return Ok(None) };
        let Blueprint { store, release, .. } = self.new.blueprint;
        let missing = || Obstacle::LiveMissing { kind: target.kind() };
        let owner = &blueprint::found(group.owner.as_ref(), missing)?.object;
        let object = match target.role {
            Role::Object => owner,
            role => blueprint::found(
                store.lookup(&owner.namespace, self.current.template(role).ok_or_else(missing)?.1),
                missing,
            )?,
        };
        Ok(Some(Live::of(object, *release)))
    }

    /// Where the part's object can be rendered as it is now, and the live one is another.
    fn mismatch(&self, role: Role) -> Option<Obstacle> {
        let old = self.old.as_ref()?.target(role)?;
        let (live, operations) = (self.live(old).ok()??, patches::operations(old, &self.old_variables).ok()?);
        let rendered = desired::spec(old, &desired::template(old).ok()?, &operations, &live.object.api_version).ok()?;
        live.prove(&rendered).err().filter(|obstacle| matches!(obstacle, Obstacle::NotReproduced { .. }))
    }

    /// A rotated template changes again if it holds its own name, or the name of one that holds its own.
    fn endless_patch(&self, rotated: &[Rotated], variables: &Value) -> Option<String> {
        let holding = |holder: Role, named: Role| {
            let (target, mut next) = (self.new.target(holder)?, self.next.clone());
            next.rotate(named);
            let renamed = self.new.variables(&next);
            if patches::have_same_inputs([target, target], [variables, &renamed]) {
                return None;
            }
            let [once, again] = [variables, &renamed].map(|it| patches::operations(target, it).unwrap_or_default());
            again.iter().find(|it| !once.contains(it)).map(|it| it.step.patch.name.clone())
        };
        let pairs = rotated.iter().flat_map(|one| rotated.iter().map(move |other| (one.role, other.role)));
        pairs.into_iter().find_map(|(one, other)| holding(one, other).and_then(|_| holding(other, one)))
    }
}

#[derive(PartialEq)]
enum Rendered {
    /// It was not even rendered, since all that goes into it is the same.
    AsBefore,
    InPlace,
    Rotated,
}

fn render(target: Target, variables: &Value) -> Result<Value, Obstacle> {
    let operations: Vec<Operation> = patches::operations(target, variables)?;
    desired::spec(target, &desired::template(target)?, &operations, &target.template.api_version)
}

/// Whether both releases keep the same parts of a patched template.
fn copies_back_alike(old: &Holder, new: &Holder) -> bool {
    let [was, is] = [old, new].map(|it| it.blueprint.release.has(Behavior::PatchesTemplateMetadata));
    was == is
}

/// It needs neither template where the change leaves both the class's reference and the template alone.
fn is_same_template(old: Target, new: Target) -> bool {
    let patches_metadata = || patches::steps(new).any(|step| !step.written.path.starts_with("/spec/template/spec"));
    let [from, to] = [old, new].map(|it| &it.holder.blueprint.class.resource.object.namespace);
    (copies_back_alike(old.holder, new.holder) || !patches_metadata())
        && (&old.template.reference.kind, &old.template.api_version)
            == (&new.template.reference.kind, &new.template.api_version)
        && match (old.stored(), new.stored()) {
            (Ok(old), Ok(new)) => Arc::ptr_eq(old, new) || old.sections.spec == new.sections.spec,
            (Err(_), Err(_)) => from == to && old.template == new.template,
            _ => false,
        }
}

/// The class's new template with the defaults that the server would give it, as its predecessor shows them. Where that
/// does not record who wrote its fields, all are taken for defaults, and the first such is named.
fn as_stored(old: Target, predecessor: &Value, new: Target) -> Result<(Value, Option<Path>), Obstacle> {
    let (mut template, stored) = (desired::template(new)?, old.stored()?);
    desired::fill_crd_defaults(new, &mut template);
    let manifest = new.stored()?;
    let is_new = old.holder.blueprint.store.get(&manifest.kind, &manifest.namespace, &manifest.name).is_none();
    let has_defaults =
        ["uid", "resourceVersion", "creationTimestamp"].iter().any(|it| predecessor["metadata"].get(it).is_some());
    let is_alike = manifest.kind == stored.kind && template["apiVersion"] == predecessor["apiVersion"];
    if !is_new || !has_defaults || !is_alike || manifest.kind.is_kubeadm() {
        return Ok((template, None));
    }
    let written = defaults::written_spec(stored, predecessor);
    let spec = defaults::carry_over(&predecessor["spec"], written.as_ref().unwrap_or(&Value::Null), &template["spec"]);
    let presumed = diff::diff_at(Path::dotted("spec"), template.get("spec"), Some(&spec)).into_iter().next();
    template["spec"] = spec;
    Ok((template, presumed.filter(|_| written.is_none()).map(|it| it.path)))
}

/// Writes the step from one rendered spec to the next onto the live object.
fn apply(
    target: Target,
    place: &'static str,
    live: &Live,
    [before, after]: [&Value; 2],
    written: &mut Written,
) -> Result<Rendered, Obstacle> {
    let kind = &target.template.reference.kind;
    let is_same_kind = !target.is_copied() || live.object.kind == *kind;
    let mut spec = if is_same_kind { defaults::carry_over(&live.spec, before, after) } else { after.clone() };
    // A v1beta1 webhook writes this into every template.
    if json::get(&live.spec, "template.metadata").is_some_and(json::is_zero) {
        json::set_default(&mut spec, "template.metadata", json::object());
    }
    if is_same_kind {
        let rendered = diff::diff_at(Path::dotted("spec"), Some(before), Some(after));
        if let Some(hidden) = rendered.into_iter().find(may_be_no_difference) {
            return Err(Obstacle::OpaqueField(hidden.path));
        }
        if diff::diff(&live.comparable(&live.spec)?, &live.comparable(&spec)?).is_empty() {
            return Ok(Rendered::InPlace);
        }
    }
    if !target.is_copied() {
        written.spec = Some(spec);
        return Ok(Rendered::InPlace);
    }
    let api_version = if is_same_kind { &live.object.api_version } else { &target.template.api_version };
    let copy = live.object.with(&json!({"apiVersion": api_version, "kind": kind.kind, "metadata": {}, "spec": spec}));
    written.rotated.push(Rotated { role: target.role, place, template: Object { kind: kind.clone(), ..copy } });
    Ok(Rendered::Rotated)
}

/// Two digests of one snapshot differ only if their originals do. Any other opaque value may equal what it faces.
fn may_be_no_difference(Difference { from, to, .. }: &Difference) -> bool {
    let [from, to] = [from, to].map(|side| side.as_ref().unwrap_or(&Value::Null));
    let is_digest = |value: &Value| value.as_str().and_then(opaque::of) == Some(opaque::Opaque::Masked);
    let is_lone = json::is_zero(from) || json::is_zero(to);
    !(is_lone || is_digest(from) && is_digest(to))
        && defaults::first_mismatch(&mut Path::default(), from, to, defaults::Extras::None).is_none()
}
