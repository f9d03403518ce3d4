# Apart from the tests, because a release of OpenClaw can fail it with no change to eref.
name: Newest OpenClaw

on:
  schedule:
    - cron: "17 4 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  try-release:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          check-latest: true
      - uses: Swatinem/rust-cache@v2
      # Ubuntu otherwise denies Chromium the namespaces that its sandbox needs.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm ci
      - run: cargo build --locked
      - run: target/debug/eref doctor --fix
      - run: tests/e2e/gateway/try-release
