"""What the wizard's pages have in common."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWizardPage

from dgapp.core.failure import describe_failure
from dgapp.core.monitor import Cancelled
from dgapp.core.notice import InputError, Notice
from dgapp.ui.widgets import Part, ProblemBanner, button, column, label, row

_STRAY_VALUES = ("not-a-number", "not-a-genotype", "not-an-allele-count", "not-a-date")
_CANCELLED = Notice("cancelled", "error", "Reading was cancelled.", "Press Next to start it again.")


class Page(QWizardPage):
    """Next is always there to press: it either goes on, or says what is still needed."""

    missing_requested = Signal(object)
    takes_files = False

    def __init__(self) -> None:
        super().__init__()
        self.problem = ProblemBanner()
        self.missing_button = button("Count this value as missing", self._count_as_missing)
        self.missing_button.hide()

    def lay_out(self, title: str, introduction: str, body: Part) -> None:
        self.heading = label(title, "title")
        heading = (self.heading, label(introduction, "muted"))
        self.setLayout(
            column(
                *heading,
                row(self.problem, self.missing_button, grow=self.problem),
                body,
                grow=body,
                margin=6,
            )
        )

    def add_files(self, paths: Sequence[Path]) -> None:
        """Those that were chosen or dropped, on a page that `takes_files`."""

    def read(self) -> None:
        """Read the files afresh, since the user may have mended them, and show what they hold."""

    def refresh(self) -> None:
        with self.reporting():
            self.read()

    def check(self) -> None:
        """Raise an `InputError` unless the user may go on."""

    def validatePage(self) -> bool:
        unseen = self.problem.notice is _CANCELLED  # then the user gets to see it first
        with self.reporting():
            self.read()
            self.check()
        return self.problem.notice is None and not unseen

    def cleanupPage(self) -> None:
        """Back loses nothing."""

    @contextmanager
    def reporting(self) -> Iterator[None]:
        self.problem.report(None)
        try:
            yield
        except Cancelled:
            self.problem.report(_CANCELLED)
        except Exception as error:  # even an unexpected one must not let the user go on
            self.problem.report(describe_failure(error))
        finally:
            notice = self.problem.notice
            self.missing_button.setVisible(notice is not None and notice.code in _STRAY_VALUES)

    def _count_as_missing(self) -> None:
        if self.problem.notice:
            self.missing_requested.emit(self.problem.notice.place)
        self.validatePage()


def incomplete(cause: str, remedy: str) -> InputError:
    return InputError("incomplete", cause, remedy)
