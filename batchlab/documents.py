"""Read a folder of .txt, .md and .jsonl files as a stream of documents.

A text file is one document, and so is the "text" on each line of a JSONL file. A long one is cut
into several, so that the stages which follow never hold much at once.
"""

import io
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

SUFFIXES = (".txt", ".md", ".jsonl")
PIECE = 50_000  # after this many characters, a document ends with its line

Complain = Callable[[str], object]


class Document(NamedTuple):
    place: str  # its file and first line, as in "notes/a.jsonl:12"
    text: str


def text_files(source: Path, complain: Complain = print) -> Iterator[Path]:
    """`source` itself, or the text files under it in a fixed order. Hidden ones are left out."""
    if not source.is_dir():
        yield source
        return
    for folder, folders, names in os.walk(
        source, onerror=lambda error: complain(f"{error.filename}: {error.strerror}")
    ):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if name.startswith("."):
                continue
            if name.lower().endswith(SUFFIXES):
                yield Path(folder, name)
            else:
                complain(f"{Path(folder, name)}: not a .txt, .md or .jsonl file")


def _pieces(file: TextIO) -> Iterator[str]:
    while piece := file.read(PIECE):
        yield piece + file.readline(PIECE)


def _checked(text: str, fault: str = "not UTF-8") -> str:
    try:
        text.encode("utf-8")
    except UnicodeEncodeError:
        raise ValueError(fault) from None
    if "\0" in text:
        raise ValueError("has zero bytes, so it is UTF-16 or not text")
    return text


def _text_in(line: str) -> str:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        raise ValueError("not JSON") from None
    if not isinstance(entry, dict) or not isinstance(entry.get("text"), str):
        raise ValueError('not an object with a string called "text"')
    if not entry["text"].strip():
        raise ValueError('its "text" is blank')
    return _checked(entry["text"], "has a \\u escape for half a character, as in a cut emoji")


def _documents_in(path: Path, complain: Complain) -> Iterator[Document]:
    is_jsonl = path.suffix.lower() == ".jsonl"
    # "surrogateescape" lets a bad byte through, so that it costs one document and not the rest.
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        line, is_blank = 1, True
        for entry in file if is_jsonl else _pieces(file):
            place = f"{path}:{line}"
            line += entry.count("\n")
            if not entry.strip():
                continue
            is_blank = False
            try:
                text = _text_in(_checked(entry)) if is_jsonl else _checked(entry)
            except ValueError as error:
                complain(f"{place}: {error}")
                continue
            pieces = _pieces(io.StringIO(text)) if len(text) > 2 * PIECE else [text]
            yield from (Document(place, piece) for piece in pieces if piece.strip())
    if is_blank:
        complain(f"{path}: is blank")


def read_documents(source: Path, complain: Complain = print) -> Iterator[Document]:
    """Each document. What is blank or cannot be read goes to `complain`, with its place."""
    for path in text_files(source, complain):
        if not path.is_file():
            complain(f"{path}: not a file")
            continue
        try:
            yield from _documents_in(path, complain)
        except OSError as error:
            complain(f"{path}: {error.strerror}")
