#!/usr/bin/env bash
# enter.sh FOLDER [NAME=VALUE...] COMMAND...    Run a command in the Debian that has Wine, with no
# network but a loopback of its own. There FOLDER is /work, these scripts are in /scripts, and the
# current folder, which must be a checkout, is /source.
set -euo pipefail
work=$1
if [ -z "${DGAPP_UNSHARED:-}" ]; then
  DGAPP_UNSHARED=1 exec unshare --mount --net "$0" "$@"
fi
shift
debian=$work/debian
ip link set lo up
mkdir -p /tmp/.X11-unix "$debian"/{source,scripts,reference,work,tmp/.X11-unix}
mount --rbind /dev "$debian/dev"
mount --bind /proc "$debian/proc"
mount --rbind -o ro /sys "$debian/sys"  # where Wine counts the processors
mount --bind /tmp/.X11-unix "$debian/tmp/.X11-unix"
mount --bind -o ro . "$debian/source"
mount --bind -o ro "$(dirname "$0")" "$debian/scripts"
mount --bind "$work" "$debian/work"
if [ -n "${DGAPP_REFERENCE_DATA:-}" ]; then
  mount --bind -o ro "$DGAPP_REFERENCE_DATA" "$debian/reference"
fi
exec chroot "$debian" env -i PATH=/usr/bin HOME=/root LANG=C.UTF-8 DISPLAY="${DISPLAY:-}" \
  WINEPREFIX=/work/prefix WINEARCH=win64 WINEDEBUG=-all XDG_RUNTIME_DIR=/tmp \
  WINEDLLOVERRIDES='mscoree,mshtml=;winedbg.exe,winemenubuilder.exe=d;ucrtbase=n,b' "$@" </dev/null
