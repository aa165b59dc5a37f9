name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    # The tests name Debian 12's compilers. Some of them trace processes and make namespaces.
    container:
      image: debian:12
      options: --privileged
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  debian-13:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    container:
      image: debian:13
      options: --privileged
    steps:
      - uses: actions/checkout@v4
      - run: scripts/demo
      - run: scripts/test
