"""The six columns with which PLINK begins a table."""

from dataclasses import replace

from dgapp.readers.conventions.convention import Convention
from dgapp.readers.sheets.sheet import Sheet


class PlinkPedigree(Convention):
    def recognises(self, sheet: Sheet) -> bool:
        return sheet.names[:6] == ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"]

    def without_records(self, sheet: Sheet) -> Sheet:
        reason = "part of PLINK's pedigree"
        return sheet.with_columns(*(replace(c, not_a_measure=reason) for c in sheet.columns[:6]))
