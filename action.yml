name: capi-explain
description: Say on a pull request which Cluster API Machines it would replace, and stop it if that is unsafe.
branding:
  icon: shield
  color: blue

inputs:
  paths:
    description: Files and folders of manifests, one a line.
  kustomize:
    description: Folders to render with kubectl kustomize, one a line.
  render:
    description: A bash command that prints the manifests, in place of paths and kustomize. It is run on both revisions.
  namespace:
    description: The namespace of manifests that state none.
  capi-version:
    description: The Cluster API release that is running. Without it, the plan goes by every release that the manifests allow.
  fail-on:
    description: The gate, as for --fail-on.
    default: unsafe
  allow:
    description: What is intended, as for --allow, separated by spaces or lines.
  base-ref:
    description: The revision to compare with. The default is the branch that the pull request goes into.
  key:
    description: Tells this comment from those of other plans. The default is the job, so give one in a matrix.
  token:
    description: The token with which to comment. With an empty one, no comment is posted.
    default: ${{ github.token }}
  binary:
    description: The path of a kubectl-capi-explain to run, in place of this Action's own release.
  sha256:
    description: The checksum that the release's archive must have. The default is the one published with it.

outputs:
  result:
    description: passed, failed, undecided or error.
    value: ${{ steps.gate.outputs.result }}
  plan:
    description: The path of the comment, as Markdown.
    value: ${{ steps.gate.outputs.plan }}
  report:
    description: The path of the JSON report, which is empty after an error.
    value: ${{ steps.gate.outputs.report }}

runs:
  using: composite
  steps:
  - id: gate
    shell: bash
    run: '"$GITHUB_ACTION_PATH/.ci/pull-request-gate"'
    env:
      GATE_PATHS: ${{ inputs.paths }}
      GATE_KUSTOMIZE: ${{ inputs.kustomize }}
      GATE_RENDER: ${{ inputs.render }}
      GATE_NAMESPACE: ${{ inputs.namespace }}
      GATE_CAPI_VERSION: ${{ inputs.capi-version }}
      GATE_FAIL_ON: ${{ inputs.fail-on }}
      GATE_ALLOW: ${{ inputs.allow }}
      GATE_BASE_REF: ${{ inputs.base-ref }}
      GATE_KEY: ${{ inputs.key }}
      GATE_TOKEN: ${{ inputs.token }}
      GATE_BINARY: ${{ inputs.binary }}
      GATE_SHA256: ${{ inputs.sha256 }}
      GATE_REPOSITORY: ${{ github.action_repository }}
