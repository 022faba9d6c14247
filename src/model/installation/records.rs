//! Reads the objects that state a provider's release: its Deployment, clusterctl's inventory, and
//! the objects of an operator that installed it.

use serde_json::Value;

use crate::schema::installation::ReleaseSource;
use crate::schema::keys;
use crate::schema::kinds::{self, GroupKind};
use crate::store::Store;
use crate::tree::json;

/// How one provider is named in each source.
pub struct ProviderNames {
    pub role: ProviderRole,
    /// A word that is part of every name that the provider is installed under.
    pub name: &'static str,
    /// The values that the provider label on its Deployment may have.
    pub labels: &'static [&'static str],
    /// A part of the name of its image. A mirror may add to that name, while a vendor's own build
    /// has another name and other version numbers.
    pub image: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProviderRole {
    Core,
    ControlPlane,
}

impl ProviderNames {
    /// The versions that each source states, the most reliable source first.
    pub fn stated_versions(&self, store: &Store) -> [(ReleaseSource, Vec<String>); 3] {
        [
            (ReleaseSource::ControllerImage, self.image_tags(store)),
            (ReleaseSource::ProviderInventory, self.in_inventory(store)),
            (ReleaseSource::Operator, self.installed_by_operators(store)),
        ]
    }

    /// Whether the `InPlaceUpdates` feature gate is on. Returns `None` where no Deployment was
    /// read.
    pub fn has_in_place_gate(&self, store: &Store) -> Option<bool> {
        let manager_containers = self.manager_containers(store);
        if manager_containers.is_empty() {
            return None;
        }
        let arguments = manager_containers.iter().flat_map(|manager| json::items(manager, "args"));
        Some(
            arguments
                .filter_map(Value::as_str)
                .any(|argument| argument.contains("InPlaceUpdates=true")),
        )
    }

    /// The `manager` container of each of its Deployments.
    fn manager_containers(&self, store: &Store) -> Vec<Value> {
        let mut manager_containers = Vec::new();
        for deployment in values(store, &kinds::DEPLOYMENT) {
            let label = &deployment["metadata"]["labels"][keys::PROVIDER];
            if self.labels.iter().any(|own| label == *own) {
                let containers = json::items(&deployment, "spec.template.spec.containers");
                let manager = containers.iter().find(|container| container["name"] == "manager");
                manager_containers.extend(manager.cloned());
            }
        }
        manager_containers
    }

    fn image_tags(&self, store: &Store) -> Vec<String> {
        let mut tags = Vec::new();
        for manager in self.manager_containers(store) {
            let image = json::text(&manager, "image").unwrap_or_default();
            let without_digest = image.split_once('@').map_or(image, |(name, _)| name);
            if let Some((repository, tag)) = without_digest.rsplit_once(':')
                && repository.contains(self.image)
            {
                tags.push(tag.to_owned());
            }
        }
        tags
    }

    fn in_inventory(&self, store: &Store) -> Vec<String> {
        let mut versions = Vec::new();
        for record in values(store, &kinds::PROVIDER) {
            if record["type"] == *self.role.operator_kind().kind
                && self.is_named(json::text(&record, "providerName"))
            {
                versions.extend(json::text(&record, "version").map(str::to_owned));
            }
        }
        versions
    }

    /// The versions that the Cluster API Operator or Rancher Turtles has installed.
    fn installed_by_operators(&self, store: &Store) -> Vec<String> {
        let of_turtles = values(store, &kinds::TURTLES_PROVIDER)
            .filter(|record| record["spec"]["type"] == self.role.turtles_type());
        let mut versions = Vec::new();
        for record in values(store, &self.role.operator_kind()).chain(of_turtles) {
            let name = json::text(&record, "spec.name").or(json::text(&record, "metadata.name"));
            // There is only one core provider, whatever its object is called.
            if self.role == ProviderRole::Core || self.is_named(name) {
                versions.extend(json::text(&record, "status.installedVersion").map(str::to_owned));
            }
        }
        versions
    }

    fn is_named(&self, name: Option<&str>) -> bool {
        name.is_some_and(|name| name.contains(self.name))
    }
}

impl ProviderRole {
    /// The operator's kind for the role. clusterctl's inventory has the same name as its `type`.
    fn operator_kind(self) -> GroupKind {
        match self {
            Self::Core => kinds::CORE_PROVIDER,
            Self::ControlPlane => kinds::CONTROL_PLANE_PROVIDER,
        }
    }

    fn turtles_type(self) -> &'static str {
        match self {
            Self::Core => "core",
            Self::ControlPlane => "controlPlane",
        }
    }
}

fn values<'a>(store: &'a Store, kind: &GroupKind) -> impl Iterator<Item = Value> + use<'a> {
    store.of_kind(kind).filter_map(|object| object.value().ok())
}
