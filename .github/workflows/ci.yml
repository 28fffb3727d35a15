name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  checks:
    name: Every stage of .ci/run
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  systems:
    name: Tests and archives on ${{ matrix.system }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu, since the archives need the glibc on which they were built.
        system: [ubuntu-22.04, macos-15, windows-2025]
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - run: cargo test --workspace --locked
      - name: Build the command and the C archive
        run: |
          cargo build --locked --release
          archive=$(hosts/c/package.sh dist)
          name=$(basename "$archive" .tar.gz | sed 's/^barline-c-/barline-/')
          mkdir "$name"
          cp "target/release/barline${{ runner.os == 'Windows' && '.exe' || '' }}" LICENSE-* "$name"
          tar -czf "dist/$name.tar.gz" "$name"
      - name: Test the C archive against barline render
        run: |
          source .ci/lib.sh
          cargo build --locked
          host_fixture target/c/music
          mkdir target/c/barline
          tar -xzf dist/barline-c-*.tar.gz -C target/c/barline --strip-components 1
          cmake -S hosts/c/tests -B target/c/build -DCMAKE_PREFIX_PATH="$PWD/target/c/barline"
          cmake --build target/c/build --config Release
          PATH=$PWD/target/c/barline/bin:$PATH ctest --test-dir target/c/build -C Release --output-on-failure
      - uses: actions/upload-artifact@v4
        with:
          name: archives-${{ matrix.system }}
          path: dist

  packages:
    name: Packages for NuGet, Unity and npm
    needs: systems
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-dotnet@v5
        with:
          dotnet-version: 8.0.x
      - uses: actions/download-artifact@v5
        with:
          pattern: archives-*
          merge-multiple: true
          path: dist
      - name: NuGet and Unity
        run: |
          dotnet new globaljson --sdk-version 8.0.100 --roll-forward latestFeature
          nupkg=$(hosts/dotnet/package.sh dist dist/barline-c-*.tar.gz)
          hosts/unity/package.sh dist "$nupkg"
      - name: npm
        working-directory: hosts/web
        run: |
          rustup target add wasm32-unknown-unknown
          rustup component add rust-src
          npm ci
          npm run build
          npm pack --pack-destination ../../dist
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist
