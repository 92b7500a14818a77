# As `gantry init selftest` writes it, but with this repository's own copy of the action.
name: Gantry self-test

on:
  workflow_dispatch:
    inputs:
      run:
        description: Leave this empty. The test sets it for its second job
  schedule:
    - cron: 41 4 * * 1

concurrency: gantry-selftest

jobs:
  selftest:
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
      issues: write
      checks: write
      statuses: write
      actions: write
    timeout-minutes: 15
    steps:
      - name: Set up the sandbox
        run: |
          sudo apt-get update -qq || true
          sudo apt-get install -qq bubblewrap
          sudo sysctl -ew kernel.apparmor_restrict_unprivileged_userns=0
        continue-on-error: true
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./
        with:
          selftest: true
          run: ${{ inputs.run }}
