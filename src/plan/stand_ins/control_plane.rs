//! The stand-ins of a control plane, with what its controller compares on a Machine.

use serde_json::{Value, json};

use super::machine::Maker;
use crate::plan::made;
use crate::rules;
use crate::schema::kinds::{self, Api, GroupKind};
use crate::schema::providers::{Provider, Reading, k0s, rke2};
use crate::schema::release::{Behavior, Release};
use crate::schema::{keys, kubeadm};
use crate::store::Object;
use crate::tree::json;

pub fn machines(maker: &Maker, count: usize, release: Release) -> Vec<Object> {
    let mut objects = Vec::from_iter(maker.infrastructure());
    let kind = &maker.owner.object.kind;
    // With kubeadm the first Machine differs from those that joined it. A control plane of one may
    // have either.
    for at in 0..if *kind == kinds::KCP { count.max(2) } else { count } {
        let mut machine = maker.machine(&maker.name(at));
        machine["metadata"]["labels"][keys::CONTROL_PLANE] = "".into();
        if *kind == kinds::KCP {
            objects.extend(with_kubeadm(maker, &mut machine, at == 0, release));
        } else if let Some(provider) = Provider::of_control_plane(kind) {
            objects.extend(with_config_of(provider, maker, &mut machine));
        }
        objects.extend(made(&kinds::MACHINE, Api::V1beta2, machine));
    }
    objects
}

/// Completes the Machine, and gives its KubeadmConfig. Upstream: `ComputeDesiredMachine` and
/// `ComputeDesiredKubeadmConfig` in `controlplane/kubeadm/pkg/desiredstate`.
fn with_kubeadm(
    maker: &Maker,
    machine: &mut Value,
    is_first: bool,
    release: Release,
) -> Option<Object> {
    let (kcp, api) = (maker.owner, maker.owner.object.api()?);
    let wanted = json::take(&mut kcp.object.value().ok()?, "spec.kubeadmConfigSpec")
        .unwrap_or_else(json::object);
    machine["metadata"]["annotations"][keys::CLUSTER_CONFIGURATION] =
        annotation(&wanted, api).into();

    let mut config = wanted;
    json::take(&mut config, if is_first { kubeadm::JOIN } else { kubeadm::INIT });
    if !is_first {
        json::set_default(&mut config, kubeadm::JOINS_CONTROL_PLANE, json::object());
    }
    if release.has(Behavior::ComparesWholeConfig) {
        rules::default_feature_gates(&mut config, kcp.spec.version().unwrap_or_default(), release);
    }
    attach(maker, machine, &kinds::KUBEADM_CONFIG, api, config)
}

/// Completes the Machine with the annotation that its provider compares, and gives its bootstrap
/// config.
fn with_config_of(provider: Provider, maker: &Maker, machine: &mut Value) -> Option<Object> {
    let (facts, spec) = (provider.facts(), maker.owner.written_spec());
    let mut config =
        facts.config.read(&maker.owner.config(provider).ok()?, Reading::Rewritten).ok()?;
    config
        .as_object_mut()?
        .retain(|name, _| facts.config.field(name).is_some() || provider != Provider::Rke2);
    let annotations = &mut machine["metadata"]["annotations"];
    match provider {
        Provider::Rke2 => {
            let server =
                rke2::SERVER_CONFIG.read(&spec[rke2::SERVER_CONFIG_AT], Reading::Rewritten).ok()?;
            annotations[rke2::SERVER_CONFIG_COPY] = server.to_string().into();
        }
        Provider::K0s => {
            // Without it the copy would be read as one in v1beta1.
            json::set_default(&mut config, "provisioner", json::object());
            annotations[k0s::CONFIG_COPY] = config.to_string().into();
        }
        Provider::Talos | Provider::K3s => {}
    }
    attach(
        maker,
        machine,
        &GroupKind::new(kinds::BOOTSTRAP_GROUP, facts.config_kinds[0]),
        Api::V1beta2,
        config,
    )
}

fn attach(
    maker: &Maker,
    machine: &mut Value,
    kind: &GroupKind,
    api: Api,
    config: Value,
) -> Option<Object> {
    let name = machine["metadata"]["name"].clone();
    machine["spec"]["bootstrap"]["configRef"] =
        json!({"apiGroup": kind.group, "kind": kind.kind, "name": name});
    made(
        kind,
        api,
        json!({"metadata": {"name": name, "namespace": maker.cluster.namespace}, "spec": config}),
    )
}

/// Releases up to 1.11 compare this.
fn annotation(config: &Value, api: Api) -> String {
    let mut section = config[kubeadm::CLUSTER].clone();
    if api == Api::V1beta2 {
        json::set(&mut section, "marshalVersion", api.name());
    }
    section.to_string()
}
