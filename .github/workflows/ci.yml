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

  # A runner has no GPU, so this compiles the CUDA code and runs the tests that need none.
  cuda:
    runs-on: ubuntu-latest
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    timeout-minutes: 40
    steps:
      - name: Install git
        run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - name: Install the dependencies
        run: scripts/setup test
      - name: Build
        run: |
          cmake --preset test -DSORTBENCH_CUDA_OPTIMISE=OFF
          cmake --build build-test --target all kernels-cuda
      - run: /usr/bin/python3 -m pytest -k cuda

  # scripts/test skips these where the system's Python has no PyTorch or JAX.
  frameworks:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - name: Install the dependencies
        run: |
          scripts/setup test
          /usr/bin/python3 -m venv frameworks
          frameworks/bin/pip install pytest torch jax
      - name: Build
        run: |
          cmake --preset test -DSORTBENCH_VULKAN=OFF -DSORTBENCH_OPENCL=OFF -DSORTBENCH_PEERS=OFF
          cmake --build build-test
      - run: frameworks/bin/python -m pytest tests/test_python_{kernels,operations}.py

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
        run: scripts/setup build
      # A runner's cores are shared, which threaded kernels feel most.
      - name: Gate against the base
        run: |
          scripts/check-against HEAD^ --threads 1 \
            --db gate/gate.db --markdown gate/gate.md --junit gate/gate.xml \
            --failures gate/failures
      - name: Show the verdicts
        if: ${{ !cancelled() && hashFiles('gate/gate.md') != '' }}
        run: cat gate/gate.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gate
          path: gate/
