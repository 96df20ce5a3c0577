#!/usr/bin/env bash
# enter.sh FOLDER COMMAND...    Run a command in the Debian that has Wine, with no network.
# There the checkout is /source, and FOLDER is /work.
set -euo pipefail
work=$1
root=$(cd "$(dirname "$0")/../.." && pwd)
if [ -z "${DGAPP_UNSHARED:-}" ]; then
  DGAPP_UNSHARED=1 exec unshare --mount --net "$0" "$@"
fi
shift
debian=$work/debian
mkdir -p "$debian"/{source,work,tmp/.X11-unix}
mount --rbind /dev "$debian/dev"
mount --bind /proc "$debian/proc"
mount --bind /tmp/.X11-unix "$debian/tmp/.X11-unix"
mount --bind -o ro "$root" "$debian/source"
mount --bind "$work" "$debian/work"
exec chroot "$debian" env -i PATH=/usr/bin HOME=/root LANG=C.UTF-8 DISPLAY="$DISPLAY" \
  WINEPREFIX=/work/prefix WINEARCH=win64 WINEDEBUG=-all \
  WINEDLLOVERRIDES='mscoree,mshtml=;winedbg.exe,winemenubuilder.exe=d;ucrtbase=n,b' "$@" </dev/null
