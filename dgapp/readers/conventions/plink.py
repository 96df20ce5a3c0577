"""PLINK's tables: the six columns with which one begins, and its polygenic scores."""

from dataclasses import replace

from dgapp.readers.conventions.convention import Convention
from dgapp.readers.sheets.sheet import Sheet


class PlinkPedigree(Convention):
    def recognises(self, sheet: Sheet) -> bool:
        return sheet.names[:6] == ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"]

    def without_records(self, sheet: Sheet) -> Sheet:
        reason = "part of PLINK's pedigree"
        return sheet.with_columns(*(replace(c, not_a_measure=reason) for c in sheet.columns[:6]))


class PlinkScores(Convention):
    """What `--score` writes. Its counts of alleles only say how complete the calls are."""

    maker, records = "PLINK", r"allelect|nmissallelect|denom|namedalleledosagesum|cnt2?|pheno\d*"

    def recognises(self, sheet: Sheet) -> bool:
        return bool(sheet.find("iid") and sheet.find("(nmiss)?allelect|cnt2"))
