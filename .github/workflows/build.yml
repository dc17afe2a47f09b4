name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os == 'Linux'
        run: .ci/run
      - if: runner.os != 'Linux'
        run: python scripts/test.py -q

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The application runs only where the C library is as new as the builder's, so the builder is old.
          # It is a container, because GitHub retires its old runners.
          - { os: ubuntu-latest, container: "ubuntu:22.04", command: dist/Fantail/fantail }
          - { os: windows-latest, command: dist/Fantail/fantail-command.exe }
          - { os: macos-latest, command: dist/Fantail.app/Contents/MacOS/fantail }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 30
    steps:
      - name: Prepare the container
        if: matrix.container
        env:
          DEBIAN_FRONTEND: noninteractive
        # PyInstaller needs binutils, and Python the libraries. The runner's own Pythons need a newer
        # C library, so setup-python is given an empty folder, and fetches one that suits the container.
        run: |
          apt-get update
          apt-get install -y --no-install-recommends binutils ca-certificates libexpat1 libreadline8 libsqlite3-0
          echo "AGENT_TOOLSDIRECTORY=/opt/python-tools" >> "$GITHUB_ENV"
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python scripts/bundle.py
      - name: Try every learner and filter in the built application
        shell: bash
        run: |
          ${{ matrix.command }} warm-up
          ${{ matrix.command }} classify resources/samples/diabetes.arff --learner J48 | grep 73.8281
      - uses: actions/upload-artifact@v4
        with:
          name: Fantail-${{ runner.os }}
          path: dist/Fantail-*.*
          if-no-files-found: error
