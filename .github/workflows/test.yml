name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          check-latest: true
      - uses: Swatinem/rust-cache@v2
      # Ubuntu otherwise denies Chromium the namespaces that its sandbox needs.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/test

  release:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: Swatinem/rust-cache@v2
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/release
      - run: node scripts/try-package.mjs dist/*.tgz

  # The end-to-end tests need Linux. Elsewhere, the installed package must do the main job.
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, executable: eref.exe }
          - { os: macos-latest, executable: eref }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: Swatinem/rust-cache@v2
      - run: cargo clippy --locked -- -D warnings
      - run: cargo build --locked
      - run: node scripts/npm-package.mjs target/debug/${{ matrix.executable }} dist
      - run: node scripts/try-package.mjs dist/*.tgz
