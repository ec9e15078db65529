name: Build the release files

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  dist:
    strategy:
      fail-fast: false
      matrix:
        # A wheel needs the glibc of its builder, so each is the oldest on which Z3's wheel runs.
        runner: [ubuntu-22.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: .ci/release
      - uses: actions/upload-artifact@v4
        with:
          name: thermite-${{ matrix.runner }}
          path: target/dist
          if-no-files-found: error
