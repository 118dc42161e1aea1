"""Due dates and late penalties, worked out afresh whenever grades are read."""

import math
from dataclasses import dataclass, field
from datetime import datetime

from autograder.course import decisions
from autograder.course.decisions import CLASS, Decision
from autograder.course.entries import FORMGRADER, Entry
from autograder.course.folder import Course
from autograder.course.settings import in_utc

_DAY = 24 * 60 * 60
LATE_BY_UNKNOWN = "Canvas marks it late but gives no time, so no penalty was taken."


@dataclass(frozen=True)
class Deadline:
    due: datetime | None  # naive UTC, like the gradebook's
    unrecorded: list[Decision] = field(default_factory=list)  # a move in formgrader
    conflict: str = ""  # what to tell someone whose move in formgrader does not count


def seconds_late(handed_in: datetime | None, due: datetime | None) -> float:
    return max(0, (handed_in - due).total_seconds()) if handed_in and due else 0


def deadline(course: Course, lesson: str, entry: Entry | None) -> Deadline:
    """The due date in `batchlab.toml`, or else the last one that was set in formgrader."""
    entered = entry.by_hand["due", ""] if entry else None
    moved = bool(entry and entered != entry.shown.due)
    if setting := course.settings.due.get(lesson):
        due = in_utc(setting)
        conflict = (
            f"The due date of {lesson} in batchlab.toml, {due} UTC, is the one that counts. "
            f"Formgrader's was {f'set to {entered} UTC' if entered else 'removed'}. To move it, "
            "edit batchlab.toml, or remove its line there and set it in formgrader."
        )
        return Deadline(due, conflict=conflict if moved and entered != str(due) else "")
    recorded = decisions.load(course, lesson, CLASS)
    last = recorded[-1].value if recorded else None
    new = []
    if entry and moved and entered != last and entry.shown.decisions >= len(recorded):
        new, last = [Decision("due", entered, who=FORMGRADER)], entered
    return Deadline(datetime.fromisoformat(str(last)) if last else None, new)


def penalty(course: Course, student: str, late: float, score: float, max_score: float) -> float:
    """Points to take off: by the course's settings, or else by nbgrader's late plugin."""
    if not late:
        return 0
    if (percent := course.settings.percent_per_day) is not None:
        points = max_score * percent / 100 * math.ceil(late / _DAY)
    else:
        from nbgrader.preprocessors import AssignLatePenalties

        plugin = AssignLatePenalties(config=course.config).plugin_class(config=course.config)
        points = plugin.late_submission_penalty(student, score, late) or 0
    return round(max(0, min(points, score)), 6)


def in_words(seconds: float) -> str:
    """A delay such as "2 d 3 h", rounded up to the minute."""
    hours, minutes = divmod(math.ceil(seconds / 60), 60)
    parts = zip((*divmod(hours, 24), minutes), ("d", "h", "min"))
    return " ".join(f"{amount} {unit}" for amount, unit in parts if amount)
