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
        # The oldest Linux gives the build that runs on most.
        system: [ubuntu-22.04, windows-2022, macos-15, macos-15-intel]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    env:
      SIGN_WINDOWS: ${{ secrets.WINDOWS_CERTIFICATE_BASE64 != '' }}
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
          printf '%s\n' 'QT_QPA_FONTDIR=C:\Windows\Fonts' >>"$GITHUB_ENV"  # for tests with no screen
      - name: Test
        run: python packaging/bootstrap.py test

      - name: Unpack the Windows certificate
        if: runner.os == 'Windows' && env.SIGN_WINDOWS == 'true'
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE_BASE64 }}
        run: |
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/certificate.pfx"
          echo "WINDOWS_CERTIFICATE=$RUNNER_TEMP/certificate.pfx" >>"$GITHUB_ENV"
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

      - name: Build and self-test
        env:
          WINDOWS_CERTIFICATE_PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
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
