"""The kinds of file that a report is saved as, by their endings. This module needs no Qt."""

KINDS = {".pdf": "PDF", ".docx": "Word", ".xlsx": "Excel", ".html": "Web page"}
LONGEST_SHEET_NAME = 31
