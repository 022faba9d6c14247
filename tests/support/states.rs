//! Edits that put the `steady` recording into the states that tests need.

use super::world::*;
use serde_json::{Value, json};

impl World {
    pub fn release(self, release: &str) -> Self {
        self.set("Provider/*", "version", release)
    }

    /// Has the Machines ask for and run `version`.
    pub fn running(self, machines: &str, version: &str) -> Self {
        self.set(machines, "spec.version", version).set(
            machines,
            "status.nodeInfo.kubeletVersion",
            version,
        )
    }

    pub fn control_plane_at(self, version: &str) -> Self {
        self.running(ALL_CP, version).set(KCP, "spec.version", version).set(
            KCP,
            "status.version",
            version,
        )
    }

    pub fn workers_at(self, version: &str) -> Self {
        self.running(ALL_WORKERS, version).set(MD, "spec.template.spec.version", version).set(
            SET,
            "spec.template.spec.version",
            version,
        )
    }

    /// An edit of a group's spec, an hour ago, which its controller has seen.
    pub fn rolled(self, group: &str, path: &str, value: impl Into<Value>) -> Self {
        let machines = format!("Machine/{}-*", name(group));
        (self.set(group, path, value).set_time(group, "metadata.managedFields.0.time", 60))
            .condition(&machines, "UpToDate=False/NotUpToDate", "* Spec is not up-to-date", 60)
    }

    /// Has the group ask for and count `replicas`.
    pub fn sized(self, group: &str, replicas: usize) -> Self {
        self.set(group, "spec.replicas", replicas).set(group, "status.replicas", replicas)
    }

    /// The same edit, too short a while ago to have stalled.
    pub fn just_now(self, group: &str) -> Self {
        let machines = format!("Machine/{}-*", name(group));
        self.set_time(group, "metadata.managedFields.0.time", 2).condition(
            &machines,
            "UpToDate=False/NotUpToDate",
            "",
            2,
        )
    }

    pub fn flag_changed(self) -> Self {
        self.rolled(KCP, API_FLAG, "90")
    }

    /// A lifecycle hook has held the topology's upgrade for half an hour.
    pub fn upgrade_held_by_hook(self) -> Self {
        let message = "Following hooks are blocking upgrade: BeforeClusterUpgrade";
        let condition = "TopologyReconciled=False/ClusterUpgrading";
        self.topology("v1.32.4").condition(CLUSTER, condition, message, 30)
    }

    /// Every Machine is outdated.
    pub fn outdated(self) -> Self {
        (self.flag_changed().copy("DevMachineTemplate/prod-md-1", "prod-md-1", "prod-md-2"))
            .set(
                "DevMachineTemplate/prod-md-2",
                "spec.template.spec.backend.inMemory.vm.provisioning.startupDuration",
                "9s",
            )
            .rolled(MD, "spec.template.spec.infrastructureRef.name", "prod-md-2")
    }

    /// The workers got another template an hour ago, and the controller made their new MachineSet.
    pub fn rolling_workers(self) -> Self {
        let template = "spec.template.spec.infrastructureRef.name";
        (self.copy("DevMachineTemplate/prod-md-1", "prod-md-1", "prod-md-2").rolled(
            MD,
            template,
            "prod-md-2",
        ))
        .copy(SET, "4l62l", "newer")
        .set(NEW_SET, template, "prod-md-2")
        .set(NEW_SET, "spec.replicas", 1)
        .set(NEW_SET, "status.replicas", 0)
        .set_time(NEW_SET, "metadata.creationTimestamp", 60)
    }

    /// The first Machine of that MachineSet, ready as soon as it was made.
    pub fn with_new_worker(self, age_in_minutes: i64) -> Self {
        (self.copy("*/prod-md-4l62l-rqpsz", "4l62l", "newer"))
            .annotate(
                "DevMachine/prod-md-newer-rqpsz",
                "cluster.x-k8s.io/cloned-from-name",
                "prod-md-2",
            )
            .set_time(NEW_WORKER, "metadata.creationTimestamp", age_in_minutes)
            .condition(NEW_WORKER, "UpToDate=True/UpToDate", "", age_in_minutes)
    }

    /// That Machine waits for its DevMachine, which owns a claim that names a lease that has
    /// failed.
    pub fn lacking_address(self, age_in_minutes: i64) -> Self {
        let infrastructure = self.clone().with_new_worker(0).get("DevMachine/prod-md-newer-rqpsz");
        let (api_version, name) =
            (&infrastructure["apiVersion"], &infrastructure["metadata"]["name"]);
        let claim = json!({
            "apiVersion": api_version, "kind": "DevClaim",
            "metadata": {"namespace": "steady", "name": "claim", "ownerReferences": [
                {"apiVersion": api_version, "kind": "DevMachine", "name": name, "uid": "1"},
            ]},
            "spec": {"lease": {"apiGroup": "net.example.com", "kind": "Lease", "name": "rack-1"}, "userData": {"kind": "Secret", "name": "boot"}},
        });
        let lease = json!({
            "apiVersion": "net.example.com/v1", "kind": "Lease", "metadata": {"namespace": "steady", "name": "rack-1"},
            "status": {"errorMessage": "the pool is exhausted"},
        });
        (self
            .with_new_worker(age_in_minutes)
            .without_node(NEW_WORKER, age_in_minutes)
            .with(claim)
            .with(lease))
        .condition(
            "DevMachine/prod-md-newer-rqpsz",
            "Ready=False/WaitingForAddress",
            "",
            age_in_minutes,
        )
    }

    pub fn without_node(self, machine: &str, age_in_minutes: i64) -> Self {
        let unreported = [
            "NodeReady",
            "HealthCheckSucceeded",
            "EtcdMemberHealthy",
            "EtcdPodHealthy",
            "APIServerPodHealthy",
        ];
        (unreported.iter().fold(self, |world, kind| world.without_condition(machine, kind)))
            .unset(machine, "status.nodeRef")
            .unset(machine, "status.nodeInfo")
            .set_time(machine, "metadata.creationTimestamp", age_in_minutes)
            .condition(
                machine,
                "NodeHealthy=Unknown/InspectionFailed",
                "Waiting for a Node with spec.providerID to exist",
                age_in_minutes,
            )
            .condition(
                machine,
                "Ready=False/NotReady",
                "* NodeHealthy: Waiting for a Node with spec.providerID to exist",
                age_in_minutes,
            )
    }

    pub fn deleting(self, machine: &str, reason: &str, message: &str, minutes: i64) -> Self {
        self.set_time(machine, "metadata.deletionTimestamp", minutes).condition(
            machine,
            &format!("Deleting=True/{reason}"),
            message,
            minutes,
        )
    }

    /// The control plane as RKE2's provider writes it.
    pub fn rke2(self) -> Self {
        let machine_template = self.get(KCP)["spec"]["machineTemplate"].clone();
        let spec = json!({
            "version": "v1.32.3+rke2r1", "replicas": 3, "machineTemplate": machine_template,
            "agentConfig": {"kubelet": {"extraArgs": ["max-pods=110"]}}, "serverConfig": {"cni": "calico"},
            "registrationMethod": "control-plane-endpoint",
            "rolloutStrategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 1}},
        });
        (self
            .control_plane_at("v1.32.3+rke2r1")
            .set(KCP, "spec", spec)
            .unset(KCP, "metadata.managedFields"))
        .set(KCP, "status.versions.0.version", "v1.32.3+rke2r1")
        .set(ALL_CP, "spec.bootstrap.configRef.kind", "RKE2Config")
        .set(
            "KubeadmConfig/prod-cp-*",
            "spec",
            json!({"agentConfig": {"kubelet": {"extraArgs": ["max-pods=110"]}}}),
        )
        .set("KubeadmConfig/prod-cp-*", "kind", "RKE2Config")
        .replace("KubeadmControlPlane", "RKE2ControlPlane")
    }

    /// The same of a provider whose rules are not known.
    pub fn other_provider(self) -> Self {
        self.rke2().replace("RKE2", "Other")
    }

    /// The Node has stopped reporting.
    pub fn silent(self, machine: &str, minutes: i64) -> Self {
        let said = "* Node.Ready: Kubelet stopped posting node status.";
        self.condition(machine, "NodeReady=Unknown/NodeReadyUnknown", said, minutes)
    }

    /// The health check covers the control plane, and no worker.
    pub fn checking_control_plane(self) -> Self {
        self.set(CHECK, "spec.selector.matchLabels", json!({"cluster.x-k8s.io/control-plane": ""}))
    }

    /// Puts the Cluster under a ClusterClass, with `version` in its topology.
    pub fn topology(self, version: &str) -> Self {
        let workers =
            json!({"machineDeployments": [{"class": "general", "name": "md", "replicas": 2}]});
        let topology = json!({"classRef": {"name": "standard"}, "version": version, "controlPlane": {"replicas": 3}, "workers": workers});
        let template = |api_version: &str, kind: &str, name: &str| json!({"templateRef": {"apiVersion": format!("{api_version}.cluster.x-k8s.io/v1beta2"), "kind": kind, "name": name}});
        let mut control_plane = template("controlplane", "KubeadmControlPlaneTemplate", "standard");
        control_plane["machineInfrastructure"] =
            template("infrastructure", "DevMachineTemplate", "class-control-plane");
        let general = json!({
            "class": "general",
            "bootstrap": template("bootstrap", "KubeadmConfigTemplate", "class-workers"),
            "infrastructure": template("infrastructure", "DevMachineTemplate", "class-workers"),
        });
        let class = json!({
            "apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "ClusterClass",
            "metadata": {"name": "standard", "namespace": "steady"},
            "spec": {"controlPlane": control_plane, "workers": {"machineDeployments": [general]}},
        });
        (self.with(class).set(CLUSTER, "spec.topology", topology))
            .set(CLUSTER, "metadata.managedFields.0.fieldsV1.f:spec", json!({"f:topology": {}}))
            .condition(CLUSTER, "TopologyReconciled=True/ReconcileSucceeded", "", 60)
            .label(KCP, "topology.cluster.x-k8s.io/owned", "")
            .label(MD, "topology.cluster.x-k8s.io/owned", "")
            .label(MD, "topology.cluster.x-k8s.io/deployment-name", "md")
    }
}
