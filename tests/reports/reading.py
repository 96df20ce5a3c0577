"""Read a report's words back from any kind of file."""

import io

import docx
import openpyxl
from bs4 import BeautifulSoup
from pypdf import PdfReader


def text_of(content, suffix):
    if suffix == ".pdf":
        parts = [page.extract_text() for page in PdfReader(io.BytesIO(content)).pages]
    elif suffix == ".docx":
        parts = [each.text for each in docx.Document(io.BytesIO(content)).element.xpath("//w:t")]
    elif suffix == ".xlsx":
        book = openpyxl.load_workbook(io.BytesIO(content))
        parts = [str(cell) for sheet in book for row in sheet.values for cell in row if cell]
    else:
        parts = list(BeautifulSoup(content, "html.parser").body.strings)
    return " ".join(" ".join(filter(None, parts)).split())
