"""`batchlab history`: all that is stored about one student, for an appeal."""

from collections.abc import Iterator

from autograder.course import extensions
from autograder.course.attempts import Attempt, attempts_of
from autograder.course.decisions import Decision
from autograder.course.directory import Directory, person_called
from autograder.course.folder import Course
from autograder.course.lessons import Lesson
from autograder.course.records import handed_in_at
from autograder.course.roster import course_roster
from autograder.course.standing import Standing
from autograder.errors import UserError
from autograder.reporting.feedback import parts


def rows_of(course: Course, table: list[Standing], student: str) -> list[Standing]:
    """A student's row in each lesson, or their team's. The roster joins their folders up."""
    named = [row for row in table if row.student == student and row.status != "missing"]
    person = None if named else person_called(course_roster(course.root), student)
    roster_id = person.id if person else next((x.roster_id for x in named if x.roster_id), "")
    found = []
    for lesson in dict.fromkeys(row.lesson for row in table):
        rows = [row for row in table if row.lesson == lesson]
        own = next((row for row in rows if roster_id and row.roster_id == roster_id), None)
        if own is None or own.status == "missing":
            folder = Directory.of(course, lesson).folder(own.group if own else student)
            wanted = folder or (own.student if own else student)
            own = next((row for row in rows if row.student == wanted), None)
        found += [own] if own else []
    if not found:
        raise UserError(f"Nothing is stored for {student}. Use an id from the roster or `export`.")
    return found


def _attempt(course: Course, row: Standing, attempt: Attempt) -> str:
    origin, when = attempt.origin, handed_in_at(attempt.folder)
    facts = [f"from {origin.system}"]
    facts.append(f"handed in {when:%Y-%m-%d %H:%M:%S} UTC" if when else "with no time")
    facts += ["marked late"] * origin.late + [f"collected {origin.collected}"] * bool(
        origin.collected
    )
    scores = row.record.others | {row.record.work: row.record.total} if row.record else {}
    if (score := scores.get(attempt.work)) is not None:
        facts.append(f"the tests give {score:g}")
    place = attempt.folder.relative_to(course.root).as_posix()
    return f"Attempt {attempt.number}{' counts' * attempt.counts}: {', '.join(facts)}. In {place}"


def _decision(decision: Decision) -> str:
    value, cell = decision.value, decision.cell
    shown = f"{value:g}" if isinstance(value, int | float) else repr(value)
    if decision.kind == "accept":
        what = " ".join(["accepted the score.", *decision.about.doubts])
    elif decision.kind == "flag":
        what = "asked for review."
    elif decision.kind == "attempt":
        what = f"chose attempt {shown}."
    elif decision.kind == "extension":
        what = f"gave {float(value) / 3600:g} more hours." if value else "removed the extension."
    else:
        subject = f"the {'extra credit' if decision.kind == 'extra' else decision.kind} for {cell}"
        what = f"removed {subject}." if value is None else f"set {subject} to {shown}."
    why = f" Reason: {decision.reason}" * bool(decision.reason)
    return f"{decision.when}, {decision.who} {what}{why}"


def _marks(lesson: Lesson, row: Standing) -> Iterator[str]:
    for part in parts(lesson, row) if row.score is not None else ():
        facts = ["not marked yet" if part.waiting else f"{part.score:g} of {part.max_score:g}"]
        if part.mark and part.overruled:
            facts.append(f"set by hand where the tests give {part.mark.score:g}")
        if part.mark and not part.passed:
            facts.append(part.mark.mistake or ("wrong" if part.mark.attempted else "not attempted"))
        yield f"{part.name}: {', '.join(facts)}"


def _times(course: Course, row: Standing) -> Iterator[str]:
    if row.due:
        yield f"Due {row.due} UTC."
    if own := extensions.by_folder(course, row.lesson).get(row.student):
        facts = [f"{own.days:g} more days"] if own.days is not None else []
        facts += [f"due {own.due} UTC"] * bool(own.due)
        facts += [f"handed in {own.handed_in} UTC"] * bool(own.handed_in)
        why = f" Reason: {own.reason}" * bool(own.reason)
        yield f"In the table of extensions: {', '.join(facts)}.{why}"
    if row.late:
        yield f"Late: {row.late}. Penalty: {row.penalty:g}."


def history(course: Course, lesson: Lesson, row: Standing) -> Iterator[str]:
    score = "" if row.score is None else f", {row.score:g} of {row.max_score:g}"
    yield f"{row.lesson}, {row.student}{f' ({row.name})' * bool(row.name)}: {row.status}{score}"
    lines = list(row.reasons)
    if row.status != "missing":
        lines += (_attempt(course, row, x) for x in attempts_of(course, row.lesson, row.student))
        lines += [*_times(course, row), *_marks(lesson, row), *map(_decision, row.decisions)]
        lines += row.record.earlier if row.record else []
    yield from (f"  {line}" for line in lines)
