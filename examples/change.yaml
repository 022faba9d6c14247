# The control plane of default/staging in fleet.yaml, with its two API server flags swapped.
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: staging-cp
  namespace: default
spec:
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs:
        - name: profiling
          value: 'false'
        - name: audit-log-maxage
          value: '30'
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
