//! Converts the `spec` of Cluster API's own kinds between v1beta1 and v1beta2.

use jiff::SignedDuration;
use serde_json::Value;

use super::kinds::{self, Api, GroupKind};
use super::{keys, kubeadm, units};
use crate::tree::json;
use crate::tree::path::Path;

/// A field's place in v1beta1, and in v1beta2. One that ends in `Seconds` in v1beta2 is a duration
/// in v1beta1.
type Move = (&'static str, &'static str);

const NODE_TIMEOUTS: &[Move] = &[
    ("nodeDrainTimeout", "deletion.nodeDrainTimeoutSeconds"),
    ("nodeVolumeDetachTimeout", "deletion.nodeVolumeDetachTimeoutSeconds"),
    ("nodeDeletionTimeout", "deletion.nodeDeletionTimeoutSeconds"),
];
const CONTROL_PLANE: &[Move] = &[
    ("machineTemplate.infrastructureRef", "machineTemplate.spec.infrastructureRef"),
    ("machineTemplate.readinessGates", "machineTemplate.spec.readinessGates"),
    ("machineTemplate.taints", "machineTemplate.spec.taints"),
    ("machineTemplate.nodeDrainTimeout", "machineTemplate.spec.deletion.nodeDrainTimeoutSeconds"),
    (
        "machineTemplate.nodeVolumeDetachTimeout",
        "machineTemplate.spec.deletion.nodeVolumeDetachTimeoutSeconds",
    ),
    (
        "machineTemplate.nodeDeletionTimeout",
        "machineTemplate.spec.deletion.nodeDeletionTimeoutSeconds",
    ),
    ("rolloutAfter", "rollout.after"),
    ("rolloutBefore", "rollout.before"),
    ("rolloutStrategy", "rollout.strategy"),
    ("remediationStrategy.maxRetry", "remediation.maxRetry"),
    ("remediationStrategy.retryPeriod", "remediation.retryPeriodSeconds"),
    ("remediationStrategy.minHealthyPeriod", "remediation.minHealthyPeriodSeconds"),
    ("machineNamingStrategy", "machineNaming"),
];
const STRATEGY: &[Move] = &[
    ("strategy.type", "rollout.strategy.type"),
    ("strategy.rollingUpdate.maxSurge", "rollout.strategy.rollingUpdate.maxSurge"),
    ("strategy.rollingUpdate.maxUnavailable", "rollout.strategy.rollingUpdate.maxUnavailable"),
    ("strategy.rollingUpdate.deletePolicy", "deletion.order"),
];
const WORKERS: &[Move] = &[
    ("rolloutAfter", "rollout.after"),
    ("strategy.remediation.maxInFlight", "remediation.maxInFlight"),
    ("minReadySeconds", "template.spec.minReadySeconds"),
    ("machineNamingStrategy", "machineNaming"),
];
const MACHINE_SET: &[Move] = &[("deletePolicy", "deletion.order")];
const HEALTH_CHECK: &[Move] = &[
    ("nodeStartupTimeout", "checks.nodeStartupTimeoutSeconds"),
    ("unhealthyConditions", "checks.unhealthyNodeConditions"),
    ("unhealthyMachineConditions", "checks.unhealthyMachineConditions"),
    ("maxUnhealthy", "remediation.triggerIf.unhealthyLessThanOrEqualTo"),
    ("unhealthyRange", "remediation.triggerIf.unhealthyInRange"),
    ("remediationTemplate", "remediation.templateRef"),
];
const CONDITION_RULE: &[Move] = &[("timeout", "timeoutSeconds")];
const TOPOLOGY: &[Move] = &[("class", "classRef.name"), ("classNamespace", "classRef.namespace")];
const TOPOLOGY_HEALTH: &[Move] = &[
    ("machineHealthCheck", "healthCheck"),
    ("healthCheck.enable", "healthCheck.enabled"),
    ("strategy.remediation.maxInFlight", "healthCheck.remediation.maxInFlight"),
];
const CLASS: &[Move] = &[
    ("infrastructure.ref", "infrastructure.templateRef"),
    ("infrastructureNamingStrategy", "infrastructure.naming"),
    ("controlPlane.ref", "controlPlane.templateRef"),
    ("controlPlane.machineInfrastructure.ref", "controlPlane.machineInfrastructure.templateRef"),
];
const CLASS_GROUP: &[Move] = &[("namingStrategy", "naming")];
const WORKER_CLASS: &[Move] = &[
    ("template.metadata", "metadata"),
    ("template.bootstrap.ref", "bootstrap.templateRef"),
    ("template.infrastructure.ref", "infrastructure.templateRef"),
];
const CLASS_VARIABLE: &[Move] = &[("metadata", "deprecatedV1Beta1Metadata")];
const EXTERNAL_PATCH: &[Move] = &[
    ("generateExtension", "generatePatchesExtension"),
    ("validateExtension", "validateTopologyExtension"),
];
/// Where a ClusterClass has its groups. A Cluster has them in the same places below `topology`.
const GROUPS: [&str; 3] = ["controlPlane", "workers.machineDeployments", "workers.machinePools"];
/// The places in a ClusterClass that hold a reference to a template, in v1beta2.
const TEMPLATE_HOLDERS: [&str; 7] = [
    "infrastructure",
    "controlPlane",
    "controlPlane.machineInfrastructure",
    "workers.machineDeployments.bootstrap",
    "workers.machineDeployments.infrastructure",
    "workers.machinePools.bootstrap",
    "workers.machinePools.infrastructure",
];
/// Fields of a MachineDeployment that v1beta2 has no place for.
const DROPPED: [&str; 2] = ["progressDeadlineSeconds", "revisionHistoryLimit"];

/// Sets of moves, each with the place that it starts from, in the order that converts upwards.
type Moves = Vec<(String, &'static [Move])>;

fn at(place: &str, moves: &'static [Move]) -> (String, &'static [Move]) {
    (place.to_owned(), moves)
}

fn moves(kind: &GroupKind) -> Moves {
    match &*kind.kind {
        "KubeadmControlPlane" => vec![at("", CONTROL_PLANE)],
        "KubeadmControlPlaneTemplate" => vec![at("template.spec", CONTROL_PLANE)],
        "Machine" => vec![at("", NODE_TIMEOUTS)],
        "MachineDeployment" | "MachinePool" => {
            vec![at("", STRATEGY), at("", WORKERS), at("template.spec", NODE_TIMEOUTS)]
        }
        "MachineSet" => {
            vec![at("", MACHINE_SET), at("", WORKERS), at("template.spec", NODE_TIMEOUTS)]
        }
        "MachineHealthCheck" => health_check_moves(""),
        "Cluster" => {
            let mut moves = vec![at("topology", TOPOLOGY)];
            for group in GROUPS {
                moves.extend(group_moves(&format!("topology.{group}")));
            }
            moves
        }
        "ClusterClass" => {
            let mut moves = vec![
                at("", CLASS),
                at("workers.machineDeployments", WORKER_CLASS),
                at("workers.machinePools", WORKER_CLASS),
                at("variables", CLASS_VARIABLE),
                at("patches.external", EXTERNAL_PATCH),
            ];
            for group in GROUPS {
                moves.push(at(group, CLASS_GROUP));
                moves.extend(group_moves(group));
            }
            moves
        }
        _ => Vec::new(),
    }
}

/// For a control plane or workers, in a topology or in a class.
fn group_moves(place: &str) -> Moves {
    let mut moves = vec![at(place, NODE_TIMEOUTS), at(place, STRATEGY), at(place, TOPOLOGY_HEALTH)];
    moves.extend(health_check_moves(&format!("{place}.healthCheck")));
    moves
}

fn health_check_moves(place: &str) -> Moves {
    vec![
        at(place, HEALTH_CHECK),
        at(&format!("{place}.checks.unhealthyNodeConditions"), CONDITION_RULE),
        at(&format!("{place}.checks.unhealthyMachineConditions"), CONDITION_RULE),
    ]
}

/// Rewrites a v1beta1 `spec` as v1beta2, apart from its kubeadm config.
pub fn lift(kind: &GroupKind, spec: &mut Value) {
    for (place, moves) in moves(kind) {
        each(spec, &place, &mut |holder| {
            for (old, new) in moves {
                relocate(holder, old, new);
            }
        });
    }
    for field in DROPPED {
        json::take(spec, field);
    }
    rewrite_references(spec, &|reference| {
        if let Some(api_version) = json::take(reference, "apiVersion") {
            let group = kinds::group_of(api_version.as_str().unwrap_or_default());
            json::set(reference, "apiGroup", group);
        }
        json::remove_fields(reference, &|name, _| !matches!(name, "apiGroup" | "kind" | "name"));
    });
    if *kind == kinds::CLUSTER_CLASS {
        for place in TEMPLATE_HOLDERS {
            each(spec, &format!("{place}.templateRef"), &mut |reference| {
                let is_kept = |name: &str| matches!(name, "apiVersion" | "kind" | "name");
                json::remove_fields(reference, &|name, _| !is_kept(name));
            });
        }
    }
}

fn lower(kind: &GroupKind, spec: &mut Value) {
    for (place, moves) in moves(kind).into_iter().rev() {
        each(spec, &place, &mut |holder| {
            for (old, new) in moves.iter().rev() {
                relocate(holder, new, old);
            }
        });
    }
    rewrite_references(spec, &|reference| {
        if let Some(Value::String(group)) = json::take(reference, "apiGroup") {
            json::set(reference, "apiVersion", format!("{group}/{}", Api::V1beta1.name()));
        }
    });
}

/// The fields on the way to `path` as v1beta2 names them, without its list elements. `api` is the
/// layout that it is in.
pub fn field_in_v1beta2(kind: &GroupKind, api: Option<Api>, path: &Path) -> Path {
    let mut field = path.fields().collect::<Vec<_>>().join(".");
    if api == Some(Api::V1beta1) && kind.is_upstream() {
        for (place, moves) in moves(kind) {
            moves.iter().for_each(|(old, new)| rename(&mut field, &place, old, new));
        }
    }
    Path::dotted(&field)
}

/// What the layout `api` calls the dotted v1beta2 `field`.
pub fn field_in(kind: &GroupKind, api: Option<Api>, field: &str) -> String {
    let mut field = field.to_owned();
    if api == Some(Api::V1beta1) && kind.is_upstream() {
        for (place, moves) in moves(kind).into_iter().rev() {
            moves.iter().rev().for_each(|(old, new)| rename(&mut field, &place, new, old));
        }
    }
    field
}

fn rename(field: &mut String, place: &str, from: &str, to: &str) {
    let [from, to] =
        [from, to].map(|name| Path::dotted(&format!("spec.{place}.{name}")).to_string());
    if let Some(rest) =
        field.strip_prefix(&from).filter(|rest| rest.is_empty() || rest.starts_with('.'))
    {
        *field = format!("{to}{rest}");
    }
}

/// Whether both layouts of the kind are known here.
pub fn is_convertible(kind: &GroupKind) -> bool {
    kind.is_upstream()
}

/// Converts a whole object. `stored` is its v1beta2 form so far, from which a server keeps what
/// v1beta1 cannot say.
pub fn object(kind: &GroupKind, object: &mut Value, to: Api, stored: Option<&Value>) {
    let from = json::text(object, "apiVersion").and_then(Api::of);
    if !is_convertible(kind) || from.is_none_or(|from| from == to) {
        return;
    }
    json::set(object, "apiVersion", format!("{}/{}", kind.group, to.name()));
    let Some(spec) = json::get_mut(object, "spec") else { return };
    match to {
        Api::V1beta1 => lower(kind, spec),
        Api::V1beta2 => lift(kind, spec),
    }
    let Some(place) = kind.kubeadm_config_at() else { return };
    let Some(config) = json::get_mut(spec, place) else { return };
    match to {
        Api::V1beta1 => kubeadm::convert::lower(config),
        Api::V1beta2 => kubeadm::convert::lift(
            config,
            stored.and_then(|stored| json::get(&stored["spec"], place)),
        ),
    }
}

/// The v1beta2 object that a server attached to its v1beta1 view.
pub fn stored_form(view: &Value) -> Option<Value> {
    serde_json::from_str(view["metadata"]["annotations"][keys::CONVERSION_DATA].as_str()?).ok()
}

/// Visits the objects at `place`, going through every element of a list on the way.
fn each(value: &mut Value, place: &str, visit: &mut impl FnMut(&mut Value)) {
    let place = place.trim_start_matches('.');
    let (first, rest) = place.split_once('.').unwrap_or((place, ""));
    match value {
        Value::Array(list) => list.iter_mut().for_each(|element| each(element, place, visit)),
        Value::Object(_) if place.is_empty() => visit(value),
        Value::Object(map) => {
            map.get_mut(first).into_iter().for_each(|child| each(child, rest, visit))
        }
        _ => {}
    }
}

/// Moves a field, turning a duration into seconds or back where only one of its two names says
/// `Seconds`.
pub(super) fn relocate(holder: &mut Value, from: &str, to: &str) {
    let Some(value) = json::take(holder, from) else { return };
    let mut parent = from;
    while let Some((above, _)) = parent.rsplit_once('.')
        && json::get(holder, above).is_some_and(json::is_zero)
    {
        json::take(holder, above);
        parent = above;
    }
    let converted = match (from.ends_with("Seconds"), to.ends_with("Seconds")) {
        (false, true) => {
            value.as_str().and_then(units::parse_duration).map(|time| time.as_secs().into())
        }
        (true, false) => value
            .as_i64()
            .map(|seconds| units::format_duration(SignedDuration::from_secs(seconds)).into()),
        _ => None,
    };
    json::set(holder, to, converted.unwrap_or(value));
}

/// Visits the references of a spec that lost their version in v1beta2.
pub(super) fn rewrite_references(spec: &mut Value, rewrite: &impl Fn(&mut Value)) {
    for holder in ["", "template.spec", "machineTemplate", "machineTemplate.spec"] {
        for name in ["infrastructureRef", "bootstrap.configRef", "controlPlaneRef"] {
            let found = json::get_mut(spec, holder).and_then(|holder| json::get_mut(holder, name));
            found.into_iter().filter(|reference| reference.is_object()).for_each(rewrite);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// A v1beta1 spec, and the same in v1beta2.
    fn pairs() -> [(GroupKind, Value, Value); 4] {
        let old_reference =
            json!({"apiVersion": "acme.example/v1beta1", "kind": "AcmeTemplate", "name": "a"});
        let new_reference =
            json!({"apiGroup": "acme.example", "kind": "AcmeTemplate", "name": "a"});
        [
            (
                kinds::KCP,
                json!({
                    "machineTemplate": {"infrastructureRef": old_reference, "nodeDrainTimeout": "1m30s"},
                    "rolloutBefore": {"certificatesExpiryDays": 21},
                    "kubeadmConfigSpec": {"clusterConfiguration": {"scheduler": {"extraArgs": {"v": "2"}}}},
                }),
                json!({
                    "machineTemplate": {"spec": {"infrastructureRef": new_reference, "deletion": {"nodeDrainTimeoutSeconds": 90}}},
                    "rollout": {"before": {"certificatesExpiryDays": 21}},
                    "kubeadmConfigSpec": {"clusterConfiguration": {"scheduler": {"extraArgs": [{"name": "v", "value": "2"}]}}},
                }),
            ),
            (
                kinds::MACHINE_DEPLOYMENT,
                json!({"minReadySeconds": 5, "strategy": {"rollingUpdate": {"maxSurge": 2, "deletePolicy": "Oldest"}}}),
                json!({
                    "template": {"spec": {"minReadySeconds": 5}},
                    "rollout": {"strategy": {"rollingUpdate": {"maxSurge": 2}}},
                    "deletion": {"order": "Oldest"},
                }),
            ),
            (
                kinds::MACHINE_HEALTH_CHECK,
                json!({"maxUnhealthy": "40%", "unhealthyConditions": [{"type": "Ready", "timeout": "5m"}]}),
                json!({
                    "remediation": {"triggerIf": {"unhealthyLessThanOrEqualTo": "40%"}},
                    "checks": {"unhealthyNodeConditions": [{"type": "Ready", "timeoutSeconds": 300}]},
                }),
            ),
            (
                kinds::CLUSTER,
                json!({"topology": {"class": "a", "controlPlane": {"machineHealthCheck": {"enable": true}}}}),
                json!({"topology": {"classRef": {"name": "a"}, "controlPlane": {"healthCheck": {"enabled": true}}}}),
            ),
        ]
    }

    #[test]
    fn a_spec_is_converted_up_and_comes_back_the_same() {
        for (kind, old, new) in pairs() {
            let mut converted =
                json!({"apiVersion": format!("{}/v1beta1", kind.group), "spec": old});
            object(&kind, &mut converted, Api::V1beta2, None);
            assert_eq!(converted["spec"], new, "{kind}");
            object(&kind, &mut converted, Api::V1beta1, None);
            assert_eq!(converted["spec"], old, "{kind}");
        }
    }

    #[test]
    fn a_class_is_converted_up_and_comes_back_the_same() {
        let template =
            json!({"apiVersion": "acme.example/v1", "kind": "AcmeTemplate", "name": "a"});
        let old = json!({
            "infrastructure": {"ref": template},
            "infrastructureNamingStrategy": {"template": "a"},
            "controlPlane": {
                "ref": template,
                "machineInfrastructure": {"ref": template},
                "machineHealthCheck": {"nodeStartupTimeout": "5m"},
            },
            "workers": {"machineDeployments": [{
                "class": "a",
                "template": {"metadata": {"labels": {"a": "b"}}, "bootstrap": {"ref": template}},
                "namingStrategy": {"template": "b"},
                "strategy": {"type": "OnDelete"},
            }]},
            "patches": [{"external": {"generateExtension": "a.b"}}],
        });
        let new = json!({
            "infrastructure": {"templateRef": template, "naming": {"template": "a"}},
            "controlPlane": {
                "templateRef": template,
                "machineInfrastructure": {"templateRef": template},
                "healthCheck": {"checks": {"nodeStartupTimeoutSeconds": 300}},
            },
            "workers": {"machineDeployments": [{
                "class": "a",
                "metadata": {"labels": {"a": "b"}},
                "bootstrap": {"templateRef": template},
                "naming": {"template": "b"},
                "rollout": {"strategy": {"type": "OnDelete"}},
            }]},
            "patches": [{"external": {"generatePatchesExtension": "a.b"}}],
        });
        let mut class = json!({"apiVersion": "cluster.x-k8s.io/v1beta1", "spec": old});
        json::set(&mut class, "spec.controlPlane.ref.namespace", "default");
        object(&kinds::CLUSTER_CLASS, &mut class, Api::V1beta2, None);
        assert_eq!(class["spec"], new);
        object(&kinds::CLUSTER_CLASS, &mut class, Api::V1beta1, None);
        assert_eq!(class["spec"], old);
    }

    #[test]
    fn a_field_is_named_in_either_layout() {
        for (kind, old, new) in [
            (kinds::KCP, "spec.rolloutAfter", "spec.rollout.after"),
            (
                kinds::KCP,
                "spec.machineTemplate.infrastructureRef.name",
                "spec.machineTemplate.spec.infrastructureRef.name",
            ),
            (
                kinds::MACHINE_DEPLOYMENT,
                "spec.minReadySeconds",
                "spec.template.spec.minReadySeconds",
            ),
            (kinds::CLUSTER, "spec.topology.classNamespace", "spec.topology.classRef.namespace"),
            (
                kinds::CLUSTER,
                "spec.topology.workers.machinePools.class",
                "spec.topology.workers.machinePools.class",
            ),
        ] {
            assert_eq!(
                field_in_v1beta2(&kind, Some(Api::V1beta1), &Path::dotted(old)),
                Path::dotted(new)
            );
            assert_eq!(
                [Api::V1beta1, Api::V1beta2].map(|api| field_in(&kind, Some(api), new)),
                [old, new]
            );
        }
    }
}
