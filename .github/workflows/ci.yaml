name: ci

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
    - uses: actions/checkout@v7
    - uses: mamba-org/setup-micromamba@v3
      with:
        micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
        init-shell: none
    - run: echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
    - run: rustup toolchain install stable --profile minimal && rustup default stable
    - run: .ci/run
