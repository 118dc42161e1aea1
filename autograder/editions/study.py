"""Lay out a folder for self-study, and open it in JupyterLab."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

import nbformat
from nbformat import v4

from autograder.course import lesson_data
from autograder.course.lessons import WELCOME, Lesson, bundled_lessons, neighbours
from autograder.editions.build import build
from batchlab import progress
from batchlab.files import write_atomically
from batchlab.scores import course_scores
from batchlab.text import OWN_TEXT

# These switch off the news pop-up, and nbgrader's panels, which are for instructors.
_LAB_SETTINGS = Path(__file__).with_name("lab_settings")

_INTRODUCTION = """\
# Welcome to batchlab

A language model never sees a text. It sees grids of numbers, a few rows at a time. These lessons
follow one short story all the way from its characters to those grids, and you write each step.

You need Python and array shapes. You do not need to have trained a model.
Click a lesson to open it. Run the cell below again whenever you want to update your points."""

_HOW = """\
## How a lesson works

- Run the cells from top to bottom with **Shift+Enter**. Do that again whenever you come back.
- Folded cells hold pictures, sliders and questions. Run them too. Click one to see its code.
- When you see **Predict first**, answer before you read on. A wrong answer costs no points, and
  the response tells you what led to it.
- Each exercise has a check below it. When your answer is wrong, it shows the smallest input that
  fails and names the mistake if it knows it. Hints open one at a time underneath.
- Still stuck? Run `batchlab.solution("get_batch")`, with your exercise's name.

Your work is saved in this folder. To start a lesson again from 0 points, rename its notebook and
run `batchlab study` again."""

_SHORT_TRACK = """\
## If you have read Raschka's book or nanoGPT

Open a lesson, choose **Run → Run All Cells**, and go straight to the exercises below. If you solve
them without a hint, skip the rest of that lesson.

| lesson | exercises to try | you have seen this in |
| --- | --- | --- |
| [01](01_tokenize.ipynb) | `encode`, `merge_pair` | Raschka's chapter 2, and its extra on BPE |
| [02](02_windows.ipynb) | `count_windows`, `make_windows` | Raschka's `GPTDatasetV1` |
| [04](04_batches.ipynb) | `steps_per_epoch`, `WindowDataset`, `make_loaders` | Raschka's loader |
| [05](05_get_batch.ipynb) | `get_batch`, with both its checks | nanoGPT's `get_batch` |

Do not skip lesson 03, on leaks between training and validation. Then go on from lesson 06."""


def _welcome(folder: Path) -> Any:
    outline = {name: lesson.outline() for name, lesson in bundled_lessons().items()}
    scores = course_scores(outline, progress.stored(folder))
    shown = v4.new_output("display_data", {"text/html": scores.html, "text/plain": scores.alt})
    return v4.new_notebook(
        cells=[
            v4.new_markdown_cell(_INTRODUCTION, id="introduction"),
            v4.new_code_cell(
                "import batchlab\n\nbatchlab.overview()", id="scores", outputs=[shown]
            ),
            v4.new_markdown_cell(_HOW, id="how"),
            v4.new_markdown_cell(_SHORT_TRACK, id="short-track"),
        ],
        metadata={
            "batchlab": {"welcome": True},
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        },
    )


def _write_welcome(folder: Path) -> None:
    """Write the welcome page, or refresh its table and keep whatever the learner has added."""
    path, page = folder / WELCOME, _welcome(folder)
    if path.exists():
        fresh = page.cells[1]
        try:
            page = nbformat.read(path, as_version=4)
            cell = next(cell for cell in page.cells if cell.source == fresh.source)
        except Exception:  # it is no longer our page, so it is theirs
            return
        cell.outputs = fresh.outputs
    write_atomically(path, nbformat.writes(page))


def add_links(lesson: Lesson, notebook: Any) -> None:
    """End a lesson with the way to the one before, the welcome page and the one after."""
    before, after = neighbours(lesson, list(bundled_lessons().values()))
    links = [f"[All lessons]({WELCOME})"]
    if before:
        links.insert(0, f"[← {before.outline()['title']}]({before.path.name})")
    if after:
        links.append(f"[{after.outline()['title']} →]({after.path.name})")
    notebook.cells.append(v4.new_markdown_cell("---\n" + " | ".join(links), id="links"))


def prepare(folder: Path, own_text: Path | None = None) -> list[str]:
    """Write what is missing, never over a notebook that exists. Returns notices for the user."""
    files, notices = lesson_data.gather(own_text, folder / "data")
    files |= lesson_data.manual_for(bundled_lessons().values(), folder / "data")
    lesson_data.write_data(folder / "data", files)
    beside = {f"data/{name}": content for name, content in files.items()}
    if own_text is None and (folder / "data" / OWN_TEXT).is_file():
        beside[f"data/{OWN_TEXT}"] = (folder / "data" / OWN_TEXT).read_bytes()
    missing = [x for x in bundled_lessons().values() if not os.path.lexists(folder / x.path.name)]
    built = build(missing, beside, adapt=add_links)
    for lesson in missing:
        progress.forget(folder, [check["name"] for check in lesson.outline()["checks"]])
        write_atomically(folder / lesson.path.name, built[lesson.path.name])
    _write_welcome(folder)
    return notices


def lab_command(folder: Path) -> list[str]:
    """The command that opens JupyterLab on the welcome page."""
    return [
        *(sys.executable, "-m", "jupyterlab"),
        f"--ServerApp.root_dir={folder.resolve()}",
        f"--LabApp.default_url=/lab/tree/{WELCOME}",
        f"--LabApp.app_settings_dir={_LAB_SETTINGS}",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        *["--allow-root"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
    ]


def launch(folder: Path) -> int:
    """Run JupyterLab until it ends. Ctrl+C reaches it too, and it asks before it stops."""
    server = subprocess.Popen(lab_command(folder), cwd=folder)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: server.terminate())
    return server.wait()
