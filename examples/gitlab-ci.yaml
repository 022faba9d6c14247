# Plans each merge request, keeps one comment on it up to date, and fails as the gate does.
# Copy the job into .gitlab-ci.yml, and set these CI/CD variables of the project:
#
#   GATE_ARCHIVE   the address of a release's archive for the runner's platform
#   GATE_SHA256    its checksum, which the release's krew-manifest.yaml has
#   GATE_TOKEN     an access token with the scope api: masked, and not protected
#
# GATE_KUSTOMIZE and GATE_RENDER need an image that has kubectl, or what the command runs.
capi-explain:
  image: buildpack-deps:stable-scm
  rules:
  - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  variables:
    GIT_DEPTH: "0"
    GATE_PATHS: clusters
    GATE_FAIL_ON: unsafe
    GATE_OUTPUT: capi-explain
  script:
  - command -v jq || { apt-get update && apt-get install --yes jq; }
  - release=$(mktemp -d)
  - curl --fail --silent --show-error --location --output "$release/archive" "$GATE_ARCHIVE"
  - echo "$GATE_SHA256  $release/archive" | sha256sum --check
  - tar -xzf "$release/archive" -C "$release"
  - GATE_BINARY=$release/kubectl-capi-explain "$release/pull-request-gate"
  artifacts:
    when: always
    paths: [capi-explain/]
