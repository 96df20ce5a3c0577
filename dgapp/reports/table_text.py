"""A table as spreadsheets and word processors take it from the clipboard."""

import html
import re

from dgapp.reports.text_table import TextTable

_NUMBER = re.compile(r"[+-]?[\d,]*\.?\d+(e[+-]?\d+)?%?")
# Without this Excel would run =1+1, and turn 3/4 or SEPT9 into a date.
_AS_TEXT = r"mso-number-format:'\@';"


def tab_separated(table: TextTable) -> str:
    def cell(text: str) -> str:
        text = " ".join(text.split()).replace('"', "”")
        formula = text.startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
        return f"'{text}" if formula else text

    lines = [[table.title], table.columns, *table.rows, *[[table.footnote]] * bool(table.footnote)]
    return "".join("\t".join(map(cell, line)) + "\n" for line in lines)


def html_table(table: TextTable) -> str:
    """With rules above and below the heading and at the foot, as journals set tables."""

    def line(cells: list[str], tag: str, style: str) -> str:
        parts = []
        for j, text in enumerate(cells):
            words = j < table.text_columns
            kind = _AS_TEXT if words or not _NUMBER.fullmatch(text) else ""
            look = f"text-align:{'left' if words else 'right'};padding:2px 8px;{kind}{style}"
            parts.append(f'<{tag} style="{look}">{html.escape(text)}</{tag}>')
        return f"<tr>{''.join(parts)}</tr>"

    rule = "border-{}:1px solid black;".format
    rows = [line(list(table.columns), "th", rule("top") + rule("bottom"))]
    for i, row in enumerate(table.rows):
        bold = "font-weight:bold;" * (i == table.emphasised)
        rows.append(line(list(row), "td", bold + rule("bottom") * (i == len(table.rows) - 1)))
    paragraph = f'<p style="{_AS_TEXT}">{{}}</p>'.format
    return (
        '<html><head><meta charset="utf-8"></head><body>'
        + paragraph(f"<b>{html.escape(table.title)}</b>")
        + f'<table style="border-collapse:collapse">{"".join(rows)}</table>'
        + paragraph(html.escape(table.footnote)) * bool(table.footnote)
        + "</body></html>"
    )
