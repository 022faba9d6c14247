# One Cluster in an outage, as of 2026-12-25T03:00:00Z. Two of its three workers lost their Nodes at 02:35, which is more than
# its MachineHealthCheck will repair. The objects are cut down to the fields that the tool reads.
---
apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3
kind: Provider
metadata:
  name: control-plane-kubeadm
  namespace: capi-kubeadm-control-plane-system
providerName: kubeadm
type: ControlPlaneProvider
version: v1.14.0
---
apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3
kind: Provider
metadata:
  name: cluster-api
  namespace: capi-system
providerName: cluster-api
type: CoreProvider
version: v1.14.0
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  creationTimestamp: '2026-12-01T03:29:15Z'
  generation: 2
  name: payments
  namespace: default
spec:
  controlPlaneEndpoint:
    host: 127.0.0.1
    port: 20015
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: payments-cp
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: DevCluster
    name: payments
status:
  conditions:
  - type: InfrastructureReady
    status: 'True'
    lastTransitionTime: '2026-12-01T03:29:21Z'
  - type: ControlPlaneInitialized
    status: 'True'
    lastTransitionTime: '2026-12-01T03:29:56Z'
  initialization:
    controlPlaneInitialized: true
    infrastructureProvisioned: true
  observedGeneration: 2
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  annotations:
    machinedeployment.clusters.x-k8s.io/revision: '1'
  creationTimestamp: '2026-12-01T03:29:15Z'
  generation: 1
  labels:
    cluster.x-k8s.io/cluster-name: payments
  name: payments-md
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: payments
spec:
  clusterName: payments
  replicas: 3
  rollout:
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: payments
      pool: general
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: payments
        pool: general
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: payments-md-1
      clusterName: payments
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: DevMachineTemplate
        name: payments-md-1
      version: v1.35.2
status:
  observedGeneration: 1
  readyReplicas: 1
  replicas: 3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineSet
metadata:
  annotations:
    machinedeployment.clusters.x-k8s.io/revision: '1'
  creationTimestamp: '2026-12-01T03:29:18Z'
  generation: 1
  labels:
    cluster.x-k8s.io/cluster-name: payments
    pool: general
  name: payments-md-4l62l
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    controller: true
    kind: MachineDeployment
    name: payments-md
spec:
  clusterName: payments
  replicas: 3
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: payments
      pool: general
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: payments
        pool: general
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: payments-md-1
      clusterName: payments
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: DevMachineTemplate
        name: payments-md-1
      version: v1.35.2
status:
  observedGeneration: 1
  readyReplicas: 1
  replicas: 3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  creationTimestamp: '2026-12-01T03:29:27Z'
  generation: 3
  labels:
    cluster.x-k8s.io/cluster-name: payments
    cluster.x-k8s.io/control-plane: ''
  name: payments-cp-2f7qb
  namespace: default
  ownerReferences:
  - apiVersion: controlplane.cluster.x-k8s.io/v1beta2
    controller: true
    kind: KubeadmControlPlane
    name: payments-cp
spec:
  bootstrap:
    configRef:
      apiGroup: bootstrap.cluster.x-k8s.io
      kind: KubeadmConfig
      name: payments-cp-2f7qb
  clusterName: payments
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: DevMachine
    name: payments-cp-2f7qb
  version: v1.35.2
status:
  certificatesExpiryDate: '2027-12-01T03:29:37Z'
  conditions:
  - type: EtcdPodHealthy
    status: 'True'
  - type: EtcdMemberHealthy
    status: 'True'
  - type: APIServerPodHealthy
    status: 'True'
  - type: ControllerManagerPodHealthy
    status: 'True'
  - type: SchedulerPodHealthy
    status: 'True'
  nodeInfo:
    kubeletVersion: v1.35.2
  nodeRef:
    name: payments-cp-2f7qb
  observedGeneration: 3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  creationTimestamp: '2026-12-01T03:29:38Z'
  generation: 3
  labels:
    cluster.x-k8s.io/cluster-name: payments
    pool: general
  name: payments-md-4l62l-rqpsz
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    controller: true
    kind: MachineSet
    name: payments-md-4l62l
spec:
  bootstrap:
    configRef:
      apiGroup: bootstrap.cluster.x-k8s.io
      kind: KubeadmConfig
      name: payments-md-4l62l-rqpsz
  clusterName: payments
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: DevMachine
    name: payments-md-4l62l-rqpsz
  version: v1.35.2
status:
  nodeInfo:
    kubeletVersion: v1.35.2
  nodeRef:
    name: ip-10-0-3-17
  observedGeneration: 3
  addresses:
  - type: InternalIP
    address: 10.0.3.17
  conditions:
  - type: Ready
    status: Unknown
    reason: ReadyUnknown
    lastTransitionTime: '2026-12-25T02:35:00Z'
    observedGeneration: 3
  - type: NodeReady
    status: Unknown
    reason: NodeReadyUnknown
    message: '* Node.Ready: Kubelet stopped posting node status.'
    lastTransitionTime: '2026-12-25T02:35:00Z'
    observedGeneration: 3
  - type: NodeHealthy
    status: Unknown
    reason: NodeHealthyUnknown
    message: '* Node.Ready: Kubelet stopped posting node status.'
    lastTransitionTime: '2026-12-25T02:35:00Z'
    observedGeneration: 3
  - type: HealthCheckSucceeded
    status: 'False'
    reason: UnhealthyNode
    lastTransitionTime: '2026-12-25T02:40:00Z'
    observedGeneration: 3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  creationTimestamp: '2026-12-01T03:29:38Z'
  generation: 3
  labels:
    cluster.x-k8s.io/cluster-name: payments
    pool: general
  name: payments-md-4l62l-xmjrk
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    controller: true
    kind: MachineSet
    name: payments-md-4l62l
spec:
  bootstrap:
    configRef:
      apiGroup: bootstrap.cluster.x-k8s.io
      kind: KubeadmConfig
      name: payments-md-4l62l-xmjrk
  clusterName: payments
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: DevMachine
    name: payments-md-4l62l-xmjrk
  version: v1.35.2
status:
  nodeInfo:
    kubeletVersion: v1.35.2
  nodeRef:
    name: ip-10-0-3-18
  observedGeneration: 3
  addresses:
  - type: InternalIP
    address: 10.0.3.18
  conditions:
  - type: Ready
    status: Unknown
    reason: ReadyUnknown
    lastTransitionTime: '2026-12-25T02:35:00Z'
    observedGeneration: 3
  - type: NodeReady
    status: Unknown
    reason: NodeReadyUnknown
    message: '* Node.Ready: Kubelet stopped posting node status.'
    lastTransitionTime: '2026-12-25T02:35:00Z'
    observedGeneration: 3
  - type: NodeHealthy
    status: Unknown
    reason: NodeHealthyUnknown
    message: '* Node.Ready: Kubelet stopped posting node status.'
    lastTransitionTime: '2026-12-25T02:35:00Z'
    observedGeneration: 3
  - type: HealthCheckSucceeded
    status: 'False'
    reason: UnhealthyNode
    lastTransitionTime: '2026-12-25T02:40:00Z'
    observedGeneration: 3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  creationTimestamp: '2026-12-01T03:29:38Z'
  generation: 3
  labels:
    cluster.x-k8s.io/cluster-name: payments
    pool: general
  name: payments-md-4l62l-b8d5w
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    controller: true
    kind: MachineSet
    name: payments-md-4l62l
spec:
  bootstrap:
    configRef:
      apiGroup: bootstrap.cluster.x-k8s.io
      kind: KubeadmConfig
      name: payments-md-4l62l-b8d5w
  clusterName: payments
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: DevMachine
    name: payments-md-4l62l-b8d5w
  version: v1.35.2
status:
  nodeInfo:
    kubeletVersion: v1.35.2
  nodeRef:
    name: ip-10-0-3-19
  observedGeneration: 3
  addresses:
  - type: InternalIP
    address: 10.0.3.19
  conditions:
  - type: Ready
    status: 'True'
    reason: Ready
    lastTransitionTime: '2026-12-01T03:30:01Z'
    observedGeneration: 3
  - type: NodeReady
    status: 'True'
    reason: NodeReady
    lastTransitionTime: '2026-12-01T03:30:01Z'
    observedGeneration: 3
  - type: NodeHealthy
    status: 'True'
    reason: NodeHealthy
    lastTransitionTime: '2026-12-01T03:30:01Z'
    observedGeneration: 3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  creationTimestamp: '2026-12-01T03:29:15Z'
  generation: 1
  labels:
    cluster.x-k8s.io/cluster-name: payments
  name: payments-health
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: payments
spec:
  checks:
    nodeStartupTimeoutSeconds: 600
    unhealthyNodeConditions:
    - status: Unknown
      timeoutSeconds: 300
      type: Ready
  clusterName: payments
  selector:
    matchLabels:
      pool: general
  remediation:
    triggerIf:
      unhealthyLessThanOrEqualTo: 1
status:
  observedGeneration: 1
  conditions:
  - type: RemediationAllowed
    status: 'False'
    reason: TooManyUnhealthy
    lastTransitionTime: '2026-12-25T02:40:00Z'
    observedGeneration: 1
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  creationTimestamp: '2026-12-01T03:29:14Z'
  generation: 1
  labels:
    cluster.x-k8s.io/cluster-name: payments
  name: payments-cp
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: payments
spec:
  kubeadmConfigSpec:
    initConfiguration:
      nodeRegistration:
        kubeletExtraArgs:
        - name: max-pods
          value: '110'
    joinConfiguration:
      nodeRegistration:
        kubeletExtraArgs:
        - name: max-pods
          value: '110'
  machineTemplate:
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: DevMachineTemplate
        name: payments-cp-1
  replicas: 1
  rollout:
    strategy:
      rollingUpdate:
        maxSurge: 1
      type: RollingUpdate
  version: v1.35.2
status:
  initialization:
    controlPlaneInitialized: true
  observedGeneration: 1
  readyReplicas: 1
  replicas: 1
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata:
  creationTimestamp: '2026-12-01T03:29:26Z'
  name: payments-cp-2f7qb
  namespace: default
spec:
  clusterConfiguration:
    featureGates:
      ControlPlaneKubeletLocalMode: true
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: max-pods
        value: '110'
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata:
  annotations:
    cluster.x-k8s.io/cloned-from-groupkind: KubeadmConfigTemplate.bootstrap.cluster.x-k8s.io
    cluster.x-k8s.io/cloned-from-name: payments-md-1
  creationTimestamp: '2026-12-01T03:29:38Z'
  name: payments-md-4l62l-rqpsz
  namespace: default
spec:
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: max-pods
        value: '110'
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata:
  annotations:
    cluster.x-k8s.io/cloned-from-groupkind: KubeadmConfigTemplate.bootstrap.cluster.x-k8s.io
    cluster.x-k8s.io/cloned-from-name: payments-md-1
  creationTimestamp: '2026-12-01T03:29:38Z'
  name: payments-md-4l62l-xmjrk
  namespace: default
spec:
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: max-pods
        value: '110'
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata:
  annotations:
    cluster.x-k8s.io/cloned-from-groupkind: KubeadmConfigTemplate.bootstrap.cluster.x-k8s.io
    cluster.x-k8s.io/cloned-from-name: payments-md-1
  creationTimestamp: '2026-12-01T03:29:38Z'
  name: payments-md-4l62l-b8d5w
  namespace: default
spec:
  joinConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: max-pods
        value: '110'
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  creationTimestamp: '2026-12-01T03:29:14Z'
  name: payments-md-1
  namespace: default
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: max-pods
            value: '110'
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachine
metadata:
  annotations:
    cluster.x-k8s.io/cloned-from-groupkind: DevMachineTemplate.infrastructure.cluster.x-k8s.io
    cluster.x-k8s.io/cloned-from-name: payments-cp-1
  creationTimestamp: '2026-12-01T03:29:26Z'
  name: payments-cp-2f7qb
  namespace: default
spec:
  backend:
    inMemory: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachine
metadata:
  annotations:
    cluster.x-k8s.io/cloned-from-groupkind: DevMachineTemplate.infrastructure.cluster.x-k8s.io
    cluster.x-k8s.io/cloned-from-name: payments-md-1
  creationTimestamp: '2026-12-01T03:29:38Z'
  name: payments-md-4l62l-rqpsz
  namespace: default
spec:
  backend:
    inMemory: {}
status:
  conditions:
  - type: Ready
    status: 'False'
    reason: InstanceStopped
    message: The instance was stopped by its host.
    lastTransitionTime: '2026-12-25T02:35:00Z'
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachine
metadata:
  annotations:
    cluster.x-k8s.io/cloned-from-groupkind: DevMachineTemplate.infrastructure.cluster.x-k8s.io
    cluster.x-k8s.io/cloned-from-name: payments-md-1
  creationTimestamp: '2026-12-01T03:29:38Z'
  name: payments-md-4l62l-xmjrk
  namespace: default
spec:
  backend:
    inMemory: {}
status:
  conditions:
  - type: Ready
    status: 'False'
    reason: InstanceStopped
    message: The instance was stopped by its host.
    lastTransitionTime: '2026-12-25T02:35:00Z'
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachine
metadata:
  annotations:
    cluster.x-k8s.io/cloned-from-groupkind: DevMachineTemplate.infrastructure.cluster.x-k8s.io
    cluster.x-k8s.io/cloned-from-name: payments-md-1
  creationTimestamp: '2026-12-01T03:29:38Z'
  name: payments-md-4l62l-b8d5w
  namespace: default
spec:
  backend:
    inMemory: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachineTemplate
metadata:
  creationTimestamp: '2026-12-01T03:29:14Z'
  name: payments-cp-1
  namespace: default
spec:
  template:
    spec:
      backend:
        inMemory: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachineTemplate
metadata:
  creationTimestamp: '2026-12-01T03:29:14Z'
  name: payments-md-1
  namespace: default
spec:
  template:
    spec:
      backend:
        inMemory: {}
