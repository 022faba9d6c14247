//! Compares a rendered spec with the live object that the topology controller made from it.

use serde_json::Value;

use super::obstacle::Obstacle;
use super::stored_defaults::{self, PossibleDefaults};
use crate::model::managers::{self, TOPOLOGY_MANAGER};
use crate::schema::kubeadm;
use crate::schema::release::{Release, Releases};
use crate::store::Object;
use crate::tree::path::Path;
use crate::tree::{json, opaque};

/// The spec of a group's live copy of a template, or of a live control plane.
pub struct LiveSpec<'a> {
    pub object: &'a Object,
    pub spec: Value,
    /// A release that has the API version in which the object was read.
    release: Release,
}

impl<'a> LiveSpec<'a> {
    pub fn of(object: &'a Object, running: Release) -> Self {
        let api = object.api().unwrap_or_default();
        let release = if running.api() == api { running } else { Releases::storing(api).max };
        let spec = object.spec();
        Self { object, spec, release }
    }

    /// Fails unless the live object is what the server makes of `rendered`. A prediction is trusted
    /// only if rendering the present state passes this check.
    pub fn check_matches(&self, rendered: &Value) -> Result<(), Obstacle> {
        let rendered = self.normalise(rendered)?;
        let live = self.normalise(&self.spec)?;
        match self.first_mismatch(&rendered, &live) {
            Some(path) => Err(Obstacle::LiveDiffers { kind: self.kind(), path }),
            None => Ok(()),
        }
    }

    fn first_mismatch(&self, rendered: &Value, live: &Value) -> Option<Path> {
        // Every default of a kubeadm config is known, so the configs have to be equal. The other
        // fields of a control plane are not compared, since none is stored as it is rendered.
        if let Some(config_path) = self.object.kind.kubeadm_config_at() {
            return stored_defaults::first_mismatch(
                &mut Path::dotted(&format!("spec.{config_path}")),
                json::get(rendered, config_path).unwrap_or(&Value::Null),
                json::get(live, config_path).unwrap_or(&Value::Null),
                PossibleDefaults::None,
            );
        }
        // In a template, a field that the topology controller owns was rendered, and is no default.
        let is_template = self.object.kind.is_template();
        let managers = if is_template { managers::entries(self.object) } else { Vec::new() };
        let defaults = match managers.iter().find(|entry| entry.manager == TOPOLOGY_MANAGER) {
            Some(controller) => PossibleDefaults::AllBut(&controller.fields).below("spec"),
            None => PossibleDefaults::All,
        };
        stored_defaults::first_mismatch(&mut Path::dotted("spec"), rendered, live, defaults)
    }

    /// Respells a spec of this object's kind, so that two are equal where the server's dry run
    /// finds no difference. Upstream: `dryRunSSAPatch` in `structuredmerge/dryrun.go`.
    pub fn normalise(&self, spec: &Value) -> Result<Value, Obstacle> {
        let mut spec = spec.clone();
        if let Some(config_path) = self.object.kind.kubeadm_config_at() {
            let config = json::take(&mut spec, config_path).unwrap_or_else(json::object);
            json::set(&mut spec, config_path, self.normalise_kubeadm_config(&config)?);
        }
        if let Some(metadata) = json::get_mut(&mut spec, "template.metadata") {
            json::remove_fields(metadata, &|_, value| *value == json::object());
            if json::is_zero(metadata) {
                json::take(&mut spec, "template.metadata");
            }
        }
        Ok(spec)
    }

    fn normalise_kubeadm_config(&self, config: &Value) -> Result<Value, Obstacle> {
        match kubeadm::canonical(config, self.release) {
            Ok(mut canonical) => {
                kubeadm::fill_defaults(&mut canonical, self.release.api());
                Ok(canonical)
            }
            // An opaque value is a string, whatever the type of its original.
            Err(wrong_type) if opaque::is_in(config) => Err(Obstacle::OpaqueField(wrong_type.path)),
            Err(wrong_type) => {
                Err(Obstacle::Refused { kind: self.kind(), reason: wrong_type.to_string() })
            }
        }
    }

    fn kind(&self) -> String {
        self.object.kind.kind.to_string()
    }
}
