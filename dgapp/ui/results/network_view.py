"""Known interactions between the selected proteins, by way of STRING's website."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QCheckBox

from dgapp.core.network import Network
from dgapp.core.notice import counted, listing, sentences
from dgapp.figures.figure import EmptyFigure, Figure
from dgapp.readers.string_network import MAX_PROTEINS, read_network
from dgapp.reports.figures.protein_names import gene_symbols
from dgapp.reports.figures.weight_figures import interactions, proteins
from dgapp.ui.results.gallery import Focus, Plate, Requests
from dgapp.ui.shared import feedback
from dgapp.ui.shared.feedback import ask_for_files
from dgapp.ui.shared.waiting import wait_for
from dgapp.ui.shared.widgets import button

_STEPS = (
    "dgapp opens no network connection, so this takes three steps.\n\n"
    "1. Press “Copy names”. Only the selected measures' gene symbols are copied.\n"
    "2. On a computer that is online, paste them under “Multiple proteins” at string-db.org.\n"
    "Under Exports, download the network “as short tabular text output”.\n"
    "3. Press “Open STRING's table…” and choose that file."
)
_HELP = (
    "STRING may rename a protein. To colour those too, download its mapping of your names "
    "(string_mapping.tsv), and open both files at once."
)


class NetworkView(QObject):
    def __init__(self, focus: Focus, network: Network | None, requests: Requests) -> None:
        super().__init__(focus)
        self._focus, self._network, self._requests = focus, network, requests
        self.common = QCheckBox("Only those in all folds")
        self.copy_button = button("Copy names", self._copy_names, "small")
        self.open_button = button("Open STRING's table…", self._open, "small")
        controls = self.copy_button, self.common, self.open_button
        self.plate = Plate("Network", self._figure, _HELP, controls, linked=True)

    def _copy_names(self) -> None:
        rows = (row for row in proteins(self._focus.rows) if row.weight)
        kept = [row for row in rows if row.frequency == 1 or not self.common.isChecked()]
        genes = gene_symbols(self._focus.result.cohort, kept)
        names = [*filter(None, dict.fromkeys(genes))]
        lacking = listing((row.label for row, gene in zip(kept, genes, strict=True) if not gene), 3)
        lacking = lacking and f"No gene is known for {lacking}: see Genes under Data > Measures."
        if not names:
            feedback.announce(self.copy_button, sentences("Nothing to copy.", lacking))
            return
        QApplication.clipboard().setText("\n".join(names[:MAX_PROTEINS]))
        most = f"the largest {MAX_PROTEINS} of " if len(names) > MAX_PROTEINS else ""
        copied = f"Copied {most}{counted(len(names), 'gene symbol')} for STRING."
        feedback.announce(self.copy_button, sentences(copied, lacking))

    def _open(self) -> None:
        parent = self.open_button
        if files := ask_for_files(parent, "Choose the tables from STRING", "*.tsv *.txt *.csv"):
            with feedback.reporting(parent):
                self._network = wait_for(
                    parent, "Reading the network", partial(read_network, files)
                )
                self._focus.shown_changed.emit()  # which redraws it
                self._requests.network.emit(self._network)

    def _figure(self) -> Figure:
        focus, network = self._focus, self._network
        if network is None:
            return EmptyFigure("Known interactions between the selected proteins", _STEPS)
        return interactions(focus.result, focus.shown, focus.rows, network)
