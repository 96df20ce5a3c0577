#!/usr/bin/env bash
# test_linux.sh ARCHIVE    The self-test of the Linux build, as on a locked-down machine: an ordinary
# user, a read-only folder, no Python and no network. Run it as root. It needs strace.
set -euo pipefail
if [ -z "${DGAPP_UNSHARED:-}" ]; then
  DGAPP_UNSHARED=1 exec unshare --mount --net "$0" "$@"  # its one interface, the loopback, is down
fi
work=$(mktemp -d)
trap 'umount "$work/dgapp"; rm -rf "$work"' EXIT
chmod 755 "$work"
tar -xzf "$1" -C "$work"
mount --bind -o ro "$work/dgapp" "$work/dgapp"
install -d -o 65534 "$work/home"

strace -f -qq --seccomp-bpf -e trace=socket,connect,execve -o "$work/trace" \
  setpriv --reuid=65534 --regid=65534 --clear-groups \
  env -i -C "$work/home" PATH=/nonexistent HOME="$work/home" LANG=C.UTF-8 "$work/dgapp/dgapp" --self-test

grep -q 'execve(.*dgapp/dgapp' "$work/trace"  # so the trace is of this run
if grep AF_INET "$work/trace"; then
  echo "FAIL  It opened an internet socket."
  exit 1
fi
echo "PASS  No internet socket, among $(grep -c 'socket(' "$work/trace") sockets"
