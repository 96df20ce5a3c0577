"""The Report step: a choice of sections, the user's notes, a preview, and saving."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEventLoop, QRect, QSignalBlocker, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QPlainTextEdit, QWidget

from dgapp.project.project import Run
from dgapp.reports.document.description import Report
from dgapp.reports.document.kinds import KINDS
from dgapp.reports.document.pages import Page, paginate
from dgapp.reports.document.sections import TITLES, describe, with_notes
from dgapp.reports.document.typesetting import PAGE
from dgapp.reports.document.writing import report_bytes
from dgapp.ui.shared import feedback, preferences
from dgapp.ui.shared.exporting import export
from dgapp.ui.shared.widgets import button, column, drop_hint, label, panel, row, scrolling
from dgapp.workspace.workspace import Workspace

_GAP, _WIDEST = 14, 900
_SAFE = "A report has no participant's ID, no table of individuals and no file path."
_NOTES = "Anything that you want to remember. It is saved with the project."


class PagePreview(QWidget):
    """Shows pages in a scroll area, and draws their figures one by one as they come into view."""

    def __init__(self) -> None:
        super().__init__()
        self.pages: Sequence[Page] = ()
        self._painted: dict[int, QPixmap] = {}
        self._timer = QTimer(self, singleShot=True, interval=30)
        self._timer.timeout.connect(self._draw_a_figure)
        self.setAccessibleName("Preview of the report")

    def show_pages(self, pages: Sequence[Page]) -> None:
        self.pages, self._painted = pages, {}
        self.setMinimumHeight(self._place(len(pages)).top())
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.show_pages(self.pages)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for number in self._in_view():
                if number not in self._painted:
                    self._painted[number] = self._paint(self.pages[number])
                painter.drawPixmap(self._place(number).topLeft(), self._painted[number])
                painter.setPen(self.palette().mid().color())
                painter.drawRect(self._place(number))
        self._timer.start()  # a figure is a widget, which cannot be made while another paints

    def _place(self, number: int) -> QRect:
        width = max(200, min(_WIDEST, self.width() - 2 * _GAP))
        height = round(width * PAGE[1] / PAGE[0])
        return QRect((self.width() - width) // 2, _GAP + number * (height + _GAP), width, height)

    def _in_view(self) -> list[int]:
        seen = self.visibleRegion()
        return [number for number in range(len(self.pages)) if seen.intersects(self._place(number))]

    def _paint(self, page: Page) -> QPixmap:
        size: QSize = self._place(0).size() * self.devicePixelRatio()
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.white)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(*[size.width() / PAGE[0]] * 2)
            page.paint(painter)
        pixmap.setDevicePixelRatio(self.devicePixelRatio())
        return pixmap

    def _draw_a_figure(self) -> None:
        for number in self._in_view():
            for _, strip in self.pages[number].strips:
                if strip.drawing and not strip.drawing.drawn:
                    strip.drawing.png()
                    self._painted.pop(number, None)
                    return self.update()


class ReportPage(QWidget):
    edited = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._run: Run | None = None
        self._described: tuple[Run, bool, Report] | None = None
        self.buttons = {s: button(f"{name}…", partial(self.save, s)) for s, name in KINDS.items()}
        self.buttons[".pdf"].setProperty("role", "primary")
        self.sections = {key: QCheckBox(title) for key, title in TITLES.items()}
        self.notes = QPlainTextEdit(placeholderText=_NOTES, tabChangesFocus=True)
        self.notes.setAccessibleName("Your notes")
        self.preview, self.outdated = PagePreview(), label(role="warning")
        self._safe, self._scroll = label(role="muted"), scrolling(self.preview)
        self._scroll.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self._empty = drop_hint("There is nothing to report yet. Run the analysis first.")
        parts = label("Sections", "heading"), *self.sections.values(), self.notes, self._safe
        side = panel(column(*parts, grow=self.notes, margin=12), "card")
        side.setFixedWidth(270)
        header = row(label("Report", "title"), None, label("Save as"), *self.buttons.values())
        body = row(side, self._scroll, self._empty)
        self.setLayout(column(header, self.outdated, body, grow=body))

        self._typing = QTimer(self, singleShot=True, interval=400)
        self._typing.timeout.connect(self._show)
        self.notes.textChanged.connect(self._typing.start)
        self.notes.textChanged.connect(self._edit)
        for box in self.sections.values():
            box.clicked.connect(self._edit)
            box.clicked.connect(self._show)

    def show_choices(self) -> None:
        """Show the notes and the choice of sections of a project that was just opened."""
        project = self._workspace.project
        assert project
        with QSignalBlocker(self.notes):
            self.notes.setPlainText(project.notes)
        for key, box in self.sections.items():
            box.setChecked(key not in project.omitted)

    def refresh(self, outdated: str) -> None:
        warning = f"{outdated} since this run. The report is of the run as it was."
        self.outdated.show_text(warning if outdated else "")
        if self._run != self._workspace.current:
            self._run = self._workspace.current
            self._show()

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def save(self, suffix: str) -> None:
        if report := self._report():
            kinds = {KINDS[suffix]: suffix}
            export(self, "the report", "report", kinds, lambda _: self._content(report, suffix))

    def _edit(self) -> None:
        omitted = tuple(key for key, box in self.sections.items() if not box.isChecked())
        self._workspace.edit(notes=self.notes.toPlainText(), omitted=omitted)
        self.edited.emit()

    def _content(self, report: Report, suffix: str) -> bytes:
        drawings = list(report.drawings)
        for number, drawing in enumerate(drawings, start=1):
            feedback.announce(self, f"Drawing figure {number} of {len(drawings)}…")
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
            drawing.png()
        feedback.announce(self, "")
        self.preview.show_pages(self.preview.pages)
        return report_bytes(report, suffix)

    def _report(self) -> Report | None:
        if self._run is None or (project := self._workspace.project) is None:
            return None
        wanted = self._run, preferences.recall("radiological", False)
        if self._described is None or self._described[:2] != wanted:
            self._described = *wanted, describe(*wanted)
        return with_notes(self._described[2], project.notes).finished(project.omitted)

    def _show(self) -> None:
        if not self.isVisible():
            return
        report, has_notes = self._report(), self.sections["notes"].isChecked()
        reminder = " Check that your notes have none either." if has_notes else ""
        filled = (
            {each.key for each in self._described[2].sections if each.parts}
            if self._described
            else ()
        )
        for key, box in self.sections.items():
            box.setVisible(key in filled or key == "notes")
        self._safe.setText(_SAFE + reminder)
        self._scroll.setVisible(report is not None)
        self._empty.setVisible(report is None)
        for each in self.buttons.values():
            each.setEnabled(report is not None and bool(report.sections))
        self.preview.show_pages(paginate(report) if report else ())
