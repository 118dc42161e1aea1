"""`batchlab collect`: keep each attempt in a download, and list whatever has no place."""

import errno
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.collecting import exchange, layouts, owners
from autograder.collecting.contents import Contents, Files, sort_out
from autograder.collecting.download import folder_entries, zip_entries
from autograder.collecting.placed import Context, Placed
from autograder.course import roster
from autograder.course.attempts import attempts_of, content_of, fit_to_grade, latest, settle
from autograder.course.decisions import now
from autograder.course.folder import Course, digest
from autograder.course.lessons import Lesson
from autograder.course.records import Origin, handed_in
from autograder.course.submission import is_checkpoint, is_notebook
from autograder.errors import UserError
from autograder.folders import replacing, write_tree
from batchlab.files import write_atomically


@dataclass
class Collected:
    system: str = ""
    outcomes: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def _origin(files: list[Placed], contents: Files, problems: list[str]) -> Origin:
    last = max(files, key=lambda file: file.attempt)
    received = digest(sorted(contents.items()))
    origin = Origin(last.system, last.id, last.name, last.attempt, last.late, problems, received)
    return replace(origin, group=last.group, content=content_of(contents), aside=last.aside)


def _keep(course: Course, lesson: str, student: str, origin: Origin, contents: Files) -> int:
    """Add an attempt unless it is there already, and return its number."""
    attempts = attempts_of(course, lesson, student)
    peers = [x for x in attempts if x.origin.system == origin.system]
    if not (origin.attempt or origin.system == "canvas" or origin.aside):
        # Nothing says when it was handed in, so earlier work that comes back is a new attempt.
        peers = [latest(peers)] if peers else []
    for known in peers:
        if (known.origin.attempt, known.origin.received) == (origin.attempt, origin.received):
            # What the instructor has since edited or added stays. A lost notebook comes back.
            if not any(is_notebook(path.name) for path in handed_in(known.folder)):
                for name in filter(is_notebook, contents):
                    write_atomically(known.folder / name, contents[name])
            if not origin.aside:
                same = replace(origin, number=known.number, collected=known.origin.collected)
                same.save(known.folder)
            return known.number
    for known in (x for x in attempts if x.counts and x.origin.number != x.number):
        replace(known.origin, number=known.number).save(known.folder)
    number = max((x.number for x in attempts), default=0) + 1
    with replacing(course.folder("replaced", student, lesson) / str(number)) as fresh:
        write_tree(fresh, contents)
        replace(origin, number=number, collected=now()).save(fresh)
    return number


@dataclass
class Filing:
    course: Course
    known: list[Lesson]  # first the one that is being collected
    result: Collected
    elsewhere: Counter[str] = field(default_factory=Counter)

    def own(self, student: str, sent: list[tuple[list[Placed], Contents]]) -> None:
        course, lesson = self.course, self.known[0]
        is_new = not course.folder("submitted", student, lesson.name).is_dir()
        for files, contents in sent:
            origin = _origin(files, contents.own, contents.problems)
            number = _keep(course, lesson.name, student, origin, contents.own)
            self.result.problems += contents.problems
        counting = settle(course, lesson, student, self.known)
        attempts = attempts_of(course, lesson.name, student)
        last = next(attempt for attempt in attempts if attempt.number == number)
        outcome = "new" if is_new else "unchanged" if counting.counts else "updated"
        if last.content != counting.content:
            if last not in fit_to_grade(attempts, lesson, self.known):
                self.result.problems.append(
                    f"The last attempt of {student} has no notebook of {lesson.name}, so an "
                    "earlier one was taken."
                )
            if outcome == "unchanged":
                is_last = last == attempts[-1]
                outcome = "kept but not counted" if is_last else "older than the one already here"
        self.result.outcomes[outcome] += 1

    def others(
        self, student: str, files: list[Placed], contents: Contents, but: Collection[str] = ()
    ) -> None:
        """Notebooks of other lessons count only where nothing was handed in for those."""
        for lesson in (x for x in self.known if x.name in contents.others and x.name not in but):
            found = contents.others[lesson.name]
            problems = [files[0].problem] if files[0].problem else []
            if not (contents.has_lesson or files[0].lesson):
                problems.append(f"It was handed in as {self.known[0].name}.")
            origin = replace(_origin(files, found, problems), aside=True)
            attempts = attempts_of(self.course, lesson.name, student)
            if not any(x.counts and x.content == origin.content for x in attempts):
                _keep(self.course, lesson.name, student, origin, found)
                settle(self.course, lesson, student, self.known)
                self.elsewhere[lesson.name] += 1

    def student(self, student: str, placed: list[Placed]) -> None:
        sent = [(files, sort_out(files, self.known)) for files in layouts.attempts(placed)]
        if own := [(files, contents) for files, contents in sent if not files[0].lesson]:
            self.own(student, own)
        for files, contents in sent:
            self.others(student, files, contents)

    def notices(self) -> list[str]:
        return [
            f"Notebooks of {other} were in this download too: {count}. They are filed under it, "
            "and count where a student has handed in nothing for that lesson."
            for other, count in sorted(self.elsewhere.items())
        ]


@contextmanager
def storing(student: str, result: Collected) -> Iterator[None]:
    """One student's files must not stop the others'."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        result.problems.append(f"The files of {student} could not be stored ({error}).")


def _refuse_another_week(by_folder: dict[str, list[Placed]], known: list[Lesson]) -> None:
    """Stop if most students' work is another lesson's. Then the download is the wrong one."""
    having, instead = 0, list[set[str]]()
    for placed in by_folder.values():
        sent = [sort_out(files, known) for files in layouts.attempts(placed) if not files[0].lesson]
        if any(contents.has_lesson for contents in sent):
            having += 1
        elif seen := {lesson for contents in sent for lesson in contents.seen}:
            instead.append(seen)
        if 2 * having >= len(by_folder):
            return
    if len(instead) > having:
        ((other, _),) = Counter(x for seen in instead for x in sorted(seen)).most_common(1)
        raise UserError(
            f"This download holds {other}, not {known[0].name}, for {len(instead)} of its "
            f"{len(by_folder)} students, so nothing was collected. Name the right download, or "
            f"run `batchlab collect {other}` with this one."
        )


def placed_in(
    course: Course, source: Path, context: Context, encoding: str | None, result: Collected
) -> list[Placed]:
    if (course.root / "submitted").is_relative_to(source.resolve()):
        raise UserError(f"{source} holds the course's own submissions. Name the download instead.")
    if source.is_dir():
        entries = folder_entries(source)
    else:
        entries, guess = zip_entries(source, encoding, context.people)
        if guess:
            result.notices.append(
                f"The zip does not say how its names are encoded, so they were read as {guess}. "
                "If they look wrong, remove those folders and collect with `--encoding`."
            )
    result.problems += [
        f"{e.path} leaves the folder, and was refused." for e in entries if e.escapes
    ]
    entries = [entry for entry in entries if not entry.escapes]
    placed = layouts.place(entries, context)
    owned = {id(file.entry) for file in placed}
    system = placed[0].system if placed else ""
    result.problems += [
        f"{entry.path} could not be placed: its name does not say whose it is."
        for entry in entries
        if id(entry) not in owned
        and not (context.other_lessons - context.wanted).intersection(entry.path.parts[:-1])
        and not (is_checkpoint(entry.path) or entry.path.name == layouts.INDEX_FILES.get(system))
    ]
    if all(file.lesson and context.lesson for file in placed):
        raise UserError(
            f"No submission was found in {source}. It should be an LMS download, or hold a "
            f"folder or notebook named after each student. {' '.join(result.problems[:3])}"
        )
    if not context.zone and system in layouts.TIMES_WITHOUT_A_ZONE and any(x.when for x in placed):
        result.notices.append(
            "Times were read in this computer's zone: see timezone in batchlab.toml."
        )
    return placed


def context_of(course: Course, lesson: str) -> Context:
    return Context(
        lesson,
        other_lessons=frozenset(course.lesson_names) - {lesson},
        zone=course.settings.zone_of(lesson or next(iter(course.settings.due), "")),
        people=roster.course_roster(course.root),
        students=frozenset(path.name.casefold() for path in course.root.glob("submitted/*")),
    )


def collect(
    course: Course, lesson: Lesson, source: Path | None, encoding: str | None = None
) -> Collected:
    """Collect from a zip or a folder, or from nbgrader's exchange if `source` is None."""
    result, context = Collected(), context_of(course, lesson.name)
    if source:
        placed = placed_in(course, source, context, encoding, result)
    else:
        placed, result.problems, result.notices = exchange.inbox(course, context)
    if not placed:
        return result

    result.system = placed[0].system
    known = [lesson, *(other for other in course.lessons() if other.name != lesson.name)]
    by_folder = owners.by_folder(course, lesson.name, placed, context.people)
    if source:
        _refuse_another_week(by_folder, known)
    filing = Filing(course, known, result)
    for student, files in by_folder.items():
        with storing(student, result):
            filing.student(student, files)
    result.notices += filing.notices()
    return result
