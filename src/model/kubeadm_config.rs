//! A kubeadm config. It stays JSON, because each API version compares differently.

use serde_json::Value;

use super::group_spec::Owner;
use super::meta::Meta;
use super::provider_object::ProviderObject;
use crate::schema::keys;
use crate::schema::kinds::Api;
use crate::schema::kubeadm::{self, convert};
use crate::schema::release::Release;
use crate::store::{Gap, Object};
use crate::tree::json;

pub struct KubeadmConfig<'a> {
    object: &'a Object,
    meta: &'a Meta,
    written: Value,
}

impl<'a> KubeadmConfig<'a> {
    pub fn of_control_plane(kcp: &'a Owner) -> Self {
        Self { object: &kcp.object, meta: &kcp.meta, written: kcp.spec.kubeadm_config_spec.clone() }
    }

    /// Reads the config of a KubeadmConfig or a KubeadmConfigTemplate.
    pub fn of_provider_object(source: &'a ProviderObject) -> Result<Self, Gap> {
        let ProviderObject { object, meta } = source;
        if object.api().is_none() {
            let fault = format!("{} is neither v1beta1 nor v1beta2", object.api_version);
            return Err(object.malformed(fault));
        }
        let path = object.kind.kubeadm_config_at().unwrap_or_default();
        let written = json::get_mut(&mut source.spec()?, path).map(Value::take).unwrap_or_default();
        Ok(Self { object, meta, written })
    }

    /// The config as the controller of `release` reads it from the server.
    pub fn as_read_by(&self, release: Release) -> Value {
        let mut config = self.written.clone();
        match (self.object.api(), release.api()) {
            (Some(Api::V1beta1), Api::V1beta2) => match self.conversion_data() {
                Some(attached) => config = convert::recover(&config, &attached),
                None => convert::lift(&mut config, None),
            },
            (Some(Api::V1beta2), Api::V1beta1) => convert::lower(&mut config),
            _ => {}
        }
        config
    }

    /// The config in the form in which the controller of `release` compares it.
    pub fn canonical(&self, release: Release) -> Result<Value, Gap> {
        kubeadm::canonical(&self.as_read_by(release), release)
            .map_err(|wrong| self.object.malformed(wrong))
    }

    /// The v1beta2 config that a server attaches to its v1beta1 view.
    fn conversion_data(&self) -> Option<Value> {
        let stored: Value =
            serde_json::from_str(self.meta.annotation(keys::CONVERSION_DATA)?).ok()?;
        json::get(&stored["spec"], self.object.kind.kubeadm_config_at()?).cloned()
    }
}
