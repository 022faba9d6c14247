//! The object on the server that a manifest is applied to, and how the server stores it again.

use serde_json::Value;

use super::ownership::FieldOwnership;
use super::part::with_applied_part;
use super::shape::MergeShape;
use crate::analysis::Uncertainty;
use crate::apiserver::manifest::{self, Manifest};
use crate::class::{Class, variables};
use crate::schema::installation::Providers;
use crate::schema::kinds::Api;
use crate::schema::{convert, defaults, hidden, kubeadm, roles};
use crate::store::{Object, Store};
use crate::tree::diff::{Difference, Op};
use crate::tree::json;

pub struct LiveObject<'a> {
    store: &'a Store,
    live: &'a Object,
    /// The object in the API version that the server stores.
    pub stored: Value,
    /// The object in the manifest's API version, where it can be converted.
    pub converted: Value,
    /// None for a kind that only the server can convert.
    pub manifest_api: Option<Api>,
    pub shape: MergeShape<'a>,
    /// Whether the object and the manifest are in one API version, or can be brought into one.
    is_comparable: bool,
    providers: Providers,
}

impl<'a> LiveObject<'a> {
    pub fn new(
        store: &'a Store,
        live: &'a Object,
        mut stored: Value,
        manifest: &Manifest,
        shape: MergeShape<'a>,
        providers: Providers,
    ) -> Self {
        recover_stored_form(live, &mut stored);
        let is_same_version = manifest.object.api_version == live.api_version;
        if is_same_version {
            shape.normalize(&mut stored);
        }
        let manifest_api =
            if convert::is_convertible(&live.kind) { manifest.object.api() } else { None };
        let mut converted = stored.clone();
        if let Some(api) = manifest_api {
            convert::object(&live.kind, &mut converted, api, None);
        }
        let is_comparable = is_same_version || manifest_api.is_some();
        Self { store, live, stored, converted, manifest_api, shape, is_comparable, providers }
    }

    /// The stored object, with the defaults that any write would give it.
    pub fn with_defaults(&self) -> Value {
        let mut object = self.stored.clone();
        self.fill_webhook_defaults(&mut object);
        object
    }

    /// The whole object once its applied part is `merged`: defaulted, and in the API version that
    /// the server stores.
    pub fn after_writing(&self, merged: Value) -> Value {
        let mut object = with_applied_part(&self.converted, merged);
        self.shape.field("spec").fill_defaults(&mut object["spec"]);
        if let Some(api) = json::text(&self.stored, "apiVersion").and_then(Api::of) {
            convert::object(&self.live.kind, &mut object, api, Some(&self.stored));
        }
        self.fill_webhook_defaults(&mut object);
        object
    }

    /// A Cluster's variables get the defaults that its class has now, which may not be those that
    /// it had when the Cluster was stored.
    fn fill_webhook_defaults(&self, object: &mut Value) {
        defaults::fill_by(&self.providers, &self.live.kind, object, Some(&self.stored));
        if let Some(class) = Class::named_by(self.store, &self.live.namespace, object).found() {
            variables::fill_defaults(class, object);
        }
    }

    /// Why a real server might not show this difference. None where it would.
    pub fn uncertainty_of(
        &self,
        difference: &Difference,
        ownership: &FieldOwnership,
    ) -> Option<Uncertainty> {
        let kind = &self.live.kind;
        let is_in_spec = difference.path.is_under("spec");
        if is_in_spec && !self.is_comparable {
            return Some(Uncertainty::OtherApiVersion);
        }
        if manifest::was_placeholder(difference) {
            return Some(Uncertainty::Placeholder);
        }
        let is_dropped = is_in_spec && difference.op == Op::Remove;
        let are_defaults_known = kind.is_upstream() || self.shape.has_schema();
        if is_dropped && ownership.may_hold_defaults && !are_defaults_known {
            return Some(Uncertainty::MaybeCrdDefault);
        }
        if hidden::may_be_no_difference(difference) {
            return Some(Uncertainty::Opaque);
        }
        if is_dropped && roles::is_machine_template(kind) && difference.path.is_inside_element() {
            return Some(Uncertainty::ProviderDefault);
        }
        None
    }
}

/// Turns an exported v1beta1 view back into the v1beta2 object that the server stores. The view
/// hides the order of the kubeadm flags, which applying can change.
fn recover_stored_form(live: &Object, view: &mut Value) {
    if live.api() != Some(Api::V1beta1) {
        return;
    }
    let Some(attached) = convert::stored_form(view) else { return };
    let mut recovered = None;
    if let Some(place) = live.kind.kubeadm_config_at() {
        let place = format!("spec.{place}");
        if let Some(viewed) = json::get(view, &place)
            && let Some(stored) = json::get(&attached, &place)
        {
            recovered = Some((place, kubeadm::convert::recover(viewed, stored)));
        }
    }
    convert::object(&live.kind, view, Api::V1beta2, Some(&attached));
    if let Some((place, config)) = recovered {
        json::set(view, &place, config);
    }
}
