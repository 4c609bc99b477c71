# A version's tag makes a draft release. Each archive holds the binary, the man pages and the completions.
name: Release

on:
  push:
    tags: ["v[0-9]+.*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  draft:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag is the package's version
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: taiki-e/create-gh-release-action@v1
        with:
          changelog: CHANGELOG.md
          draft: true
        env:
          GITHUB_TOKEN: ${{ github.token }}

  binaries:
    needs: draft
    strategy:
      fail-fast: false
      matrix:
        # A Linux binary needs a C library as new as the one it was built with, so these systems are old ones.
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: macos-latest, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@stable
      - uses: taiki-e/upload-rust-binary-action@v1
        with:
          bin: codeman
          target: ${{ matrix.target }}
          build-tool: cargo
          archive: $bin-$tag-$target
          leading-dir: true
          include: man,completions,docs,README.md,CHANGELOG.md,LICENSE
          checksum: sha256
          token: ${{ github.token }}
