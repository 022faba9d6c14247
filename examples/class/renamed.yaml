# before.yaml, with the MachineDeployment renamed from web to frontend.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: shop, namespace: demo}
spec:
  topology:
    classRef: {name: small}
    version: v1.34.1
    variables:
      - {name: imageName, value: node-2026-10}
    controlPlane: {replicas: 3}
    workers:
      machineDeployments:
        - {name: frontend, class: general, replicas: 4}
