# The workload cluster of default/staging in fleet.yaml. Its database has one Pod, and a budget that requires it.
apiVersion: v1
kind: Node
metadata:
  name: staging-cp-2f7qb
  annotations: {cluster.x-k8s.io/cluster-name: staging}
---
apiVersion: v1
kind: Node
metadata:
  name: staging-md-4l62l-rqpsz
  annotations: {cluster.x-k8s.io/cluster-name: staging}
---
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: postgres, namespace: shop, generation: 1}
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: postgres}
status: {observedGeneration: 1, expectedPods: 1, currentHealthy: 1, desiredHealthy: 1, disruptionsAllowed: 0}
---
apiVersion: v1
kind: Pod
metadata:
  name: postgres-0
  namespace: shop
  labels: {app: postgres}
spec: {nodeName: staging-md-4l62l-rqpsz}
status:
  phase: Running
  conditions:
  - {type: Ready, status: 'True'}
