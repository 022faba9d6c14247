//! `plan -f`: works out what applying some manifests would write. Each manifest, and each object
//! that is removed from the manifests, gets a [`Disposition`].

use std::collections::{BTreeMap, HashSet};

use super::applying::Applying;
use super::disposition::{self, Disposition, ProposalBuilder};
use super::manifests::{Manifests, identity};
use super::marks::ObjectMarks;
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

const BASE_ASSUMPTION: &str = "The old manifests are fully rolled out, and objects removed from \
                               them are deleted. Drift and rollouts under way cannot be seen.";

/// How a plan finds the objects that were removed from the manifests.
pub enum RemovalSource<'a> {
    /// The plan does not look for any.
    Nothing,
    /// `--base` gives the old manifests.
    Base(&'a Manifests),
    /// `--prune` finds the stored objects that the same applier owns.
    Pruned(Pruning),
}

struct FilePlanner<'a> {
    fleet: &'a Fleet<'a>,
    applying: Applying<'a>,
    proposal: ProposalBuilder,
}

pub fn files(
    fleet: &Fleet,
    scope: &Scope,
    options: &Options,
    manifests: &Manifests,
    earlier: RemovalSource,
) -> Proposal {
    let kind = if let RemovalSource::Base(_) = earlier { PlanKind::Base } else { PlanKind::Files };
    let selection = &Selection::new(fleet, scope, manifests);
    let mut planner = FilePlanner {
        fleet,
        applying: Applying { kind, manifests, selection, options, store: fleet.store },
        proposal: ProposalBuilder::new(empty_proposal(kind, manifests)),
    };
    match &earlier {
        RemovalSource::Nothing => planner.apply_to_stored_objects(),
        RemovalSource::Base(base) => planner.compare_with(base),
        RemovalSource::Pruned(pruning) => {
            planner.apply_to_stored_objects();
            planner.prune(pruning);
        }
    }
    planner.note_recreated_at_every_sync();
    let mut proposal = planner.proposal;
    proposal.record_not_predicted(unrendered(manifests));
    proposal.record_not_predicted(classes::findings_for_unjudged_users(
        fleet,
        scope,
        proposal.writes(),
    ));
    proposal.finish()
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

impl FilePlanner<'_> {
    fn apply_to_stored_objects(&mut self) {
        let manifests = self.applying.manifests;
        self.apply(manifests.objects.iter().collect());
        for disposition in other_kinds::appliers_of_stored_objects(manifests, self.fleet.store) {
            self.proposal.record(disposition);
        }
        for disposition in other_kinds::generators_of_stored_clusters(manifests, self.fleet) {
            self.proposal.record(disposition);
        }
    }

    /// A Cluster's variables are defaulted by the class that comes with it, so classes go first.
    fn apply(&mut self, manifests: Vec<&Manifest>) {
        let (classes, others): (Vec<_>, Vec<_>) = manifests
            .into_iter()
            .partition(|manifest| manifest.object.kind == kinds::CLUSTER_CLASS);
        for manifest in &classes {
            self.applying.record(manifest, &mut self.proposal);
        }
        let with_classes;
        let mut applying = self.applying;
        if !classes.is_empty() {
            let server =
                Server { fleet: self.fleet, options: applying.options, timing: Timing::AtOnce };
            with_classes = server.admit(self.proposal.writes()).0;
            applying.store = &with_classes;
        }
        for manifest in others {
            applying.record(manifest, &mut self.proposal);
        }
    }

    fn compare_with(&mut self, base: &Manifests) {
        let Applying { manifests: next, selection, store, .. } = self.applying;
        let deleted_namespaces = removals::deleted_namespaces(base, next);

        // Each manifest of the next revision takes its old one out, which leaves the removed ones.
        let mut removed = BTreeMap::new();
        for old in &base.objects {
            if !deleted_namespaces.contains_key(&*old.object.namespace) {
                removed.insert(old.identity(), old);
            }
        }
        let mut changed = Vec::new();
        for new in &next.objects {
            if deleted_namespaces.contains_key(&*new.object.namespace) {
                continue;
            }
            let Some(old) = removed.remove(&new.identity()) else {
                changed.push(new);
                continue;
            };
            if old.value != new.value {
                changed.push(new);
            }
            self.note_listing(new, base.unlisted.get(&old.file), next.unlisted.get(&new.file));
        }
        self.apply(changed);

        let removed = Vec::from_iter(removed.into_values());
        let applier = next.applier_of_dry_run();
        removals::record_removed_from_base(&removed, applier, store, selection, &mut self.proposal);
        removals::record_deleted_namespaces(
            &deleted_namespaces,
            base,
            store,
            selection,
            &mut self.proposal,
        );
        let mut judged = Vec::new();
        for (name, namespace) in &deleted_namespaces {
            if base.objects.iter().any(|old| old.object.namespace == *name) {
                judged.push(*namespace);
            }
        }
        for disposition in other_kinds::compare(base, next, &judged) {
            self.proposal.record(disposition);
        }
        self.proposal.record_not_predicted(other_files::compare(base, next));
        self.note_faults_of(base);
        // The same kustomization in both revisions is reported once.
        if next.unrendered.is_empty() {
            self.proposal.record_not_predicted(unrendered(base));
        }
        if next.is_dry_run {
            let lacking = dry_run::lacking_objects(self.fleet, next, self.proposal.writes());
            self.proposal.record_not_predicted(lacking);
            self.proposal.assume(dry_run::ASSUMPTION.to_owned());
        } else {
            self.proposal.assume(BASE_ASSUMPTION.to_owned());
        }
    }

    fn prune(&mut self, pruning: &Pruning) {
        let Applying { manifests, selection, store, .. } = self.applying;
        removals::record_pruned(pruning, manifests, selection, &mut self.proposal);
        self.proposal.record_not_predicted(pruning.gaps(selection));
        for manifest in &manifests.objects {
            let object = &manifest.object;
            if store.get(&object.kind, &object.namespace, &object.name).is_some() {
                self.note_listing(manifest, None, manifests.unlisted.get(&manifest.file));
            }
        }
        self.proposal.assume(format!(
            "These are all the manifests of {}, which deletes the objects removed from them.",
            pruning.owner
        ));
    }

    /// A file that stays in its folder is still pruned if its kustomization stops listing it.
    /// `before` and `after` name the kustomization that leaves the file out, on each side of the
    /// change.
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
            self.proposal.record(Disposition::not_predicted(&manifest.object, &predicate));
        }
    }

    /// No server ever accepted a broken part of the base, so there is nothing to compare with. An
    /// object that the fault hides shows up as new once it is repaired. If no object is new, it may
    /// have been deleted.
    fn note_faults_of(&mut self, base: &Manifests) {
        let has_new_object =
            self.proposal.writes().iter().any(|write| write.operation == WriteOperation::Create);
        for fault in &base.faults {
            let message = format!("A broken part of --base is not compared: {}.", fault.message);
            let may_hide_deletion = fault.hides_object && !has_new_object;
            let finding = Finding::new(Code::NotPredicted, Subject::Fleet, message)
                .keyed(&fault.message)
                .severity(if may_hide_deletion { Severity::Warning } else { Severity::Info });
            self.proposal.record(Disposition::NotPredicted(finding));
        }
    }

    /// A sync applies the unchanged objects too, unless the application is set not to.
    fn note_recreated_at_every_sync(&mut self) {
        if !self.proposal.has_changes() {
            return;
        }
        let Applying { kind, manifests, selection, store, .. } = self.applying;
        let written: HashSet<_> =
            self.proposal.writes().iter().map(|write| identity(&write.object)).collect();
        for manifest in &manifests.objects {
            let object = &manifest.object;
            let Some(live) = store.get(&object.kind, &object.namespace, &object.name) else {
                continue;
            };
            // Recreating a template under its name changes nothing.
            if object.kind.is_template() || written.contains(&identity(object)) {
                continue;
            }
            let mut applier = manifests.applier_of_dry_run();
            if kind != PlanKind::Base
                && let Some(owner) = GitOpsOwner::of_object(live)
            {
                applier = Some(Applier::of(Some(owner.tool), true));
            }
            if let Some(marks) = ObjectMarks::new(manifest, &manifest.value, applier).recreates()
                && selection.has(live)
            {
                let predicate = format!(
                    "does not change, but with {} any sync may delete and recreate it",
                    words::list(marks)
                );
                let finding = disposition::finding(Code::NotPredicted, object, &predicate);
                self.proposal.record(Disposition::NotPredicted(finding));
            }
        }
    }
}

/// Reports the kustomization files that were not applied, since what they would make of the
/// manifests is not known.
fn unrendered(manifests: &Manifests) -> Vec<Finding> {
    let mut gaps = Vec::new();
    for (file, why) in &manifests.unrendered {
        let message = format!(
            "{file} was not applied to the manifests: {why}. Plan the output of kubectl kustomize."
        );
        gaps.push(Finding::new(Code::Unreadable, Subject::Fleet, message).keyed(file));
    }
    gaps
}
