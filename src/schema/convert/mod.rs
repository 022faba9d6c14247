//! Converts the `spec` of Cluster API's own kinds between v1beta1 and v1beta2.

pub(super) mod moves;

use serde_json::Value;

use self::moves::relocate;
use super::keys::names::CONVERSION_DATA;
use super::kinds::{self, Api, GroupKind};
use super::kubeadm;
use crate::tree::json;
use crate::tree::path::Path;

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
const ONLY_IN_V1BETA1: [&str; 2] = ["progressDeadlineSeconds", "revisionHistoryLimit"];

/// Rewrites a v1beta1 `spec` as v1beta2, apart from its kubeadm config.
pub fn lift(kind: &GroupKind, spec: &mut Value) {
    for (place, moved_fields) in moves::of(kind) {
        visit_objects(spec, &place, &mut |holder| {
            for (old, new) in moved_fields {
                relocate(holder, old, new);
            }
        });
    }
    for field in ONLY_IN_V1BETA1 {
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
            visit_objects(spec, &format!("{place}.templateRef"), &mut |reference| {
                let kept = ["apiVersion", "kind", "name"];
                json::remove_fields(reference, &|name, _| !kept.contains(&name));
            });
        }
    }
}

/// Rewrites a v1beta2 `spec` as v1beta1, apart from its kubeadm config.
fn lower(kind: &GroupKind, spec: &mut Value) {
    for (place, moved_fields) in moves::of(kind).into_iter().rev() {
        visit_objects(spec, &place, &mut |holder| {
            for (old, new) in moved_fields.iter().rev() {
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

/// Spells `path`, which is in the layout `api`, as v1beta2 does. List elements are left out.
pub fn field_in_v1beta2(kind: &GroupKind, api: Option<Api>, path: &Path) -> Path {
    let mut field = path.fields().collect::<Vec<_>>().join(".");
    if api == Some(Api::V1beta1) && kind.is_upstream() {
        for (place, moved_fields) in moves::of(kind) {
            for (old, new) in moved_fields {
                rename(&mut field, &place, old, new);
            }
        }
    }
    Path::dotted(&field)
}

/// What the layout `api` calls the dotted v1beta2 `field`.
pub fn field_in(kind: &GroupKind, api: Option<Api>, field: &str) -> String {
    let mut field = field.to_owned();
    if api == Some(Api::V1beta1) && kind.is_upstream() {
        for (place, moved_fields) in moves::of(kind).into_iter().rev() {
            for (old, new) in moved_fields.iter().rev() {
                rename(&mut field, &place, new, old);
            }
        }
    }
    field
}

/// Rewrites the dotted `field` if it is, or lies below, the field `from` of `spec.{place}`.
fn rename(field: &mut String, place: &str, from: &str, to: &str) {
    let from = Path::dotted(&format!("spec.{place}.{from}")).to_string();
    if let Some(rest) = field.strip_prefix(&from)
        && (rest.is_empty() || rest.starts_with('.'))
    {
        let to = Path::dotted(&format!("spec.{place}.{to}"));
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
    serde_json::from_str(view["metadata"]["annotations"][CONVERSION_DATA].as_str()?).ok()
}

/// Visits the objects at `place`, going through every element of a list on the way.
fn visit_objects(value: &mut Value, place: &str, visit: &mut impl FnMut(&mut Value)) {
    let place = place.trim_start_matches('.');
    let (first, rest) = place.split_once('.').unwrap_or((place, ""));
    match value {
        Value::Array(list) => {
            for element in list {
                visit_objects(element, place, visit);
            }
        }
        Value::Object(_) if place.is_empty() => visit(value),
        Value::Object(map) => {
            if let Some(child) = map.get_mut(first) {
                visit_objects(child, rest, visit);
            }
        }
        _ => {}
    }
}

/// Visits the references of a spec that lost their version in v1beta2.
pub(super) fn rewrite_references(spec: &mut Value, rewrite: &impl Fn(&mut Value)) {
    for holder in ["", "template.spec", "machineTemplate", "machineTemplate.spec"] {
        for name in ["infrastructureRef", "bootstrap.configRef", "controlPlaneRef"] {
            if let Some(holder) = json::get_mut(spec, holder)
                && let Some(reference) = json::get_mut(holder, name)
                && reference.is_object()
            {
                rewrite(reference);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each row has a kind, a v1beta1 spec, and the same spec in v1beta2.
    fn pairs() -> [(GroupKind, Value, Value); 4] {
        let old_reference =
            json!({"apiVersion": "acme.example/v1beta1", "kind": "AcmeTemplate", "name": "a"});
        let new_reference =
            json!({"apiGroup": "acme.example", "kind": "AcmeTemplate", "name": "a"});
        [
            (
                kinds::KCP,
                json!({
                    "machineTemplate": {
                        "infrastructureRef": old_reference,
                        "nodeDrainTimeout": "1m30s",
                    },
                    "rolloutBefore": {"certificatesExpiryDays": 21},
                    "kubeadmConfigSpec": {"clusterConfiguration": {
                        "scheduler": {"extraArgs": {"v": "2"}},
                    }},
                }),
                json!({
                    "machineTemplate": {"spec": {
                        "infrastructureRef": new_reference,
                        "deletion": {"nodeDrainTimeoutSeconds": 90},
                    }},
                    "rollout": {"before": {"certificatesExpiryDays": 21}},
                    "kubeadmConfigSpec": {"clusterConfiguration": {
                        "scheduler": {"extraArgs": [{"name": "v", "value": "2"}]},
                    }},
                }),
            ),
            (
                kinds::MACHINE_DEPLOYMENT,
                json!({
                    "minReadySeconds": 5,
                    "strategy": {"rollingUpdate": {"maxSurge": 2, "deletePolicy": "Oldest"}},
                }),
                json!({
                    "template": {"spec": {"minReadySeconds": 5}},
                    "rollout": {"strategy": {"rollingUpdate": {"maxSurge": 2}}},
                    "deletion": {"order": "Oldest"},
                }),
            ),
            (
                kinds::MACHINE_HEALTH_CHECK,
                json!({
                    "maxUnhealthy": "40%",
                    "unhealthyConditions": [{"type": "Ready", "timeout": "5m"}],
                }),
                json!({
                    "remediation": {"triggerIf": {"unhealthyLessThanOrEqualTo": "40%"}},
                    "checks": {
                        "unhealthyNodeConditions": [{"type": "Ready", "timeoutSeconds": 300}],
                    },
                }),
            ),
            (
                kinds::CLUSTER,
                json!({"topology": {
                    "class": "a",
                    "controlPlane": {"machineHealthCheck": {"enable": true}},
                }}),
                json!({"topology": {
                    "classRef": {"name": "a"},
                    "controlPlane": {"healthCheck": {"enabled": true}},
                }}),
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
