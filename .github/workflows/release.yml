# Builds, tests and packages Hornbox on each system itself. It publishes nothing: the result is the artifact `dist`.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    env:
      # So that the binary needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install a native SWI-Prolog for the tests to compare with
        run: |
          case "$RUNNER_OS" in
            Linux)
              sudo apt-get update
              sudo apt-get install swi-prolog-nox
              # The tests of a full disk mount one in a user namespace.
              sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
              ;;
            macOS) brew install swi-prolog ;;
            Windows)
              choco install swi-prolog --no-progress
              echo 'C:/Program Files/swipl/bin' >> "$GITHUB_PATH"
              ;;
          esac
      - run: rustup default 1.95.0
      - run: npm ci
      - run: python -m pip install --requirement packaging/requirements.txt --requirement tests/python/requirements.txt
      - run: cargo test --locked
      - run: python packaging/release ${{ matrix.target }} --namespace "io.github.$GITHUB_REPOSITORY_OWNER"
      - run: python tests/python/test_packages.py
        env:
          HORNBOX_DIST: dist
      - uses: actions/upload-artifact@v4
        with:
          name: part-${{ matrix.target }}
          path: dist

  gather:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: part-*
          merge-multiple: true
          path: dist
      - run: cd dist && sha256sum hornbox* server.json > SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist
