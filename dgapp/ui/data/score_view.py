"""What happened to each variant of a polygenic score."""

from PySide6.QtWidgets import QWidget

from dgapp.core.variants import PolygenicScore
from dgapp.reports.tables.score_tables import score_table, variant_table, variants_csv
from dgapp.ui.shared.exporting import export_table
from dgapp.ui.shared.table_view import titled_table
from dgapp.ui.shared.widgets import button, column, panel, row, split


def score_view(score: PolygenicScore) -> QWidget:
    def export() -> None:
        export_table(save, "variants", variants_csv(score), private=False)

    save = button("Export every variant…", export)
    counts = column(titled_table(score_table(score)), row(save, None), None)
    return panel(split(counts, titled_table(variant_table(score), whole=False), margin=10))
