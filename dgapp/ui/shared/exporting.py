"""Saving anything from the window, without replacing an input or losing someone's own file."""

import codecs
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from dgapp.core.monitor import Monitor
from dgapp.project import saving
from dgapp.project.study_file import study_text
from dgapp.readers.source_files import all_present
from dgapp.study import Study
from dgapp.ui.shared import feedback, preferences
from dgapp.ui.shared.waiting import wait_for

_MOST_REMEMBERED = 500


def export(
    parent: QWidget,
    what: str,
    name: str,
    kinds: dict[str, str],
    content_for: Callable[[Path], str | bytes],
    private: bool = False,
    remark: str = "",
    caption: str = "",
) -> bool:
    """Ask where to save `what`, such as "the figure", save it, and return whether that was done.

    `name` is the file name to suggest, and `kinds` has the endings to offer. A `private` file
    holds participants' data. A `caption` goes into a text file beside it.
    """
    if file := feedback.ask_where_to_save(parent, f"Save {what}", name, kinds):
        with feedback.reporting(parent):
            kept = _write(parent, file, content_for(file), private)
            if caption:
                beside = file.with_name(f"{file.stem}-caption.txt")
                _write(parent, beside, f"{caption}\n".encode("utf-8-sig"), private)
            words = (
                f"Saved {what} as {file}.",
                "It identifies participants." if private else "",
                f"The file that had this name is now {kept.name}." if kept else "",
                remark,
            )
            feedback.announce(parent, " ".join(filter(None, words)))
            return True
    return False


def _write(parent: QWidget, file: Path, content: str | bytes, private: bool) -> Path | None:
    """Return the new name of a file that was in the way, unless it was an unchanged export."""
    exported, inputs = preferences.recall("exported", []), feedback.window_of(parent).input_files()

    def write(monitor: Monitor) -> tuple[Path | None, str]:
        with saving.writing(file):
            saving.refuse_inputs([file], inputs, "Choose another name.")
            foreign = file.is_file() and saving.checksum(file) not in exported
        return saving.write_file(file, content, private, foreign, monitor), saving.checksum(content)

    kept, checksum = wait_for(parent, f"Saving {file.name}", write)
    preferences.remember("exported", [checksum, *exported][:_MOST_REMEMBERED])
    return kept


def export_study(window: QWidget, study: Study, of: str) -> None:
    export(
        window,
        f"the study file of {of}",
        "study",
        {"Study file": ".toml"},
        lambda file: study_text(study, file.parent),
        remark="" if all_present(study) else "Some of the data files that it names are not here.",
    )


def export_table(window: QWidget, name: str, text: str, private: bool = True) -> None:
    """Export a CSV file with a byte-order mark, by which Excel knows that it is UTF-8."""
    what = "the table with each participant's ID" if private else f"the {name}"
    content = codecs.BOM_UTF8 + text.encode()
    export(window, what, name, {"CSV table": ".csv"}, lambda _: content, private)
