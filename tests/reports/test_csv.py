"""Tables as CSV."""

import numpy as np

from dgapp.parts import csv_text


def test_columns_that_are_written_in_parts_give_the_text_of_their_rows(monkeypatch):
    monkeypatch.setattr(csv_text, "_AT_ONCE", 4)
    ids, values = [*"abcdef="], np.array([1, 0.5, np.nan, np.nan, -0.0, 10, np.nan])
    wanted = "id,x\na,1\nb,0.5\nc,\nd,\ne,0\nf,10\n'=,\n"
    assert csv_text.csv_of_columns(["id", "x"], [ids, values]) == wanted
