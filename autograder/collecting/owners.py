"""Give each student of a download a folder: the same as last time, and never one for two."""

import hashlib
import re
from collections import Counter, defaultdict

from autograder.collecting.placed import Placed
from autograder.course.attempts import attempts_of
from autograder.course.directory import Directory
from autograder.course.folder import Course
from autograder.course.records import Origin
from autograder.course.roster import Person, match, named, with_group

_RESERVED = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")  # on Windows
_TYPED_BY_PEOPLE = ("folder", "blackboard")  # where `Ann` and `ann` are one id


def safe(name: str, unsafe: str = r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]') -> str:
    """A name that every file system takes. A long one keeps its end, where the extension is."""
    name = re.sub(unsafe, "_", name).strip(". ").encode()[-120:].decode(errors="ignore") or "_"
    return f"_{name}" if _RESERVED.match(name) else name


def _earlier(course: Course, lesson: str, system: str) -> dict[str, str]:
    """The folder that each of a system's ids has for this lesson."""
    return {
        attempt.origin.id: student
        for student in course.students(lesson)
        for attempt in attempts_of(course, lesson, student)
        if attempt.origin.system == system and attempt.origin.id
        # The number on a file that came with another lesson is that assignment's.
        if not (system == "moodle" and attempt.origin.aside)
    }


def _by_another_route(
    course: Course, lesson: str, owners: dict[str, list[Placed]], chosen: dict[str, str]
) -> dict[str, str]:
    """For a new id, the folder that the same person on the roster has for this lesson."""
    known = Directory.of(course, lesson)
    firsts = {key: files[0] for key, files in owners.items()}
    origins = {key: Origin(x.system, x.id, x.name, group=x.group) for key, x in firsts.items()}
    found = match(known.people, {key: with_group(known.people, x) for key, x in origins.items()})
    in_use = {chosen.get(key) for key in owners}
    return {
        key: known.folders[person]
        for key, person in found.items()
        if key not in chosen and known.folders.get(person) not in {None, *in_use}
    }


def by_folder(
    course: Course, lesson: str, placed: list[Placed], people: list[Person]
) -> dict[str, list[Placed]]:
    system = placed[0].system
    chosen = _earlier(course, lesson, system)
    existing = sorted(path.name for path in course.root.glob("submitted/*"))
    spelling = {key.casefold(): key for key in chosen}
    owners = defaultdict(list)
    for file in placed:
        is_exact = system not in _TYPED_BY_PEOPLE or file.id in chosen
        owners[file.id if is_exact else spelling.setdefault(file.id.casefold(), file.id)].append(
            file
        )

    chosen |= _by_another_route(course, lesson, owners, chosen)

    # Moodle's number changes with each assignment, so there the name has to join the lessons up.
    plain = {
        key: safe(files[0].name if system == "moodle" else key, r"[^\w.@+-]+")
        for key, files in owners.items()
    }
    uses = Counter(name.casefold() for name in plain.values())
    taken = {student.casefold() for student in chosen.values()}
    usual = {student.casefold(): student for student in existing}
    for key, name in plain.items():
        has_namesake = system == "moodle" and (
            len(named(people, owners[key][0].name)) > 1
            or any(re.fullmatch(rf"{re.escape(name)}-\d+", student) for student in existing)
        )
        if has_namesake or name.casefold() in taken or uses[name.casefold()] > 1:
            mixed = hashlib.sha256(key.encode("utf-8", "replace")).hexdigest()[:6]
            name += f"-{key if system == 'moodle' else mixed}"
        is_new = name not in existing and not key.startswith("anon-")
        chosen.setdefault(key, usual.get(name.casefold(), name) if is_new else name)
    return {chosen[key]: files for key, files in owners.items()}
