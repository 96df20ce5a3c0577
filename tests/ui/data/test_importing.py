"""Files as researchers have them, through the wizard by clicks."""

import threading

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, QTimer
from PySide6.QtWidgets import QApplication, QTableView

from dgapp.project.study_file import study_text
from dgapp.readers.images import nifti
from dgapp.ui.shared import waiting
from tests.adni import Adni
from tests.images import SHAPE, ramp, ramp_means, save
from tests.support import PATIENCE, Files, load


def start(user, *files):
    user.click(user.window.start.import_button)
    user.drop(*files)
    return user.window.importing.wizard


def advance(user, times=1):
    for _ in range(times):
        page = user.window.importing.wizard.currentPage()
        user.press("Next")
        assert page.problem.notice is None


def go_to(user, name):
    """Press Next up to the wizard's page of this name."""
    wizard = user.window.importing.wizard
    while wizard.currentPage() is not getattr(wizard, name):
        advance(user)


def open_target(user):
    wizard = user.window.importing.wizard
    user.click(wizard.participants.target_button)
    assert wizard.currentPage() is wizard.target


def finish(user, tmp_path):
    """And the saved study file gives the same data."""
    user.press("Finish")
    user.wait()
    (tmp_path / "saved.toml").write_text(study_text(user.workspace.study, tmp_path), "utf-8")
    assert load(tmp_path / "saved.toml").fingerprint == user.workspace.cohort.fingerprint
    return user.workspace.cohort


def tables_in(widget):
    views = (view for view in widget.findChildren(QTableView) if hasattr(view, "table"))
    return {view.table.title: view.table for view in views}


def test_adnis_downloads_to_a_finished_run(user, tmp_path):
    adni = Adni(tmp_path).write()
    wizard = start(user, adni.path("DXSUM"), adni.path("PTDEMOG"))
    assert wizard.participants.diagnosis.value == "DIAGNOSIS"
    open_target(user)
    user.choose_files(wizard.target.picker.add_button, adni.path("APOERES"))
    counts = tables_in(wizard.target)["Copies of APOE ε4"].rows
    assert counts[2][:4] == ("Dementia", *map(str, np.bincount(adni.e4[adni.stage == 2])))
    advance(user)
    user.drop(adni.path("UCSFFSX7"), adni.path("UCBERKELEY_AMY_6MM"))
    user.show_tab(wizard.blocks.tabs, 2)
    user.click(wizard.blocks.remove_button)
    advance(user, 2)
    shown = tables_in(wizard.check)
    left_out = shown["Who was left out"].rows
    assert ("22", "The model", "No Cortical thickness data: failed quality control") in left_out
    assert shown["Who was matched"].rows[2][3:] == ("99", "99")

    cohort = finish(user, tmp_path)
    shared = ("AGE", "PTGENDER")
    assert {block.name: (len(block.features), block.covariates) for block in cohort.blocks} == {
        "Cortical thickness": (68, shared),
        "Regional volume": (109, (*shared, "ST10CV")),
        "Amyloid PET": (14, shared),
    }
    assert cohort.ids == tuple(map(str, adni.rids[4:]))
    np.testing.assert_array_equal(cohort.blocks[2].values, adni.pet[4:])

    user.go_to(0)
    user.click(user.steps.data.edit_button)
    wizard = user.window.importing.wizard
    advance(user, 4)
    assert finish(user, tmp_path).fingerprint == cohort.fingerprint

    result = user.run()
    assert result.analysis.method == "dgmm"
    assert user.steps.results.view.findings.panel.selected.label == "Left hippocampus"


def test_the_five_groups_are_offered_and_can_be_ordered(user, tmp_path):
    files = Files(tmp_path)
    five = np.array(["AD", "LMCI", "CN", "EMCI", "SMC"])[np.arange(90) % 5]
    files.people = files.people.assign(DX_bl=five, VISCODE="bl")
    files.write()
    wizard = start(user, tmp_path / "people.csv")
    groups = wizard.participants.groups
    assert groups.keys()["groups"] == ("CN", "SMC", "EMCI", "LMCI", "AD")
    user.pick(groups.table.item(1, 1))
    user.click(groups.up)
    user.type(groups.table.cellWidget(3, 2), "emci")
    advance(user)
    user.press("Back")
    advance(user)
    user.drop(tmp_path / "vbm.csv")
    advance(user, 2)
    cohort = finish(user, tmp_path)
    assert (cohort.groups[:2], cohort.group_sizes.tolist()) == (("SMC", "CN"), [18, 18, 36, 18])


def test_a_variant_is_found_and_coded(user, tmp_path):
    files = Files(tmp_path)
    files.write()
    e4 = files.truth.y.astype(int)
    lines = ["#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT " + " ".join(files.truth.ids)]
    for position, copies in ((5, e4[::-1]), (7, e4)):
        calls = " ".join(np.array(["0/0", "0/1", "1/1"])[copies])
        lines.append(f"2 {position} rs{position} A G . . . GT {calls}")
    (tmp_path / "g.vcf").write_text("\n".join(lines).replace(" ", "\t") + "\n")
    page = start(user, tmp_path / "people.csv").target
    open_target(user)
    user.drop(tmp_path / "g.vcf")
    assert (page.column.count(), page.column.value) == (2, None)
    user.type(page.search, "rs99")
    user.click(page.find_button)
    assert page.problem.notice.code == "missing-variant"
    user.type(page.search, "2:7")
    user.click(page.find_button)
    assert page.allele.value == "G"
    user.select(page.allele, "A")
    user.select(page.coding, "Recessive")
    user.type(page.search, "rs7")
    user.click(page.find_button)
    advance(user)
    user.drop(tmp_path / "vbm.csv")
    advance(user, 2)
    cohort = finish(user, tmp_path)
    assert cohort.target_name == "rs7 A homozygote"
    np.testing.assert_array_equal(cohort.target.values, e4 == 0)


def test_a_sheet_a_sample_sheet_and_a_corrected_region(user, tmp_path):
    files = Files(tmp_path)
    files.write()
    tubes = [f"tube{i}" for i in range(90)]
    measures = files.vbm.rename(columns={"RID": "SampleID", "Amygdala_L": "amyg"})
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        files.fdg.to_excel(book, sheet_name="Old", index=False)
        measures.assign(SampleID=tubes).to_excel(book, sheet_name="New", index=False)
    pd.DataFrame({"Sample": tubes, "RID": files.truth.ids}).to_csv(tmp_path / "tubes.csv")
    wizard = start(user, tmp_path / "people.csv")
    advance(user)
    user.drop(tmp_path / "book.xlsx")
    assert wizard.blocks.problem.notice.code == "which-sheet"
    (editor,) = wizard.blocks.editors
    options = editor.picker.editors[0].options
    user.select(options.sheet, "New")
    assert wizard.blocks.problem.notice.code == "no-shared-ids"
    user.click(options.more)
    user.answer("getOpenFileName", (str(tmp_path / "tubes.csv"), ""))
    user.click(options.samples)
    user.type(editor.columns.filter, "no atlas")
    user.pick(editor.columns.item(editor.ticks["amyg"].row(), 1))
    user.select(editor.region, "Left amygdala (AAL)")
    advance(user, 2)
    (block,) = finish(user, tmp_path).blocks
    assert [f.region for f in block.features] == [f.region for f in files.truth.blocks[0].features]
    np.testing.assert_allclose(block.values, files.truth.blocks[0].values)


@pytest.fixture
def scans(tmp_path):
    files = Files(tmp_path, n=48)
    files.write()
    for i, person in enumerate(files.truth.ids):
        save(tmp_path / "FDG" / f"w{person}.nii", ramp(500 if i == 7 else 10 + i / 10))
    return tmp_path / "FDG"


def test_images_are_reviewed_and_measured(user, tmp_path, scans):
    (scans / "ws003.nii").write_bytes(b"")
    wizard = start(user, tmp_path / "people.csv")
    advance(user)
    user.answer("getExistingDirectory", str(scans))
    user.click(wizard.blocks.folder_button)
    (editor,) = wizard.blocks.editors
    first = [[editor.images.item(i, j).text() for j in (1, 3)] for i in range(3)]
    assert [row[0] for row in first] == ["s003", "s007", "s000"]
    assert ("Not used" in first[0][1], "outlier" in first[1][1], first[2][1]) == (1, 1, "Fine")

    user.pick(editor.images.item(2, 1))
    picture, view = editor.preview.grab().toImage(), editor.preview.views[2]

    def colour(x, y):
        return picture.pixelColor(view.mapViewToScene(QPointF(x, y)).toPoint()).getRgb()[:3]

    assert colour(-82, 0)[0] + 50 < colour(82, 0)[0]  # the image rises to the person's right
    assert any(red > blue + 60 for red, _, blue in (colour(x, -20) for x in range(-70, 70)))
    user.tick(editor.images.item(1, 0))
    user.select(editor.reference, "Vermis 10")
    advance(user)
    user.tick(wizard.covariates.ticks["SEX", None])
    advance(user)
    cohort = finish(user, tmp_path)
    assert {each.id for each in cohort.left_out} == {"s003", "s007"}
    np.testing.assert_allclose(cohort.blocks[0].values[0], ramp_means()[:90] / ramp_means()[115])


def test_reading_images_shows_progress_and_can_be_cancelled(user, tmp_path, scans, monkeypatch):
    wizard = start(user, tmp_path / "people.csv")
    advance(user)
    read, cancelled, seen = nifti.read_volume, threading.Event(), []

    def slowly(*arguments):
        seen.append(threading.current_thread())
        cancelled.wait(PATIENCE)
        return read(*arguments)

    def cancel():
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, waiting.WaitingDialog) and "image 1 of 48" in dialog.stage.text():
            timer.stop()
            user.click(dialog.cancel)
            cancelled.set()

    monkeypatch.setattr(nifti, "read_volume", slowly)
    timer = QTimer(interval=20)
    timer.timeout.connect(cancel)
    timer.start()
    user.drop(scans)
    assert wizard.blocks.problem.notice.code == "cancelled"
    assert len(seen) == 1
    assert seen[0] is not threading.main_thread()
    advance(user)
    assert wizard.blocks.editors[0].images.isVisible()


def test_results_are_drawn_on_an_own_atlas(user, tmp_path, monkeypatch):
    files = Files(tmp_path, features=2)
    files.vbm.columns = ["RID", "ROI_7", "ROI_3"]
    files.write()
    voxels = np.zeros(SHAPE, dtype=np.int16)
    voxels[20:23, 15:20, 12:15], voxels[8:10, 15:20, 12:15] = 7, 3
    save(tmp_path / "atlas.nii", voxels)
    (tmp_path / "atlas.csv").write_text("name,index\nfirst,3\n<b>second,7\n")
    wizard = start(user, tmp_path / "people.csv")
    advance(user)
    user.drop(tmp_path / "vbm.csv")
    answers = iter([(str(tmp_path / name), "") for name in ("atlas.nii", "atlas.csv")])
    monkeypatch.setattr("PySide6.QtWidgets.QFileDialog.getOpenFileName", lambda *_: next(answers))
    user.select(wizard.blocks.editors[0].atlas, "My own atlas")
    advance(user, 2)
    finish(user, tmp_path)
    user.run()
    view = user.steps.results.view
    user.open_view("Weights")
    assert view.model.features.table.table.rows[0][0] == "<b>second"
    assert view.model.brain.gallery.box.figure.position.tolist() == [35, -23, 5]


def test_the_data_page_lists_missing_values_and_outliers(user, tmp_path):
    files = Files(tmp_path)
    files.fdg.loc[[1, 2], "Amygdala_R"] = None
    files.vbm.loc[5, "Amygdala_L"] *= 10
    user.open_study(files.write())
    for tab in (1, 2, 5):
        user.show_tab(user.steps.data.view, tab)
    shown = tables_in(user.steps.data)
    gaps = [(*row[:2], row[-1]) for row in shown["Variables"].rows if row[-1]]
    assert gaps == [("Amygdala_R", "fdg.csv", "2")]
    table = shown["Characteristics of the participants"]
    assert shown["Outliers"].rows[0][:3] == ("s005", "VBM", "Left amygdala")
    assert [row[0] for row in table.rows[:3]] == ["Participants, n", "Age, years", "Sex, n (%)"]


def test_the_participants_table_serves_as_the_sample_sheet(user, tmp_path):
    files = Files(tmp_path)
    files.people["SampleID"] = files.vbm["RID"] = [f"tube{i}" for i in range(90)]
    files.vbm = files.vbm.rename(columns={"RID": "SampleID"})[::-1]
    files.write()
    start(user, tmp_path / "people.csv")
    advance(user)
    user.drop(tmp_path / "vbm.csv")
    advance(user, 2)
    (block,) = finish(user, tmp_path).blocks
    np.testing.assert_array_equal(block.values, files.truth.blocks[0].values)


def russian_study(folder):
    files = Files(folder)
    files.people["DX"] = files.people.DX.replace("MCI", "УКР")
    study = files.write()
    files.people.to_csv(folder / "people.csv", index=False, encoding="cp1251")
    return study


@pytest.mark.parametrize("code_page", ["cp1251", "cp1252"])
def test_the_encoding_is_shown_beside_the_preview_and_kept(user, tmp_path, monkeypatch, code_page):
    monkeypatch.setattr("locale.getencoding", lambda: code_page)
    russian_study(tmp_path)
    wizard = start(user, tmp_path / "people.csv")
    editor = wizard.participants.picker.editors[0]
    if code_page == "cp1252":
        assert editor.options.encoding.currentText() == "Western European (Windows-1252)"
        user.select(editor.options.encoding, "Chinese, simplified")
        assert wizard.participants.problem.notice.code == "wrong-encoding"
        user.select(editor.options.encoding, "Cyrillic")
    assert editor.options.encoding.isVisible()
    assert editor.options.encoding.currentText() == "Cyrillic (Windows-1251)"
    assert "УКР" in {row[1] for row in editor.preview.table.rows}
    advance(user)
    user.drop(tmp_path / "vbm.csv")
    assert not wizard.blocks.editors[0].picker.editors[0].options.encoding.isVisible()
    advance(user, 2)
    monkeypatch.setattr("locale.getencoding", lambda: "cp1251")
    assert "УКР" in finish(user, tmp_path).groups
    study = user.workspace.study
    assert [part.files[0].encoding for part in (study.participants, study.target)] == ["cp1251"] * 2


def test_an_exported_study_file_states_the_encoding_that_was_used(user, tmp_path, monkeypatch):
    monkeypatch.setattr("locale.getencoding", lambda: "cp1251")
    user.open_study(russian_study(tmp_path))
    user.answer("getSaveFileName", (str(tmp_path / "exported.toml"), ""))
    user.menu("Export the study file…")
    monkeypatch.setattr("locale.getencoding", lambda: "cp1252")
    assert "УКР" in load(tmp_path / "exported.toml").groups


def test_a_sample_sheet_has_an_encoding_of_its_own(user, tmp_path):
    Files(tmp_path).write()
    (tmp_path / "tubes.csv").write_text("SampleID,DX\nt1,Aβ+\nt2,CN\n", "utf-8")
    (tmp_path / "whose.csv").write_text("SampleID,RID,city\nt1,a,Омск\nt2,b,Уфа\n", "cp1251")
    editor = start(user, tmp_path / "tubes.csv").participants.picker.editors[0]
    user.click(editor.options.more)
    user.answer("getOpenFileName", (str(tmp_path / "whose.csv"), ""))
    user.click(editor.options.samples)
    user.select(editor.options.samples_encoding, "Cyrillic")
    assert {"a", "Aβ+", "Омск"} <= set(editor.preview.table.rows[0])
    assert (editor.settled().encoding, editor.settled().samples_encoding) == (None, "cp1251")


def test_the_wizard_adjusts_for_what_a_study_file_would(user, tmp_path):
    files = Files(tmp_path)
    files.people = files.people.rename(columns={"AGE": "NACCAGE"}).assign(Site=np.arange(90) % 3)
    files.fdg["Plate"] = np.arange(90) // 30
    unstated = files.read()
    wizard = start(user, *(tmp_path / f"{name}.csv" for name in ("people", "vbm", "fdg")))
    advance(user, 2)
    page, (first, second) = wizard.covariates, wizard.blocks.editors
    shown = page.chosen(None), {page.chosen(first), page.chosen(second)}, page.site.value
    assert shown == (("NACCAGE", "SEX"), {(), ("Plate",)}, "Site")
    advance(user)
    cohort = finish(user, tmp_path)
    assert [c.name for c in cohort.confounds] == [c.name for c in unstated.confounds]

    user.go_to(0)
    user.click(user.steps.data.page_buttons["Covariates"])
    wizard = user.window.importing.wizard
    page = wizard.covariates
    user.select(page.site, "None")
    (with_plate,) = (editor for editor in wizard.blocks.editors if page.chosen(editor))
    for key in (("Plate", with_plate), ("SEX", None)):
        user.tick(page.ticks[key])
    user.click(wizard.button(wizard.WizardButton.CustomButton1))
    user.wait()
    assert [each.name for each in user.workspace.cohort.confounds] == ["NACCAGE"]
    assert user.workspace.study.participants.site is False
