#!/usr/bin/env bash
# Run the test suite on Debian, with Windows' Python under Wine. Run it as root, in a checkout.
#   packaging/wine/pytest.sh [FOLDER [ARGUMENTS...]]    FOLDER (build/wine) takes 4 GB
# The arguments are pytest's. It needs uv, micromamba, and Debian's mmdebstrap and iproute2.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:-build/wine}"
work=$(cd "${1:-build/wine}" && pwd)
"$here/prepare.sh" "$work" dev

prefix=$(mktemp -d "$work/prefix-XXXXXX")  # its own, so that several runs can share FOLDER
trap 'rm -rf "$prefix"' EXIT
# Wine drops the variables that begin with QT_, and hands on WINEQT_... in their place.
"$here/enter.sh" "$work" WINEPREFIX="/work/${prefix##*/}" \
  WINEQT_QPA_FONTDIR=Z:/usr/share/fonts/truetype/liberation \
  ${DGAPP_REFERENCE_DATA:+DGAPP_REFERENCE_DATA=Z:/reference} PYTHONPATH=Z:/source PYTHONIOENCODING=utf-8 \
  /scripts/python.sh dev -m pytest -p no:cacheprovider "${@:2}"
