//! States that operators have met, each with the report that they would read.

use crate::blockers::surging;
use crate::support::world::*;
use insta::assert_snapshot;
use serde_json::json;

const SURGE: &str = "Machine/prod-cp-surge";

#[test]
fn a_drain_of_fourteen_days() {
    let minutes = 14 * 24 * 60;
    let world = steady().rolled(MD, "spec.template.spec.version", "v1.32.4");
    let said = format!(
        "Drain not completed yet (started at {}):\n* Pod shop/db-0: cannot evict pod as it would violate the pod's disruption budget. \
         The disruption budget db needs 3 healthy pods and has 3 currently",
        world.ago(minutes),
    );
    let world = world.deleting(WORKER[0], "DrainingNode", &said, minutes).set_time(
        WORKER[0],
        "status.deletion.nodeDrainStartTime",
        minutes,
    );
    assert_snapshot!(world.text("rollout"));
}

#[test]
fn a_bad_flag_that_was_corrected() {
    let world = (surging(90).set(
        "KubeadmConfig/prod-cp-surge",
        "spec.clusterConfiguration.apiServer.extraArgs.0.value",
        "ninety",
    ))
    .flag_changed()
    .just_now(KCP)
    .set(SURGE, "status.nodeRef.name", "prod-cp-surge")
    .condition(SURGE, "NodeHealthy=True/NodeHealthy", "", 85)
    .condition(SURGE, "Ready=False/NotReady", "* Control plane components: CrashLoopBackOff", 85)
    .condition(SURGE, "EtcdMemberHealthy=True/Healthy", "", 85)
    .condition(SURGE, "EtcdPodHealthy=True/Running", "", 85)
    .condition(SURGE, "APIServerPodHealthy=False/Failed", "CrashLoopBackOff", 85);
    assert_snapshot!(world.text("rollout"));
}

#[test]
fn a_remediation_that_never_ended() {
    let world = steady().set(
        CHECK,
        "spec.selector.matchLabels",
        json!({"cluster.x-k8s.io/control-plane": ""}),
    );
    let record =
        json!({"machine": "prod-cp-gone1", "timestamp": world.ago(3 * 24 * 60), "retryCount": 0})
            .to_string();
    let world =
        (world.annotate(KCP, "controlplane.cluster.x-k8s.io/remediation-in-progress", &record))
            .without_node(CP[2], 120)
            .condition(
                CP[2],
                "HealthCheckSucceeded=False/NodeStartupTimeout",
                "Health check failed:\n  * Node failed to report startup in 10m0s",
                110,
            )
            .condition(
                CP[2],
                "OwnerRemediated=False/WaitingForRemediation",
                "Waiting for remediation",
                110,
            );
    assert_snapshot!(world.text("rollout") + "\n" + &world.text("remediation"));
}

#[test]
fn a_topology_version_with_no_image_that_was_corrected() {
    let world = (steady().topology("v1.33.1").rolled(KCP, "spec.version", "v1.33.0").copy(
        "*/prod-cp-qcgc8",
        "qcgc8",
        "surge",
    ))
    .set(SURGE, "spec.version", "v1.33.0")
    .condition(SURGE, "UpToDate=True/UpToDate", "", 55)
    .without_node(SURGE, 55)
    .condition(
        "DevMachine/prod-cp-surge",
        "Ready=False/InstanceProvisionFailed",
        "found no image for Kubernetes v1.33.0",
        55,
    );
    assert_snapshot!(world.text("rollout"));
}

#[test]
fn a_pool_one_minor_behind_that_is_short_of_replicas() {
    let world =
        steady().workers_at("v1.31.4").set(MD, "spec.replicas", 5).set(SET, "spec.replicas", 5);
    let said = "Scaling up from 2 to 5 replicas is blocked because:\n* MachineSet version (1.31.4) and ControlPlane version (1.32.3) do not \
                conform to kubeadm version skew policy (\"KubeadmVersionSkew\" preflight check failed)";
    assert_snapshot!(world.condition(SET, "ScalingUp=True/ScalingUp", said, 180).text("overview"));
}

#[test]
fn a_paused_cluster_after_a_restore() {
    let world = (steady()
        .set(KCP, API_FLAG, "90")
        .set(CLUSTER, "spec.paused", true)
        .unset("*/*", "status")
        .unset("*/*", "metadata.managedFields"))
    .unset("Machine/*", "metadata.ownerReferences")
    .set_time("*/*", "metadata.creationTimestamp", 30)
    .label(SET, "cluster.x-k8s.io/deployment-name", "prod-old");
    assert_snapshot!(world.text("rollout"));
}
