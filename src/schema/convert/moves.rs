//! The fields that moved between v1beta1 and v1beta2, for each kind.

use jiff::SignedDuration;
use serde_json::Value;

use crate::schema::kinds::GroupKind;
use crate::schema::units;
use crate::tree::json;

/// A field's path in v1beta1, and its path in v1beta2. A field whose name ends in `Seconds` in
/// v1beta2 is a duration in v1beta1.
pub type FieldMove = (&'static str, &'static str);

const NODE_TIMEOUTS: &[FieldMove] = &[
    ("nodeDrainTimeout", "deletion.nodeDrainTimeoutSeconds"),
    ("nodeVolumeDetachTimeout", "deletion.nodeVolumeDetachTimeoutSeconds"),
    ("nodeDeletionTimeout", "deletion.nodeDeletionTimeoutSeconds"),
];
const CONTROL_PLANE: &[FieldMove] = &[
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
const STRATEGY: &[FieldMove] = &[
    ("strategy.type", "rollout.strategy.type"),
    ("strategy.rollingUpdate.maxSurge", "rollout.strategy.rollingUpdate.maxSurge"),
    ("strategy.rollingUpdate.maxUnavailable", "rollout.strategy.rollingUpdate.maxUnavailable"),
    ("strategy.rollingUpdate.deletePolicy", "deletion.order"),
];
const WORKERS: &[FieldMove] = &[
    ("rolloutAfter", "rollout.after"),
    ("strategy.remediation.maxInFlight", "remediation.maxInFlight"),
    ("minReadySeconds", "template.spec.minReadySeconds"),
    ("machineNamingStrategy", "machineNaming"),
];
const MACHINE_SET: &[FieldMove] = &[("deletePolicy", "deletion.order")];
const HEALTH_CHECK: &[FieldMove] = &[
    ("nodeStartupTimeout", "checks.nodeStartupTimeoutSeconds"),
    ("unhealthyConditions", "checks.unhealthyNodeConditions"),
    ("unhealthyMachineConditions", "checks.unhealthyMachineConditions"),
    ("maxUnhealthy", "remediation.triggerIf.unhealthyLessThanOrEqualTo"),
    ("unhealthyRange", "remediation.triggerIf.unhealthyInRange"),
    ("remediationTemplate", "remediation.templateRef"),
];
const CONDITION_RULE: &[FieldMove] = &[("timeout", "timeoutSeconds")];
const TOPOLOGY: &[FieldMove] =
    &[("class", "classRef.name"), ("classNamespace", "classRef.namespace")];
const TOPOLOGY_HEALTH: &[FieldMove] = &[
    ("machineHealthCheck", "healthCheck"),
    ("healthCheck.enable", "healthCheck.enabled"),
    ("strategy.remediation.maxInFlight", "healthCheck.remediation.maxInFlight"),
];
const CLASS: &[FieldMove] = &[
    ("infrastructure.ref", "infrastructure.templateRef"),
    ("infrastructureNamingStrategy", "infrastructure.naming"),
    ("controlPlane.ref", "controlPlane.templateRef"),
    ("controlPlane.machineInfrastructure.ref", "controlPlane.machineInfrastructure.templateRef"),
];
const CLASS_GROUP: &[FieldMove] = &[("namingStrategy", "naming")];
const WORKER_CLASS: &[FieldMove] = &[
    ("template.metadata", "metadata"),
    ("template.bootstrap.ref", "bootstrap.templateRef"),
    ("template.infrastructure.ref", "infrastructure.templateRef"),
];
const CLASS_VARIABLE: &[FieldMove] = &[("metadata", "deprecatedV1Beta1Metadata")];
const EXTERNAL_PATCH: &[FieldMove] = &[
    ("generateExtension", "generatePatchesExtension"),
    ("validateExtension", "validateTopologyExtension"),
];
/// Where a ClusterClass has its groups. A Cluster has them in the same places below `topology`.
const GROUPS: [&str; 3] = ["controlPlane", "workers.machineDeployments", "workers.machinePools"];

/// Tables of moves, each with the place in the spec that its paths start from. They are in the
/// order that converts to v1beta2.
pub type PlacedMoves = Vec<(String, &'static [FieldMove])>;

fn at(place: &str, moves: &'static [FieldMove]) -> (String, &'static [FieldMove]) {
    (place.to_owned(), moves)
}

pub fn of(kind: &GroupKind) -> PlacedMoves {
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

/// The moves within a control plane or a worker group, in a topology or in a ClusterClass.
fn group_moves(place: &str) -> PlacedMoves {
    let mut moves = vec![at(place, NODE_TIMEOUTS), at(place, STRATEGY), at(place, TOPOLOGY_HEALTH)];
    moves.extend(health_check_moves(&format!("{place}.healthCheck")));
    moves
}

fn health_check_moves(place: &str) -> PlacedMoves {
    vec![
        at(place, HEALTH_CHECK),
        at(&format!("{place}.checks.unhealthyNodeConditions"), CONDITION_RULE),
        at(&format!("{place}.checks.unhealthyMachineConditions"), CONDITION_RULE),
    ]
}

/// Moves a field, and removes the objects that this leaves empty. Where only one of the two names
/// ends in `Seconds`, the value is converted between a duration and seconds.
pub fn relocate(holder: &mut Value, from: &str, to: &str) {
    let Some(mut value) = json::take(holder, from) else { return };
    let mut emptied = from;
    while let Some((parent, _)) = emptied.rsplit_once('.')
        && json::get(holder, parent).is_some_and(json::is_zero)
    {
        json::take(holder, parent);
        emptied = parent;
    }
    match (from.ends_with("Seconds"), to.ends_with("Seconds")) {
        (false, true) => {
            if let Some(duration) = value.as_str().and_then(units::parse_duration) {
                value = duration.as_secs().into();
            }
        }
        (true, false) => {
            if let Some(seconds) = value.as_i64() {
                value = units::format_duration(SignedDuration::from_secs(seconds)).into();
            }
        }
        _ => {}
    }
    json::set(holder, to, value);
}
