#!/usr/bin/env bash
# Build the Windows installer on Debian, under Wine, and test it. Run it as root.
#   packaging/wine/build.sh [FOLDER]    FOLDER (build/wine) takes 4 GB, and gets the results in dist/
# It needs uv, micromamba, and Debian's mmdebstrap, iproute2, nsis, xvfb, xdotool and imagemagick.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
mkdir -p "${1:-$root/build/wine}"
work=$(cd "${1:-$root/build/wine}" && pwd)
cd "$root"
"$here/prepare.sh" "$work" build

exec 3< <(exec Xvfb -noreset -displayfd 1 -screen 0 1366x768x24 -nolisten tcp)
screen=$!
trap 'kill $screen' EXIT
read -r number <&3
export DISPLAY=:$number

rm -rf "$work/dist"
"$here/enter.sh" "$work" /scripts/python.sh build packaging/build.py --out /work/dist --only freeze
python3 "$root/packaging/build.py" --out "$work/dist" --only pack-windows
"$here/test.sh" "$work"
