"""The file that Canvas's gradebook imports.

Canvas takes a blank cell as an order to remove the grade that is there, and has no way to say
"leave this one". So a student is in a sheet only with a score in each of its columns.
"""

import re
from dataclasses import dataclass

from autograder.course.spreadsheets import squashed
from autograder.course.standing import Standing
from autograder.errors import UserError
from autograder.reporting.export import Sheet, number, scaled
from autograder.reporting.groups import looks_like_a_team, named_as_listed


@dataclass(frozen=True)
class Column:
    """An assignment in Canvas's gradebook. Canvas finds it by the id in its heading."""

    heading: str
    points: float

    @property
    def title(self) -> str:
        return re.sub(r"\s*\(\d+\)$", "", self.heading)


def assignments(gradebook: list[list[str]]) -> list[Column]:
    """The assignments in the rows of a gradebook export. Any other class list has none."""
    for at, row in enumerate(gradebook):
        if squashed(row[0]) == "pointspossible":
            heading = max(gradebook[:at], key=lambda cells: sum(map(bool, cells)), default=[])
            found = ((name, number(cell)) for name, cell in zip(heading, row))
            return [Column(name, points) for name, points in found if points is not None]
    return []


def _words(text: str) -> str:
    """`05_get_batch` and `5: Get batch` both give ` 5 get batch `."""
    words = re.findall(r"\d+|[^\W\d_]+", text.casefold())
    return f" {' '.join(word.lstrip('0') for word in words)} "


def _listed(columns: list[Column]) -> str:
    return "; ".join(column.heading for column in columns)


def _named_after(lesson: str, title: str, columns: list[Column]) -> list[Column]:
    names = {_words(lesson), _words(title)}
    bare = {re.sub(r"^ \d+ ", " ", name) for name in names}
    exact = [column for column in columns if _words(column.title) in names | bare]
    return exact or [c for c in columns if any(name in _words(c.title) for name in names)]


def choose_columns(titles: dict[str, str], columns: list[Column], wanted: str) -> dict[str, Column]:
    """Each lesson's assignment: the one that the instructor names, or else one named after it."""
    if wanted and len(titles) != 1:
        raise UserError("--assignment is for one lesson. Name that lesson too.")
    if wanted and not columns:
        raise UserError("--assignment needs Canvas's gradebook export. Save it as roster.csv.")
    chosen: dict[str, Column] = {}
    for lesson, title in titles.items():
        fitting = _named_after(lesson, title, columns)
        if wanted:
            fitting = [
                column
                for column in columns
                if wanted.casefold() in (column.heading.casefold(), column.title.casefold())
                or column.heading.endswith(f"({wanted})")
            ]
        if wanted and not fitting:
            raise UserError(f"--assignment {wanted!r} is none of these: {_listed(columns)}.")
        if len(fitting) > 1 or set(fitting) & set(chosen.values()):
            raise UserError(
                f"It is not clear which assignment {lesson} is. Export it alone, with --assignment "
                f"and the name or number of one of these: {_listed(fitting or columns)}."
            )
        if fitting:
            chosen[lesson] = fitting[0]
    return chosen


def _scale_notice(lesson: str, own: float, column: Column | None) -> str:
    if column is None:
        return (
            f"{lesson} is out of {own:g}, and Canvas does not scale scores. If its assignment has "
            "other points, save Canvas's gradebook export as the roster, and add --assignment NAME."
        )
    scaling = f", scaled from {own:g} to {column.points:g}" * (column.points not in (0, own))
    return f"{lesson} goes to {column.heading}{scaling}."


def _unlisted_teams(rows: list[Standing]) -> list[str]:
    """Canvas files a team's work under one member. Only the roster can say who the others are."""
    fix = "add a column `group` to the roster, with each student's team as Canvas names it."
    warnings = []
    for row in (row for row in rows if row.origin.system == "canvas"):
        if squashed(row.group) == squashed(row.origin.name) or named_as_listed(row):
            continue
        what = f"{row.student}'s {row.lesson} is under the name {row.origin.name}"
        if looks_like_a_team(row):
            raise UserError(f"{what}, which looks like a team. To reach its members, {fix}")
        if row.roster_id:
            warnings.append(f"{what}, not {row.name}. If that is a team, {fix}")
    return warnings


def canvas_sheet(table: list[Standing], columns: dict[str, Column]) -> Sheet:
    scored = [row for row in table if row.score is not None]
    lessons = {row.lesson: row.max_score for row in scored or table}
    target = {name: columns.get(name, Column(name, own)) for name, own in lessons.items()}
    sheet = Sheet(
        [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
            + [column.heading for column in target.values()],
            ["Points Possible", "", "", "", "", *(column.points for column in target.values())],
        ],
        [_scale_notice(name, own, columns.get(name)) for name, own in lessons.items()],
    )
    sheet.warnings += _unlisted_teams(scored)
    students: dict[str, dict[str, Standing]] = {}
    for row in scored:
        own = students.setdefault(row.canvas_id or f"folder {row.student}", {})
        if own.setdefault(row.lesson, row) is not row:
            raise UserError(
                f"{own[row.lesson].student} and {row.student} are one person in Canvas, with two "
                f"scores for {row.lesson}. Move one of them out of submitted/."
            )
    unknown = []
    for own in students.values():
        if own.keys() != lessons.keys():
            sheet.unfinished = sorted({*sheet.unfinished, *own})
            continue
        scores = [scaled(own[name], target[name].points or lessons[name]) for name in lessons]
        row = next(iter(own.values()))
        ids = [row.canvas_id, "", ""]
        if not row.canvas_id.isdecimal():
            ids = ["", "", row.roster_id or row.student]
            unknown.append(row.student)
        sheet.rows.append([row.name or row.student, *ids, "", *scores])
    if unknown:
        sheet.warnings.append(
            f"No Canvas ID is known for {', '.join(unknown)}, so Canvas may ask who they are. To "
            "avoid that, save Canvas's gradebook export as roster.csv. Anonymous ids cannot be "
            "matched."
        )
    return sheet
