//! The control plane providers, besides kubeadm's, whose kinds are known here. Each has a file with
//! its row of facts.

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

use super::kinds::{Api, GroupKind};
use super::services::Service;
use super::units;
use crate::tree::json;
use crate::tree::path::Path;

pub use release::{ProviderBehavior, ProviderRelease, ProviderReleases};
pub use shape::{Reading, Shape, WrongType};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Rke2,
    Talos,
    K3s,
    K0s,
}

pub struct Facts {
    title: &'static str,
    pub control_plane: GroupKind,
    /// The kinds of its bootstrap configs. The first is that of control plane Machines.
    pub config_kinds: &'static [&'static str],

    /// What each name that it is installed under contains.
    pub name: &'static str,
    /// The values of the provider label on its Deployment, the usual one first.
    pub labels: &'static [&'static str],
    pub image: &'static str,
    pub namespace: &'static str,
    /// The releases whose source was read.
    pub read: ProviderReleases,

    /// Fields of the control plane's spec, each with its counterpart in a KubeadmControlPlane. Of
    /// several for one counterpart, the newest comes first, and the first that is set counts.
    counterparts: &'static [(&'static str, &'static str)],
    /// Where the control plane's spec keeps the config.
    pub config_at: &'static str,
    pub config: Shape,
    /// Brings the config of an object into the newest layout. The object itself comes second.
    lift: fn(&mut Value, &Value),
    /// What is filled into a config that is stored.
    pub fill_config: fn(&mut Value),
    /// The same for a control plane's spec. The spec that it replaces comes second.
    fill_control_plane: fn(&mut Value, &Value),

    /// The annotations of its own deletion hooks, each with what it stays for.
    pub hooks: &'static [(&'static str, &'static str)],
    /// The one that stays until the Machine's Node has an annotation, and so for ever without a
    /// Node. Upstream: `isMemberRemovedForNode` of RKE2.
    pub hook_that_needs_node: Option<&'static str>,
    pub runs_etcd_in_pod: bool,
}

const TEMPLATE: &str = "machineTemplate.spec.infrastructureRef";
const SURGE: &str = "rollout.strategy.rollingUpdate.maxSurge";
pub const ETCD_REMOVAL: &str = "until the etcd member can be removed safely";

impl Provider {
    pub const ALL: [Self; 4] = [Self::Rke2, Self::Talos, Self::K3s, Self::K0s];

    pub fn facts(self) -> &'static Facts {
        match self {
            Self::Rke2 => &rke2::FACTS,
            Self::Talos => &talos::FACTS,
            Self::K3s => &k3s::FACTS,
            Self::K0s => &k0s::FACTS,
        }
    }

    pub fn of_control_plane(kind: &GroupKind) -> Option<Self> {
        Self::ALL.into_iter().find(|provider| provider.facts().control_plane == *kind)
    }

    /// Of a bootstrap config, or of its template.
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
            let is_set = |value: &&Value| {
                *value != "" && (*counterpart != TEMPLATE || !json::is_zero(&value["name"]))
            };
            let Some(value) = json::get(spec, own).filter(is_set) else { continue };
            let duration = value
                .as_str()
                .filter(|_| counterpart.ends_with("Seconds"))
                .and_then(units::parse_duration);
            json::set_default(
                fields,
                counterpart,
                duration.map_or(value.clone(), |it| it.as_secs().into()),
            );
        }
        if self == Self::K0s {
            json::set(fields, SURGE, k0s::surge(spec));
        }
    }

    /// What the control plane calls a KubeadmControlPlane's dotted `field`, if it has one like it.
    pub fn field_name(self, api: Option<Api>, field: &str) -> Option<String> {
        let mut rows = self
            .facts()
            .counterparts
            .iter()
            .filter(|(_, it)| field.strip_prefix("spec.") == Some(it));
        let (own, _) = if api == Some(Api::V1beta1) { rows.next_back() } else { rows.next() }?;
        Some(format!("spec.{own}"))
    }

    /// The config of a control plane, a bootstrap config or a template, as the controller holds it.
    pub fn config_in(
        self,
        kind: &GroupKind,
        object: &Value,
        reading: Reading,
    ) -> Result<Value, WrongType> {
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
        if let (Self::Rke2, Some(server)) = (self, spec.get_mut(rke2::SERVER_CONFIG_AT))
            && let Ok(rewritten) = rke2::SERVER_CONFIG.read(server, Reading::Rewritten)
        {
            *server = rewritten;
        }
    }

    fn config_place(self, kind: &GroupKind) -> &'static str {
        if kind.is_control_plane() {
            return self.facts().config_at;
        }
        if kind.is_template() { "template.spec" } else { "" }
    }
}

/// The rows that the providers of this folder add to `schema/services.rs`.
pub fn services<'a>() -> impl Iterator<Item = &'a Service> {
    [&rancher::SERVICE].into_iter()
}

/// Defaults a provider's `object` as its write would. `previous` is the object that it replaces.
pub fn fill_defaults(kind: &GroupKind, object: &mut Value, previous: Option<&Value>) {
    let previous = previous.map_or(&Value::Null, |previous| &previous["spec"]);
    let Some(spec) = object.get_mut("spec").filter(|spec| spec.is_object()) else { return };
    if let Some(provider) = Provider::of_control_plane(kind) {
        json::set_default(spec, "replicas", 1);
        (provider.facts().fill_control_plane)(spec, previous);
    }
    if Provider::of_config(kind) == Some(Provider::Rke2)
        && let Some(config) = json::get_mut(spec, "template.spec")
    {
        rke2::rewrite_config(config, &previous["template"]["spec"]);
    }
}

/// Whether `{}` in the field at `path` of a provider's control plane is another value than none.
pub fn tells_empty_from_absent(kind: &GroupKind, path: &Path) -> bool {
    let Some(provider) = Provider::of_control_plane(kind) else { return false };
    let is_optional = |place: &str, shape: &Shape| {
        let below = path.0.strip_prefix(&Path::dotted(&format!("spec.{place}")).0[..]);
        below.is_some_and(|below| shape.is_optional_at(below))
    };
    is_optional(provider.facts().config_at, &provider.facts().config)
        || (provider == Provider::Rke2 && is_optional(rke2::SERVER_CONFIG_AT, &rke2::SERVER_CONFIG))
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.facts().title)
    }
}

fn is_v1beta1(object: &Value) -> bool {
    json::text(object, "apiVersion").and_then(Api::of) == Some(Api::V1beta1)
}
