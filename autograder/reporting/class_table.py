"""A row for every student and lesson, with the roster's names and its missing students."""

import re
from collections.abc import Iterator

from autograder.course import bookkeeping, extensions, roster
from autograder.course.attempts import origins_of
from autograder.course.decisions import CLASS
from autograder.course.entries import read_entries
from autograder.course.folder import Course
from autograder.course.gradebook import enrolled
from autograder.course.lessons import Lesson
from autograder.course.records import Origin
from autograder.course.roster import Person, named
from autograder.course.standing import Standing, standings
from autograder.reporting.groups import doubt_split_teams


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{3,}", name.casefold()))


def _absent(
    lesson: Lesson,
    people: list[Person],
    origins: dict[str, Origin],
    matched: dict[str, Person],
    folders: dict[Person, str],
) -> Iterator[tuple[Standing, Person]]:
    """The people on the roster to whom no submission is matched, under their usual folder name."""
    strays = {p: s for s, o in origins.items() if s not in matched for p in named(people, o.name)}
    present = set(matched.values())
    absent = [person for person in people if person not in present]
    for stray in (s for s, x in origins.items() if s not in matched and not x.group):
        alike = [x for x in absent if _words(x.name) & _words(origins[stray].name or stray)]
        if len(alike) == 1 and not named(people, origins[stray].name):  # Dee for Deirdre
            strays.setdefault(alike[0], stray)
    for person in absent:
        usual = folders.get(person, person.id)
        row = Standing(
            person.id if usual in origins else usual, lesson.name, "missing", lesson.max_score
        )
        if person in strays:
            row.reasons = [f"The submission {strays[person]} may be theirs, by its name."]
        yield row, person


def _canvas_ids(by_lesson: dict[str, dict[str, Origin]]) -> dict[str, str]:
    """The Canvas id of each student who has handed anything in through Canvas."""
    origins = (item for origins in by_lesson.values() for item in origins.items())
    return {student: origin.id for student, origin in origins if origin.system == "canvas"}


def class_table(course: Course, lessons: list[Lesson]) -> list[Standing]:
    """The rows, by lesson and student. Nothing is written."""
    people = roster.course_roster(course.root)
    by_lesson = {
        name: {s: roster.with_group(people, o) for s, o in origins_of(course, name).items()}
        for name in course.lesson_names
    }
    matches = {name: roster.match(people, origins) for name, origins in by_lesson.items()}
    folders = {person: s for matched in matches.values() for s, person in matched.items()}
    names, canvas_ids = enrolled(course), _canvas_ids(by_lesson)

    def introduce(row: Standing, person: Person | None) -> Standing:
        row.name = (person and person.name) or row.origin.name or names.get(row.student, "")
        if person:
            row.roster_id, row.canvas_id, row.group = person.id, person.canvas_id, person.group
            row.section = person.section
        row.canvas_id = canvas_ids.get(row.student, row.canvas_id)
        return row

    table = []
    for lesson in lessons:
        origins, matched, rows = by_lesson[lesson.name], matches[lesson.name], []
        for row in standings(course, lesson, read_entries(course, lesson.name)):
            row.origin = origins[row.student]
            if people and row.student not in matched and not row.origin.group:
                row.reasons.append("Not matched to anyone on the roster.")
            rows.append(introduce(row, matched.get(row.student)))
        doubt_split_teams(rows)
        rows += [
            introduce(*absent) for absent in _absent(lesson, people, origins, matched, folders)
        ]
        for student in () if people else names.keys() - origins.keys():
            rows.append(
                introduce(Standing(student, lesson.name, "missing", lesson.max_score), None)
            )
        table += sorted(rows, key=lambda row: row.student)
    return table


def notices(course: Course, lessons: list[Lesson]) -> Iterator[str]:
    """What a reader of the table has to know, and no row says."""
    for lesson in lessons:
        entry = read_entries(course, lesson.name).get(CLASS)
        yield from bookkeeping.notices(course, lesson.name, entry)
    yield from roster.notices(course.root)
    yield from extensions.notices(course)
    yield from course.oversights()
