"""Offers the work that a crash left behind, until it is recovered or deleted."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from dgapp.ui.recovery import Copy, abandoned
from dgapp.ui.widgets import button, confirm_discard, label, row


class RecoveryOffer(QFrame):
    def __init__(self, recover: Callable[[Copy], bool]) -> None:
        super().__init__()
        self._recover = recover
        self._copies = sorted(abandoned(), key=lambda copy: copy.time)
        self._text = label(role="warning")
        self.recover_button = button("Recover", self._take, "primary")
        self.delete_button = button("Delete…", self._delete)
        parts = self._text, self.recover_button, self.delete_button
        self.setLayout(row(*parts, grow=self._text, margin=8))
        self._show()

    def release(self) -> None:
        """So that the next window offers them."""
        while self._copies:
            self._copies.pop().lock.unlock()

    def _take(self) -> None:
        if self._recover(self._copies[-1]):
            self._copies.pop()
            self._show()

    def _delete(self) -> None:
        if confirm_discard(self, "Delete this unsaved work for good?"):
            self._copies.pop().delete()
            self._show()

    def _show(self) -> None:
        if self._copies:
            time, origin = self._copies[-1].time, self._copies[-1].origin
            what = f"changes to “{origin.stem}”" if origin else "work"
            self._text.setText(
                f"dgapp closed unexpectedly. Your unsaved {what} of {time.day} {time:%B %Y, %H:%M} "
                "can be recovered."
            )
        else:
            self.hide()
