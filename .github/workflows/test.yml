name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        java: [17, 25]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: ${{ matrix.java }}
          cache: maven
      # bin/test installs MongoDB with it, and the other servers with apt.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # One test fills a small disk in a user namespace, and one hangs a server's syncs with strace.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0 kernel.yama.ptrace_scope=0
      - run: bin/test
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: reports-${{ matrix.java }}
          path: |
            **/target/surefire-reports
            target/*.log
