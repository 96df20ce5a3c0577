"""What the File menu exports, besides the report."""

from PySide6.QtWidgets import QWidget

from dgapp.core.project import Run
from dgapp.core.study import Study
from dgapp.project.csv_text import csv_text
from dgapp.project.saving import write_files
from dgapp.project.study_file import study_text
from dgapp.readers.source_files import all_present
from dgapp.reports.exports import cohort_csv, scores_csv, weight_rows
from dgapp.ui import feedback

_CSV = {"CSV table": ".csv"}


def export_study(window: QWidget, study: Study, of: str) -> None:
    kinds = {"Study file": ".toml"}
    if file := feedback.ask_where_to_save(window, f"Export the study file of {of}", "study", kinds):
        with feedback.reporting(window):
            write_files(file.parent, {file.name: study_text(study, file.parent)})
            missing = " Some of the data files that it names are not here." * (
                not all_present(study)
            )
            feedback.announce(window, f"Saved the study file of {of} as {file}.{missing}")


def export_weights(window: QWidget, run: Run) -> None:
    _save_table(window, "Export the weights", "weights", csv_text(weight_rows(run.result)), "")


def export_scores(window: QWidget, run: Run) -> None:
    export_people(window, "predictions", scores_csv(run.result))


def export_data(window: QWidget, run: Run) -> None:
    export_people(window, "data", cohort_csv(run.result.cohort))


def export_people(window: QWidget, name: str, text: str) -> None:
    title = "Export a table with each participant's ID"
    _save_table(window, title, name, text, " It identifies participants.")


def _save_table(window: QWidget, title: str, name: str, text: str, caution: str) -> None:
    if file := feedback.ask_where_to_save(window, title, name, _CSV):
        with feedback.reporting(window):
            write_files(file.parent, {file.name: text})
            feedback.announce(window, f"Saved {file}.{caution}")
