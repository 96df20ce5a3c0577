"""REDCap's missing-data codes, its rows for repeating forms, and its columns of form status."""

from collections.abc import Iterator
from dataclasses import replace

from dgapp.readers.conventions.convention import Convention, Preference
from dgapp.readers.sheets.sheet import Column, Sheet

# In any other table, NI may be a diagnosis: not impaired.
_CODES = {"NI", "INV", "NAV", "NP", "QS"}


class RedCap(Convention):
    maker, records = "REDCap", r"redcap\w+"

    def recognises(self, sheet: Sheet) -> bool:
        return sheet.find(r"recordid|redcap\w+") is not None

    def without_records(self, sheet: Sheet) -> Sheet:
        status = (column for column in sheet.columns if column.name.endswith("_complete"))
        marked = (replace(column, not_a_measure="the status of a form") for column in status)
        return super().without_records(sheet.with_columns(*marked))

    def decoded(self, sheet: Sheet) -> Sheet:
        texts = (column for column in sheet.columns if isinstance(column.values, list))
        return sheet.with_columns(*map(_without_codes, texts))

    def preferences(self, sheet: Sheet) -> Iterator[Preference]:
        if forms := sheet.find("redcaprepeatinstrument"):
            yield "the one that is not from a repeating form", forms.filled


def _without_codes(column: Column) -> Column:
    if _CODES.isdisjoint(column.cells):
        return column
    cause = f"In {column.name}, REDCap's codes such as NI (no information) were treated as missing."
    remedy = "If they mean something else here, replace them in the file with what they mean."
    blanked = column.blanked(column.each(_CODES.__contains__))
    return blanked.noting("missing-codes", cause, "warning", remedy)
