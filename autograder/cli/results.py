"""The instructor's commands that only read the course."""

import shutil
import textwrap
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli.common import (
    PATH,
    attention,
    lessons_argument,
    output_option,
    say,
    section_option,
    warn,
)
from autograder.course.folder import Course
from autograder.course.lessons import Lesson
from autograder.errors import UserError
from batchlab.files import write_atomically

if TYPE_CHECKING:
    from autograder.course.standing import Standing
    from autograder.reporting.export import Sheet
    from autograder.reporting.totals import Total


def _read(
    course: Course, names: tuple[str, ...], section: str = ""
) -> "tuple[list[Lesson], list[Standing]]":
    """The whole class's rows, with a notice of those that `--section` would never show."""
    from autograder.reporting.class_table import class_table, notices
    from autograder.reporting.sections import left_to_nobody

    with course.locked():
        lessons = course.handed_in(names)
        table = class_table(course, lessons)
        warn(*notices(course, lessons))
    warn(*left_to_nobody(table) if section else [])
    return lessons, table


def _write(sheet: "Sheet", output: Path | None) -> list[str]:
    """Write a sheet, and return its warnings."""
    from autograder.course.spreadsheets import to_csv

    if output:
        write_atomically(output, to_csv(sheet.rows))
    else:
        click.echo(to_csv(sheet.rows).encode("utf-8", "replace"), nl=False)
    return sheet.warnings


def _to_canvas(
    course: Course, lessons: list[Lesson], table: "list[Standing]", wanted: str, output: Path | None
) -> list[str]:
    """Write the sheet, and one more for each lesson whose scores did not all fit into it."""
    from autograder.course.roster import roster_rows
    from autograder.reporting import canvas

    titles = {lesson.name: lesson.outline()["title"] for lesson in lessons}
    columns = canvas.choose_columns(titles, canvas.assignments(roster_rows(course.root)), wanted)
    sheet = canvas.canvas_sheet(table, columns)
    _write(sheet, output)
    if not sheet.unfinished:
        return sheet.warnings
    fix = "Import these too:" if output else "Export and import each of these lessons alone:"
    warnings, lines = sheet.warnings, []
    for name in sheet.unfinished:
        own = canvas.canvas_sheet([row for row in table if row.lesson == name], columns)
        path = output and output.with_stem(f"{output.stem}-{name}")
        if path:
            _write(own, path)
        warnings += own.warnings
        lines.append(f"  {path or name}")
    why = "A blank cell would remove a grade in Canvas, so students who lack a score are left out."
    return [*dict.fromkeys(warnings), f"{why} {fix}", *lines]


def _totals(
    course: Course, lessons: list[Lesson], table: "list[Standing]", section: str
) -> "list[Total]":
    from autograder.reporting import totals
    from autograder.reporting.sections import narrowed

    weights = {lesson.name: course.settings.weights.get(lesson.name, 1) for lesson in lessons}
    if not (most := round(sum(weights[x.name] * x.max_score for x in lessons), 6)):
        raise UserError("There are no points to add up. Collect a lesson whose weight is not 0.")
    found = totals.totals(table, weights, most)
    warn(totals.in_words(weights, most), *totals.mostly_missing(found, weights))
    wanted = {id(row) for row in narrowed(course, [total.row for total in found], section)}
    return [total for total in found if id(total.row) in wanted]


def _totals_for_an_lms(
    course: Course, found: "list[Total]", kind: str, worksheet: Path | None, assignment: str
) -> "Sheet":
    from autograder.course.roster import course_roster, roster_rows
    from autograder.reporting import canvas, totals
    from autograder.reporting.moodle import moodle_sheet

    if absent := [total.row.student for total in found if total.row.status == "missing"]:
        warn(f"These handed in nothing, so their grade is left as it is: {', '.join(absent)}.")
    found = [total for total in found if total.row.status != "missing"]
    if kind == "moodle":
        people = course_roster(course.root)
        return moodle_sheet(totals.for_moodle(found, people, worksheet), people, worksheet)
    known = canvas.assignments(roster_rows(course.root))
    name = totals.TOTAL if known else assignment or totals.TOTAL
    columns = canvas.choose_columns({name: name}, known, assignment) if known else {}
    return canvas.canvas_sheet(totals.for_canvas(found, name), columns)


@click.command()
@lessons_argument
@click.option("--format", "kind", type=click.Choice(["csv", "canvas", "moodle"]), default="csv")
@click.option(
    "--worksheet", type=PATH, metavar="FILE", help="Moodle's grading worksheet, to fill in."
)
@click.option("--assignment", default="", metavar="NAME", help="Its name or id in Canvas.")
@click.option("--totals", is_flag=True, help="Add the lessons up, to one grade for each student.")
@section_option
@output_option()
def export(
    names: tuple[str, ...],
    kind: str,
    worksheet: Path | None,
    assignment: str,
    totals: bool,
    section: str,
    output: Path | None,
) -> None:
    """Write the grades, to standard output unless you name a file."""
    from autograder.course.roster import course_roster
    from autograder.reporting.export import plain_sheet
    from autograder.reporting.groups import with_members
    from autograder.reporting.moodle import moodle_sheet
    from autograder.reporting.sections import narrowed
    from autograder.reporting.totals import totals_sheet

    if worksheet and kind != "moodle":
        raise UserError("A worksheet is Moodle's. Add `--format moodle`.")
    if assignment and kind != "canvas":
        raise UserError("--assignment is for Canvas. Add `--format canvas`.")
    if output and output.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise UserError(f"The grades are written as CSV. Name the file {output.stem}.csv.")
    course = Course.here()
    lessons, everyone = _read(course, names, section)
    table = narrowed(course, everyone, section)
    if course.settings.percent_per_day and (unknown := sum(x.late == "unknown" for x in table)):
        warn(f"{unknown} have no time, so no late penalty. Give their times in extensions.csv.")
    if totals:
        found = _totals(course, lessons, everyone, section)
        if kind == "csv":
            sheet = totals_sheet(found, [lesson.name for lesson in lessons])
        else:
            sheet = _totals_for_an_lms(course, found, kind, worksheet, assignment)
        warnings = _write(sheet, output)
        table = [total.row for total in found]
    elif kind == "canvas":
        warnings = _to_canvas(course, lessons, with_members(table), assignment, output)
    elif kind == "moodle":
        warnings = _write(moodle_sheet(table, course_roster(course.root), worksheet), output)
    else:
        warnings = _write(plain_sheet(with_members(table)), output)
    if lines := attention(table):
        warn("Look at these before you upload. A failed one has no score.", *lines)
    warn(*warnings)


@click.command()
@lessons_argument
@output_option()
@section_option
def report(names: tuple[str, ...], output: Path | None, section: str) -> None:
    """Write one page on the class: report.html, unless you name a file."""
    from autograder.reporting import report as reporting
    from autograder.reporting.sections import file_name

    course = Course.here()
    lessons, table = _read(course, names, section)
    page = reporting.report(course, lessons, table, section)
    write_atomically(output := output or course.root / file_name("report", section, ".html"), page)
    say(str(output))


def _side_by_side(sides: list[tuple[str, str]]) -> str:
    width = max(30, (shutil.get_terminal_size((120, 24)).columns - 5) // 2)
    columns = []
    for title, code in sides:
        lines = [title, "-" * width, *code.splitlines()[:60]]
        folded = (textwrap.wrap(x[:500], width, subsequent_indent=" " * 8) or [""] for x in lines)
        columns.append([piece for pieces in folded for piece in pieces])
    rows = zip_longest(*columns, fillvalue="")
    return "\n".join(f"  {left:<{width}} | {right}".rstrip() for left, right in rows)


@click.command()
@lessons_argument
def similar(names: tuple[str, ...]) -> None:
    """List work that is worth a look, with the evidence. No score or status changes."""
    from autograder.reporting import similar as comparing

    course = Course.here()
    lessons, table = _read(course, names)
    if not lessons:
        say("Nothing has been handed in. Run `batchlab collect` first.")
    for lesson in lessons:
        rows = [row for row in table if row.lesson == lesson.name and row.status != "missing"]
        matches = comparing.similar(course, lesson, rows)
        listed = len({student for match in matches for student in match.students})
        say(f"{lesson.name}: {listed or 'none'} of {len(rows)} worth a look.")
        for match in matches:
            say(f"\n{match.who} {match.why}.\n{_side_by_side(match.sides)}")
        if matches:
            say(f"\n{comparing.CAUTION}\n")
        if ungraded := sum(row.record is None for row in rows):
            warn(f"{ungraded} not graded yet. Run `batchlab grade` to compare wrong code too.")


@click.command()
@click.argument("student")
@lessons_argument
def history(student: str, names: tuple[str, ...]) -> None:
    """Show one student's attempts, marks and decisions, with who made them and when."""
    from autograder.reporting import history as reporting

    course = Course.here()
    lessons, table = _read(course, names)
    by_name = {lesson.name: lesson for lesson in lessons}
    for row in reporting.rows_of(course, table, student):
        say("\n".join(reporting.history(course, by_name[row.lesson], row)))


COMMANDS = [export, history, report, similar]
