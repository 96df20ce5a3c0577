#!/usr/bin/env bash
# Make a Debian with a Wine that can run Qt 6, and a Windows Python with the locked packages.
# It keeps what it has made in the folder that it is given.
set -euo pipefail
work=$1
root=$(cd "$(dirname "$0")/../.." && pwd)

if [ ! -d "$work/debian" ]; then
  # shellcheck disable=SC2016  # apt expands it
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sort -u | head -1)
  rm -rf "$work/unfinished"
  mmdebstrap --variant=minbase --include=wine,wine64,fonts-liberation trixie "$work/unfinished" "$mirror"
  mv "$work/unfinished" "$work/debian"
fi

if [ ! -f "$work/python/python.exe" ]; then
  CONDA_PKGS_DIRS=$work/packages micromamba create --yes --quiet --prefix "$work/python" \
    --platform win-64 -c conda-forge python=3.11
  # Python's own licence file on Windows covers OpenSSL and the rest, but conda-forge keeps them apart.
  find "$work/packages" -path '*/info/licenses/*' -type f -exec cat {} + \
    >>"$work/python/LICENSE_PYTHON.txt"
  rm -rf "${work:?}/python/lib" "${work:?}/python/bin"  # to Wine they would be Lib and Bin again
fi

uv export --quiet --project "$root" --locked --no-dev --group build --no-emit-project \
  --output-file "$work/requirements.txt"
uv pip sync --quiet --python-platform x86_64-pc-windows-msvc --python-version 3.11 \
  --only-binary :all: --link-mode copy --target "$work/python/Lib/site-packages" "$work/requirements.txt"
