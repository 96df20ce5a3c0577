# Tests, builds and self-tests dgapp on every system. A tag such as v0.1.0 also drafts a release.
name: build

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
        system: [ubuntu-24.04, windows-2022, macos-15, macos-15-intel]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    env:
      SIGN_MACOS: ${{ secrets.MACOS_CERTIFICATE_BASE64 != '' }}
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"

      - name: Lint
        if: runner.os == 'Linux'
        run: python packaging/bootstrap.py lint
      - name: Prepare Windows
        if: runner.os == 'Windows'
        run: |
          choco install nsis --no-progress
          kits='/c/Program Files (x86)/Windows Kits/10/bin'
          signtool=$(find "$kits" -path '*/x64/signtool.exe' | sort | tail -1)
          cygpath -w '/c/Program Files (x86)/NSIS' "$(dirname "$signtool")" >>"$GITHUB_PATH"
      - name: Test
        run: python packaging/bootstrap.py test

      - name: Install the signing service's tool
        if: runner.os == 'Windows'
        env:
          SETUP: ${{ secrets.WINDOWS_SIGN_SETUP }}
        run: bash -e -c "$SETUP"
      - name: Unpack the macOS certificate
        if: runner.os == 'macOS' && env.SIGN_MACOS == 'true'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE_BASE64 }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
        run: |
          chain=$RUNNER_TEMP/signing.keychain-db
          secret=$(openssl rand -hex 16)
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/certificate.p12"
          security create-keychain -p "$secret" "$chain"
          security set-keychain-settings -t 7200 "$chain"
          security unlock-keychain -p "$secret" "$chain"
          security import "$RUNNER_TEMP/certificate.p12" -P "$PASSWORD" -k "$chain" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$secret" "$chain" >/dev/null
          security list-keychains -d user -s "$chain"

      # A build runs only where the C library is as new as its builder's.
      - name: Build and self-test, in an older Linux
        if: runner.os == 'Linux'
        run: |
          docker run --rm --volume "$PWD:/source" --workdir /source \
            --tmpfs /source/.uv:exec --env UV_PYTHON=3.11 --env DEBIAN_FRONTEND=noninteractive \
            ubuntu:22.04 bash -e -c '
              apt-get update -qq
              apt-get install -qq --no-install-recommends binutils ca-certificates libgtk-3-0 python3-venv
              python3 packaging/bootstrap.py build'
      - name: Build and self-test
        if: runner.os != 'Linux'
        env:
          WINDOWS_SIGN_COMMAND: ${{ secrets.WINDOWS_SIGN_COMMAND }}
          MACOS_SIGNING_IDENTITY: ${{ secrets.MACOS_SIGNING_IDENTITY }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
        run: python packaging/bootstrap.py build
      - name: Self-test as on a locked-down machine
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install --yes strace
          sudo packaging/test_linux.sh dist/dgapp-*.tar.gz
      - name: Install, and self-test what was installed
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          Start-Process (Resolve-Path dist\dgapp-*-setup.exe) /S -Wait
          & "$env:LOCALAPPDATA\Programs\dgapp\dgapp.exe" --self-test
      - name: Open a project as Finder does
        if: runner.os == 'macOS'
        timeout-minutes: 5
        run: |
          dist/app/dgapp.app/Contents/MacOS/dgapp run resources/self_test/dgmm.toml --out "$RUNNER_TEMP/from-finder"
          open -a "$PWD/dist/app/dgapp.app" "$RUNNER_TEMP/from-finder/study.dgproj"
          # Once it is open, it is among the recent projects.
          until grep -rqs from-finder ~/Library/Preferences/dgapp; do sleep 2; done

      - uses: actions/upload-artifact@v4
        with:
          name: built-${{ matrix.system }}
          path: dist/dgapp-*
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: built-*
          merge-multiple: true
      - name: Checksums
        run: sha256sum dgapp-* | tee SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: checksums
          path: SHA256SUMS
      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --title "dgapp $GITHUB_REF_NAME" dgapp-* SHA256SUMS
