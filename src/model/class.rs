//! A ClusterClass, in either API version.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::group::ControllerKind;
use super::meta::Meta;
use super::resource::{Resource, Spec};
use crate::schema::kinds::GroupKind;
use crate::schema::references::Reference;
use crate::store::{Gap, Object};
use crate::tree::json;

pub type ClusterClass = Resource<ClassSpec>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClassSpec {
    pub kubernetes_versions: Vec<String>,
    upgrade: ClassUpgrade,
    pub infrastructure: TemplateSlot,
    pub control_plane: ControlPlaneClass,
    workers: WorkerClasses,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct ClassUpgrade {
    external: ExternalUpgrade,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ExternalUpgrade {
    generate_upgrade_plan_extension: String,
}

/// A field of the class that may name a template.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TemplateSlot {
    pub template_ref: Option<TemplateRef>,
}

/// A class names its templates with their API version, and its patches are written for that.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "Value")]
pub struct TemplateRef {
    pub reference: Reference,
    pub api_version: String,
}

impl From<Value> for TemplateRef {
    fn from(written: Value) -> Self {
        let api_version = json::text(&written, "apiVersion").unwrap_or_default();
        let kind = json::text(&written, "kind").unwrap_or_default();
        let name = json::text(&written, "name").unwrap_or_default();
        Self {
            reference: Reference::new(&GroupKind::of(api_version, kind), name),
            api_version: api_version.to_owned(),
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ControlPlaneClass {
    pub template_ref: Option<TemplateRef>,
    pub machine_infrastructure: TemplateSlot,
    pub metadata: Meta,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WorkerClasses {
    machine_deployments: Vec<WorkerClass>,
    machine_pools: Vec<WorkerClass>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkerClass {
    pub class: String,
    pub failure_domain: Option<String>,
    pub bootstrap: TemplateSlot,
    pub infrastructure: TemplateSlot,
    pub metadata: Meta,
}

impl Spec for ClassSpec {}

impl ClusterClass {
    pub fn read(object: &Arc<Object>) -> Result<Self, Gap> {
        Self::parse_well_formed(object)
    }
}

impl ClassSpec {
    /// Whether the class can take a Cluster through several minors in one upgrade.
    pub fn plans_upgrades(&self) -> bool {
        !self.kubernetes_versions.is_empty()
            || !self.upgrade.external.generate_upgrade_plan_extension.is_empty()
    }

    pub fn worker_classes(&self, kind: ControllerKind) -> &[WorkerClass] {
        if kind == ControllerKind::Pool {
            &self.workers.machine_pools
        } else {
            &self.workers.machine_deployments
        }
    }

    pub fn worker_class(&self, kind: ControllerKind, name: &str) -> Option<&WorkerClass> {
        self.worker_classes(kind).iter().find(|class| class.class == name)
    }

    pub fn templates(&self) -> impl Iterator<Item = &TemplateRef> {
        let workers = self.workers.machine_deployments.iter().chain(&self.workers.machine_pools);
        let own = self.infrastructure.template_ref.iter().chain(self.control_plane.templates());
        own.chain(workers.flat_map(WorkerClass::templates))
    }
}

impl ControlPlaneClass {
    pub fn templates(&self) -> impl Iterator<Item = &TemplateRef> {
        self.template_ref.iter().chain(&self.machine_infrastructure.template_ref)
    }
}

impl WorkerClass {
    pub fn templates(&self) -> impl Iterator<Item = &TemplateRef> {
        self.bootstrap.template_ref.iter().chain(&self.infrastructure.template_ref)
    }
}
