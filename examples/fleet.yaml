# Three Clusters, cut down from a recording of Cluster API v1.14.0 and edited into these states as of 2026-12-25T10:00:00Z:
#   default/prod     in mid-rollout for a version, a flag and a file, and held up by a deletion hook
#   default/staging  settled
#   edge/lisbon      its worker is a minor ahead of its control plane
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
  creationTimestamp: '2026-11-14T03:29:15Z'
  generation: 2
  name: prod
  namespace: default
spec:
  controlPlaneEndpoint:
    host: 127.0.0.1
    port: 20015
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: prod-cp
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: DevCluster
    name: prod
status:
  conditions:
  - type: InfrastructureReady
    status: 'True'
    lastTransitionTime: '2026-11-14T03:29:21Z'
  - type: ControlPlaneInitialized
    status: 'True'
    lastTransitionTime: '2026-11-14T03:29:56Z'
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
  creationTimestamp: '2026-11-14T03:29:15Z'
  generation: 1
  labels:
    cluster.x-k8s.io/cluster-name: prod
  name: prod-md
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: prod
spec:
  clusterName: prod
  replicas: 2
  rollout:
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: prod
      pool: general
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: prod
        pool: general
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: prod-md-1
      clusterName: prod
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: DevMachineTemplate
        name: prod-md-1
      version: v1.35.2
status:
  observedGeneration: 1
  readyReplicas: 2
  replicas: 2
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineSet
metadata:
  annotations:
    machinedeployment.clusters.x-k8s.io/revision: '1'
  creationTimestamp: '2026-11-14T03:29:18Z'
  generation: 1
  labels:
    cluster.x-k8s.io/cluster-name: prod
    pool: general
  name: prod-md-4l62l
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    controller: true
    kind: MachineDeployment
    name: prod-md
spec:
  clusterName: prod
  replicas: 2
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: prod
      pool: general
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: prod
        pool: general
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: prod-md-1
      clusterName: prod
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: DevMachineTemplate
        name: prod-md-1
      version: v1.35.2
status:
  observedGeneration: 1
  readyReplicas: 2
  replicas: 2
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  creationTimestamp: '2026-11-14T03:29:27Z'
  generation: 3
  labels:
    cluster.x-k8s.io/cluster-name: prod
    cluster.x-k8s.io/control-plane: ''
  name: prod-cp-2f7qb
  namespace: default
  ownerReferences:
  - apiVersion: controlplane.cluster.x-k8s.io/v1beta2
    controller: true
    kind: KubeadmControlPlane
    name: prod-cp
  deletionTimestamp: '2026-12-25T09:18:00Z'
  annotations:
    pre-drain.delete.hook.machine.cluster.x-k8s.io/backup: backup-operator
spec:
  bootstrap:
    configRef:
      apiGroup: bootstrap.cluster.x-k8s.io
      kind: KubeadmConfig
      name: prod-cp-2f7qb
  clusterName: prod
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: DevMachine
    name: prod-cp-2f7qb
  version: v1.35.2
status:
  certificatesExpiryDate: '2027-11-14T03:29:37Z'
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
  - type: Deleting
    status: 'True'
    reason: WaitingForPreDrainHook
    message: 'Waiting for pre-drain hooks to succeed (hooks: pre-drain.delete.hook.machine.cluster.x-k8s.io/backup)'
    lastTransitionTime: '2026-12-25T09:18:00Z'
  nodeInfo:
    kubeletVersion: v1.35.2
  nodeRef:
    name: prod-cp-2f7qb
  observedGeneration: 3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  creationTimestamp: '2026-11-14T03:30:02Z'
  generation: 3
  labels:
    cluster.x-k8s.io/cluster-name: prod
    cluster.x-k8s.io/control-plane: ''
  name: prod-cp-q28xg
  namespace: default
  ownerReferences:
  - apiVersion: controlplane.cluster.x-k8s.io/v1beta2
    controller: true
    kind: KubeadmControlPlane
    name: prod-cp
spec:
  bootstrap:
    configRef:
      apiGroup: bootstrap.cluster.x-k8s.io
      kind: KubeadmConfig
      name: prod-cp-q28xg
  clusterName: prod
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: DevMachine
    name: prod-cp-q28xg
  version: v1.35.2
status:
  certificatesExpiryDate: '2027-11-14T03:29:37Z'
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
    name: prod-cp-q28xg
  observedGeneration: 3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  creationTimestamp: '2026-11-14T03:30:19Z'
  generation: 3
  labels:
    cluster.x-k8s.io/cluster-name: prod
    cluster.x-k8s.io/control-plane: ''
  name: prod-cp-qcgc8
  namespace: default
  ownerReferences:
  - apiVersion: controlplane.cluster.x-k8s.io/v1beta2
    controller: true
    kind: KubeadmControlPlane
    name: prod-cp
spec:
  bootstrap:
    configRef:
      apiGroup: bootstrap.cluster.x-k8s.io
      kind: KubeadmConfig
      name: prod-cp-qcgc8
  clusterName: prod
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: DevMachine
    name: prod-cp-qcgc8
  version: v1.35.2
status:
  certificatesExpiryDate: '2027-11-14T03:29:37Z'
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
    name: prod-cp-qcgc8
  observedGeneration: 3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  creationTimestamp: '2026-12-25T09:10:19Z'
  generation: 3
  labels:
    cluster.x-k8s.io/cluster-name: prod
    cluster.x-k8s.io/control-plane: ''
  name: prod-cp-zt5wn
  namespace: default
  ownerReferences:
  - apiVersion: controlplane.cluster.x-k8s.io/v1beta2
    controller: true
    kind: KubeadmControlPlane
    name: prod-cp
spec:
  bootstrap:
    configRef:
      apiGroup: bootstrap.cluster.x-k8s.io
      kind: KubeadmConfig
      name: prod-cp-zt5wn
  clusterName: prod
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: DevMachine
    name: prod-cp-zt5wn
  version: v1.35.3
status:
  certificatesExpiryDate: '2027-11-14T03:29:37Z'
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
    kubeletVersion: v1.35.3
  nodeRef:
    name: prod-cp-zt5wn
  observedGeneration: 3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  creationTimestamp: '2026-11-14T03:29:38Z'
  generation: 3
  labels:
    cluster.x-k8s.io/cluster-name: prod
    pool: general
  name: prod-md-4l62l-rqpsz
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    controller: true
    kind: MachineSet
    name: prod-md-4l62l
spec:
  bootstrap:
    configRef:
      apiGroup: bootstrap.cluster.x-k8s.io
      kind: KubeadmConfig
      name: prod-md-4l62l-rqpsz
  clusterName: prod
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: DevMachine
    name: prod-md-4l62l-rqpsz
  version: v1.35.2
status:
  nodeInfo:
    kubeletVersion: v1.35.2
  nodeRef:
    name: prod-md-4l62l-rqpsz
  observedGeneration: 3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  creationTimestamp: '2026-11-14T03:29:38Z'
  generation: 3
  labels:
    cluster.x-k8s.io/cluster-name: prod
    pool: general
  name: prod-md-4l62l-xmjrk
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    controller: true
    kind: MachineSet
    name: prod-md-4l62l
spec:
  bootstrap:
    configRef:
      apiGroup: bootstrap.cluster.x-k8s.io
      kind: KubeadmConfig
      name: prod-md-4l62l-xmjrk
  clusterName: prod
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: DevMachine
    name: prod-md-4l62l-xmjrk
  version: v1.35.2
status:
  nodeInfo:
    kubeletVersion: v1.35.2
  nodeRef:
    name: prod-md-4l62l-xmjrk
  observedGeneration: 3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  creationTimestamp: '2026-11-14T03:29:15Z'
  generation: 1
  labels:
    cluster.x-k8s.io/cluster-name: prod
  name: prod-health
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: prod
spec:
  checks:
    nodeStartupTimeoutSeconds: 600
    unhealthyNodeConditions:
    - status: Unknown
      timeoutSeconds: 300
      type: Ready
  clusterName: prod
  selector:
    matchLabels:
      pool: general
status:
  observedGeneration: 1
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  creationTimestamp: '2026-11-14T03:29:14Z'
  generation: 2
  labels:
    cluster.x-k8s.io/cluster-name: prod
    kustomize.toolkit.fluxcd.io/name: clusters
    kustomize.toolkit.fluxcd.io/namespace: flux-system
  name: prod-cp
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: prod
  managedFields:
  - manager: kustomize-controller
    operation: Apply
    apiVersion: controlplane.cluster.x-k8s.io/v1beta2
    time: '2026-12-25T09:10:00Z'
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:version: {}
        f:kubeadmConfigSpec: {}
spec:
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs:
        - name: audit-log-maxage
          value: '90'
        - name: profiling
          value: 'false'
    files:
    - content: |
        apiVersion: v1
        kind: Pod
        metadata:
          name: kube-vip
          namespace: kube-system
        spec:
          containers:
          - name: kube-vip
            image: ghcr.io/kube-vip/kube-vip:v1.0.0
            args: [manager]
          hostNetwork: true
      owner: root:root
      path: /etc/kubernetes/manifests/kube-vip.yaml
      permissions: '0644'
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
        name: prod-cp-1
  replicas: 3
  rollout:
    strategy:
      rollingUpdate:
        maxSurge: 1
      type: RollingUpdate
  version: v1.35.3
status:
  initialization:
    controlPlaneInitialized: true
  observedGeneration: 2
  readyReplicas: 3
  replicas: 4
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata:
  creationTimestamp: '2026-11-14T03:29:26Z'
  name: prod-cp-2f7qb
  namespace: default
spec:
  clusterConfiguration:
    apiServer:
      extraArgs:
      - name: audit-log-maxage
        value: '30'
      - name: profiling
        value: 'false'
    featureGates:
      ControlPlaneKubeletLocalMode: true
  files:
  - content: |
      apiVersion: v1
      kind: Pod
      metadata:
        name: kube-vip
        namespace: kube-system
      spec:
        containers:
        - name: kube-vip
          image: ghcr.io/kube-vip/kube-vip:v0.8.9
          args: [manager]
        hostNetwork: true
    owner: root:root
    path: /etc/kubernetes/manifests/kube-vip.yaml
    permissions: '0644'
  initConfiguration:
    nodeRegistration:
      kubeletExtraArgs:
      - name: max-pods
        value: '110'
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata:
  creationTimestamp: '2026-11-14T03:30:01Z'
  name: prod-cp-q28xg
  namespace: default
spec:
  clusterConfiguration:
    apiServer:
      extraArgs:
      - name: audit-log-maxage
        value: '30'
      - name: profiling
        value: 'false'
    featureGates:
      ControlPlaneKubeletLocalMode: true
  files:
  - content: |
      apiVersion: v1
      kind: Pod
      metadata:
        name: kube-vip
        namespace: kube-system
      spec:
        containers:
        - name: kube-vip
          image: ghcr.io/kube-vip/kube-vip:v0.8.9
          args: [manager]
        hostNetwork: true
    owner: root:root
    path: /etc/kubernetes/manifests/kube-vip.yaml
    permissions: '0644'
  joinConfiguration:
    controlPlane: {}
    nodeRegistration:
      kubeletExtraArgs:
      - name: max-pods
        value: '110'
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata:
  creationTimestamp: '2026-11-14T03:30:17Z'
  name: prod-cp-qcgc8
  namespace: default
spec:
  clusterConfiguration:
    apiServer:
      extraArgs:
      - name: audit-log-maxage
        value: '30'
      - name: profiling
        value: 'false'
    featureGates:
      ControlPlaneKubeletLocalMode: true
  files:
  - content: |
      apiVersion: v1
      kind: Pod
      metadata:
        name: kube-vip
        namespace: kube-system
      spec:
        containers:
        - name: kube-vip
          image: ghcr.io/kube-vip/kube-vip:v0.8.9
          args: [manager]
        hostNetwork: true
    owner: root:root
    path: /etc/kubernetes/manifests/kube-vip.yaml
    permissions: '0644'
  joinConfiguration:
    controlPlane: {}
    nodeRegistration:
      kubeletExtraArgs:
      - name: max-pods
        value: '110'
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata:
  creationTimestamp: '2026-12-25T09:10:17Z'
  name: prod-cp-zt5wn
  namespace: default
spec:
  clusterConfiguration:
    apiServer:
      extraArgs:
      - name: audit-log-maxage
        value: '90'
      - name: profiling
        value: 'false'
    featureGates:
      ControlPlaneKubeletLocalMode: true
  files:
  - content: |
      apiVersion: v1
      kind: Pod
      metadata:
        name: kube-vip
        namespace: kube-system
      spec:
        containers:
        - name: kube-vip
          image: ghcr.io/kube-vip/kube-vip:v1.0.0
          args: [manager]
        hostNetwork: true
    owner: root:root
    path: /etc/kubernetes/manifests/kube-vip.yaml
    permissions: '0644'
  joinConfiguration:
    controlPlane: {}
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
    cluster.x-k8s.io/cloned-from-name: prod-md-1
  creationTimestamp: '2026-11-14T03:29:38Z'
  name: prod-md-4l62l-rqpsz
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
    cluster.x-k8s.io/cloned-from-name: prod-md-1
  creationTimestamp: '2026-11-14T03:29:38Z'
  name: prod-md-4l62l-xmjrk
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
  creationTimestamp: '2026-11-14T03:29:14Z'
  name: prod-md-1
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
    cluster.x-k8s.io/cloned-from-name: prod-cp-1
  creationTimestamp: '2026-11-14T03:29:26Z'
  name: prod-cp-2f7qb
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
    cluster.x-k8s.io/cloned-from-name: prod-cp-1
  creationTimestamp: '2026-11-14T03:30:01Z'
  name: prod-cp-q28xg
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
    cluster.x-k8s.io/cloned-from-name: prod-cp-1
  creationTimestamp: '2026-11-14T03:30:17Z'
  name: prod-cp-qcgc8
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
    cluster.x-k8s.io/cloned-from-name: prod-cp-1
  creationTimestamp: '2026-12-25T09:10:17Z'
  name: prod-cp-zt5wn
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
    cluster.x-k8s.io/cloned-from-name: prod-md-1
  creationTimestamp: '2026-11-14T03:29:38Z'
  name: prod-md-4l62l-rqpsz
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
    cluster.x-k8s.io/cloned-from-name: prod-md-1
  creationTimestamp: '2026-11-14T03:29:38Z'
  name: prod-md-4l62l-xmjrk
  namespace: default
spec:
  backend:
    inMemory: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachineTemplate
metadata:
  creationTimestamp: '2026-11-14T03:29:14Z'
  name: prod-cp-1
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
  creationTimestamp: '2026-11-14T03:29:14Z'
  name: prod-md-1
  namespace: default
spec:
  template:
    spec:
      backend:
        inMemory: {}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  creationTimestamp: '2026-12-01T03:29:15Z'
  generation: 2
  name: staging
  namespace: default
spec:
  controlPlaneEndpoint:
    host: 127.0.0.1
    port: 20015
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: staging-cp
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: DevCluster
    name: staging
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
    cluster.x-k8s.io/cluster-name: staging
  name: staging-md
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: staging
spec:
  clusterName: staging
  replicas: 1
  rollout:
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: staging
      pool: general
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: staging
        pool: general
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: staging-md-1
      clusterName: staging
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: DevMachineTemplate
        name: staging-md-1
      version: v1.35.2
status:
  observedGeneration: 1
  readyReplicas: 1
  replicas: 1
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineSet
metadata:
  annotations:
    machinedeployment.clusters.x-k8s.io/revision: '1'
  creationTimestamp: '2026-12-01T03:29:18Z'
  generation: 1
  labels:
    cluster.x-k8s.io/cluster-name: staging
    pool: general
  name: staging-md-4l62l
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    controller: true
    kind: MachineDeployment
    name: staging-md
spec:
  clusterName: staging
  replicas: 1
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: staging
      pool: general
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: staging
        pool: general
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: staging-md-1
      clusterName: staging
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: DevMachineTemplate
        name: staging-md-1
      version: v1.35.2
status:
  observedGeneration: 1
  readyReplicas: 1
  replicas: 1
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  creationTimestamp: '2026-12-01T03:29:27Z'
  generation: 3
  labels:
    cluster.x-k8s.io/cluster-name: staging
    cluster.x-k8s.io/control-plane: ''
  name: staging-cp-2f7qb
  namespace: default
  ownerReferences:
  - apiVersion: controlplane.cluster.x-k8s.io/v1beta2
    controller: true
    kind: KubeadmControlPlane
    name: staging-cp
spec:
  bootstrap:
    configRef:
      apiGroup: bootstrap.cluster.x-k8s.io
      kind: KubeadmConfig
      name: staging-cp-2f7qb
  clusterName: staging
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: DevMachine
    name: staging-cp-2f7qb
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
    name: staging-cp-2f7qb
  observedGeneration: 3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  creationTimestamp: '2026-12-01T03:29:38Z'
  generation: 3
  labels:
    cluster.x-k8s.io/cluster-name: staging
    pool: general
  name: staging-md-4l62l-rqpsz
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    controller: true
    kind: MachineSet
    name: staging-md-4l62l
spec:
  bootstrap:
    configRef:
      apiGroup: bootstrap.cluster.x-k8s.io
      kind: KubeadmConfig
      name: staging-md-4l62l-rqpsz
  clusterName: staging
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: DevMachine
    name: staging-md-4l62l-rqpsz
  version: v1.35.2
status:
  nodeInfo:
    kubeletVersion: v1.35.2
  nodeRef:
    name: staging-md-4l62l-rqpsz
  observedGeneration: 3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  creationTimestamp: '2026-12-01T03:29:15Z'
  generation: 1
  labels:
    cluster.x-k8s.io/cluster-name: staging
  name: staging-health
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: staging
spec:
  checks:
    nodeStartupTimeoutSeconds: 600
    unhealthyNodeConditions:
    - status: Unknown
      timeoutSeconds: 300
      type: Ready
  clusterName: staging
  selector:
    matchLabels:
      pool: general
status:
  observedGeneration: 1
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  creationTimestamp: '2026-12-01T03:29:14Z'
  generation: 1
  labels:
    cluster.x-k8s.io/cluster-name: staging
  name: staging-cp
  namespace: default
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: staging
spec:
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs:
        - name: audit-log-maxage
          value: '30'
        - name: profiling
          value: 'false'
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
        name: staging-cp-1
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
  name: staging-cp-2f7qb
  namespace: default
spec:
  clusterConfiguration:
    apiServer:
      extraArgs:
      - name: audit-log-maxage
        value: '30'
      - name: profiling
        value: 'false'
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
    cluster.x-k8s.io/cloned-from-name: staging-md-1
  creationTimestamp: '2026-12-01T03:29:38Z'
  name: staging-md-4l62l-rqpsz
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
  name: staging-md-1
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
    cluster.x-k8s.io/cloned-from-name: staging-cp-1
  creationTimestamp: '2026-12-01T03:29:26Z'
  name: staging-cp-2f7qb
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
    cluster.x-k8s.io/cloned-from-name: staging-md-1
  creationTimestamp: '2026-12-01T03:29:38Z'
  name: staging-md-4l62l-rqpsz
  namespace: default
spec:
  backend:
    inMemory: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachineTemplate
metadata:
  creationTimestamp: '2026-12-01T03:29:14Z'
  name: staging-cp-1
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
  name: staging-md-1
  namespace: default
spec:
  template:
    spec:
      backend:
        inMemory: {}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  creationTimestamp: '2026-10-02T03:29:15Z'
  generation: 2
  name: lisbon
  namespace: edge
spec:
  controlPlaneEndpoint:
    host: 127.0.0.1
    port: 20015
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: lisbon-cp
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: DevCluster
    name: lisbon
status:
  conditions:
  - type: InfrastructureReady
    status: 'True'
    lastTransitionTime: '2026-10-02T03:29:21Z'
  - type: ControlPlaneInitialized
    status: 'True'
    lastTransitionTime: '2026-10-02T03:29:56Z'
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
  creationTimestamp: '2026-10-02T03:29:15Z'
  generation: 1
  labels:
    cluster.x-k8s.io/cluster-name: lisbon
  name: lisbon-md
  namespace: edge
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: lisbon
spec:
  clusterName: lisbon
  replicas: 1
  rollout:
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: lisbon
      pool: general
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: lisbon
        pool: general
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: lisbon-md-1
      clusterName: lisbon
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: DevMachineTemplate
        name: lisbon-md-1
      version: v1.36.0
status:
  observedGeneration: 1
  readyReplicas: 1
  replicas: 1
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineSet
metadata:
  annotations:
    machinedeployment.clusters.x-k8s.io/revision: '1'
  creationTimestamp: '2026-10-02T03:29:18Z'
  generation: 1
  labels:
    cluster.x-k8s.io/cluster-name: lisbon
    pool: general
  name: lisbon-md-4l62l
  namespace: edge
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    controller: true
    kind: MachineDeployment
    name: lisbon-md
spec:
  clusterName: lisbon
  replicas: 1
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: lisbon
      pool: general
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: lisbon
        pool: general
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: lisbon-md-1
      clusterName: lisbon
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: DevMachineTemplate
        name: lisbon-md-1
      version: v1.36.0
status:
  observedGeneration: 1
  readyReplicas: 1
  replicas: 1
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  creationTimestamp: '2026-10-02T03:29:27Z'
  generation: 3
  labels:
    cluster.x-k8s.io/cluster-name: lisbon
    cluster.x-k8s.io/control-plane: ''
  name: lisbon-cp-2f7qb
  namespace: edge
  ownerReferences:
  - apiVersion: controlplane.cluster.x-k8s.io/v1beta2
    controller: true
    kind: KubeadmControlPlane
    name: lisbon-cp
spec:
  bootstrap:
    configRef:
      apiGroup: bootstrap.cluster.x-k8s.io
      kind: KubeadmConfig
      name: lisbon-cp-2f7qb
  clusterName: lisbon
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: DevMachine
    name: lisbon-cp-2f7qb
  version: v1.35.2
status:
  certificatesExpiryDate: '2027-10-02T03:29:37Z'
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
    name: lisbon-cp-2f7qb
  observedGeneration: 3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  creationTimestamp: '2026-10-02T03:29:38Z'
  generation: 3
  labels:
    cluster.x-k8s.io/cluster-name: lisbon
    pool: general
  name: lisbon-md-4l62l-rqpsz
  namespace: edge
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    controller: true
    kind: MachineSet
    name: lisbon-md-4l62l
spec:
  bootstrap:
    configRef:
      apiGroup: bootstrap.cluster.x-k8s.io
      kind: KubeadmConfig
      name: lisbon-md-4l62l-rqpsz
  clusterName: lisbon
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: DevMachine
    name: lisbon-md-4l62l-rqpsz
  version: v1.36.0
status:
  nodeInfo:
    kubeletVersion: v1.36.0
  nodeRef:
    name: lisbon-md-4l62l-rqpsz
  observedGeneration: 3
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  creationTimestamp: '2026-10-02T03:29:15Z'
  generation: 1
  labels:
    cluster.x-k8s.io/cluster-name: lisbon
  name: lisbon-health
  namespace: edge
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: lisbon
spec:
  checks:
    nodeStartupTimeoutSeconds: 600
    unhealthyNodeConditions:
    - status: Unknown
      timeoutSeconds: 300
      type: Ready
  clusterName: lisbon
  selector:
    matchLabels:
      pool: general
status:
  observedGeneration: 1
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  creationTimestamp: '2026-10-02T03:29:14Z'
  generation: 1
  labels:
    cluster.x-k8s.io/cluster-name: lisbon
  name: lisbon-cp
  namespace: edge
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
    name: lisbon
spec:
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs:
        - name: audit-log-maxage
          value: '30'
        - name: profiling
          value: 'false'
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
        name: lisbon-cp-1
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
  creationTimestamp: '2026-10-02T03:29:26Z'
  name: lisbon-cp-2f7qb
  namespace: edge
spec:
  clusterConfiguration:
    apiServer:
      extraArgs:
      - name: audit-log-maxage
        value: '30'
      - name: profiling
        value: 'false'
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
    cluster.x-k8s.io/cloned-from-name: lisbon-md-1
  creationTimestamp: '2026-10-02T03:29:38Z'
  name: lisbon-md-4l62l-rqpsz
  namespace: edge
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
  creationTimestamp: '2026-10-02T03:29:14Z'
  name: lisbon-md-1
  namespace: edge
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
    cluster.x-k8s.io/cloned-from-name: lisbon-cp-1
  creationTimestamp: '2026-10-02T03:29:26Z'
  name: lisbon-cp-2f7qb
  namespace: edge
spec:
  backend:
    inMemory: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachine
metadata:
  annotations:
    cluster.x-k8s.io/cloned-from-groupkind: DevMachineTemplate.infrastructure.cluster.x-k8s.io
    cluster.x-k8s.io/cloned-from-name: lisbon-md-1
  creationTimestamp: '2026-10-02T03:29:38Z'
  name: lisbon-md-4l62l-rqpsz
  namespace: edge
spec:
  backend:
    inMemory: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachineTemplate
metadata:
  creationTimestamp: '2026-10-02T03:29:14Z'
  name: lisbon-cp-1
  namespace: edge
spec:
  template:
    spec:
      backend:
        inMemory: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachineTemplate
metadata:
  creationTimestamp: '2026-10-02T03:29:14Z'
  name: lisbon-md-1
  namespace: edge
spec:
  template:
    spec:
      backend:
        inMemory: {}
