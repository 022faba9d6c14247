//! What is known of each control plane provider, and what follows from that for its objects.

use std::fmt;
use std::ops::RangeInclusive;

use serde_json::Value;

use super::Provider;
use super::release::{ProviderBehavior, ProviderRelease, ProviderReleases};
use super::shape::{Reading, Shape, WrongType};
use crate::schema::kinds::{Api, GroupKind};
use crate::schema::selector::Labels;
use crate::schema::services::Service;
use crate::schema::units;
use crate::tree::json;
use crate::tree::path::Path;

pub struct Facts {
    pub(super) title: &'static str,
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
    /// When each behavior came.
    pub(super) history: &'static [(ProviderBehavior, ProviderRelease)],
    /// The releases whose defaulting webhook leaves out the empty lists and maps of what it is
    /// given. controller-runtime did so up to its v0.19, and later does so only if it is asked to.
    pub(super) dropping_empty_values: &'static [RangeInclusive<ProviderRelease>],
    /// When its status shows that it is finished, in a release whose rules are not known.
    pub(super) service: Service,

    /// Fields of the control plane's spec, each with its counterpart in a KubeadmControlPlane. Of
    /// several for one counterpart, the newest comes first, and the first that is set counts.
    pub(super) counterparts: &'static [(&'static str, &'static str)],
    /// Where the control plane's spec keeps the config.
    pub config_at: &'static str,
    pub config: Shape,
    /// Brings the config of an object into the newest layout. The object itself comes second.
    pub(super) lift: fn(&mut Value, &Value),
    /// What is filled into a config that is stored.
    pub fill_config: fn(&mut Value),
    /// The same for a control plane's spec. The spec that it replaces comes second.
    pub(super) fill_control_plane: fn(&mut Value, &Value),
    /// The same for the config of a template.
    pub(super) fill_template: fn(&mut Value, &Value),
    /// Takes out of a config, which has these annotations, what others have added to it.
    pub remove_additions: fn(&mut Value, &Labels),
    /// Where the control plane's spec has a second part of the config, and its shape.
    pub(super) second_config: Option<(&'static str, &'static Shape)>,
    /// The annotation of a Machine that holds a copy of a config.
    pub config_copy: Option<&'static str>,
    /// Commands that are the same in every cluster, and that its comparison has to know.
    pub public_commands: &'static [&'static str],

    /// The fields of the control plane that its webhook lets nobody change.
    pub immutable_fields: &'static [&'static str],
    /// Its webhook refuses a version that skips a minor.
    pub refuses_skipped_minor: bool,
    /// The build that it adds to a version which names none.
    pub default_build: Option<&'static str>,
    /// The surge that follows from the control plane's spec, where that has no field for it.
    pub(super) surge: fn(&Value) -> Option<u32>,
    /// Whether the control plane's spec has a new version applied in place. None if no spec has.
    pub updates_in_place: Option<fn(&Value) -> bool>,
    /// Whether a Machine with this config gets a Node. None if every Machine does.
    pub runs_kubelet: Option<fn(&Value) -> bool>,
    /// Some releases deny `UpToDate` to a Machine whose version lacks the build, and keep it.
    pub keeps_machines_without_build: bool,

    /// The annotations of its own deletion hooks, each with what it stays for.
    pub hooks: &'static [(&'static str, &'static str)],
    /// The one that stays until the Machine's Node has an annotation, and so for ever without a
    /// Node.
    pub hook_that_needs_node: Option<&'static str>,
    pub runs_etcd_in_pod: bool,
}

pub(super) const TEMPLATE: &str = "machineTemplate.spec.infrastructureRef";
pub(super) const SURGE: &str = "rollout.strategy.rollingUpdate.maxSurge";
pub const ETCD_REMOVAL: &str = "until the etcd member can be removed safely";

impl Provider {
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
        if let Some(surge) = (self.facts().surge)(spec) {
            json::set(fields, SURGE, surge);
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
        if let Some((place, shape)) = self.facts().second_config
            && let Some(config) = spec.get_mut(place)
            && let Ok(rewritten) = shape.read(config, Reading::Rewritten)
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
    let Some(spec) = object.get_mut("spec").filter(|spec| spec.is_object()) else { return };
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

/// Whether `{}` in the field at `path` of a provider's control plane is another value than none.
pub fn tells_empty_from_absent(kind: &GroupKind, path: &Path) -> bool {
    let Some(provider) = Provider::of_control_plane(kind) else { return false };
    let is_optional = |place: &str, shape: &Shape| {
        let below = path.0.strip_prefix(&Path::dotted(&format!("spec.{place}")).0[..]);
        below.is_some_and(|below| shape.is_optional_at(below))
    };
    is_optional(provider.facts().config_at, &provider.facts().config)
        || provider.facts().second_config.is_some_and(|(place, shape)| is_optional(place, shape))
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.facts().title)
    }
}

pub(super) fn is_v1beta1(object: &Value) -> bool {
    json::text(object, "apiVersion").and_then(Api::of) == Some(Api::V1beta1)
}
