# A template. `.ci/package BASE_URL` fills it in as target/dist/krew-manifest.yaml,
# and leaves out the platforms that have no archive there.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: capi-explain
spec:
  version: "@VERSION@"
  homepage: "@HOMEPAGE@"
  shortDescription: Explain Cluster API rollouts and version skew
  description: |
    Says which Cluster API Machines will be replaced and by which field, what
    holds a rollout up, why past ones went, and whether the versions that run
    obey the Kubernetes skew policy. It predicts the same for a change before
    it is applied, from a management cluster or from Git alone. It knows
    ClusterClass, and the kubeadm, RKE2, Talos, k3s and k0s control planes.
    It only reads, and never asks for a Secret.
  caveats: |
    It reads the management cluster, and not a workload cluster.
    For tab completion, put a completer on your PATH:
      cd "${KREW_ROOT:-$HOME/.krew}/bin"
      kubectl capi-explain completion kubectl > kubectl_complete-capi_explain
      chmod +x kubectl_complete-capi_explain
  platforms:
  - selector:
      matchLabels: {os: linux, arch: amd64}
    uri: "@BASE_URL@/kubectl-capi-explain-@VERSION@-linux-amd64.tar.gz"
    sha256: "@SHA256@"
    bin: kubectl-capi-explain
  - selector:
      matchLabels: {os: linux, arch: arm64}
    uri: "@BASE_URL@/kubectl-capi-explain-@VERSION@-linux-arm64.tar.gz"
    sha256: "@SHA256@"
    bin: kubectl-capi-explain
  - selector:
      matchLabels: {os: darwin, arch: amd64}
    uri: "@BASE_URL@/kubectl-capi-explain-@VERSION@-darwin-amd64.tar.gz"
    sha256: "@SHA256@"
    bin: kubectl-capi-explain
  - selector:
      matchLabels: {os: darwin, arch: arm64}
    uri: "@BASE_URL@/kubectl-capi-explain-@VERSION@-darwin-arm64.tar.gz"
    sha256: "@SHA256@"
    bin: kubectl-capi-explain
  - selector:
      matchLabels: {os: windows, arch: amd64}
    uri: "@BASE_URL@/kubectl-capi-explain-@VERSION@-windows-amd64.tar.gz"
    sha256: "@SHA256@"
    bin: kubectl-capi-explain.exe
  - selector:
      matchLabels: {os: windows, arch: arm64}
    uri: "@BASE_URL@/kubectl-capi-explain-@VERSION@-windows-arm64.tar.gz"
    sha256: "@SHA256@"
    bin: kubectl-capi-explain.exe
