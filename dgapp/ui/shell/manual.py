"""The manual, from the Markdown files that come with dgapp. It follows no link outside them."""

import re
from collections.abc import Callable, Iterator

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QImage, QShortcut, QTextBlock, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from dgapp.core.resources import MANUAL
from dgapp.ui.shared.controls import search_box
from dgapp.ui.shared.widgets import button, column, label, row

_CONTENTS = "README.md"
_PICTURE_WIDTH = 720


def slug(heading: str) -> str:
    """Return the name by which a link refers to a heading."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def show_manual(parent: QWidget, page: str) -> None:
    own = Qt.FindChildOption.FindDirectChildrenOnly
    manual = parent.findChild(Manual, options=own) or Manual(parent)
    if not parent.isModal():  # or it would stay in front of the window that it explains
        manual.winId()
        manual.windowHandle().setTransientParent(None)  # type: ignore[arg-type]
    manual.show()
    manual.raise_()
    manual.activateWindow()
    manual.search.clear()
    manual.turn_to(page)


def add_help_key(dialog: QWidget, page: Callable[[], str]) -> None:
    QShortcut(Qt.Key.Key_F1, dialog).activated.connect(lambda: show_manual(dialog, page()))


def _text(page: str) -> str:
    return (MANUAL / page).read_text(encoding="utf-8")


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("dgapp manual")
        self.resize(QSize(1060, 760).boundedTo(self.screen().availableSize() - QSize(60, 90)))
        links = re.findall(r"\[([^]]+)\]\(([\w-]+\.md)\)", _text(_CONTENTS))
        self._titles = {_CONTENTS: "Contents"} | {page: title for title, page in links}
        self._history: list[str] = []
        self._places: dict[str, int] = {}  # how far each page was scrolled
        self._searching = False
        self.nothing = label(role="muted")
        self.search = search_box("Search the manual", self._filter)
        self.contents, self.text = QListWidget(), QTextBrowser(openLinks=False)
        self.contents.addItems(list(self._titles.values()))
        self.contents.setAccessibleName("Pages")
        self.contents.setSpacing(2)
        self.contents.setFixedWidth(230)
        self.search.setFixedWidth(230)
        self.back_button = button("Back", self._back)
        side = column(self.search, self.contents, self.nothing, self.back_button)
        self.setLayout(row(side, self.text, grow=self.text, margin=10))
        self.contents.currentRowChanged.connect(self._chosen)
        self.text.anchorClicked.connect(self._follow)
        self.search.returnPressed.connect(self._find_next)

    @property
    def page(self) -> str:
        return self._history[-1].partition("#")[0] if self._history else ""

    def turn_to(self, link: str) -> None:
        page, _, heading = link.partition("#")
        page = page or self.page
        self._places[self.page] = self.text.verticalScrollBar().value()
        self._history.append(f"{page}#{heading}")
        self.back_button.setEnabled(len(self._history) > 1)
        self.contents.setCurrentRow(list(self._titles).index(page))
        self.text.setMarkdown(_text(page))
        self._restyle(self.text.document())
        self.text.document().size()  # which lays it out, so that it can be scrolled
        self.text.verticalScrollBar().setValue(self._places.get(page, 0))
        for block in _blocks(self.text.document()):
            if block.blockFormat().headingLevel() and slug(block.text()) == heading:
                top = self.text.document().documentLayout().blockBoundingRect(block).top()
                self.text.verticalScrollBar().setValue(round(top) - 10)

    def _chosen(self, number: int) -> None:
        if (page := list(self._titles)[number]) != self.page:
            self.turn_to(page)
            self._find()

    def _follow(self, link: QUrl) -> None:
        if link.isRelative() and link.path() in ("", *self._titles):
            self.turn_to(link.toString())

    def _back(self) -> None:
        self._history.pop()
        self.turn_to(self._history.pop())

    def _filter(self) -> None:
        words = self.search.text()
        found = [words.casefold() in _text(page).casefold() for page in self._titles]
        for number, has in enumerate(found):
            self.contents.setRowHidden(number, not has or (number == 0 and bool(words)))
        self.nothing.setText("" if any(found) else "Nothing found. Try one word.")
        self._searching = False

    def _find(self) -> bool:
        """Go to the next match on this page, and return whether there is one."""
        found, bar = self.text.find(self.search.text()), self.text.verticalScrollBar()
        if found:
            bar.setValue(bar.value() + self.text.cursorRect().top() - 80)
        return found

    def _find_next(self) -> None:
        """Go to the next match. A new search starts at the first page, which is the plainest."""
        if not (self._searching and self._find()):
            rows = [n for n in range(self.contents.count()) if not self.contents.isRowHidden(n)]
            later = [n for n in rows if n > self.contents.currentRow() and self._searching]
            if rows:
                self.turn_to(list(self._titles)[(later or rows)[0]])
                self._find()
        self._searching = True

    def _restyle(self, document: QTextDocument) -> None:
        """Add the spacing that Qt's Markdown lacks, and scale the pictures to fit."""
        document.setDocumentMargin(18)
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                look = table.format()
                look.setCellPadding(5)
                look.setBorderCollapse(True)
                look.setBorder(1)
                look.setBorderStyle(look.BorderStyle.BorderStyle_Solid)
                look.setBorderBrush(self.palette().mid())
                look.setTopMargin(8)
                look.setBottomMargin(12)
                table.setFormat(look)
        for block in _blocks(document):
            cursor, spacing = QTextCursor(block), block.blockFormat()
            if spacing.headingLevel():
                spacing.setTopMargin(18)
                spacing.setBottomMargin(8)
                cursor.setBlockFormat(spacing)
        for name in re.findall(r"!\[[^]]*\]\(([^)]+)\)", _text(self.page)):
            self._add_picture(document, name)

    def _add_picture(self, document: QTextDocument, name: str) -> None:
        ratio, smooth = self.devicePixelRatio(), Qt.TransformationMode.SmoothTransformation
        image = QImage(str(MANUAL / name)).scaledToWidth(round(_PICTURE_WIDTH * ratio), smooth)
        image.setDevicePixelRatio(ratio)
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
        document.markContentsDirty(0, document.characterCount())


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    return map(document.findBlockByNumber, range(document.blockCount()))
