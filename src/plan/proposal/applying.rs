//! Applies one manifest to the stored object, and decides what becomes of it and of each field that
//! differs.

use std::sync::Arc;

use serde_json::Value;

use super::disposition::{self, Disposition, Harmless, ProposalBuilder};
use super::flux;
use super::manifests::Manifests;
use super::marks::ObjectMarks;
use super::selection::Selection;
use crate::analysis::{Code, Finding, PlanKind, Uncertainty};
use crate::apiserver::appliers::{Applier, CLIENT_SIDE_MANAGER};
use crate::apiserver::apply::{self, Applied};
use crate::apiserver::{FieldEdit, Manifest, ObjectWrite, Recreation};
use crate::model::{GitOpsOwner, GitOpsTool};
use crate::rules::{self, Options};
use crate::schema::kinds;
use crate::store::{GapCause, Lookup, Object, Store};
use crate::tree::opaque;

/// All that is needed to apply the manifests of one plan.
#[derive(Clone, Copy)]
pub struct Applying<'a> {
    pub kind: PlanKind,
    pub manifests: &'a Manifests,
    pub selection: &'a Selection<'a>,
    pub options: &'a Options,
    /// The objects that the manifests are applied to.
    pub store: &'a Store,
}

impl Applying<'_> {
    pub fn record(&self, manifest: &Manifest, proposal: &mut ProposalBuilder) {
        let object = &manifest.object;
        let is_unnamed =
            opaque::is_placeholder(&object.name) || opaque::is_placeholder(&object.namespace);
        // Two revisions are expanded alike, so their objects match by the unexpanded names.
        if is_unnamed && self.kind != PlanKind::Base {
            return proposal.record_unnamed(object);
        }
        let disposition = self.disposition(manifest, proposal);
        proposal.record(disposition);
    }

    fn disposition(&self, manifest: &Manifest, proposal: &mut ProposalBuilder) -> Disposition {
        let object = &manifest.object;
        let live = self.store.lookup(&object.namespace, &object.reference());
        if !self.selection.has(live.found().map_or(object, |live| live)) {
            return Disposition::Harmless(Harmless::OutOfScope);
        }
        match live.and_then(|live| Ok((live, live.value()?))) {
            Lookup::Found((live, stored)) => self.update(manifest, live, &stored, proposal),
            Lookup::Unknown(gap) if gap.cause != GapCause::NotExported => {
                let predicate = format!("is not planned: {gap}");
                Disposition::NotPredicted(disposition::finding(
                    Code::Unreadable,
                    object,
                    &predicate,
                ))
            }
            Lookup::Unknown(_) | Lookup::Missing => self.create(manifest, proposal),
        }
    }

    fn create(&self, manifest: &Manifest, proposal: &mut ProposalBuilder) -> Disposition {
        let marked = ObjectMarks::new(manifest, &Value::Null, self.requested_applier());
        if let Some(mark) = marked.find(|marks| marks.skip) {
            let predicate = format!("is new, but would not be created because of {mark}");
            return Disposition::left_alone(&manifest.object, &predicate);
        }
        let installation = self.options.installation;
        let release = installation.serving(&manifest.object.kind).releases.max;
        proposal.record_not_predicted(apply::unknown_fields_of_new(self.store, manifest, release));
        Disposition::Judged(apply::create(self.store, manifest, installation))
    }

    fn update(
        &self,
        manifest: &Manifest,
        live: &Arc<Object>,
        stored: &Value,
        proposal: &mut ProposalBuilder,
    ) -> Disposition {
        let Applied { applier, mut write, assumption, findings } =
            self.apply(manifest, live, stored);
        proposal.record_not_predicted(findings);
        proposal.record_not_predicted(wrong_kustomization(manifest, live));
        let mut known_applier = self.manifests.applier_of_dry_run();
        if self.kind != PlanKind::Base {
            proposal.assume(assumption);
            // A Helm or Argo CD hook has no label of its applier, and so looks as if kubectl
            // applied it.
            if applier.tool.is_some() || self.manifests.field_manager.is_some() {
                known_applier = Some(applier);
            }
        }
        for field in std::mem::take(&mut write.fields) {
            match disposition_of_field(&write, field) {
                Disposition::Judged(field) | Disposition::NotPredicted(field) => {
                    write.fields.push(field)
                }
                Disposition::Harmless(_) => {}
            }
        }
        if write.fields.is_empty() {
            return Disposition::Harmless(Harmless::Unchanged);
        }

        let marked = ObjectMarks::new(manifest, stored, known_applier);
        let skip = marked.find(|marks| marks.skip).or(marked.find(|marks| marks.create_only));
        // kubectl ignores these annotations, so they count only where another applier is known or
        // possible.
        if let Some(mark) = skip
            && (known_applier.is_some() || self.kind == PlanKind::Base)
        {
            let predicate = format!("differs, but would stay as it is because of {mark}");
            return Disposition::left_alone(&manifest.object, &predicate);
        }
        if marked.recreates().is_some() {
            write.recreation = Recreation::Always;
        } else if marked.find(|marks| marks.recreate_if_refused).is_some()
            || flux::forces(self.manifests, manifest, live)
        {
            write.recreation = Recreation::IfRefused;
        }
        Disposition::Judged(write)
    }

    /// Merges the manifest into the stored object. Where Flux applies the manifest, a text with an
    /// unresolved variable keeps its stored value, and is listed as a field whose new value is not
    /// known.
    fn apply(&self, manifest: &Manifest, live: &Arc<Object>, stored: &Value) -> Applied {
        let as_written = self.merge(manifest, live, stored);
        let is_applied_by_flux = match self.kind {
            PlanKind::Base => flux::substitutes_any(self.manifests),
            _ => as_written.applier.tool == Some(GitOpsTool::FluxKustomization),
        };
        if !is_applied_by_flux || as_written.write.fields.is_empty() {
            return as_written;
        }
        let Some((with_stored_texts, unknown)) =
            flux::keep_stored_texts(manifest, stored, self.kind)
        else {
            return as_written;
        };
        let mut applied = self.merge(&with_stored_texts, live, stored);
        for difference in unknown {
            let uncertainty = Some(Uncertainty::Placeholder);
            applied.write.fields.push(FieldEdit { difference, uncertainty });
        }
        applied
    }

    fn merge(&self, manifest: &Manifest, live: &Arc<Object>, stored: &Value) -> Applied {
        let manager = match self.kind {
            PlanKind::Base => Some(CLIENT_SIDE_MANAGER),
            _ => self.manifests.field_manager.as_deref(),
        };
        apply::update(
            self.store,
            manifest,
            live,
            stored.clone(),
            manager,
            self.options.installation,
        )
    }

    fn requested_applier(&self) -> Option<&'static Applier> {
        let Some(manager) = self.manifests.field_manager.as_deref() else {
            return self.manifests.applier_of_dry_run();
        };
        Some(Applier::of(GitOpsTool::of_manager(manager), true))
    }
}

/// A field that is not predicted stays in the write, and is reported as an edit with that effect.
fn disposition_of_field(
    write: &ObjectWrite,
    field: FieldEdit,
) -> Disposition<FieldEdit, FieldEdit> {
    let difference = &field.difference;
    let is_stated = difference.to.is_some() && difference.path.is_under("spec");
    let may_matter = match field.uncertainty {
        None => return Disposition::Judged(field),
        // Helm 3 overwrites the field if the chart has changed it too. A field that the chart does
        // not set now was most likely never in it.
        Some(Uncertainty::ChangedByHand) => is_stated || may_replace(write, &field),
        // Every default looks like a field that the manifest leaves out, so such a field is
        // reported only if it could replace Machines, or resets the replicas.
        Some(Uncertainty::OwnerUnrecorded) => {
            (is_stated && difference.path.last_field() == Some("replicas"))
                || may_replace(write, &field)
        }
        Some(_) => true,
    };
    if may_matter {
        Disposition::NotPredicted(field)
    } else {
        Disposition::Harmless(Harmless::Unchanged)
    }
}

fn may_replace(write: &ObjectWrite, field: &FieldEdit) -> bool {
    let path = &field.difference.path;
    if write.object.kind == kinds::CLUSTER_CLASS {
        return path.is_under("spec.patches") && !path.is_inside_element();
    }
    rules::may_replace(&write.object.kind, &write.after, path)
}

/// Reports a manifest that got the variables of the wrong Flux Kustomization. The files only
/// suggest which Kustomization applies a manifest, but the stored object's labels say so for
/// certain.
fn wrong_kustomization(manifest: &Manifest, live: &Object) -> Option<Finding> {
    let build = manifest.flux.as_ref()?;
    let owner = GitOpsOwner::of_object(live)?;
    if !build.is_substituted || owner.is_defined_by(&build.kustomization) {
        return None;
    }
    let predicate = format!(
        "was planned with the variables of {}, but {owner} applies it",
        disposition::title(&build.kustomization)
    );
    Some(disposition::finding(Code::NotPredicted, live, &predicate))
}
