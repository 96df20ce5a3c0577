#!/usr/bin/env bash
# prepare.sh FOLDER GROUP    Make a Debian with a Wine that can run Qt 6, and a Windows Python with
# the locked packages of a dependency group, build or dev. FOLDER keeps both for the next time.
# Each group has a Python of its own, so that no package of the tests can get into the app.
set -euo pipefail
work=$1 group=$2
root=$(cd "$(dirname "$0")/../.." && pwd)
python=$work/python-$group

if [ ! -d "$work/debian" ]; then
  # shellcheck disable=SC2016  # apt expands it
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sort -u | head -1)
  rm -rf "$work/unfinished"
  mmdebstrap --variant=minbase --include=wine,wine64,fonts-liberation trixie "$work/unfinished" "$mirror"
  mv "$work/unfinished" "$work/debian"
fi

if [ ! -f "$python/python.exe" ]; then
  CONDA_PKGS_DIRS=$work/packages micromamba create --yes --quiet --prefix "$python" \
    --platform win-64 -c conda-forge python=3.11
  # Python's own licence file on Windows covers OpenSSL and the rest, but conda-forge keeps them apart.
  find "$work/packages" -path '*/info/licenses/*' -type f -exec cat {} + >>"$python/LICENSE_PYTHON.txt"
  rm -rf "${python:?}/lib" "${python:?}/bin"  # to Wine they would be Lib and Bin again
fi

uv export --quiet --project "$root" --locked --no-default-groups --group "$group" --no-emit-project \
  --output-file "$python/requirements.txt"
uv pip sync --quiet --python-platform x86_64-pc-windows-msvc --python-version 3.11 \
  --only-binary :all: --link-mode copy --target "$python/Lib/site-packages" "$python/requirements.txt"
