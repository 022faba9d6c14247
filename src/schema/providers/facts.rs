//! The facts that each control plane provider states about itself, in a file of its own.

use std::ops::RangeInclusive;

use serde_json::Value;

use super::release::{ProviderBehavior, ProviderRelease, ProviderReleases};
use super::shape::Shape;
use crate::schema::kinds::{Api, GroupKind};
use crate::schema::selector::Labels;
use crate::schema::services::service::Service;
use crate::tree::json;

pub struct ProviderFacts {
    /// The provider's name in messages.
    pub(super) title: &'static str,
    pub control_plane: GroupKind,
    /// The kinds of the provider's bootstrap configs. The first is that of control plane Machines.
    pub config_kinds: &'static [&'static str],

    /// A word that is part of every name that the provider is installed under.
    pub name: &'static str,
    /// The values that the provider label on its Deployment may have, the usual one first.
    pub labels: &'static [&'static str],
    /// A part of the name of its controller's image.
    pub image: &'static str,
    /// The namespace that it is installed in by default.
    pub namespace: &'static str,
    /// The releases whose source was read.
    pub known_releases: ProviderReleases,
    /// The first release that has each behavior.
    pub(super) history: &'static [(ProviderBehavior, ProviderRelease)],
    /// The releases whose defaulting webhook leaves out the empty lists and maps of what it is
    /// given. controller-runtime did so up to its v0.19, and later does so only if it is asked to.
    pub(super) dropping_empty_values: &'static [RangeInclusive<ProviderRelease>],
    /// How its status shows that it is finished. This counts for a release whose rules are not
    /// known.
    pub(super) service: Service,

    /// Fields of the control plane's spec, each with its counterpart in a KubeadmControlPlane. Of
    /// several for one counterpart, the newest comes first, and the first that is set counts.
    pub(super) counterparts: &'static [(&'static str, &'static str)],
    /// The path of the bootstrap config in the control plane's spec.
    pub config_at: &'static str,
    pub config: Shape,
    /// Brings a config into the newest layout. The second argument is the object that holds it.
    pub(super) lift: fn(&mut Value, &Value),
    /// Fills in the defaults that a stored config has.
    pub fill_config: fn(&mut Value),
    /// Fills in the defaults of a control plane's spec. The second argument is the previous spec.
    pub(super) fill_control_plane: fn(&mut Value, &Value),
    /// Fills in the defaults of a template's config. The second argument is the previous config.
    pub(super) fill_template: fn(&mut Value, &Value),
    /// Takes out of a config what other controllers have added to it, as its annotations show.
    pub remove_additions: fn(&mut Value, &Labels),
    /// The path and the shape of a second part of the config, if the control plane's spec has one.
    pub(super) second_config: Option<(&'static str, &'static Shape)>,
    /// The annotation of a Machine that holds a copy of a config.
    pub config_copy: Option<&'static str>,
    /// Commands that hold no secret, and that stay unmasked because the comparison looks for them.
    pub public_commands: &'static [&'static str],

    /// The fields of the control plane that its webhook lets nobody change.
    pub immutable_fields: &'static [&'static str],
    /// Whether its webhook refuses a version that skips a minor.
    pub refuses_skipped_minor: bool,
    /// The build that it adds to a version which names none.
    pub default_build: Option<&'static str>,
    /// The surge that follows from the control plane's spec, where that has no field for it.
    pub(super) surge: fn(&Value) -> Option<u32>,
    /// Says whether a control plane's spec has a new version installed in place. This is `None` for
    /// a provider that never does so.
    pub updates_in_place: Option<fn(&Value) -> bool>,
    /// Says whether a Machine with this config gets a Node. This is `None` where every Machine
    /// does.
    pub runs_kubelet: Option<fn(&Value) -> bool>,
    /// Whether some releases report a Machine whose version lacks the build as outdated, and keep
    /// it all the same.
    pub keeps_machines_without_build: bool,

    /// The annotations of the provider's own deletion hooks, each with a phrase that says how long
    /// it stays.
    pub hooks: &'static [(&'static str, &'static str)],
    /// The hook that stays until the Machine's Node has an annotation, and so for ever on a Machine
    /// without a Node.
    pub hook_that_needs_node: Option<&'static str>,
    pub runs_etcd_in_pod: bool,
}

// These two fields of a KubeadmControlPlane have a counterpart in most providers.
pub(super) const TEMPLATE: &str = "machineTemplate.spec.infrastructureRef";
pub(super) const SURGE: &str = "rollout.strategy.rollingUpdate.maxSurge";

pub const ETCD_REMOVAL: &str = "until the etcd member can be removed safely";

pub(super) fn is_v1beta1(object: &Value) -> bool {
    json::text(object, "apiVersion").and_then(Api::of) == Some(Api::V1beta1)
}
