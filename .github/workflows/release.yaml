name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  BASE_URL: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}
  HOMEPAGE: ${{ github.server_url }}/${{ github.repository }}

jobs:
  tag:
    runs-on: ubuntu-24.04
    steps:
    - uses: actions/checkout@v7
    - run: .ci/check-tag "$GITHUB_REF_NAME"

  ci:
    needs: tag
    uses: ./.github/workflows/ci.yaml

  build:
    needs: tag
    strategy:
      matrix:
        include:
        - {runner: ubuntu-24.04, target: x86_64-unknown-linux-musl}
        - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
        - {runner: macos-15, target: x86_64-apple-darwin}
        - {runner: macos-15, target: aarch64-apple-darwin}
        - {runner: windows-2025, target: x86_64-pc-windows-msvc}
        - {runner: windows-11-arm, target: aarch64-pc-windows-msvc}
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
    - uses: actions/checkout@v7
    - if: runner.os == 'Linux'
      run: sudo apt-get update && sudo apt-get install --yes musl-tools
    - run: rustup toolchain install stable --profile minimal --target "$TARGET" && rustup default stable
    - run: .ci/package "$BASE_URL"
    - if: runner.os == 'Linux'
      run: tests/portable target/dist/*.tar.gz
    - uses: actions/upload-artifact@v7
      with:
        name: ${{ matrix.target }}
        path: target/dist/*.tar.gz

  publish:
    needs: [ci, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
    - uses: actions/checkout@v7
    - uses: actions/download-artifact@v8
      with:
        path: target/dist
        merge-multiple: true
    - name: Write the manifest for all six archives
      run: |
        tar -xzf "target/dist/kubectl-capi-explain-$GITHUB_REF_NAME-linux-amd64.tar.gz" -C target kubectl-capi-explain
        BINARY=target/kubectl-capi-explain .ci/package "$BASE_URL"
    - run: gh release create "$GITHUB_REF_NAME" --generate-notes target/dist/*
      env:
        GH_TOKEN: ${{ github.token }}
