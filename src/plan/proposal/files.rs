//! `plan -f`: what applying manifests would write. Each manifest, and each object that leaves the
//! manifests, gets an ending in the ledger.

use std::collections::{BTreeMap, HashSet};

use super::applying::Applying;
use super::endings::{self, Ending, Ledger};
use super::generators;
use super::manifests::{Manifests, identity};
use super::marks::Marked;
use super::prune::Pruning;
use super::selection::Selection;
use super::writes::Proposal;
use super::{classes, dry_run, other_files, other_kinds, removals};
use crate::analysis::{Code, Finding, OtherInput, PlanKind, Severity, Subject};
use crate::apiserver::appliers::Applier;
use crate::apiserver::{Manifest, Server, Timing, WriteOperation};
use crate::model::{Fleet, GitOpsOwner};
use crate::rules::{self, Options};
use crate::schema::kinds;
use crate::store::Scope;
use crate::words;

const BASE_ASSUMPTION: &str = "The old manifests are applied and settled, and what leaves them is \
                               deleted. Drift from them, and a rollout that is under way, cannot \
                               be seen.";

/// What tells which objects the manifests no longer have.
pub enum Earlier<'a> {
    Nothing,
    Base(&'a Manifests),
    Pruned(Pruning),
}

struct Proposing<'a> {
    fleet: &'a Fleet<'a>,
    applying: Applying<'a>,
    ledger: Ledger,
}

pub fn files(
    fleet: &Fleet,
    scope: &Scope,
    options: &Options,
    manifests: &Manifests,
    earlier: Earlier,
) -> Proposal {
    let kind = if let Earlier::Base(_) = earlier { PlanKind::Base } else { PlanKind::Files };
    let selection = &Selection::new(fleet, scope, manifests);
    let mut proposing = Proposing {
        fleet,
        applying: Applying { kind, manifests, selection, options, store: fleet.store },
        ledger: Ledger::new(empty_proposal(kind, manifests)),
    };
    match &earlier {
        Earlier::Nothing => proposing.apply_to_stored_objects(),
        Earlier::Base(base) => proposing.compare_with(base),
        Earlier::Pruned(pruning) => {
            proposing.apply_to_stored_objects();
            proposing.prune(pruning);
        }
    }
    proposing.note_recreated_at_every_sync();
    let mut ledger = proposing.ledger;
    ledger.enter_not_predicted(unrendered(manifests));
    ledger.enter_not_predicted(classes::users_out_of_sight(fleet, scope, ledger.writes()));
    ledger.close()
}

fn empty_proposal(kind: PlanKind, manifests: &Manifests) -> Proposal {
    let other_objects = manifests.others.len();
    Proposal {
        kind,
        skipped_objects: other_objects,
        unjudged: OtherInput {
            harmless_objects: 0,
            uncompared_objects: if kind == PlanKind::Base { 0 } else { other_objects },
            subfolders_left_out: manifests.subfolders_left_out.clone(),
            other_objects,
        },
        findings: Vec::from_iter(rules::skipped_files("-f", manifests.skipped_files.len())),
        ..Proposal::default()
    }
}

impl Proposing<'_> {
    fn apply_to_stored_objects(&mut self) {
        let manifests = self.applying.manifests;
        self.apply(manifests.objects.iter().collect());
        for ending in other_kinds::appliers_of_stored_objects(manifests, self.fleet.store) {
            self.ledger.enter(ending);
        }
        for ending in generators::of_stored_clusters(manifests, self.fleet) {
            self.ledger.enter(ending);
        }
    }

    /// A Cluster's variables are defaulted by the class that comes with it, so classes go first.
    fn apply(&mut self, manifests: Vec<&Manifest>) {
        let (classes, others): (Vec<_>, Vec<_>) =
            manifests.into_iter().partition(|it| it.object.kind == kinds::CLUSTER_CLASS);
        for manifest in &classes {
            self.applying.enter(manifest, &mut self.ledger);
        }
        let with_classes;
        let mut applying = self.applying;
        if !classes.is_empty() {
            let server =
                Server { fleet: self.fleet, options: applying.options, timing: Timing::AtOnce };
            with_classes = server.admit(self.ledger.writes()).0;
            applying.store = &with_classes;
        }
        for manifest in others {
            applying.enter(manifest, &mut self.ledger);
        }
    }

    fn compare_with(&mut self, base: &Manifests) {
        let Applying { manifests: next, selection, store, .. } = self.applying;
        let deleted_namespaces = removals::deleted_namespaces(base, next);
        let stays = |it: &&Manifest| !deleted_namespaces.contains_key(&*it.object.namespace);

        let mut gone: BTreeMap<_, &Manifest> =
            base.objects.iter().filter(stays).map(|old| (old.identity(), old)).collect();
        let mut changed = Vec::new();
        for new in next.objects.iter().filter(stays) {
            let old = gone.remove(&new.identity());
            if old.is_none_or(|old| old.value != new.value) {
                changed.push(new);
            }
            if let Some(old) = old {
                self.note_listing(new, base.unlisted.get(&old.file), next.unlisted.get(&new.file));
            }
        }
        self.apply(changed);
        removals::enter_gone(
            &Vec::from_iter(gone.into_values()),
            next.applier_of_dry_run(),
            store,
            selection,
            &mut self.ledger,
        );
        removals::enter_namespaces(&deleted_namespaces, base, store, selection, &mut self.ledger);
        let mut judged = Vec::new();
        for (name, namespace) in &deleted_namespaces {
            if base.objects.iter().any(|old| old.object.namespace == *name) {
                judged.push(*namespace);
            }
        }
        for ending in other_kinds::compare(base, next, &judged) {
            self.ledger.enter(ending);
        }
        self.ledger.enter_not_predicted(other_files::compare(base, next));
        self.note_faults_of(base);
        // The same kustomization in both revisions is reported once.
        if next.unrendered.is_empty() {
            self.ledger.enter_not_predicted(unrendered(base));
        }
        if next.is_dry_run {
            let lacking = dry_run::lacking_objects(self.fleet, next, self.ledger.writes());
            self.ledger.enter_not_predicted(lacking);
            self.ledger.assume(dry_run::ASSUMPTION.to_owned());
        } else {
            self.ledger.assume(BASE_ASSUMPTION.to_owned());
        }
    }

    fn prune(&mut self, pruning: &Pruning) {
        let Applying { manifests, selection, store, .. } = self.applying;
        removals::enter_pruned(pruning, manifests, selection, &mut self.ledger);
        self.ledger.enter_not_predicted(pruning.gaps(selection));
        for manifest in &manifests.objects {
            let object = &manifest.object;
            if store.get(&object.kind, &object.namespace, &object.name).is_some() {
                self.note_listing(manifest, None, manifests.unlisted.get(&manifest.file));
            }
        }
        self.ledger.assume(format!(
            "These are all the manifests of {}, which deletes what leaves them.",
            pruning.owner
        ));
    }

    /// A file that stays in its folder is still pruned if its kustomization stops listing it.
    /// `before` and `after` are the kustomizations that leave it out.
    fn note_listing(
        &mut self,
        manifest: &Manifest,
        before: Option<&String>,
        after: Option<&String>,
    ) {
        let predicate = match (before, after) {
            (None, Some(kustomization)) => {
                format!("is not among the resources of {kustomization}, and may be deleted")
            }
            (Some(kustomization), None) => {
                format!("was not among the resources of {kustomization}, and may be new")
            }
            _ => return,
        };
        if self.applying.selection.has(&manifest.object) {
            let predicate = format!("{predicate}. Plan the output of kubectl kustomize");
            self.ledger.enter(Ending::not_predicted(&manifest.object, &predicate));
        }
    }

    /// No server took the broken part, so it is no state to compare with. An object that it hides
    /// shows up as new once it is repaired; if none does, it may have been deleted.
    fn note_faults_of(&mut self, base: &Manifests) {
        let has_new_object =
            self.ledger.writes().iter().any(|it| it.operation == WriteOperation::Create);
        for fault in &base.faults {
            let says = format!("A broken part of --base is not compared: {}.", fault.message);
            let may_hide_deletion = fault.hides_object && !has_new_object;
            let finding = Finding::new(Code::NotPredicted, Subject::Fleet, says)
                .keyed(&fault.message)
                .severity(if may_hide_deletion { Severity::Warning } else { Severity::Info });
            self.ledger.enter(Ending::NotPredicted(finding));
        }
    }

    /// A sync applies the unchanged objects too, unless the application is set not to.
    fn note_recreated_at_every_sync(&mut self) {
        if !self.ledger.has_changes() {
            return;
        }
        let Applying { kind, manifests, selection, store, .. } = self.applying;
        let written: HashSet<_> =
            self.ledger.writes().iter().map(|it| identity(&it.object)).collect();
        for manifest in &manifests.objects {
            let object = &manifest.object;
            let Some(live) = store.get(&object.kind, &object.namespace, &object.name) else {
                continue;
            };
            // A template that is made anew under its name is as good as it was.
            if object.kind.is_template() || written.contains(&identity(object)) {
                continue;
            }
            let owner = if kind == PlanKind::Base { None } else { GitOpsOwner::of_object(live) };
            let applier = owner.map(|owner| Applier::of(Some(owner.tool), true));
            let applier = applier.or(manifests.applier_of_dry_run());
            if let Some(marks) = Marked::new(manifest, &manifest.value, applier).recreates()
                && selection.has(live)
            {
                let predicate = format!(
                    "does not change, but with {} any sync may delete it and make it anew",
                    words::list(marks)
                );
                let finding = endings::finding(Code::NotPredicted, object, &predicate);
                self.ledger.enter(Ending::NotPredicted(finding));
            }
        }
    }
}

/// kustomize is not run, so what these files would make of the manifests was not seen.
fn unrendered(manifests: &Manifests) -> Vec<Finding> {
    let mut gaps = Vec::new();
    for (file, why) in &manifests.unrendered {
        let says = format!(
            "{file} was not applied to the manifests: {why}. Plan the output of kubectl kustomize."
        );
        gaps.push(Finding::new(Code::Unreadable, Subject::Fleet, says).keyed(file));
    }
    gaps
}
