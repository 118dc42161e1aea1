"""`batchlab site`: build the whole site aside, then move it into place."""

import tempfile
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from autograder.course import lesson_data
from autograder.course.folder import Course, read_tree
from autograder.course.lessons import bundled_lessons
from autograder.editions.kit import class_kit
from autograder.editions.site import runtime, wheel
from autograder.editions.site.front_page import add_links, front_page, local_page
from autograder.editions.site.lesson_files import lesson_files
from autograder.editions.site.lite import add_scripts, build_lite
from autograder.errors import UserError
from autograder.folders import replacing, write_tree

MARKER = "batchlab-site.txt"
_PRELOAD = ["batchlab", "comm", "ipython", "jedi", "micropip"]


def _check_first(out: Path) -> None:
    if out.exists() and not (out / MARKER).is_file() and (out.is_file() or any(out.iterdir())):
        raise UserError(f"{out} exists and is not a batchlab site. Name a new or empty folder.")
    if not all(map(find_spec, ["jupyterlite_core", "jupyterlite_pyodide_kernel", "latex2mathml"])):
        raise UserError(
            'Building the site needs more libraries. Run `pip install ".[site]"` in the batchlab '
            "folder, or use `python start.py site`."
        )
    if not find_spec("torch"):
        raise UserError("Building the site needs torch, to run the cells that a browser cannot.")
    runtime.tool("node")


def build(
    out: Path, *, class_edition: bool, own_text: Path | None, tell: Callable[[str], None]
) -> None:
    """Build the site. A class edition that is built inside a course takes that course's lessons."""
    _check_first(out)
    course = Course.around(Path.cwd()) if class_edition else None
    lessons = course.lessons() if course else list(bundled_lessons().values())

    tell("[1/4] Getting the story and Python for the browser")
    if course and not own_text:
        data: dict[str, bytes] = {}
        for lesson in reversed(lessons):
            data |= read_tree(lesson.path.parent / "data")
    else:
        data, notices = lesson_data.gather(own_text)
        data |= lesson_data.manual_for(lessons)
        for notice in notices:
            tell(notice)
    data = {f"data/{name}": content for name, content in data.items()}
    pyodide = runtime.runtime_files(tell)

    tell("[2/4] Running the lessons, for their outputs")
    contents = class_kit(lessons, course) if class_edition else wheel.self_study_files(lessons)
    made = lesson_files(lessons, data, contents if class_edition else None, course, tell)
    contents |= made.stored
    pages = made.pages | {
        "index.html": front_page(lessons, has_solutions=not class_edition).encode(),
        "local.html": local_page(has_solutions=not class_edition).encode(),
    }

    with tempfile.TemporaryDirectory() as scratch, replacing(out.resolve()) as site:
        tell("[3/4] Compiling for a quick start")
        pyodide = wheel.pyodide_folder(pyodide, contents | data, Path(scratch, "compile"))
        tell("[4/4] Building JupyterLite")
        build_lite(site / "app", made.notebooks, pyodide, _PRELOAD, Path(scratch, "lite"))
        add_scripts(site / "app")
        add_links(site / "app", lessons)
        marker = b"`batchlab site` made this folder, and replaces all of it when run again.\n"
        write_tree(site, pages | {MARKER: marker, ".nojekyll": b""})
