"""Run every check, and write a record that a site can file."""

import platform
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from dgapp import __version__
from dgapp.core.failure import describe_failure
from dgapp.core.system import system_name
from dgapp.self_test.checks import Checks, Wrong


@dataclass(frozen=True)
class Record:
    time: datetime
    faults: dict[str, str]  # for each check, and empty if it passed

    @property
    def passed(self) -> bool:
        return not any(self.faults.values())

    @property
    def text(self) -> str:
        good = sum(not fault for fault in self.faults.values())
        lines = [
            f"dgapp self-test: {'PASS' if self.passed else 'FAIL'} ({good} of {len(self.faults)})",
            "",
            f"Version   {__version__}, with Python {platform.python_version()}",
            f"System    {system_name()}, {platform.machine()}",
            f"Computer  {platform.node()}",
            f"Time      {self.time:%Y-%m-%d %H:%M %z}",
            "Data      Simulated, and part of dgapp",
            "",
        ]
        for name, fault in self.faults.items():
            lines.append(f"FAIL  {name}: {fault}" if fault else f"PASS  {name}")
        return "\n".join(lines) + "\n"


def run_self_test(before: Callable[[str], None] = lambda _: None) -> Record:
    faults = {}
    with tempfile.TemporaryDirectory(prefix="dgapp-self-test-") as folder:
        for name, check in Checks(Path(folder)):
            before(name)
            try:
                check()
                faults[name] = ""
            except Wrong as wrong:
                faults[name] = str(wrong)
            except Exception as error:
                faults[name] = str(describe_failure(error))
    return Record(datetime.now().astimezone(), faults)
