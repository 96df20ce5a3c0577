#!/usr/bin/env bash
# python.sh GROUP ARGUMENTS...    Run that group's Windows Python in the checkout, on a new Windows.
# enter.sh starts it.
set -euo pipefail
python=/work/python-$1
rm -rf "$WINEPREFIX"
wineboot --init
wineserver --wait
cp "$python/ucrtbase.dll" "$WINEPREFIX/drive_c/windows/system32/"  # NumPy needs what Wine's lacks
trap 'wineserver --wait' EXIT
cd /source
WINEPATH="Z:$python/Library/bin" wine "$python/python.exe" "${@:2}" 2>&1 | cat
