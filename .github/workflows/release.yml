name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y musl-tools
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET"
      - run: cargo +1.95 install --locked --path . --target "$TARGET" --root installed
        env:
          CC_aarch64_unknown_linux_musl: musl-gcc
      - name: Run the demo
        run: installed/bin/blindpair demo --auto
      - name: Pack it with its completions and notices
        run: |
          name="blindpair-$GITHUB_REF_NAME-$TARGET"
          mkdir -p "$name/completions" dist
          cp installed/bin/* LICENSE docs/reviewing.md "$name"
          installed/bin/blindpair notices > "$name/NOTICES.md"
          RUSTUP_TOOLCHAIN=1.95 python scripts/notices.py --texts "$name/LICENCES.txt"
          for shell in bash zsh fish elvish powershell; do
            installed/bin/blindpair completions "$shell" > "$name/completions/blindpair.$shell"
          done
          if [ "$RUNNER_OS" = Windows ]; then 7z a "dist/$name.zip" "$name"; else tar czf "dist/$name.tar.gz" "$name"; fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum blindpair-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes blindpair-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
