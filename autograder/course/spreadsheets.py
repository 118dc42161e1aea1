"""Read CSV and Excel files as people save them, and write CSV so that text stays text."""

import codecs
import csv
import io
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from autograder.errors import UserError

Rows = list[list[str]]


def _decode(raw: bytes) -> str:
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return raw.decode("utf-16")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("cp1252")  # what Excel calls plain "CSV" in western Europe and America


def _workbook_cell(cell: Any) -> str:
    """A cell as the spreadsheet shows it: an id keeps the zeros that its format puts in front."""
    value = cell.value
    if isinstance(value, int | float) and value % 1 == 0:
        zeros = re.fullmatch("0+", cell.number_format or "")
        return f"{int(value):0{len(zeros[0]) if zeros else 1}d}"
    if isinstance(value, datetime) and value.time() == datetime.min.time():
        return str(value if "h" in cell.number_format.lower() else value.date())
    return "" if value is None else unicodedata.normalize("NFC", str(value)).strip()


def _workbook_rows(path: Path, raw: bytes, wanted: Callable[[Rows], object]) -> Rows:
    """The rows of the one sheet that is wanted."""
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles that it does not know
            workbook = load_workbook(io.BytesIO(raw), data_only=True)
    except Exception:  # a damaged file raises whatever the zip or XML reader does
        raise UserError(
            f"{path} is not a CSV file, nor an Excel workbook that can be read. Save it again."
        ) from None
    sheets = {}
    for sheet in (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"):
        cells = ([_workbook_cell(cell) for cell in row] for row in sheet.iter_rows())
        if wanted(rows := [row for row in cells if any(row)]):
            sheets[sheet.title] = rows
    if len(sheets) > 1:
        raise UserError(
            f"{path} has several sheets: {', '.join(sheets)}. Hide or delete all but the list."
        )
    return next(iter(sheets.values()), [])


def read_rows(
    path: Path, *, verbatim: bool = False, wanted: Callable[[Rows], object] = bool
) -> Rows:
    """The rows that are not blank, whichever of comma, semicolon, tab or bar divides them."""
    fix = 'Save it from your spreadsheet as "CSV UTF-8".'
    try:
        raw = path.read_bytes()
        if raw.startswith(b"PK\x03\x04"):
            return _workbook_rows(path, raw, wanted)
        text = _decode(raw) if verbatim else unicodedata.normalize("NFC", _decode(raw))
        if "\0" in text:
            raise UserError(f"{path} is not a CSV file. {fix}")
        text = re.sub(r"\Asep=.\s*\n", "", text)

        def parsed(delimiter: str) -> list[list[str]]:
            reader = csv.reader(
                io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=not verbatim
            )
            rows = (row for row in reader if "".join(row).strip())
            return [row if verbatim else [cell.strip() for cell in row] for row in rows]

        def evenness(rows: list[list[str]]) -> tuple[int, int]:
            widths = Counter(len(row) for row in rows if len(row) > 1)
            return max(((times, width) for width, times in widths.items()), default=(0, 0))

        return max(map(parsed, ",;\t|"), key=evenness)
    except OSError as error:
        raise UserError(f"{path} cannot be read ({error.strerror}). Check the path.") from None
    except (UnicodeError, csv.Error) as error:
        raise UserError(f"{path} cannot be read as CSV ({error}). {fix}") from None


def table_files(root: Path, stem: str) -> tuple[Path | None, list[Path]]:
    """The table of this name that is read, and other files that were meant as one."""
    meant = sorted(x for x in root.iterdir() if x.stem.casefold().rstrip("s") == stem.rstrip("s"))
    readable = (x for end in (".csv", ".xlsx") for x in meant if x.name.casefold() == stem + end)
    used = next(readable, None)
    return used, [path for path in meant if path != used and path.is_file()]


def unread(root: Path, stem: str) -> list[str]:
    used, unused = table_files(root, stem)
    why = f"{used.name} is the {stem}" if used else f"save it as {stem}.csv or {stem}.xlsx"
    return [f"{path.name} is not read: {why}." for path in unused]


def squashed(text: str) -> str:
    """Letters and digits only, without case or accents: for comparing names and headings."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


class Verbatim(str):
    """Text that goes back to the system that it came from, and so must not change."""


def _cell(value: object) -> str:
    if isinstance(value, Verbatim):
        return value
    if isinstance(value, int | float):
        return f"{value:.10g}"
    text = "" if value is None else str(value)
    # A spreadsheet would run this as a formula. A lone dash is Moodle's "nothing".
    return f"'{text}" if text != "-" and re.match(r"[\t\r]|\s*[=+\-@]", text) else text


def to_csv(rows: Iterable[Sequence[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(_cell, row) for row in rows)
    return buffer.getvalue()
