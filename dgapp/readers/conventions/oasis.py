"""OASIS-3, whose visits are counts of days since a person entered the study."""

from dgapp.readers.conventions.convention import Convention
from dgapp.readers.sheets.sheet import Sheet


class Oasis(Convention):
    maker, id_column, visit_column = "OASIS", "oasisid", "daystovisit"

    def recognises(self, sheet: Sheet) -> bool:
        return sheet.find(self.id_column) is not None
