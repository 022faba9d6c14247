//! Reads the marks of one object: the labels and annotations that ask its applier to skip, keep or
//! recreate it.

use serde_json::Value;

use crate::apiserver::Manifest;
use crate::apiserver::appliers::{self, APPLIERS, Applier, Mark, Marks};
use crate::model::GitOpsTool;

pub struct ObjectMarks<'a> {
    manifest: &'a Value,
    stored: &'a Value,
    /// The appliers that may be applying the object. Each follows only its own marks.
    appliers: Vec<&'static Applier>,
}

impl<'a> ObjectMarks<'a> {
    /// Where neither the caller nor the manifest knows the applier, it is taken to be any one for
    /// which the object has marks.
    pub fn new(manifest: &'a Manifest, stored: &'a Value, known: Option<&'static Applier>) -> Self {
        let mut known = known;
        if known.is_none() && manifest.flux.is_some() {
            known = Some(Applier::of(Some(GitOpsTool::FluxKustomization), true));
        }
        Self::of_values(&manifest.value, stored, known)
    }

    pub fn of_values(
        manifest: &'a Value,
        stored: &'a Value,
        known: Option<&'static Applier>,
    ) -> Self {
        if let Some(applier) = known {
            return Self { manifest, stored, appliers: vec![applier] };
        }
        let mut appliers = Vec::new();
        for applier in APPLIERS.iter() {
            if applier.is_addressed_by(manifest) || applier.is_addressed_by(stored) {
                appliers.push(applier);
            }
        }
        Self { manifest, stored, appliers }
    }

    /// Returns the first mark that the object has, of the list that `which` picks for each applier.
    pub fn find(&self, which: fn(&Marks) -> &'static [Mark]) -> Option<Mark> {
        for applier in &self.appliers {
            let mark = appliers::find_mark(which(&applier.marks), self.manifest, self.stored);
            if mark.is_some() {
                return mark;
            }
        }
        None
    }

    /// Returns the marks that together have the object deleted and recreated at every apply.
    pub fn recreates(&self) -> Option<&'static [Mark]> {
        for applier in &self.appliers {
            for marks in applier.marks.recreate {
                if marks.iter().all(|mark| mark.is_set(self.manifest, self.stored)) {
                    return Some(marks);
                }
            }
        }
        None
    }
}
