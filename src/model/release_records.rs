//! The objects that state the release of a provider, be it Cluster API's own or another.

use serde_json::Value;

use crate::schema::installation::ReleaseSource;
use crate::schema::keys;
use crate::schema::kinds::{self, GroupKind};
use crate::store::Store;
use crate::tree::json;

/// How one provider is named in each source.
pub struct ProviderNames {
    pub role: ProviderRole,
    /// What each name that it is installed under contains.
    pub name: &'static str,
    /// The values of the provider label on its Deployment.
    pub labels: &'static [&'static str],
    /// What the name of its image contains. A mirror may add to it, while a vendor's own build has
    /// another name, and other numbers.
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

    /// The `InPlaceUpdates` feature gate. None where no Deployment was seen.
    pub fn has_in_place_gate(&self, store: &Store) -> Option<bool> {
        let managers = self.managers(store);
        if managers.is_empty() {
            return None;
        }
        let arguments = managers.iter().flat_map(|manager| json::items(manager, "args"));
        Some(arguments.filter_map(Value::as_str).any(|it| it.contains("InPlaceUpdates=true")))
    }

    /// The `manager` container of each of its Deployments.
    fn managers(&self, store: &Store) -> Vec<Value> {
        let mut managers = Vec::new();
        for deployment in values(store, &kinds::DEPLOYMENT) {
            let label = &deployment["metadata"]["labels"][keys::PROVIDER];
            if self.labels.iter().any(|own| label == *own) {
                let containers = json::items(&deployment, "spec.template.spec.containers");
                managers.extend(containers.iter().find(|it| it["name"] == "manager").cloned());
            }
        }
        managers
    }

    fn image_tags(&self, store: &Store) -> Vec<String> {
        let mut tags = Vec::new();
        for manager in self.managers(store) {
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
                && self.goes_by(json::text(&record, "providerName"))
            {
                versions.extend(json::text(&record, "version").map(str::to_owned));
            }
        }
        versions
    }

    /// By the Cluster API Operator, or by Rancher Turtles.
    fn installed_by_operators(&self, store: &Store) -> Vec<String> {
        let of_turtles = values(store, &kinds::TURTLES_PROVIDER)
            .filter(|record| record["spec"]["type"] == self.role.turtles_type());
        let mut versions = Vec::new();
        for record in values(store, &self.role.operator_kind()).chain(of_turtles) {
            let name = json::text(&record, "spec.name").or(json::text(&record, "metadata.name"));
            // There is only one core provider, whatever its object is called.
            if self.role == ProviderRole::Core || self.goes_by(name) {
                versions.extend(json::text(&record, "status.installedVersion").map(str::to_owned));
            }
        }
        versions
    }

    fn goes_by(&self, name: Option<&str>) -> bool {
        name.is_some_and(|name| name.contains(self.name))
    }
}

impl ProviderRole {
    /// clusterctl's inventory calls the role as this kind is called.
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
