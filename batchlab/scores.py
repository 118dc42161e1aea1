"""Draw a learner's progress: through one lesson, and through the course."""

from collections.abc import Iterable
from html import escape
from importlib.util import find_spec

from batchlab.edition import CheckOutline, LessonOutline
from batchlab.pictures import Picture, prose, stack, table

_STATES = {"passed": "✓ correct", "wrong": "✗ not yet"}


def _counts(check: CheckOutline) -> bool:
    """A torch exercise does not count against someone who has no torch."""
    return not check["local"] or find_spec("torch") is not None


def _points(lesson: LessonOutline, results: dict[str, str]) -> tuple[float, float]:
    checks = list(filter(_counts, lesson["checks"]))
    earned = sum(check["points"] for check in checks if results.get(check["name"]) == "passed")
    return earned, sum(check["points"] for check in checks)


def _torch_points(lessons: Iterable[LessonOutline]) -> float:
    """The points that are left out here, and that `batchlab check` counts."""
    return sum(x["points"] for lesson in lessons for x in lesson["checks"] if not _counts(x))


def lesson_scores(lesson: LessonOutline, results: dict[str, str]) -> Picture:
    rows = []
    for check in lesson["checks"]:
        status = results.get(check["name"], "")
        points = f"{check['points'] * (status == 'passed'):g} of {check['points']:g}"
        row = [_STATES.get(status, "○ not attempted"), points]
        rows.append([f"`{check['name']}`", *(row if _counts(check) else ["needs torch", "–"])])
    earned, possible = _points(lesson, results)
    total = f"**{earned:g} of {possible:g} points.**"
    if more := _torch_points([lesson]):
        total += (
            f" Another {more:g} need torch, and do not count here. With torch installed, the local "
            f"edition and `batchlab check` count them, and this lesson is out of "
            f"{possible + more:g}."
        )
    return stack(table(["exercise", "latest check", "points"], rows), prose(total))


def course_scores(outline: dict[str, LessonOutline], results: dict[str, str]) -> Picture:
    rows = []
    for name, lesson in outline.items():
        earned, possible = _points(lesson, results)
        link = Picture(f'<a href="{escape(name)}.ipynb">{escape(lesson["title"])}</a>', name)
        sign = "✓" if earned == possible else "◐" if earned else "○"
        points = f"{sign} {earned:g} of {possible:g}".replace(" ", "\N{NO-BREAK SPACE}")
        rows.append([link, lesson["about"], lesson["minutes"], points])
    scores = table(["lesson", "what you learn", "minutes", "your points"], rows)
    if more := _torch_points(outline.values()):
        return stack(scores, prose(f"Another {more:g} points need torch, and do not count here."))
    return scores
