"""The pages around the lessons: the front page, the local edition's, and a live lesson's links."""

import os
from pathlib import Path

from markupsafe import Markup

from autograder.course.lessons import Lesson
from autograder.editions.site.reading import live_address
from autograder.pages import render
from batchlab import progress
from batchlab.pictures import Tile, lanes


def front_page(lessons: list[Lesson], has_solutions: bool) -> str:
    words = ["Text", "becomes", "rows", "of", "tokens"]
    picture = lanes(
        words,
        [
            ("inputs", 0, [Tile(word, "blue") for word in words[:-1]]),
            ("targets", 1, [Tile(word, "orange") for word in words[1:]]),
        ],
        alt="Five tokens. The inputs are the first four, and the targets are the last four.",
    )
    return render(
        "front.html",
        title="batchlab: how text becomes training batches",
        lessons={lesson.name: lesson.outline() for lesson in lessons},
        live_address=live_address,
        picture=Markup(picture.html),
        has_solutions=has_solutions,
        progress_file=progress.FILE_NAME,
    )


def local_page(has_solutions: bool) -> str:
    """How to get the local edition. A GitHub workflow has its repository's address to give."""
    parts = [os.environ.get(name, "") for name in ("GITHUB_SERVER_URL", "GITHUB_REPOSITORY")]
    return render(
        "site/local.html",
        title="batchlab: the local edition",
        has_solutions=has_solutions,
        repository="/".join(parts) if all(parts) else None,
    )


def add_links(app: Path, lessons: list[Lesson]) -> None:
    """Give JupyterLite's notebook page a bar that leads to the other pages."""
    titles = [(lesson.name, lesson.outline()["title"]) for lesson in lessons]
    links = render("site/live_links.html", titles=titles)
    path = app / "notebooks" / "index.html"
    before, end, after = path.read_text(encoding="utf-8").rpartition("</body>")
    path.write_text(before + links + end + after, encoding="utf-8")
