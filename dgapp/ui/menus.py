"""The menu bar and its shortcuts."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QWidget

from dgapp.core.project import Run, with_encodings
from dgapp.reports.text_table import TextTable
from dgapp.ui import exporting, preferences
from dgapp.ui.about import AboutDialog
from dgapp.ui.manual import show_manual
from dgapp.ui.results.figure_box import FigureBox
from dgapp.ui.self_test_dialog import show_self_test
from dgapp.ui.table_view import titled_table
from dgapp.ui.theme import THEMES, apply_theme
from dgapp.ui.widgets import column
from dgapp.ui.workspace import REPORT, RESULTS

if TYPE_CHECKING:
    from dgapp.ui.main_window import MainWindow

Key = QKeySequence.StandardKey
_OTHER_KEYS = (
    ("Copy the table or figure that was last clicked", QKeySequence("Ctrl+C")),
    ("Go to the next tab", QKeySequence("Ctrl+Tab")),
)
_BRAIN_KEYS = (
    ("Brain slices: move left and right, back and forward", "Arrow keys"),
    ("Brain slices: move up and down", "Page Up, Page Down"),
    ("Brain slices: move 10 mm at a time", "Hold Shift"),
    ("Brain slices: select the region at the crosshair", "Enter"),
)


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window, workspace = window, window.workspace
        self._conditions: dict[QAction, Callable[[], object]] = {}
        self.actions: dict[str, QAction] = {}

        def has_study() -> bool:
            return workspace.study is not None

        def has_result() -> bool:
            return workspace.result is not None

        file = window.menu_bar["File"]
        self._add(file, "&New study, or an example…", window.show_start, Key.New)
        self._add(file, "&Open…", window.projects.ask_and_open, Key.Open)
        self.recent = file.addMenu("Open &recent")
        file.addSeparator()
        self._add(file, "&Save", window.projects.save, Key.Save, has_study)
        self._add(file, "Save &as…", window.projects.save_as, "Ctrl+Shift+S", has_study)
        file.addSeparator()
        for text, act, key in (
            ("Export the re&port…", partial(window.show_step, REPORT), "Ctrl+E"),
            ("Export the &figure…", partial(self._with_figure, "save"), "Ctrl+Shift+E"),
            ("Export the &weights…", partial(self._export, exporting.export_weights), ""),
            ("Export participants' s&cores…", partial(self._export, exporting.export_scores), ""),
            ("Export participants' &data…", partial(self._export, exporting.export_data), ""),
        ):
            self._add(file, text, act, key, has_result)
        self._add(file, "Export the s&tudy file…", self._export_study, "", has_study)
        file.addSeparator()
        self._add(file, "&Quit", window.close, "Ctrl+Q")

        edit = window.menu_bar["Edit"]
        self._add(
            edit,
            "&Copy the figure",
            partial(self._with_figure, "copy"),
            "Ctrl+Shift+C",
            has_result,
        )
        self._add(edit, "&Find a region or measure", self._find_feature, Key.Find, has_result)

        view = window.menu_bar["View"]
        for step, name in enumerate(("&Data", "&Model", "&Results", "Re&port")):
            self._add(view, name, partial(window.show_step, step), f"Ctrl+{step + 1}", has_study)
        view.addSeparator()
        themes, group = view.addMenu("&Theme"), QActionGroup(window)
        for name in THEMES:
            action = group.addAction(self._add(themes, name, partial(_choose_theme, name), ""))
            action.setCheckable(True)
            action.setChecked(name == preferences.theme())

        study = window.menu_bar["Study"]
        self._add(
            study,
            "&Edit the data…",
            window.importing.edit_data,
            "Ctrl+D",
            lambda: has_study() and not window.jobs.busy,
        )
        self._add(study, "&Run the analysis", window.run, "Ctrl+R", lambda: workspace.can_run)
        study.addSeparator()
        for action in (workspace.runs.rename_action, workspace.runs.remove_action):
            study.addAction(action)
            self._conditions[action] = has_result

        help_ = window.menu_bar["Help"]
        self._add(
            help_, "&Help on this page", lambda: show_manual(window, window.manual_page), "F1"
        )
        self._add(help_, "&Manual", partial(show_manual, window, "README.md"), "")
        self._add(help_, "&Keyboard shortcuts", self._show_shortcuts, "")
        help_.addSeparator()
        self._add(help_, "Run the &self-test…", partial(show_self_test, window), "")
        self._add(help_, "&About dgapp", lambda: _open(AboutDialog(window)), "")

    def refresh(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))

    def show_recent(self, files: Sequence[Path]) -> None:
        for action in self.recent.actions():  # one of which may be running
            self.recent.removeAction(action)
            action.deleteLater()
        for file in files:
            action = self.recent.addAction(str(file).replace("&", "&&"))
            action.triggered.connect(lambda _=False, file=file: self._window.projects.open(file))
        self.recent.setEnabled(bool(files))

    def _find_feature(self) -> None:
        self._window.show_step(RESULTS)
        if view := self._window.workspace.results.view:
            view.find_feature()

    def _with_figure(self, action: Literal["copy", "save"]) -> None:
        """The largest that is on show."""
        if boxes := [box for box in self._window.findChildren(FigureBox) if box.isVisible()]:
            getattr(max(boxes, key=FigureBox.width), action)()
        else:
            self._window.announce("No figure is on show.")

    def _export_study(self) -> None:
        """Of the run that is on show, or else as it stands."""
        run, study = self._window.workspace.runs.current, self._window.workspace.study
        if run and self._window.workspace.rail.currentRow() >= RESULTS:
            exporting.export_study(self._window, run.study, f"“{run.name}”")
        elif study:
            study = with_encodings(study, self._window.workspace.cohort)
            exporting.export_study(self._window, study, "the present settings")

    def _export(self, export: Callable[[QWidget, Run], None]) -> None:
        if run := self._window.workspace.runs.current:
            export(self._window, run)

    def _add(
        self,
        menu: QMenu,
        text: str,
        act: Callable[[], object],
        key: Key | str,
        condition: Callable[[], object] | None = None,
    ) -> QAction:
        action = self.actions[text.replace("&", "")] = menu.addAction(text)
        action.setShortcut(QKeySequence(key))
        action.triggered.connect(lambda: act())
        if condition:
            self._conditions[action] = condition
        return action

    def _show_shortcuts(self) -> None:
        keys = [(name.rstrip("…"), action.shortcut()) for name, action in self.actions.items()]
        native = QKeySequence.SequenceFormat.NativeText
        rows = [
            (name, key.toString(native)) for name, key in (*keys, *_OTHER_KEYS) if not key.isEmpty()
        ]
        table = TextTable(
            "Keyboard shortcuts", ("To", "Press"), [*rows, *_BRAIN_KEYS], text_columns=2
        )
        dialog = QDialog(self._window)
        dialog.setWindowTitle(table.title)
        dialog.setLayout(column(titled_table(table), margin=14))
        _open(dialog)


def _open(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def _choose_theme(name: str) -> None:
    preferences.remember("theme", name)
    if isinstance(app := QApplication.instance(), QApplication):
        apply_theme(app, name)
