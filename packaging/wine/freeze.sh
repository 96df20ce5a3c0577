#!/usr/bin/env bash
# Run PyInstaller under a new Wine prefix. enter.sh starts it.
set -euo pipefail
rm -rf /work/prefix /work/dist
wineboot --init
wineserver --wait
cp /work/python/ucrtbase.dll /work/prefix/drive_c/windows/system32/  # NumPy needs what Wine's lacks
WINEPATH='Z:\work\python\Library\bin' PYTHONDONTWRITEBYTECODE=1 \
  wine /work/python/python.exe /source/packaging/build.py --out /work/dist --only freeze 2>&1 | cat
wineserver --wait
