//! The spec of an object that manages Machines, in the layout of v1beta2.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::machine::MachineSpec;
use super::meta::Meta;
use super::provider_object::provider_config;
use super::resource::{Resource, Spec};
use crate::schema::kinds::{self, Api, GroupKind};
use crate::schema::providers::{ConfigReading, Provider};
use crate::schema::references::Reference;
use crate::schema::selector::LabelSelector;
use crate::schema::services::Service;
use crate::schema::units::IntOrPercent;
use crate::store::Gap;
use crate::tree::json;

/// A control plane, a MachineDeployment, a MachinePool or a lone MachineSet.
pub type Owner = Resource<GroupSpec>;
pub type MachineSet = Resource<GroupSpec>;

/// One spec for every kind of owner, and for a MachineSet. Each kind fills in the fields that it
/// has.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GroupSpec {
    pub replicas: Option<u32>,
    version: Option<String>,
    #[serde(alias = "machineTemplate")]
    pub template: MachineTemplate,
    pub rollout: RolloutSpec,
    pub remediation: RemediationSpec,
    pub deletion: DeletionSpec,
    pub paused: bool,
    /// Whether this is another provider's control plane that has no template to make Machines from.
    pub hosted: bool,
    pub selector: LabelSelector,
    /// This stays in the object's own API version. [`super::KubeadmConfig`] converts it.
    pub(super) kubeadm_config_spec: Value,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct MachineTemplate {
    pub metadata: Meta,
    pub spec: MachineSpec,
}

/// What a v1beta1 reference holds besides its group, kind and name.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReferenceDetails {
    pub namespace: Option<String>,
    pub uid: Option<String>,
    pub resource_version: Option<String>,
    pub field_path: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RolloutSpec {
    pub after: Option<Timestamp>,
    pub before: RolloutBefore,
    pub strategy: RolloutStrategy,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RolloutBefore {
    pub certificates_expiry_days: Option<u32>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RolloutStrategy {
    #[serde(rename = "type")]
    pub name: StrategyName,
    pub rolling_update: RollingUpdate,
}

#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
pub enum StrategyName {
    #[default]
    RollingUpdate,
    OnDelete,
    /// Only EKS Anywhere's fork of Cluster API has this strategy.
    InPlace,
    /// A strategy of another fork or of a later release.
    #[serde(other)]
    Other,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RollingUpdate {
    pub max_surge: Option<IntOrPercent>,
    pub max_unavailable: Option<IntOrPercent>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RemediationSpec {
    pub max_retry: Option<u32>,
    pub retry_period_seconds: Option<u32>,
    pub min_healthy_period_seconds: Option<u32>,
    pub max_in_flight: Option<IntOrPercent>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct DeletionSpec {
    pub order: DeletionOrder,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub enum DeletionOrder {
    #[default]
    Random,
    Newest,
    Oldest,
    #[serde(other)]
    Other,
}

/// The fields in which control plane providers name the infrastructure template of their Machines.
const INFRASTRUCTURE_TEMPLATE_PATHS: [&str; 5] = [
    "infrastructureRef",
    "machineTemplate.infrastructureRef",
    "machineTemplate.spec.infrastructureRef",
    "machineTemplate.infrastructureTemplate",
    "infrastructureTemplate",
];

impl Spec for GroupSpec {
    /// Reduces another provider's control plane to the fields whose meaning is known.
    fn prepare(kind: &GroupKind, written: &mut Value) {
        if kind.is_upstream() || !written.is_object() {
            return;
        }
        // The contract names only the version and the replicas. GKE has an older name for the
        // version.
        let version = json::get(written, Service::of(kind).version_field)
            .or(json::get(written, "controlPlaneVersion"));
        let hosted = !names_infrastructure_template(written);
        let mut fields =
            json!({"version": version, "replicas": written["replicas"], "hosted": hosted});
        if let Some(provider) = Provider::of_control_plane(kind) {
            provider.add_counterparts(written, &mut fields);
        }
        *written = fields;
    }

    fn missing_field(&self, kind: &GroupKind) -> Option<&'static str> {
        let lacks_infrastructure = self.template.spec.missing_field(kind).is_some();
        if *kind == kinds::KCP {
            if lacks_infrastructure {
                return Some("machineTemplate with an infrastructureRef");
            }
            if self.version().is_none() {
                return Some("version");
            }
        } else if kind.is_core() && lacks_infrastructure {
            return Some("template with an infrastructureRef");
        }
        None
    }
}

fn names_infrastructure_template(spec: &Value) -> bool {
    INFRASTRUCTURE_TEMPLATE_PATHS.iter().any(|path| {
        let name = json::text(spec, &format!("{path}.name")).unwrap_or_default();
        !name.is_empty()
    })
}

impl GroupSpec {
    pub fn version(&self) -> Option<&str> {
        self.version
            .as_deref()
            .or(self.template.spec.version.as_deref())
            .filter(|version| !version.is_empty())
    }

    pub fn rolls_on_delete(&self) -> bool {
        self.rollout.strategy.name == StrategyName::OnDelete
    }

    /// Whether the rules know both the rollout strategy and the deletion order.
    pub fn has_known_strategy(&self) -> bool {
        self.rollout.strategy.name != StrategyName::Other
            && !matches!(self.deletion.order, DeletionOrder::Other)
    }

    pub fn has_external_etcd(&self) -> bool {
        json::get(&self.kubeadm_config_spec, "clusterConfiguration.etcd.external")
            .is_some_and(|external| !json::is_zero(external))
    }

    /// The bootstrap template, then the infrastructure template, as far as the spec names them.
    pub fn templates(&self) -> impl Iterator<Item = &Reference> {
        self.template.spec.bootstrap.config_ref.iter().chain(&self.template.spec.infrastructure_ref)
    }
}

impl Owner {
    /// Makes a copy that can outlive the Cluster which holds this owner.
    pub fn parse_again(&self) -> Self {
        Self::parse(&self.object)
    }

    /// The bootstrap config that a control plane of `provider` gives its Machines.
    pub fn config(&self, provider: Provider) -> Result<Value, Gap> {
        provider_config(provider, &self.object, ConfigReading::Stored)
    }

    /// The whole spec as JSON, with the fields that only its provider knows.
    pub fn written_spec(&self) -> Value {
        self.object.spec()
    }

    pub fn written_status(&self) -> Value {
        serde_json::from_slice(&self.object.sections.status).unwrap_or_default()
    }

    /// The infrastructure template of a control plane, wherever its provider names it.
    pub fn named_template(&self) -> Option<Reference> {
        let spec = self.written_spec();
        for path in INFRASTRUCTURE_TEMPLATE_PATHS {
            if let Some(field) = json::get(&spec, path)
                && let Ok(template) = Reference::deserialize(field)
                && !template.name.is_empty()
            {
                return Some(template);
            }
        }
        None
    }

    /// Whether `minReadySeconds` is passed on to the Machines. A v1beta1 Machine has no such field.
    pub fn propagates_min_ready_seconds(&self) -> bool {
        self.object.api() != Some(Api::V1beta1)
    }

    /// The details of the template's bootstrap reference, and then of its infrastructure reference.
    pub fn reference_details(&self) -> [ReferenceDetails; 2] {
        let spec = self.written_spec();
        let machine = &spec["template"]["spec"];
        [
            ReferenceDetails::deserialize(&machine["bootstrap"]["configRef"]).unwrap_or_default(),
            ReferenceDetails::deserialize(&machine["infrastructureRef"]).unwrap_or_default(),
        ]
    }
}
