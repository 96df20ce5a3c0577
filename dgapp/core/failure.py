"""What the user is told, and what is logged, when something fails."""

import logging
import traceback
from contextlib import closing
from pathlib import Path

from dgapp import __version__
from dgapp.core.notice import InputError, Notice, Place
from dgapp.core.system import system_name

LOG_BYTES, OLDER_LOGS = 500_000, 2


def describe_failure(error: BaseException) -> Notice:
    if isinstance(error, InputError):
        return error.notice
    if isinstance(error, MemoryError):
        remedy = "Close other programs, or use fewer measures."
        return Notice("out-of-memory", "error", "The computer ran out of memory.", remedy)
    file = _log(error)
    return Notice(
        "unexpected",
        "error",
        "Something went wrong inside dgapp. Your work and your files are unchanged.",
        "If it happens again, please report it"
        + (" with this log, which holds no data." if file else "."),
        Place(file),
        f"{type(error).__name__}: {error}",
    )


def _log(error: BaseException) -> Path | None:
    """Log where an error happened, but not its message, which may quote the data."""
    from logging.handlers import RotatingFileHandler  # both would slow the start

    from platformdirs import user_log_path

    where = "".join(traceback.format_tb(error.__traceback__))
    text = f"dgapp {__version__} on {system_name()}: {type(error).__name__}\n{where}"
    try:
        file = user_log_path("dgapp", appauthor=False, ensure_exists=True) / "dgapp.log"
        # Open only while it is written, or Windows would not let a second window rotate it.
        with closing(RotatingFileHandler(file, "a", LOG_BYTES, OLDER_LOGS, "utf-8")) as log:
            log.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            log.handle(logging.makeLogRecord({"msg": text}))
    except OSError:
        return None
    return file
