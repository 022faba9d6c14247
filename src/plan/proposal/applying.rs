//! How each manifest ends, and each field of it that differs from the stored object.

use std::sync::Arc;

use serde_json::Value;

use super::endings::{self, Ending, Harmless, Ledger};
use super::flux;
use super::manifests::Manifests;
use super::marks::Marked;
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

#[derive(Clone, Copy)]
pub struct Applying<'a> {
    pub kind: PlanKind,
    pub manifests: &'a Manifests,
    pub selection: &'a Selection<'a>,
    pub options: &'a Options,
    /// The objects that the manifests meet.
    pub store: &'a Store,
}

impl Applying<'_> {
    pub fn enter(&self, manifest: &Manifest, ledger: &mut Ledger) {
        let object = &manifest.object;
        let is_unnamed =
            opaque::is_placeholder(&object.name) || opaque::is_placeholder(&object.namespace);
        // Two revisions are expanded alike, so their objects match by the unexpanded names.
        if is_unnamed && self.kind != PlanKind::Base {
            return ledger.enter_unnamed(object);
        }
        let ending = self.ending(manifest, ledger);
        ledger.enter(ending);
    }

    fn ending(&self, manifest: &Manifest, ledger: &mut Ledger) -> Ending {
        let object = &manifest.object;
        let live = self.store.lookup(&object.namespace, &object.reference());
        if !self.selection.has(live.found().map_or(object, |live| live)) {
            return Ending::Harmless(Harmless::OutOfScope);
        }
        match live.and_then(|live| Ok((live, live.value()?))) {
            Lookup::Found((live, stored)) => self.update(manifest, live, &stored, ledger),
            Lookup::Unknown(gap) if gap.cause != GapCause::NotExported => {
                let predicate = format!("is not planned: {gap}");
                Ending::NotPredicted(endings::finding(Code::Unreadable, object, &predicate))
            }
            Lookup::Unknown(_) | Lookup::Missing => self.create(manifest, ledger),
        }
    }

    fn create(&self, manifest: &Manifest, ledger: &mut Ledger) -> Ending {
        let marked = Marked::new(manifest, &Value::Null, self.requested_applier());
        if let Some(mark) = marked.find(|marks| marks.skip) {
            let predicate = format!("is new, and is not created because of {mark}");
            return Ending::left_alone(&manifest.object, &predicate);
        }
        let installation = self.options.installation;
        let release = installation.serving(&manifest.object.kind).releases.max;
        ledger.enter_not_predicted(apply::unknown_fields_of_new(self.store, manifest, release));
        Ending::Judged(apply::create(self.store, manifest, installation))
    }

    fn update(
        &self,
        manifest: &Manifest,
        live: &Arc<Object>,
        stored: &Value,
        ledger: &mut Ledger,
    ) -> Ending {
        let Applied { applier, mut write, assumption, findings } =
            self.apply(manifest, live, stored);
        ledger.enter_not_predicted(findings);
        ledger.enter_not_predicted(substituted_for_another(manifest, live));
        let mut known_applier = self.manifests.applier_of_dry_run();
        if self.kind != PlanKind::Base {
            ledger.assume(assumption);
            // A hook carries no mark of its applier, which then looks like kubectl.
            if applier.tool.is_some() || self.manifests.field_manager.is_some() {
                known_applier = Some(applier);
            }
        }
        for field in std::mem::take(&mut write.fields) {
            match ending_of_field(&write, field) {
                Ending::Judged(field) | Ending::NotPredicted(field) => write.fields.push(field),
                Ending::Harmless(_) => {}
            }
        }
        if write.fields.is_empty() {
            return Ending::Harmless(Harmless::Unchanged);
        }

        let marked = Marked::new(manifest, stored, known_applier);
        let skip = marked.find(|marks| marks.skip).or(marked.find(|marks| marks.create_only));
        // kubectl applies whatever the marks say.
        if let Some(mark) = skip
            && (known_applier.is_some() || self.kind == PlanKind::Base)
        {
            let predicate = format!("differs, and stays as it is because of {mark}");
            return Ending::left_alone(&manifest.object, &predicate);
        }
        if marked.recreates().is_some() {
            write.recreation = Recreation::Always;
        } else if marked.find(|marks| marks.recreate_if_refused).is_some()
            || flux::forces(self.manifests, manifest, live)
        {
            write.recreation = Recreation::IfRefused;
        }
        Ending::Judged(write)
    }

    /// Where Flux applies the manifest, a text with a variable keeps its stored value, and becomes
    /// a field whose new value is not known.
    fn apply(&self, manifest: &Manifest, live: &Arc<Object>, stored: &Value) -> Applied {
        let manager = match self.kind {
            PlanKind::Base => Some(CLIENT_SIDE_MANAGER),
            _ => self.manifests.field_manager.as_deref(),
        };
        let installation = self.options.installation;
        let update =
            |it| apply::update(self.store, it, live, stored.clone(), manager, installation);
        let as_written = update(manifest);
        let is_applied_by_flux = match self.kind {
            PlanKind::Base => flux::substitutes_any(self.manifests),
            _ => as_written.applier.tool == Some(GitOpsTool::FluxKustomization),
        };
        if !is_applied_by_flux || as_written.write.fields.is_empty() {
            return as_written;
        }
        let Some((held_back, unknown)) = flux::hold_back(manifest, stored, self.kind) else {
            return as_written;
        };
        let mut applied = update(&held_back);
        for difference in unknown {
            let uncertainty = Some(Uncertainty::Placeholder);
            applied.write.fields.push(FieldEdit { difference, uncertainty });
        }
        applied
    }

    fn requested_applier(&self) -> Option<&'static Applier> {
        let Some(manager) = self.manifests.field_manager.as_deref() else {
            return self.manifests.applier_of_dry_run();
        };
        Some(Applier::of(GitOpsTool::of_manager(manager), true))
    }
}

/// A field that is not predicted stays in the write, and is reported as an edit with that effect.
fn ending_of_field(write: &ObjectWrite, field: FieldEdit) -> Ending<FieldEdit, FieldEdit> {
    let difference = &field.difference;
    let is_stated = difference.to.is_some() && difference.path.is_under("spec");
    let may_matter = match field.uncertainty {
        None => return Ending::Judged(field),
        // Helm 3 overwrites the field if the chart has changed it too. What the chart does not
        // state was most likely never in it.
        Some(Uncertainty::ChangedByHand) => is_stated || may_replace(write, &field),
        // Every default looks like a field that the manifest leaves out. Replicas that would fall
        // back to their default are none.
        Some(Uncertainty::OwnerUnrecorded) => {
            (is_stated && difference.path.last_field() == Some("replicas"))
                || may_replace(write, &field)
        }
        Some(_) => true,
    };
    if may_matter { Ending::NotPredicted(field) } else { Ending::Harmless(Harmless::Unchanged) }
}

fn may_replace(write: &ObjectWrite, field: &FieldEdit) -> bool {
    let path = &field.difference.path;
    if write.object.kind == kinds::CLUSTER_CLASS {
        return path.is_under("spec.patches") && !path.is_inside_element();
    }
    rules::may_replace(&write.object.kind, &write.after, path)
}

/// The manifests only suggest which Kustomization applies each of them. The stored object knows.
fn substituted_for_another(manifest: &Manifest, live: &Object) -> Option<Finding> {
    let build = manifest.flux.as_ref()?;
    let owner = GitOpsOwner::of_object(live)?;
    if !build.is_substituted || owner.is_defined_by(&build.kustomization) {
        return None;
    }
    let predicate = format!(
        "was planned with the variables of {}, but {owner} applies it",
        endings::title(&build.kustomization)
    );
    Some(endings::finding(Code::NotPredicted, live, &predicate))
}
