"""From a folder of text to a token file and an index for each side of the split."""

import csv
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

import numpy as np
from tqdm import tqdm

from .documents import read_documents, text_files
from .stages import split_corpus, write_corpus
from .tokenizer import load_tokenizer, tokenized

HASHES, BANDS = 128, 32  # two documents of similarity 0.5 are paired 87 times in 100
MOST_SHOWN = 10  # of what is skipped; the log has it all


def reread(source: Path, chosen: np.ndarray) -> Iterator[str]:
    """The chosen documents, read from disk again. The first pass has listed what is bad."""
    documents = read_documents(source, lambda problem: None)
    return (document.text for document, keep in zip(documents, chosen) if keep)


def write_side(texts: Iterable[str], path: Path) -> np.ndarray:
    tokenizer = load_tokenizer()
    starts = write_corpus(tokenized(texts), path, tokenizer.eot_token, tokenizer.n_vocab)
    return np.asarray(starts, dtype=np.int64)


def file_states(source: Path) -> list[tuple[Path, int, int]]:
    files = filter(Path.is_file, text_files(source, lambda problem: None))
    return [(path, path.stat().st_size, path.stat().st_mtime_ns) for path in files]


def fill(folder: Path, source: Path, val_ratio: float, seed: int) -> None:
    places, before, skipped = [], file_states(source), count()
    bar = tqdm(desc="grouping", total=sum(size for _, size, _ in before), unit="B", unit_scale=True)

    def skip(problem: str) -> None:
        if next(skipped) < MOST_SHOWN:
            bar.write(f"Skipped {problem}", file=sys.stderr)
        with (folder / "skipped.log").open("a", encoding="utf-8", errors="replace") as log:
            print(problem, file=log)

    def texts() -> Iterator[str]:
        for place, text in read_documents(source, skip):
            places.append(place)
            bar.update(len(text))
            yield text
        bar.update(bar.total - bar.n)
        if not places:
            sys.exit(f"{source} has no text. Name a folder with .txt, .md or .jsonl files.")

    rng = np.random.default_rng(seed)
    a, b = rng.integers(0, 2**32, (2, HASHES), dtype=np.uint32)
    with bar:
        groups, val = split_corpus(texts(), a | 1, b, BANDS, val_ratio, rng)
    in_val = np.isin(np.arange(len(places)), val)
    print(f"{len(places):,} documents in {len(np.unique(groups)):,} groups")

    for side, chosen in [("train", ~in_val), ("val", in_val)]:
        counted = tqdm(reread(source, chosen), desc=side, total=int(chosen.sum()), unit=" docs")
        starts = write_side(counted, folder / f"{side}.partial")
        np.save(folder / f"{side}.index.npy", starts)
        print(f"{side}: {len(starts) - 1:,} documents, {starts[-1]:,} tokens")
    if val_ratio and not in_val.any():
        print("Validation is empty. Use more documents, or a larger --val-ratio.")
    if file_states(source) != before:
        sys.exit(f"{source} changed while it was being read. Run this again.")

    with (folder / "documents.csv").open("w", encoding="utf-8", errors="replace", newline="") as f:
        # A full path never starts with "=", so a spreadsheet cannot take it for a formula.
        rows = zip(np.where(in_val, "val", "train"), groups, map(os.path.abspath, places))
        csv.writer(f).writerows([("side", "group", "place"), *rows])
    for side in ("train", "val"):
        (folder / f"{side}.partial").rename(folder / f"{side}.bin")


def prepare(source: Path, out: Path, val_ratio: float = 0.1, seed: int = 0) -> None:
    """Make the folder `out`. It gets that name only when it is complete."""
    if not source.exists():
        sys.exit(f"{source} does not exist. Check the path.")
    if out.exists() and (out.is_file() or any(out.iterdir())):
        sys.exit(f"{out} exists already. Remove it, or choose another name.")
    if not 0 <= val_ratio < 1 or seed < 0:
        sys.exit("--val-ratio must be from 0 to below 1, and --seed must be 0 or more.")
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".partial", f"{out.name}.", out.parent) as scratch:
        folder = Path(scratch, ".unfinished")  # hidden, in case it is inside `source`
        folder.mkdir()
        fill(folder, source, val_ratio, seed)
        if out.exists():
            out.rmdir()
        folder.rename(out)
    if (out / "skipped.log").exists():
        print(f"Some lines or files were skipped. They are listed in {out / 'skipped.log'}")
