"""The variables in an SPSS, Stata or SAS file. It runs in a confined process, so imports little."""

import io
from pathlib import Path
from typing import Any

from dgapp.readers.files import read_bytes


def load_variables(
    file: Path, reader: str, max_rows: int, max_columns: int
) -> tuple[dict[str, Any], Any]:
    """Return the columns and their description. Too large a table is only described."""
    import pyreadstat  # slow to import, and seldom needed

    content, read = read_bytes(file), getattr(pyreadstat, reader)
    _, about = read(io.BytesIO(content), metadataonly=True, output_format="dict")
    if (about.number_rows or 0) > max_rows or len(about.column_names) > max_columns:
        return {}, about
    # Its own conversion of dates fails on the whole file if one is out of range.
    return read(io.BytesIO(content), output_format="dict", disable_datetime_conversion=True)
