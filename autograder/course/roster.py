"""The optional class list, `roster.csv` or `roster.xlsx`, and how submissions are matched to it."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from autograder.course.records import Origin
from autograder.course.spreadsheets import Rows, read_rows, squashed, table_files, unread
from autograder.errors import UserError

_CANVAS_IDS = ("canvasid", "canvasuserid", "lmsuserid", "lmsid")
_IDS = (
    *("id", "studentid", "username", "userid", "login", "loginid", "netid", "idnumber"),
    *("studentnumber", "sisloginid", "sisuserid", *_CANVAS_IDS, "email", "emailaddress"),
    "identifier",
)
_NAMES = ("name", "fullname", "studentname", "student")
_FIRST, _LAST = ("firstname", "first", "givenname"), ("lastname", "last", "surname", "familyname")
_GROUPS = ("group", "groupname", "team", "teamname")
_SECTIONS = ("section", "sectionname", "labsection", "tutorial")
_CANVAS_ROWS = ("pointspossible", "studenttest")
_HEADINGS = {*_IDS, *_NAMES, *_FIRST, *_LAST}


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    aliases: frozenset[str]  # every id on the row
    canvas_id: str = ""
    group: str = ""
    section: str = ""

    @cached_property
    def spellings(self) -> set[str]:
        """The name with its words in each rotation: Canvas writes "Ada King" as "kingada"."""
        words = [squashed(word) for word in re.split(r"[\s,_]+", self.name)]
        return {"".join(words[at:] + words[:at]) for at in range(len(words))} - {""}


def _id(text: str) -> str:
    """An id without its case, or the leading zeros that a spreadsheet drops."""
    return re.sub(r"^0+(?=\d+$)", "", text.casefold())


def _person(row: dict[str, str]) -> Person | None:
    # Some programs write a column of whole numbers as 12.0, if it has a gap.
    row = {heading: re.sub(r"^(\d+)\.0$", r"\1", text) for heading, text in row.items()}

    def first(headings: tuple[str, ...]) -> str:
        return next((row[heading] for heading in headings if row.get(heading)), "")

    name = f"{first(_FIRST)} {first(_LAST)}".strip()
    if row.get("student") and (name or first(_NAMES[:-1])):
        row = {"studentid": row["student"]} | row  # beside a name, "student" is the id
    name = name or first(_NAMES)
    ids = [row[heading] for heading in _IDS if row.get(heading)]
    if squashed(name) in _CANVAS_ROWS or squashed("".join([*ids, name])) in ("", "total"):
        return None  # a row that Canvas adds to its gradebook, a rule drawn with dashes, or a sum
    aliases = {*ids, *(x.partition("@")[0] for x in ids)} or {name}
    is_canvas = "section" in row and row.keys() & {"student", "sisloginid", "sisuserid"}
    canvas_id = first(_CANVAS_IDS) or (row.get("id", "") if is_canvas else "")
    every_id = frozenset(map(_id, aliases))
    return Person((ids or [name])[0], name, every_id, canvas_id, first(_GROUPS), first(_SECTIONS))


def course_roster(root: Path) -> list[Person]:
    used, _ = table_files(root, "roster")
    return read_roster(used) if used else []


def notices(root: Path) -> list[str]:
    return unread(root, "roster")


def roster_rows(root: Path) -> list[list[str]]:
    used, _ = table_files(root, "roster")
    return read_rows(used, wanted=_heading_row) if used else []


def _heading_row(rows: Rows) -> int:
    """Its number, from 1, since title rows may come first. 0 if there is none."""
    known = [0, *(len(_HEADINGS.intersection(map(squashed, row))) for row in rows[:20])]
    return known.index(max(known))


def read_roster(path: Path) -> list[Person]:
    rows = read_rows(path, wanted=_heading_row)
    if not (start := _heading_row(rows)):
        raise UserError(
            f"{path} has no heading that batchlab knows. Call a column id, name or email."
        )
    headings = list(map(squashed, rows[start - 1]))
    people: dict[str, Person] = {}
    for row in rows[start:]:
        if any(row[len(headings) :]):
            raise UserError(
                f"{path}: the row that starts {row[0]!r} has more cells than the heading. Put "
                "quotes round a name that holds a comma."
            )
        person = list(map(squashed, row)) != headings and _person(dict(zip(headings, row)))
        if person:
            known_as = people.get(person.id, person)
            if known_as.name != person.name:
                raise UserError(f"{path} gives the id {person.id!r} to two people. Correct one.")
            aliases = known_as.aliases | person.aliases
            sections = filter(None, dict.fromkeys([known_as.section, person.section]))
            people[person.id] = replace(known_as, aliases=aliases, section=", ".join(sections))
    return list(people.values())


def named(people: list[Person], name: str) -> list[Person]:
    spelt = squashed(name)
    return [person for person in people if spelt in person.spellings]


def with_id(people: list[Person], text: str) -> list[Person]:
    wanted = _id(text)
    return [person for person in people if wanted in person.aliases]


def members(people: list[Person], group: str) -> list[Person]:
    return [p for p in people if p.group and squashed(p.group) == squashed(group)]


def with_group(people: list[Person], origin: Origin) -> Origin:
    """Moodle names a team's folder as it does a student's. The roster tells them apart."""
    if origin.system == "moodle" and members(people, origin.name):
        return replace(origin, group=origin.name)
    return origin


def match(people: list[Person], students: Mapping[str, Origin]) -> dict[str, Person]:
    """Who each folder is: by an id, or else by name. Where two fit one, neither is matched."""
    found = {}
    for student, origin in students.items():
        if origin.group:
            continue
        own_id = f"participant {origin.id}" if origin.system == "moodle" else origin.id
        by_id = list(dict.fromkeys(with_id(people, student) + with_id(people, own_id)))
        if len(by_id) > 1:  # 00123 and 123
            by_id = [person for person in by_id if person.id == (origin.id or student)] or by_id
        has_address = "@" in student and with_id(people, student)
        # A team's number can equal a participant's. An email address is sure.
        if origin.system == "moodle" and origin.name and not has_address:
            theirs = squashed(origin.name)
            by_id = [p for p in by_id if not p.name or theirs.endswith(tuple(p.spellings))]
        by_name = named(people, origin.name or student)
        if origin.system == "brightspace":  # as in Canvas, but a roster never says which is its id
            by_id = [person for person in by_id if person in by_name or not person.name]
        if origin.system == "canvas":  # its numbers can equal someone else's student number
            sure = [person for person in by_id if person.canvas_id == origin.id]
            by_id = sure or [p for p in by_id if not p.canvas_id and (p in by_name or not by_name)]
        if len(fitting := by_id or by_name) == 1:
            found[student] = fitting[0]
    claims = Counter(found.values())
    return {student: person for student, person in found.items() if claims[person] == 1}
