"""How soon the built app shows its start page: python -m tests.benchmarks.startup PROGRAM

It needs an empty, black X display, such as Xvfb's with no window manager. The time runs from the
start of the process until the middle of the screen is painted. The bare window is the same PySide6
in a plain interpreter. A program is ready once it has stopped using the processor.
"""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from PySide6.QtGui import QGuiApplication

BARE = """
from PySide6.QtWidgets import QApplication, QLabel
app = QApplication([])
window = QLabel("A bare window")
window.resize(1340, 718)
window.show()
app.exec()
"""


def painted(screen):
    return screen.grabWindow(0, 600, 400, 1, 1).toImage().pixelColor(0, 0).lightness() > 10


def ticks(process):
    return Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]


def measure(screen, command):
    while painted(screen):
        time.sleep(0.05)
    start = time.perf_counter()
    with subprocess.Popen(command) as process:
        while not painted(screen):
            time.sleep(0.004)
        shown, before = time.perf_counter() - start, None
        while before != (before := ticks(process)):
            ready = time.perf_counter() - start
            time.sleep(0.05)
        process.kill()
    return shown, ready


def main(program):
    app = QGuiApplication(["startup", "-platform", "xcb"])
    commands = {"bare window": [sys.executable, "-c", BARE], "dgapp": [program]}
    rounds = [[measure(app.primaryScreen(), c) for c in commands.values()] for _ in range(11)]
    for name, times in zip(commands, zip(*rounds, strict=True), strict=True):
        shown, ready = map(median, zip(*times, strict=True))
        print(f"{name}: shown after {shown:.2f} s, ready after {ready:.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
