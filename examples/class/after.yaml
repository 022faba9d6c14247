apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: shop, namespace: demo}
spec:
  topology:
    classRef: {name: small}
    version: v1.34.1
    variables:
      - {name: imageName, value: node-2026-10}
      - {name: maxPods, value: 200}
    controlPlane: {replicas: 3}
    workers:
      machineDeployments:
        - {name: web, class: general, replicas: 4}
