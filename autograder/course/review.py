"""`batchlab accept`: store an instructor's decision about submissions that were looked at."""

from collections.abc import Callable, Sequence

from autograder.course import decisions
from autograder.course.attempts import attempts_of, fit_to_grade, settle
from autograder.course.bookkeeping import update_gradebook
from autograder.course.decisions import Decision, Seen
from autograder.course.directory import Directory
from autograder.course.entries import read_entries
from autograder.course.folder import Course
from autograder.course.lessons import Lesson
from autograder.course.standing import standings
from autograder.errors import UserError

Tell = Callable[[str], object]


def folders_of(course: Course, lesson: Lesson, students: Sequence[str]) -> list[str]:
    """The folder that each id or name stands for."""
    shelved = {x.parent.name for x in course.root.glob("replaced/*/*") if x.name == lesson.name}
    directory, found = Directory.of(course, lesson.name), []
    for student in students:
        if not (folder := student if student in shelved else directory.folder(student)):
            raise UserError(
                f"{student} has no graded {lesson.name}. Use an id from the roster, or the one "
                "that `grade` shows."
            )
        found.append(folder)
    return list(dict.fromkeys(found))


def accept(
    course: Course, lesson: Lesson, students: Sequence[str], reason: str, tell: Tell
) -> None:
    """Accept the doubts about each student's work as it is. Work that is not graded has none."""
    update_gradebook(course, lesson, tell)
    for row in standings(course, lesson, read_entries(course, lesson.name)):
        is_worth_keeping = row.doubts or (reason and row.score is not None)
        if row.student in students and row.record and is_worth_keeping:
            decision = Decision("accept", about=Seen.of(row.record, row.doubts), reason=reason)
            decisions.add(course, lesson.name, row.student, [decision])


def choose(
    course: Course, lesson: Lesson, students: Sequence[str], number: int, reason: str, tell: Tell
) -> None:
    """Count one attempt, until the student hands in another."""
    if len(students) > 1:
        raise UserError("Attempts are numbered for each student. Name one student with --attempt.")
    update_gradebook(course, lesson, tell)
    (student,) = students
    attempts = {x.number: x for x in attempts_of(course, lesson.name, student)}
    if number not in attempts:
        choices = ", ".join(map(str, sorted(attempts)))
        raise UserError(f"{student} has no attempt {number}. Choose from: {choices}.")
    known = course.lessons()
    if attempts[number] not in fit_to_grade(list(attempts.values()), lesson, known):
        raise UserError(f"Attempt {number} has no notebook of {lesson.name}. Choose another.")
    about = Seen(attempts[number].work, attempts=max(attempts))
    decision = Decision("attempt", number, about=about, reason=reason)
    decisions.add(course, lesson.name, student, [decision])
    settle(course, lesson, student, known)
