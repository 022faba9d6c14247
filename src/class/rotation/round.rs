//! The controller's rounds for one part of a Cluster, until it has nothing more to write.

use serde_json::Value;

use super::class_template::{self, copies_back_alike};
use super::{Rotated, Written, step};
use crate::class::blueprint::{self, Blueprint, Holder, Part, Role, Target};
use crate::class::current::Current;
use crate::class::desired::{self, Live};
use crate::class::obstacle::Obstacle;
use crate::class::{builtins, patches};
use crate::model::{ControllerKind, Group};

pub enum Stop {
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

/// How far one template had to be followed.
enum Followed {
    /// All that goes into it is the same.
    Skipped,
    Rendered,
}

/// One part, before and after the change.
pub struct Round<'a> {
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
    pub fn of(
        [before, after]: [&'a Blueprint; 2],
        part: Part<'a>,
        group: Option<&'a Group>,
    ) -> Result<Self, Stop> {
        let old = before.holder(part).transpose().map_err(Stop::before)?;
        let new = after
            .holder(part)
            .unwrap_or(Err(Obstacle::NoWorkerClass(String::new())))
            .map_err(Stop::after)?;
        let current = group.map_or_else(|| Current::new("new", before.version()), Current::of);
        let mut next = current.clone();
        if before.version() != after.version() {
            next.version = after.version().to_owned();
        }
        let old_variables = old.as_ref().map(|old| old.variables(&current)).unwrap_or_default();
        Ok(Self { old, new, group, current, old_variables, next })
    }

    /// For a part of a new Cluster: the patch that would rotate its templates for ever, if any.
    pub fn first(blueprint: &'a Blueprint, part: Part<'a>) -> Result<Option<String>, Stop> {
        let new = blueprint
            .holder(part)
            .unwrap_or(Err(Obstacle::NoWorkerClass(String::new())))
            .map_err(Stop::after)?;
        let next = Current::new("new", blueprint.version());
        let mut round = Self {
            old: None,
            new,
            group: None,
            current: next.clone(),
            old_variables: Value::Null,
            next,
        };
        let variables = round.new.variables(&round.next);
        for target in round.new.targets() {
            if let Err(stuck @ Stop::Stuck(_)) =
                desired::render(target, &variables).map_err(Stop::after)
            {
                return Err(stuck);
            }
        }
        let copies = Vec::from_iter(round.new.targets().filter(|it| it.is_copied()));
        let roles = Vec::from_iter(copies.iter().map(|target| target.role));
        round.next = round.next.with_copies(copies.iter().map(|it| (it.role, it.template)));
        Ok(round.endless_patch(&roles, &round.new.variables(&round.next)))
    }

    /// Whether an extension is given the same variables for the part.
    pub fn is_request_same(&self) -> bool {
        let is_same =
            |old: &Holder| old.values().eq(self.new.values()) && copies_back_alike(old, &self.new);
        self.old.as_ref().is_some_and(is_same)
            && self.old_variables[builtins::NAME] == builtins::of(&self.new, &self.next)
    }

    /// None where nothing of the part can be different.
    pub fn run(mut self) -> Result<Option<Written>, Stop> {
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
            if self
                .new
                .targets()
                .all(|it| patches::have_same_inputs([it, it], [&variables, &renamed]))
            {
                let rotated = Vec::from_iter(written.rotated.iter().map(|it| it.role));
                return Ok(Some(Written {
                    endless: self.endless_patch(&rotated, &renamed),
                    ..written
                }));
            }
        }
    }

    fn write(&self, variables: &Value) -> Result<Option<Written>, Stop> {
        let (mut written, mut unchanged, mut open) = (Written::default(), Vec::new(), None);
        for target in self.new.targets() {
            match self.write_one(target, variables, &mut written) {
                Ok(Followed::Skipped) => unchanged.push(target.role),
                Ok(Followed::Rendered) => {}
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

    fn write_one(
        &self,
        new: Target,
        variables: &Value,
        written: &mut Written,
    ) -> Result<Followed, Stop> {
        let Some(old) = self.old.as_ref().and_then(|old| old.target(new.role)) else {
            desired::render(new, variables).map_err(Stop::after)?;
            return Err(Stop::Open(Obstacle::LiveMissing { kind: new.kind() }));
        };
        let (is_same_template, variables) =
            (class_template::is_same(old, new), [&self.old_variables, variables]);
        if is_same_template && patches::have_same_inputs([old, new], variables) {
            return Ok(Followed::Skipped);
        }
        let old_operations = patches::operations(old, variables[0]).map_err(Stop::before)?;
        let new_operations = patches::operations(new, variables[1]).map_err(Stop::after)?;
        if is_same_template && old_operations == new_operations {
            return Ok(Followed::Skipped);
        }
        written.origins.add_changed(new.role, [&old_operations, &new_operations], variables);

        let live = self.live(old).map_err(Stop::Open)?;
        let live_object = live.as_ref().map(|live| live.object);
        let old_template = desired::template(old).map_err(Stop::before)?;
        let before = desired::spec(old, &old_template, &old_operations, live_object)
            .map_err(Stop::before)?;
        let (new_template, presumed_default) =
            class_template::as_stored(old, &old_template, new).map_err(Stop::after)?;
        let after =
            desired::spec(new, &new_template, &new_operations, live_object).map_err(Stop::after)?;
        written.origins.add_edited(new, [&old_template, &new_template]);

        let Some(live) = live else {
            let is_same = before == after && presumed_default.is_none();
            return if is_same {
                Ok(Followed::Rendered)
            } else {
                Err(Stop::Open(Obstacle::ProviderDecides { kind: new.kind() }))
            };
        };
        live.prove(&before).map_err(Stop::before)?;
        match (
            step::next_spec(new, &live, [&before, &after]).map_err(Stop::after)?,
            self.current.template(new.role),
            presumed_default,
        ) {
            (Some(spec), Some((place, _)), _) => {
                written.rotated.push(Rotated {
                    role: new.role,
                    place,
                    template: step::successor(new, live.object, spec),
                });
            }
            (_, _, Some(path)) => return Err(Stop::Open(Obstacle::MayBeDefault(path))),
            (spec, _, None) => written.spec = written.spec.take().or(spec),
        }
        Ok(Followed::Rendered)
    }

    /// None where no Machine is compared with what the part gets.
    fn live(&self, target: Target) -> Result<Option<Live<'a>>, Obstacle> {
        let Some(group) = self.group.filter(|group| group.controller != ControllerKind::Pool)
        else {
            return Ok(None);
        };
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
        let (live, operations) =
            (self.live(old).ok()??, patches::operations(old, &self.old_variables).ok()?);
        let rendered =
            desired::spec(old, &desired::template(old).ok()?, &operations, Some(live.object))
                .ok()?;
        live.prove(&rendered)
            .err()
            .filter(|obstacle| matches!(obstacle, Obstacle::NotReproduced { .. }))
    }

    /// A rotated template changes again if it holds its own name, or the name of one that holds its
    /// own.
    fn endless_patch(&self, rotated: &[Role], variables: &Value) -> Option<String> {
        let holding = |holder: Role, named: Role| {
            let (target, mut next) = (self.new.target(holder)?, self.next.clone());
            next.rotate(named);
            let renamed = self.new.variables(&next);
            if patches::have_same_inputs([target, target], [variables, &renamed]) {
                return None;
            }
            let [once, again] =
                [variables, &renamed].map(|it| patches::operations(target, it).unwrap_or_default());
            again.iter().find(|it| !once.contains(it)).map(|it| it.step.patch.name.clone())
        };
        let pairs = rotated.iter().flat_map(|one| rotated.iter().map(move |other| (*one, *other)));
        pairs
            .into_iter()
            .find_map(|(one, other)| holding(one, other).and_then(|_| holding(other, one)))
    }
}
