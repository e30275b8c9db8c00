# A tag publishes. Started by hand, it only builds. See docs/releasing.md.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # In these containers the binary needs no glibc newer than 2.28.
          - { runner: ubuntu-24.04, container: quay.io/pypa/manylinux_2_28_x86_64 }
          - { runner: ubuntu-24.04-arm, container: quay.io/pypa/manylinux_2_28_aarch64 }
          - { runner: macos-15-intel }
          - { runner: macos-15 }
          - { runner: windows-2025, rustflags: -C target-feature=+crt-static }
          - { runner: windows-11-arm, rustflags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    env:
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@1.95.0
      - if: matrix.container
        run: echo /opt/python/cp312-cp312/bin >> "$GITHUB_PATH"
      - if: ${{ !matrix.container }}
        uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install --requirement packaging/requirements.txt
      - run: python packaging/build.py --out dist
      - name: Try the binary
        run: tar -xzf dist/archives/*.tar.gz -C target && target/handoff demo
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@1.95.0
      - name: Check that Cargo.toml names this version and this repository
        run: |
          cargo metadata --no-deps --format-version 1 |
            jq --exit-status '.packages[0] | "v" + .version == env.GITHUB_REF_NAME
              and .repository == env.GITHUB_SERVER_URL + "/" + env.GITHUB_REPOSITORY'
      - name: Check that the crate builds from its package, before anything is public
        run: cargo package --locked
      - uses: actions/download-artifact@v5
        with:
          path: target/artifacts
      - name: Gather the packages, of which each build has made the npm launcher
        run: |
          mkdir target/dist
          for build in target/artifacts/*; do cp -r "$build"/* target/dist; done
      - name: Publish the archives
        working-directory: target/dist/archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- *.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --generate-notes -- *
      - run: cargo publish --locked --no-verify
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: target/dist/pypi
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          registry-url: https://registry.npmjs.org
      - name: Publish to npm, the platforms before the launcher that needs them
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          for package in ./target/dist/npm-platforms/*.tgz ./target/dist/npm/*.tgz; do
            npm publish --provenance --access public "$package"
          done
