//! Admits writes in the order in which an applier gets them through, and stores them.

use std::collections::HashSet;

use rayon::prelude::*;

use super::admission::{Admission, Admitted};
use super::refusal::Refusal;
use super::webhooks::Webhooks;
use super::write::{ObjectWrite, Recreation, WriteOperation};
use crate::model::Fleet;
use crate::rules::Options;
use crate::schema::kinds;
use crate::store::Store;

/// A management cluster that holds the objects of `fleet`.
#[derive(Clone, Copy)]
pub struct Server<'a> {
    pub fleet: &'a Fleet<'a>,
    pub options: &'a Options,
    pub timing: Timing,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Timing {
    #[default]
    AtOnce,
    /// The writes are the end of an upgrade on which no step skips a minor, and each step waits
    /// for the one before.
    StepByStep,
}

/// An applier retries what is refused, so each write meets the objects that it depends on. The
/// writes of one stage do not see each other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AdmissionStage {
    Classes,
    Others,
    Deletions,
    /// A class can go only after the Clusters that name it.
    ClassDeletions,
}

impl Server<'_> {
    /// Gives the store with every admitted write, and the server's answer to each.
    pub fn admit<'w>(&self, writes: &'w [ObjectWrite]) -> (Store, Vec<Admitted<'w>>) {
        let mut store = self.fleet.store.clone();
        let mut answers = Vec::new();
        for stage in [
            AdmissionStage::Classes,
            AdmissionStage::Others,
            AdmissionStage::Deletions,
            AdmissionStage::ClassDeletions,
        ] {
            let webhooks = Webhooks {
                fleet: self.fleet,
                store: &store,
                options: self.options,
                is_step_by_step: self.timing == Timing::StepByStep,
                earlier: &answers,
            };
            let due = writes.par_iter().filter(|write| AdmissionStage::of(write) == stage);
            let mut admitted: Vec<Admitted> = due
                .map(|write| Admitted { write, admission: self.answer(&webhooks, write) })
                .collect();
            if self.timing == Timing::StepByStep {
                abandon_refused_upgrades(&mut admitted);
            }
            for Admitted { write, admission } in &admitted {
                if admission.is_stored() {
                    commit(&mut store, write);
                }
            }
            answers.extend(admitted);
        }
        (store, answers)
    }

    fn answer(&self, webhooks: &Webhooks, write: &ObjectWrite) -> Admission {
        match webhooks.validate(write) {
            Err(refusal) if self.timing == Timing::StepByStep && refusal.passes_in_time() => {
                Admission::Later(refusal)
            }
            Err(refusal) if is_recreated_after(write, &refusal) => Admission::Recreated,
            Err(refusal) => Admission::Refused(refusal),
            Ok(_) if write.recreation == Recreation::Always => Admission::Recreated,
            Ok(Some(doubt)) => Admission::MayBeRefused(doubt),
            Ok(None) if write.is_reverted => Admission::Reverted,
            Ok(None) => Admission::Accepted,
        }
    }
}

impl AdmissionStage {
    fn of(write: &ObjectWrite) -> Self {
        let is_class = write.object.kind == kinds::CLUSTER_CLASS;
        match write.operation {
            WriteOperation::Create | WriteOperation::Update if is_class => Self::Classes,
            WriteOperation::Create | WriteOperation::Update => Self::Others,
            WriteOperation::Delete if is_class => Self::ClassDeletions,
            WriteOperation::Delete => Self::Deletions,
        }
    }
}

/// Flux takes any answer of `Invalid` for an immutable field (`IsImmutableError`). A template
/// that is refused for another reason cannot be made anew either, so it counts as refused.
fn is_recreated_after(write: &ObjectWrite, refusal: &Refusal) -> bool {
    write.recreation != Recreation::Never
        && (!write.object.kind.is_template() || refusal.is_of_immutability())
}

fn commit(store: &mut Store, write: &ObjectWrite) {
    match write.result() {
        Some(object) => store.insert(object),
        None => store.delete(&write.object),
    }
}

/// Nobody takes the other steps of a Cluster's upgrade if one of them will be refused.
fn abandon_refused_upgrades(admitted: &mut [Admitted]) {
    let mut stuck_clusters = HashSet::new();
    for Admitted { write, admission } in admitted.iter() {
        if admission.is_refused() {
            stuck_clusters.extend(write.cluster());
        }
    }
    for Admitted { write, admission } in admitted {
        let is_stuck = write.cluster().is_some_and(|id| stuck_clusters.contains(&id));
        if is_stuck && !admission.is_refused() {
            *admission = Admission::Abandoned;
        }
    }
}
