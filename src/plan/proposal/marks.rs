//! What one object's labels and annotations ask of whoever applies it.

use serde_json::Value;

use crate::apiserver::Manifest;
use crate::apiserver::appliers::{self, APPLIERS, Applier, Mark, Marks};
use crate::model::GitOpsTool;

pub struct Marked<'a> {
    manifest: &'a Value,
    stored: &'a Value,
    /// Those that may be applying it. Each follows only its own marks.
    appliers: Vec<&'static Applier>,
}

impl<'a> Marked<'a> {
    /// Where neither the caller nor the manifests know the applier, it is taken to be one for
    /// which the object has marks.
    pub fn new(manifest: &'a Manifest, stored: &'a Value, known: Option<&'static Applier>) -> Self {
        let flux = Applier::of(Some(GitOpsTool::FluxKustomization), true);
        let known = known.or(manifest.flux.as_ref().map(|_| flux));
        Self::of_values(&manifest.value, stored, known)
    }

    pub fn of_values(
        manifest: &'a Value,
        stored: &'a Value,
        known: Option<&'static Applier>,
    ) -> Self {
        let is_addressed =
            |it: &&Applier| it.is_addressed_by(manifest) || it.is_addressed_by(stored);
        let appliers = match known {
            Some(applier) => vec![applier],
            None => APPLIERS.iter().filter(is_addressed).collect(),
        };
        Self { manifest, stored, appliers }
    }

    pub fn find(&self, which: fn(&Marks) -> &'static [Mark]) -> Option<Mark> {
        let mut marks = self.appliers.iter().map(|applier| which(&applier.marks));
        marks.find_map(|marks| appliers::find_mark(marks, self.manifest, self.stored))
    }

    /// The marks by which the object is deleted and made anew each time that it is applied.
    pub fn recreates(&self) -> Option<&'static [Mark]> {
        let mut rows = self.appliers.iter().flat_map(|applier| applier.marks.recreate).copied();
        rows.find(|row| row.iter().all(|mark| mark.is_set(self.manifest, self.stored)))
    }
}
