"""Build a folder out of sight, then move it into place."""

import io
import shutil
import time
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


def write_tree(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@contextmanager
def workspace(parent: Path) -> Iterator[Path]:
    """A hidden folder in `parent`, from which a rename is atomic. It is removed afterwards."""
    folder = parent / f".{uuid.uuid4().hex[:12]}.partial"
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give a folder to fill. If that succeeds it becomes `target`; if not, nothing changes."""
    with workspace(target.parent) as space:
        (space / "new").mkdir()
        yield space / "new"
        if target.exists():
            target.rename(space / "old")
        (space / "new").rename(target)


def zipped(files: Mapping[str, bytes], executable: tuple[str, ...] = ()) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name, time.localtime()[:6])
            entry.create_system = 3  # Unix, so that the mode counts wherever the zip was made
            entry.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def unzipped(file: bytes) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(file)) as archive:
        yield from ((name, archive.read(name)) for name in archive.namelist())
