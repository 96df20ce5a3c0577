#!/usr/bin/env bash
# test.sh FOLDER    Install, use, upgrade and uninstall the Windows build. build.sh starts it.
set -euo pipefail
work=$1
here=$(cd "$(dirname "$0")" && pwd)
setup=$(cd "$work" && echo dist/dgapp-*-windows-setup.exe)
version=$(cut -d- -f2 <<<"$setup")
drive=$work/prefix/drive_c
place='C:\Études cliniques\dgapp ü'
folder="$drive/Études cliniques/dgapp ü"
project='C:\Études cliniques\résultats\study.dgproj'
key='Software\Microsoft\Windows\CurrentVersion\Uninstall\dgapp'

fail() { echo "FAIL  $*"; exit 1; }
check() { if "${@:2}"; then echo "PASS  $1"; else fail "$1"; fi; }
absent() { ! "$@" >/dev/null; }
wine() { "$here/enter.sh" "$work" wine "$@" 2>&1 | cat; }
settle() { "$here/enter.sh" "$work" wineserver --wait; }
registry() { wine reg query "$1" /s | grep -F "$2" >/dev/null; }
shortcuts() { find "$drive" -name dgapp.lnk | grep .; }
find_window() {
  window=$(timeout 90 xdotool search --sync --onlyvisible --name '^study .* dgapp$') && sleep 6
}
close_window() {
  xdotool mousemove --window "$window" 600 40 click 1 windowfocus "$window" sleep 1 key ctrl+q
  timeout 60 "$here/enter.sh" "$work" wineserver --wait
}
# NSIS takes /D= without quotation marks, so its words go one by one.
# shellcheck disable=SC2206
words=($place)
install() { wine "/work/$1" /S "${@:2}"; }

# An older version: only the window's launcher, and a library that the new one no longer has.
older=$work/older
rm -rf "$older"
mkdir -p "$older/app/dgapp/dgapp-files" "$older/work/dgapp"
cp "$work/dist/app/dgapp/dgapp-window.exe" "$older/app/dgapp"
cp "$work/dist/work/dgapp/dgapp.ico" "$older/work/dgapp"
echo old >"$older/app/dgapp/dgapp-files/old.dll"
python3 "$here/../build.py" --out "$older" --only pack-windows --version 0.0.1

install older/dgapp-0.0.1-windows-setup.exe "/D=${words[0]}" "${words[@]:1}"
check "installs silently, to a path with spaces and accents" test -f "$folder/dgapp-files/old.dll"
echo mine | tee "$folder/mine.dgproj" >"$folder/dgapp-files/mine.dgproj"
install "$setup"
check "an upgrade finds the folder" test -f "$folder/dgapp.exe"
check "an upgrade removes the old files" test ! -e "$folder/dgapp-files/old.dll"
check "it is listed for this user, with its version" registry "HKCU\\$key" "$version"
check "it has a Start-menu entry" shortcuts

check "the self-test" wine "$place\\dgapp.exe" --self-test "Z:\\work\\dist\\dgapp-$version-wine-self-test.txt"
wine "$place\\dgapp.exe" run "$place\\dgapp-files\\dgapp\\resources\\self_test\\dscca.toml" --out 'C:\Études cliniques\résultats'
check "the command line writes a report" test -s "$drive/Études cliniques/résultats/report.pdf"

check "projects are associated with it" registry 'HKCU\Software\Classes\dgapp.project' 'dgapp-window.exe" "%1"'
wine "$place\\dgapp-window.exe" "$project" &
check "a project opens in the window" find_window
import -window root "$work/dist/wine-window.png"
check "an upgrade refuses while dgapp runs" absent install "$setup"
check "and removes nothing" test -f "$folder/dgapp-files/base_library.zip"
check "the window closes" close_window

wine "$place\\uninstall.exe" /S
settle
left=$(cd "$folder" && find . -type f | sort | xargs)
check "uninstalling leaves only the user's projects" test "$left" = "./dgapp-files/mine.dgproj ./mine.dgproj"
check "and no entry in the list" absent registry "HKCU\\$key" dgapp
check "nor an association" absent registry 'HKCU\Software\Classes\.dgproj' dgapp
check "nor a shortcut" absent shortcuts

install "$setup" /AllUsers
check "it installs for all users" registry "HKLM\\$key" 'C:\Program Files\dgapp'
wine start "$project" &  # Wine looks only at the associations for all users
check "a project opens by its association" find_window
check "the window closes" close_window
wine 'C:\Program Files\dgapp\uninstall.exe' /S
settle
check "and uninstalls" test ! -e "$drive/Program Files/dgapp"
check "with its entry" absent registry "HKLM\\$key" dgapp
ls -l "$work"/dist/*.*
