"""PPMI's names for its visits, and for the columns of its laboratory table."""

from dgapp.readers.conventions.convention import Convention
from dgapp.readers.sheets.sheet import Sheet


class Ppmi(Convention):
    maker, records = "PPMI", "recid|projectid|pagname|infodt|origentry|lastupdate|rundate"
    id_column, visit_column = "patno", "clinicalevent|eventid"
    names_from, values_from = "testname", "testvalue"

    def recognises(self, sheet: Sheet) -> bool:
        return sheet.find(self.id_column) is not None
