name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 40
    steps:
      - name: Install git
        run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - name: Install the dependencies
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          scripts/setup test
      - run: scripts/test

  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      # The commit is the pull request merged into its base, so its first parent is the baseline.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
      - name: Install the dependencies
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends \
            cmake ninja-build pkg-config libjansson-dev libsqlite3-dev libyaml-dev
      # A runner's cores are shared, which threaded kernels feel most.
      - name: Gate against the base
        run: |
          scripts/check-against HEAD^ --threads 1 \
            --db gate/gate.db --markdown gate/gate.md --junit gate/gate.xml
      - name: Show the verdicts
        if: ${{ !cancelled() && hashFiles('gate/gate.md') != '' }}
        run: cat gate/gate.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gate
          path: gate/
