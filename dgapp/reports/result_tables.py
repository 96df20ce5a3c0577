"""A result's tables, whichever its family of methods."""

from dgapp.core.result import CanonicalResult, Result
from dgapp.reports import canonical_tables, regression_tables
from dgapp.reports.text_table import TextTable


def performance_tables(result: Result) -> list[TextTable]:
    if isinstance(result, CanonicalResult):
        tables = [
            canonical_tables.comparison_table(result),
            canonical_tables.correlation_table(result),
            canonical_tables.separation_table(result),
            canonical_tables.accuracy_table(result),
        ]
    else:
        tables = [
            regression_tables.comparison_table(result),
            regression_tables.block_performance_table(result),
            regression_tables.explained_table(result),
        ]
    return [table for table in tables if table.rows]


def settings_table(result: Result) -> TextTable:
    if isinstance(result, CanonicalResult):
        return canonical_tables.settings_table(result)
    return regression_tables.settings_table(result)


def weight_table(result: Result) -> TextTable:
    if isinstance(result, CanonicalResult):
        return canonical_tables.weight_table(result)
    return regression_tables.weight_table(result)
