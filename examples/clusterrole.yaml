# All that a full report needs. Bind it with a ClusterRoleBinding, or with a RoleBinding for one namespace.
# Only `rollout --wait` uses `watch`.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capi-explain
rules:
- apiGroups: [cluster.x-k8s.io]
  resources: [clusters, machines, machinesets, machinedeployments, machinepools, machinehealthchecks]
  verbs: [list, watch]
# Each provider names its own kinds. Add the group of a provider that uses another one.
- apiGroups: [controlplane.cluster.x-k8s.io, bootstrap.cluster.x-k8s.io, infrastructure.cluster.x-k8s.io]
  resources: ["*"]
  verbs: [list, watch]
# External etcd, as EKS Anywhere runs it.
- apiGroups: [etcdcluster.cluster.x-k8s.io]
  resources: [etcdadmclusters]
  verbs: [list, watch]
# Rancher's own provisioning.
- apiGroups: [rke.cattle.io]
  resources: [rkecontrolplanes, rkeclusters, rkebootstraps, rkebootstraptemplates, custommachines]
  verbs: [list, watch]
- apiGroups: [rke-machine.cattle.io]
  resources: ["*"]
  verbs: [list, watch]
# HyperShift.
- apiGroups: [hypershift.openshift.io]
  resources: [hostedcontrolplanes]
  verbs: [list, watch]
# For `plan` and `snapshot`.
- apiGroups: [cluster.x-k8s.io]
  resources: [clusterclasses]
  verbs: [list]
# The running release and its feature gates. Without these it is inferred, and --capi-version names it.
- apiGroups: [apps]
  resources: [deployments]
  verbs: [list]
- apiGroups: [clusterctl.cluster.x-k8s.io]
  resources: [providers]
  verbs: [list]
- apiGroups: [operator.cluster.x-k8s.io]
  resources: [coreproviders, controlplaneproviders]
  verbs: [list]
- apiGroups: [turtles-capi.cattle.io]
  resources: [capiproviders]
  verbs: [list]
# `plan -f` takes list keys, defaults and field names from the CRDs.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [list]
# These are read only for a Cluster that needs them, such as one that is stuck.
- apiGroups: [cluster.x-k8s.io]
  resources: [machinedrainrules]
  verbs: [list]
- apiGroups: [infrastructure.cluster.x-k8s.io]
  resources: [hetznerbaremetalhosts, metal3datatemplates, openstackfloatingippools]
  verbs: [list]
- apiGroups: [ipam.cluster.x-k8s.io]
  resources: [globalinclusterippools, inclusterippools, ipaddressclaims]
  verbs: [list]
- apiGroups: [metal3.io]
  resources: [baremetalhosts]
  verbs: [list]
- apiGroups: [runtime.cluster.x-k8s.io]
  resources: [extensionconfigs]
  verbs: [list]
- apiGroups: [tinkerbell.org]
  resources: [hardware]
  verbs: [list]
