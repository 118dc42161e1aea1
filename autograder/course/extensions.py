"""The optional table `extensions.csv`: students' own due dates, and times that a download lacks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path

from autograder.course import roster
from autograder.course.directory import Directory
from autograder.course.folder import Course
from autograder.course.settings import in_utc
from autograder.course.spreadsheets import Rows, read_rows, squashed, table_files, unread
from autograder.course.typed_times import typed_time
from autograder.errors import UserError

_STEM = "extensions"
_HEADINGS = {
    "student": ("student", "id", "studentid", "username", "login", "email", "name"),
    "lesson": ("lesson", "lessons", "assignment"),
    "days": ("days", "extradays", "extensiondays", "extension"),
    "due": ("due", "duedate", "newduedate", "until", "deadline"),
    "handed_in": ("handedin", "submitted", "submittedat", "time", "timestamp"),
    "reason": ("reason", "note", "notes", "comment"),
}
_NOTHING = ("", "-", "n/a")


@dataclass(frozen=True)
class Extension:
    """What the table says of a student and a lesson. Times are naive UTC, like the gradebook's."""

    student: str = ""  # as it was typed
    days: float | None = None
    due: datetime | None = None
    handed_in: datetime | None = None
    reason: str = ""

    def own_due(self, due: datetime | None, zone: tzinfo | None) -> datetime | None:
        """A day is a day on the wall clock, even if the clocks change."""
        if self.days is None or due is None:
            return self.due
        return in_utc(due.replace(tzinfo=UTC).astimezone(zone or UTC) + timedelta(self.days))

    def over(self, other: "Extension") -> "Extension":
        """This, with what it leaves open taken from `other`."""
        moved = self if self.days is not None or self.due else other
        reason = "; ".join(filter(None, dict.fromkeys([other.reason, self.reason])))
        handed_in = self.handed_in or other.handed_in
        return Extension(self.student, moved.days, moved.due, handed_in, reason)


def _heading_row(rows: Rows) -> int:
    """Its number, from 1, since title rows may come first. 0 if there is none."""
    for number, row in enumerate(rows[:20], 1):
        found = {key for key, names in _HEADINGS.items() if set(map(squashed, row)) & set(names)}
        if found >= {"student", "lesson"} and found & {"days", "due", "handed_in"}:
            return number
    return 0


def _lessons(course: Course, text: str) -> list[str]:
    """Several may share a cell. `all`, or nothing, gives an empty list."""
    if text.casefold() in ("", "all"):
        return []
    names = [text] if text in course.lesson_names else re.findall(r"[^\s,;]+", text)
    return [course.lesson_name(name) for name in names]


def _extension(cells: dict[str, str], zone: tzinfo | None) -> Extension:
    def time(key: str) -> datetime | None:
        return in_utc(typed_time(cells[key], zone, whole_day=key == "due")) if cells[key] else None

    days = re.fullmatch(r"\+?(\d{1,3}(?:[.,]\d\d?)?)(?: ?d(?:ays?)?)?", cells["days"].casefold())
    if cells["days"] and not days:
        raise ValueError(f"{cells['days']!r} is no number of days. Write it like 3 or 1.5")
    if days and cells["due"]:
        raise ValueError("it has both days and a due date. Keep one")
    number = float(days[1].replace(",", ".")) if days else None
    return Extension(cells["student"], number, time("due"), time("handed_in"), cells["reason"])


def _cells(headings: list[str], row: list[str]) -> dict[str, str]:
    if any(row[len(headings) :]):
        raise ValueError("it has more cells than the heading. Put quotes round text with a comma")
    given = {key: text for key, text in zip(headings, row) if text.casefold() not in _NOTHING}
    given = {key: re.sub(r"^(\d+)\.0$", r"\1", text) for key, text in given.items()}
    return {k: next((given[x] for x in names if x in given), "") for k, names in _HEADINGS.items()}


def _read(course: Course) -> tuple[Path | None, list[str], Rows]:
    """The file, its headings, and the rows below them."""
    path, _ = table_files(course.root, _STEM)
    rows = read_rows(path, wanted=_heading_row) if path else []
    if start := _heading_row(rows):
        return path, rows[start - 1], rows[start:]
    if path and (rows or path.suffix.lower() == ".xlsx"):
        raise UserError(f"{path} needs the headings student, lesson, and days, due or handed_in.")
    return path, [], []


def read_table(course: Course) -> list[tuple[str, Extension]]:
    """Each row with its lesson. Those for every lesson come first, with an empty name."""
    path, written, rows = _read(course)
    headings, found = list(map(squashed, written)), list[tuple[str, Extension]]()
    for row in rows:
        if list(map(squashed, row)) == headings or not squashed("".join(row)):
            continue
        try:
            cells = _cells(headings, row)
            lessons = _lessons(course, cells["lesson"])
            if not (cells["days"] or cells["due"] or cells["handed_in"]):
                continue
            if not cells["student"]:
                raise ValueError("it names no student")
            if not lessons and (cells["due"] or cells["handed_in"]):
                raise ValueError("a date needs a lesson. Only days can be given for all")
            found += [(x, _extension(cells, course.settings.zone_of(x))) for x in lessons or [""]]
        except (ValueError, OverflowError, UserError) as error:
            shown = ", ".join(filter(None, row))
            raise UserError(
                f"Correct {path}, in the row {shown!r}: {str(error).rstrip('.')}."
            ) from None
    return sorted(found, key=lambda item: bool(item[0]))


def by_folder(course: Course, lesson: str) -> dict[str, Extension]:
    """A later row counts before an earlier one, and a lesson's own before one for all."""
    rows = [row for name, row in read_table(course) if name in ("", lesson)]
    found: dict[str, Extension] = {}
    if rows:
        directory = Directory.of(course, lesson)
        try:
            for row in rows:
                if folder := directory.folder(row.student):
                    found[folder] = row.over(found.get(folder, Extension()))
        except UserError as error:
            raise UserError(f"Correct {table_files(course.root, _STEM)[0]}: {error}") from None
    return found


def notices(course: Course) -> Iterator[str]:
    """A row that fits nobody may be a typing mistake, or may be for work that is yet to come."""
    yield from unread(course.root, _STEM)
    known = {"", *(name for names in _HEADINGS.values() for name in names)}
    if unknown := [x for x in _read(course)[1] if squashed(x) not in known]:
        yield f"In the table of extensions, these columns are not read: {', '.join(unknown)}."
    table = read_table(course)
    for lesson, row in table:
        if row.due and (due := course.settings.due.get(lesson)) and row.due < in_utc(due):
            yield f"The table of extensions gives {row.student} an earlier date for {lesson}."
    people = roster.course_roster(course.root)
    students = {row.student for _, row in table}
    students -= {path.name for path in course.root.glob("submitted/*")}
    students = {x for x in students if not (roster.with_id(people, x) or roster.named(people, x))}
    for directory in (Directory.of(course, name) for name in course.lesson_names if students):
        students = {x for x in students if not (roster.members(people, x) or directory.folder(x))}
    if students:
        names = ", ".join(sorted(students))
        yield f"The table of extensions names {names}, whom no roster row or submission fits."
