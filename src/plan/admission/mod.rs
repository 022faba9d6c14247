//! Whether the API server takes each edit of a proposal. Each webhook has a file, with the rules of
//! it that can be checked from the objects alone.

pub mod class;
mod cluster;
mod control_plane;
mod kubeadm_config;
mod providers;
mod refusal;
mod request;
mod templates;
mod versions;
mod workers;

use std::collections::HashSet;

pub use refusal::Refusal;

use super::proposal::{self, ObjectEdit, Proposal};
use crate::analysis::{Code, Finding, Key, Subject};
use crate::model::{Cluster, ClusterId, Fleet};
use crate::rules::Options;
use crate::schema::kinds::{self, GroupKind};
use crate::schema::release::{Release, Releases};
use crate::store::{Gap, Object, Store};
use request::Request;

pub struct Admitted<'a> {
    pub edit: &'a ObjectEdit,
    pub admission: Admission,
}

pub enum Admission {
    Accepted,
    /// A step over several minors, which only a ClusterClass that was not seen can allow.
    DependsOnClass(Gap),
    /// Some of the releases that may be running refuse it.
    DependsOnRelease(Refusal),
    /// On a route, which can wait until the refusal has passed.
    Later(Refusal),
    Refused(Refusal),
    /// It is refused, so the applier deletes the object and makes it anew.
    Remade,
    /// On a route on which another edit is refused.
    NotMade,
    /// It is stored, and the topology controller writes it back.
    Reverted,
}

/// The store with all that the server takes, and what it says to each edit.
pub fn admit<'a>(
    fleet: &Fleet,
    options: &Options,
    proposal: &'a Proposal,
) -> (Store, Vec<Admitted<'a>>) {
    let mut store = fleet.store.clone();
    let taken = proposal.created.iter().filter(|object| class::validate_create(object).is_ok());
    taken.for_each(|object| store.insert(object.clone()));
    // A Cluster is checked against the ClusterClass that it names and that comes with it.
    let mut offered = class::with_classes(&store, proposal);
    for edit in proposal.edits.iter().filter(|edit| edit.live.kind == kinds::CLUSTER) {
        offered.insert(edit.live.with(&edit.after));
    }
    let webhooks = Webhooks {
        fleet,
        store: &offered,
        options,
        proposal,
        is_step_by_step: proposal.goes_step_by_step(),
    };
    let mut admitted: Vec<Admitted> = proposal
        .edits
        .iter()
        .map(|edit| Admitted { edit, admission: webhooks.admission(edit) })
        .collect();
    if proposal.goes_step_by_step() {
        give_up_refused_routes(&mut admitted);
    }
    for Admitted { edit, .. } in admitted.iter().filter(|it| it.admission.lasts()) {
        store.insert(edit.live.with(&edit.after));
    }
    (store, admitted)
}

/// A finding for each new object that every release in question refuses.
pub fn refused_creations(options: &Options, proposal: &Proposal) -> Vec<Finding> {
    let refused = |object: &Object| {
        let new = object.value().ok()?;
        let refusal = |release| {
            class::validate_create(object)
                .and(validate(&Request::new(&object.kind, None, &new, release)))
                .err()
        };
        let refusals: Vec<Refusal> = releases(options, &object.kind)
            .rule_sets()
            .into_iter()
            .map(refusal)
            .collect::<Option<_>>()?;
        let why = refusals.last()?;
        let says = format!("The new {} would be refused: {why}.", proposal::title(object));
        Some(
            Finding::new(Code::Refused, Subject::Fleet, says)
                .about(&object.reference())
                .keyed(&object.namespace),
        )
    };
    proposal.created.iter().filter_map(refused).collect()
}

fn give_up_refused_routes(admitted: &mut [Admitted]) {
    let refused = admitted.iter().filter(|it| it.admission.is_refused());
    let clusters: HashSet<&Option<ClusterId>> = refused.map(|it| &it.edit.cluster).collect();
    for other in admitted
        .iter_mut()
        .filter(|it| clusters.contains(&it.edit.cluster) && !it.admission.is_refused())
    {
        other.admission = Admission::NotMade;
    }
}

/// Of the provider whose webhook sees the kind.
fn releases(options: &Options, kind: &GroupKind) -> Releases {
    if kind.is_core() {
        options.installation.core.releases
    } else {
        options.installation.control_plane.releases
    }
}

struct Webhooks<'a> {
    fleet: &'a Fleet<'a>,
    store: &'a Store,
    options: &'a Options,
    proposal: &'a Proposal,
    is_step_by_step: bool,
}

impl Webhooks<'_> {
    fn admission(&self, edit: &ObjectEdit) -> Admission {
        match self.across_releases(edit) {
            Err(refusal) if self.is_step_by_step && refusal.passes_in_time() => {
                Admission::Later(refusal)
            }
            Err(refusal) if edit.is_forced && refusal.is_of_immutability() => Admission::Remade,
            Err(refusal) => Admission::Refused(refusal),
            Ok(Admission::Accepted) if edit.is_reverted => Admission::Reverted,
            Ok(admission) => admission,
        }
    }

    /// An edit is refused only if every release that may be running refuses it.
    fn across_releases(&self, edit: &ObjectEdit) -> Result<Admission, Refusal> {
        if let Some(obstacle) = &edit.obstacle {
            return Err(Refusal::Obstacle(obstacle.clone()));
        }
        templates::validate(edit)?;
        if edit.live.kind == kinds::CLUSTER_CLASS {
            class::validate_update(edit, self.fleet.store)?;
        }
        if edit.live.kind == kinds::CLUSTER {
            class::validate_cluster(edit, self.store, self.proposal)?;
        }
        let id = edit.cluster.as_ref().filter(|_| edit.live.kind == kinds::CLUSTER);
        let cluster = id.map(|id| self.fleet.cluster_in(self.store, id));
        let (mut accepted, mut refused) = (None, None);
        for release in releases(self.options, &edit.live.kind).rule_sets() {
            match self.on_release(edit, cluster.as_ref(), release) {
                Ok(admission) => accepted = Some(admission),
                Err(refusal) => refused = Some(refusal),
            }
        }
        match (accepted, refused) {
            (None, Some(refusal)) => Err(refusal),
            (Some(_), Some(refusal)) => Ok(Admission::DependsOnRelease(refusal)),
            (accepted, None) => Ok(accepted.unwrap_or(Admission::Accepted)),
        }
    }

    fn on_release(
        &self,
        edit: &ObjectEdit,
        cluster: Option<&Cluster>,
        release: Release,
    ) -> Result<Admission, Refusal> {
        let request = Request {
            is_step_by_step: self.is_step_by_step,
            ..Request::new(&edit.live.kind, Some(&edit.before), &edit.after, release)
        };
        validate(&request)?;
        cluster.map_or(Ok(Admission::Accepted), |it| {
            cluster::validate_update(&request, it, self.options)
        })
    }
}

/// The rules that read no other object.
fn validate(request: &Request) -> Result<(), Refusal> {
    let kind = request.kind;
    kubeadm_config::validate(request)?;
    if *kind == kinds::CLUSTER {
        return cluster::validate(request);
    }
    if *kind == kinds::KCP {
        return control_plane::validate(request);
    }
    if [kinds::MACHINE_DEPLOYMENT, kinds::MACHINE_SET, kinds::MACHINE_POOL].contains(kind) {
        return workers::validate(request);
    }
    providers::validate(request)
}

impl Admission {
    /// Whether the plan takes the edit as stored and kept, and so follows what comes of it.
    pub fn lasts(&self) -> bool {
        matches!(self, Self::Accepted | Self::Later(_) | Self::Remade) || self.may_be_refused()
    }

    pub fn is_refused(&self) -> bool {
        matches!(self, Self::Refused(_))
    }

    pub fn may_be_refused(&self) -> bool {
        matches!(self, Self::DependsOnClass(_) | Self::DependsOnRelease(_))
    }
}

impl Admitted<'_> {
    pub fn finding(&self, subject: Subject) -> Option<Finding> {
        let object = self.edit.live.reference();
        let (code, key, says) = match &self.admission {
            Admission::Accepted | Admission::Remade | Admission::NotMade => return None,
            Admission::Refused(why) => (
                Code::Refused,
                why.key(),
                format!("The change to {object} would be refused: {why}."),
            ),
            Admission::Later(why) => (
                Code::Prerequisite,
                why.key(),
                format!("{object} takes no new version yet: {why}."),
            ),
            Admission::DependsOnClass(gap) => (
                Code::NotPredicted,
                Key::of(gap),
                format!(
                    "The change to {object} skips a minor, and is refused unless its ClusterClass plans chained upgrades. That is not known: {gap}."
                ),
            ),
            Admission::DependsOnRelease(why) => (
                Code::NotPredicted,
                why.key(),
                format!(
                    "Some releases refuse the change to {object}: {why}. Name yours with --capi-version."
                ),
            ),
            Admission::Reverted => (
                Code::TopologyReverts,
                Key::default(),
                format!(
                    "{object} belongs to the Cluster's topology, so the edit will be reverted. Change the Cluster or its ClusterClass."
                ),
            ),
        };
        Some(Finding::new(code, subject, says).about(&object).keyed(key))
    }
}
