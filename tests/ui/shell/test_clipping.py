"""No text is cut short on a screen of 1366 x 768."""

import sys

import pytest
from PySide6.QtWidgets import QApplication, QTableWidget, QTableWidgetItem, QWidget

from dgapp.examples.catalogue import CSF_PANEL, GENETICS, PROTEOMICS, VISITS
from dgapp.figures.figure import Figure
from dgapp.ui.data.wizard.file_editor import FileOptions
from dgapp.ui.shared.controls import Choice
from dgapp.ui.shared.widgets import button, label
from tests.ui import tour
from tests.ui.clipping import SIZE, clipped, cut_on_axes

_MORE = {
    VISITS: 'question = "change"\npredictor = "target"\nby = "Amyloid"',
    PROTEOMICS: 'question = "pairs"',
}


def test_each_kind_of_clipped_text_is_found(make_widget):
    page, long = QWidget(), "Words that need more room"
    choice, table = Choice("", print), QTableWidget(1, 1)
    choice.offer({long.replace(" ", "_"): 1}, 1)
    table.setItem(0, 0, QTableWidgetItem(long * 3))
    for widget in (label(long), label(long, wrap=False), button(long), choice, table):
        widget.setParent(page)
        widget.setFixedSize(*(200, 200) if widget is table else (60, 20))
    kinds = [line.partition(":")[0] for line in clipped(make_widget(page))]
    assert kinds == ["PlainLabel", "PlainLabel", "QPushButton", "Choice", "QTableWidget"]


@pytest.mark.skipif(sys.platform != "linux", reason="Offscreen, Qt lacks the system's own font")
@pytest.mark.parametrize("example", [VISITS, PROTEOMICS, CSF_PANEL], ids=lambda each: each.key)
def test_no_page_clips_its_text(user, tmp_path, example):
    file, found = example.save(tmp_path), {}
    if more := _MORE.get(example):
        text = file.read_text("utf-8").replace("\n[analysis]", '\n[[analysis]]\nname = "First"')
        file.write_text(f'{text}\n[[analysis]]\nname = "Last"\n{more}\n', "utf-8")

    def look(pages, window=user.window, prefix=""):
        for page in pages:
            settle()
            found.update(dict.fromkeys(clipped(window), prefix + page))

    user.window.resize(*SIZE)
    look(["Start"])
    user.open_study(file)
    look(tour.data_pages(user.steps))
    for number in {0, len(user.workspace.study.analyses) - 1}:
        user.click_row(user.steps.analyses, number)
        user.run()
        look(tour.analysis_pages(user.steps), prefix=f"Analysis {number + 1}: ")
    user.menu("Edit the data…")
    (wizard := user.window.importing.wizard).resize(1260, 688)
    for options in wizard.findChildren(FileOptions):
        options.more.setChecked(True)
    look(tour.wizard_pages(wizard), wizard)
    assert found == {}


@pytest.fixture
def large_font(qapp):
    usual, large = qapp.font(), qapp.font()
    large.setPixelSize(15)
    qapp.setFont(large)
    yield
    qapp.setFont(usual)


def settle():
    for _ in range(4):  # text wraps to its width, which in turn moves the rest
        QApplication.processEvents()


@pytest.mark.usefixtures("large_font")
@pytest.mark.parametrize("size", [(600, 400), (300, 170), (260, 130)])
def test_an_axis_keeps_its_whole_title_and_its_numbers_apart(make_widget, size):
    figure, title = Figure("Title"), "Cumulative incidence of dementia (%)"
    plot = figure.add_plot("Years", title)
    plot.setRange(xRange=(0, 8), yRange=(-0.5, 0.5))
    plot.getAxis("bottom").setTicks([[(k, f"{k},000") for k in range(9)]])
    make_widget(figure, *size)
    settle()
    assert [*cut_on_axes(figure)] == []
    assert "".join(plot.getAxis("left").title.toPlainText().split()) == title.replace(" ", "")


def test_the_values_beside_the_weights_are_whole_in_a_large_font(large_font, user, tmp_path):
    user.window.resize(*SIZE)
    user.open_study(GENETICS.save(tmp_path))
    user.run()
    user.open_view("Weight maps")
    settle()
    box = user.steps.results.view.model.features.values.box
    assert [*cut_on_axes(box.figure)] == []
    assert box.visibleRegion().boundingRect() == box.rect()
    assert box.figure.plot.vb.width() > 120
