name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 15
    steps:
      - name: Install git, so that the checkout is a repository
        run: apt-get update -qq && apt-get install -y -qq git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - run: .ci/run
