//! The providers whose kinds are known here. Each has a file with its facts, and the control plane
//! providers that compare Machines as kubeadm's does have a row below.

mod facts;
pub mod hypershift;
pub mod k0s;
pub mod k3s;
pub mod pools;
pub mod rancher;
mod release;
pub mod rke2;
mod shape;
pub mod talos;

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::facts::{SURGE, TEMPLATE};
use self::shape::ShapeMismatch;
use super::kinds::{Api, GroupKind};
use super::services::service::Service;
use super::units;
use crate::tree::json;
use crate::tree::path::Path;

pub use facts::{ETCD_REMOVAL, ProviderFacts};
pub use release::{ProviderBehavior, ProviderRelease, ProviderReleases};
pub use shape::{ConfigReading, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Rke2,
    Talos,
    K3s,
    K0s,
}

impl Provider {
    pub const ALL: [Self; 4] = [Self::Rke2, Self::Talos, Self::K3s, Self::K0s];

    pub fn facts(self) -> &'static ProviderFacts {
        match self {
            Self::Rke2 => &rke2::FACTS,
            Self::Talos => &talos::FACTS,
            Self::K3s => &k3s::FACTS,
            Self::K0s => &k0s::FACTS,
        }
    }

    /// The first release that has the behavior, if any does.
    pub fn since(self, wanted: ProviderBehavior) -> Option<ProviderRelease> {
        let (_, since) = self.facts().history.iter().find(|(behavior, _)| *behavior == wanted)?;
        Some(*since)
    }

    pub fn drops_empty_values(self, release: ProviderRelease) -> bool {
        self.facts().dropping_empty_values.iter().any(|releases| releases.contains(&release))
    }

    pub fn of_control_plane(kind: &GroupKind) -> Option<Self> {
        Self::ALL.into_iter().find(|provider| provider.facts().control_plane == *kind)
    }

    /// The provider of a bootstrap config, or of its template.
    pub fn of_config(kind: &GroupKind) -> Option<Self> {
        let cloned = kind.kind.trim_end_matches("Template");
        Self::ALL
            .into_iter()
            .find(|provider| kind.is_bootstrap() && provider.facts().config_kinds.contains(&cloned))
    }

    /// Adds what the control plane's `spec` says of rollouts to `fields`, as a KubeadmControlPlane
    /// would say it.
    pub fn add_counterparts(self, spec: &Value, fields: &mut Value) {
        for (own, counterpart) in self.facts().counterparts {
            let Some(value) = json::get(spec, own) else { continue };
            if *value == "" || (*counterpart == TEMPLATE && json::is_zero(&value["name"])) {
                continue;
            }
            if counterpart.ends_with("Seconds")
                && let Some(duration) = value.as_str().and_then(units::parse_duration)
            {
                json::set_default(fields, counterpart, duration.as_secs());
            } else {
                json::set_default(fields, counterpart, value.clone());
            }
        }
        if let Some(surge) = (self.facts().surge)(spec) {
            json::set(fields, SURGE, surge);
        }
    }

    /// What the control plane calls a KubeadmControlPlane's dotted `field`, if it has one like it.
    pub fn field_name(self, api: Option<Api>, field: &str) -> Option<String> {
        let field = field.strip_prefix("spec.")?;
        let mut rows =
            self.facts().counterparts.iter().filter(|(_, counterpart)| *counterpart == field);
        // The newest name comes first.
        let (own, _) = if api == Some(Api::V1beta1) { rows.next_back() } else { rows.next() }?;
        Some(format!("spec.{own}"))
    }

    /// The config of a control plane, a bootstrap config or a template, as the controller holds it.
    pub fn config_in(
        self,
        kind: &GroupKind,
        object: &Value,
        reading: ConfigReading,
    ) -> Result<Value, ShapeMismatch> {
        let facts = self.facts();
        let mut config = json::get(&object["spec"], self.config_place(kind))
            .cloned()
            .unwrap_or_else(json::object);
        (facts.lift)(&mut config, object);
        facts.config.read(&config, reading)
    }

    /// Writes the config of a control plane or a template back through Go's types, as the webhook
    /// of some releases does.
    pub fn drop_empty_values(self, kind: &GroupKind, object: &mut Value) {
        let Some(spec) = object.get_mut("spec") else { return };
        if let Some(config) = json::get_mut(spec, self.config_place(kind)) {
            self.facts().config.rewrite_fields(config);
        }
        if let Some((place, shape)) = self.facts().second_config
            && let Some(config) = spec.get_mut(place)
            && let Ok(rewritten) = shape.read(config, ConfigReading::Rewritten)
        {
            *config = rewritten;
        }
    }

    fn config_place(self, kind: &GroupKind) -> &'static str {
        if kind.is_control_plane() {
            return self.facts().config_at;
        }
        if kind.is_template() { "template.spec" } else { "" }
    }
}

/// Defaults a provider's `object` as its write would. `previous` is the object that it replaces.
pub fn fill_defaults(kind: &GroupKind, object: &mut Value, previous: Option<&Value>) {
    let previous = previous.map_or(&Value::Null, |previous| &previous["spec"]);
    let Some(spec @ Value::Object(_)) = object.get_mut("spec") else { return };
    if let Some(provider) = Provider::of_control_plane(kind) {
        json::set_default(spec, "replicas", 1);
        (provider.facts().fill_control_plane)(spec, previous);
    }
    if let Some(provider) = Provider::of_config(kind)
        && let Some(config) = json::get_mut(spec, "template.spec")
    {
        (provider.facts().fill_template)(config, &previous["template"]["spec"]);
    }
}

/// Whether `{}` differs from an absent field, at `path` in a provider's control plane.
pub fn empty_differs_from_absent(kind: &GroupKind, path: &Path) -> bool {
    let Some(provider) = Provider::of_control_plane(kind) else { return false };
    let facts = provider.facts();
    if is_optional_in(facts.config_at, &facts.config, path) {
        return true;
    }
    facts.second_config.is_some_and(|(place, shape)| is_optional_in(place, shape, path))
}

/// Whether `path` leads to an optional field of the config that the spec has at `place`.
fn is_optional_in(place: &str, shape: &Shape, path: &Path) -> bool {
    let config = Path::dotted(&format!("spec.{place}"));
    match path.0.strip_prefix(config.0.as_slice()) {
        Some(within_config) => shape.is_optional_at(within_config),
        None => false,
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.facts().title)
    }
}

/// The rows that the providers of this folder add to those of `schema/services`.
pub fn services<'a>() -> impl Iterator<Item = &'a Service> {
    let rows = Provider::ALL.map(|provider| &provider.facts().service);
    rows.into_iter().chain([&rancher::SERVICE])
}

/// The fields in which a provider's status keeps a copy of its spec.
pub const SPEC_COPIES: [&str; 1] = [rancher::APPLIED_SPEC];

/// Fields of a status that rules read, and whose names alone would have them masked.
pub const PUBLIC_STATUS_FIELDS: [&str; 1] = [rancher::KEY_ROTATION_PHASE];

/// Whether a distribution generates Clusters from objects of the kind.
pub fn generates_clusters(kind: &GroupKind) -> bool {
    services().filter_map(|service| service.node_management).any(|nodes| nodes.source == *kind)
}
