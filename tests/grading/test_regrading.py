"""A course changes under the grader: new work, new tests, manual marks, deadlines, crashes."""

import json
import shutil
import subprocess
import time

import psutil

from teaching import (
    FULL,
    LESSON,
    WRONG,
    Work,
    code,
    command_line,
    edit_source,
    exported,
    gradebook,
    hand_in,
    make_zip,
    nbgrader_cell,
    run,
)
from term import HALF, RIGHT


def scores(course):
    return {student: (row["status"], row["score"]) for student, row in exported(course).items()}


def test_a_score_is_never_stale(course):
    for student in "abc":
        hand_in(course, student, Work())
    assert "3 run just now" in run(course, "grade").stdout
    hand_in(course, "a", Work(get_batch=WRONG))
    hand_in(course, "b", b"{")
    assert scores(course) == {"a": ("failed", ""), "b": ("failed", ""), "c": ("graded", "9")}
    assert "2 run just now" in run(course, "grade", expect=1).stdout
    assert scores(course) == {"a": ("graded", "3"), "b": ("failed", ""), "c": ("graded", "9")}
    with gradebook(course) as book:
        assert {
            g.auto_score for g in book.find_submission_notebook(LESSON, LESSON, "b").grades
        } == {None}
    assert "9 of 9" not in (course / "feedback/b" / LESSON / f"{LESSON}.html").read_text("utf-8")


def test_manual_marks_survive_and_changed_tests_regrade(course):
    hand_in(course, "a", Work(get_batch=WRONG))
    run(course, "grade")
    with gradebook(course) as book:
        book.find_grade("test_get_batch", LESSON, LESSON, "a").manual_score = 2.5
        book.find_comment("get_batch", LESSON, LESSON, "a").manual_comment = "So <close>"
        book.db.commit()
    edit_source(course, lambda w: w["test_max_offset"]["metadata"]["nbgrader"].update(points=5))
    assert "1 run just now" in run(course, "grade").stdout
    assert (exported(course)["a"]["score"], exported(course)["a"]["max_score"]) == ("9.5", "13")
    assert "So &lt;close&gt;" in (course / "feedback/a" / LESSON / f"{LESSON}.html").read_text(
        "utf-8"
    )

    module = course / "exercises/lesson05/max_offset_private.py"
    module.write_text(module.read_text("utf-8").replace("< n_tokens)", "<= n_tokens)"), "utf-8")
    run(course, "grade")
    assert scores(course) == {"a": ("graded", "4.5")}

    hand_in(course, "a", Work())
    assert "earlier version" in run(course, "grade", expect=1).stdout
    run(course, "accept", LESSON, "a")
    run(course, "grade", "--force")
    assert scores(course) == {"a": ("graded", "6.5")}


def test_an_instructors_own_exercises_can_be_added_after_grading(course):
    hand_in(course, "early", Work())
    run(course, "grade")
    answer = "def double(n):\n    ### BEGIN SOLUTION\n    return 2 * n\n    ### END SOLUTION"
    ends = {"passes": "assert double(2) == 4", "half": "0.5", "false": "double(1) == 3"}
    ends |= {"negative": "-1", "nan": "float('nan')", "numpy_false": "np.int64(1) == 2"}
    added = [nbgrader_cell(answer, "double"), *(nbgrader_cell(t, n, 1) for n, t in ends.items())]
    added.append(nbgrader_cell("Why?", "essay", 2, "markdown", solution=True))
    edit_source(course, lambda work: work.cells.extend(added))
    run(course, "release", LESSON)
    released = json.loads((course / "release" / LESSON / f"{LESSON}.ipynb").read_bytes())
    hand_in(
        course, "late", Work(base=released, double="double = lambda n: n + n", essay="Because.")
    )
    assert "Waiting for a mark in formgrader: essay" in run(course, "grade", expect=1).stdout
    with gradebook(course) as book:
        book.find_grade("essay", LESSON, LESSON, "late").manual_score = 2
        book.db.commit()
    assert scores(course)["late"] == ("graded", "12.5")
    assert scores(course)["early"][0] == "needs_review"
    hand_in(course, "late", Work(base=released, double="double = lambda n: n + n", essay="Hm."))
    assert "mark for essay was given to an earlier" in run(course, "grade", expect=1).stdout


def test_a_broken_check_or_a_stray_copy_stops_the_command(course):
    hand_in(course, "a", Work(solved=False))
    folder = course / "source" / LESSON
    (folder / "old.bak").write_bytes((folder / f"{LESSON}.ipynb").read_bytes())
    assert "old.bak would give away" in run(course, "release", LESSON, expect=2).stderr
    module = course / "exercises/lesson05/max_offset.py"
    module.write_text(module.read_text("utf-8").replace("integer(call", "integr(call"), "utf-8")
    assert "max_offset is broken" in run(course, "grade", expect=2).stderr


def test_lateness_follows_the_deadline(course):
    hand_in(course, "a", {f"{LESSON}.ipynb": Work(), "timestamp.txt": b"2027-03-03 05:30:00 UTC"})
    run(course, "grade")

    def row(settings):
        (course / "batchlab.toml").write_text(settings, encoding="utf-8")
        return tuple(exported(course)["a"][field] for field in ("score", "late", "penalty"))

    due = f'[due]\n{LESSON} = "2027-03-01 23:59 America/New_York"\n'
    penalty = "[late]\npercent_per_day = 10\n"
    assert row(due) == ("9", "1 d 31 min", "0")
    assert row(due + penalty) == ("7.2", "1 d 31 min", "1.8")
    run(course, "grade")
    with gradebook(course) as book:
        assert book.find_submission(LESSON, "a").late_submission_penalty == 1.8
    assert row(due.replace("03-01", "03-02") + penalty) == ("8.1", "31 min", "0.9")
    assert row(penalty) == ("9", "", "0")
    hand_in(course, "a", {"timestamp.txt": b"02/03/2027 23:30 PST"})
    (course / "exercises/lesson02/count_windows.py").write_text("# of another lesson")
    assert "timestamp.txt is unclear" in exported(course)["a"]["reason"]
    (course / "batchlab.toml").write_text(due.replace(" America/New_York", ""), encoding="utf-8")
    assert "time zone" in run(course, "export", expect=2).stderr


def test_a_killed_run_resumes_and_two_at_once_do_no_harm(course):
    slow = "import time; time.sleep(0.3)"
    for number in range(14):
        hand_in(course, f"s{number}", Work().insert(f"{slow}  # {number}"))
    first = psutil.Popen(command_line("grade"), cwd=course, stderr=subprocess.DEVNULL)
    while len(list((course / "records").glob("*/s*.json"))) < 3:
        assert first.poll() is None
        time.sleep(0.02)
    family = first.children(recursive=True)
    first.kill()
    first.wait()
    done = len(list((course / "records").glob("*/s*.json")))
    _, alive = psutil.wait_procs(family, timeout=20)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []

    both = [
        subprocess.Popen(command_line("grade"), cwd=course, stdout=subprocess.PIPE) for _ in "ab"
    ]
    said = b"".join(process.communicate()[0] for process in both).decode()
    assert f"({14 - done} run just now)" in said and "(0 run just now)" in said
    assert set(scores(course).values()) == {("graded", str(FULL))}


def test_a_manual_mark_is_doubted_when_its_points_or_its_helper_change(course):
    helped = "def max_offset(n, size):\n    return helper(n) - size"
    for student in "ab":
        hand_in(
            course, student, Work(max_offset=helped).insert("helper = abs", before="max_offset")
        )
    run(course, "grade")
    with gradebook(course) as book:
        book.find_grade("test_position_table", LESSON, LESSON, "a").manual_score = 2
        book.find_grade("test_max_offset", LESSON, LESSON, "b").manual_score = 0.5
        book.db.commit()
    hand_in(
        course, "b", Work(max_offset=helped).insert("helper = lambda n: n - 1", before="max_offset")
    )

    def change(work):
        work["test_position_table"]["metadata"]["nbgrader"].update(points=1)
        work["test_get_batch"]["source"] = "assert get_bach"

    edit_source(course, change)
    done = run(course, "grade", expect=1)
    assert "out of 1. The manual mark for test_position_table was given before its" in done.stdout
    assert "b: The manual mark for test_max_offset was given to an earlier" in done.stdout
    assert "tests of get_batch" in done.stderr and "own solution does not pass" in done.stderr


def test_an_instructors_cells_run_and_a_marker_sees_the_students_work(course):
    def solved(code):
        return f"### BEGIN SOLUTION\n{code}\n### END SOLUTION"

    rows = nbgrader_cell("ROWS = 2", "rows")
    rows["metadata"]["nbgrader"].update(solution=False, locked=True)
    added = [code("open('sample.txt', 'w').write('a b')") | {"id": "writes"}, rows]
    for name, right in [("first", "len(open('sample.txt').read().split())"), ("second", "3")]:
        added.append(nbgrader_cell(solved(f"answer = {right}"), name))
        added.append(
            nbgrader_cell(f"assert answer == ROWS + {name == 'second'}", f"{name}_test", 1)
        )
    added.append(nbgrader_cell(solved("print(1)"), "explore", 1, solution=True))
    edit_source(course, lambda work: work.cells.extend(added))
    with (course / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write("c.ClearSolutions.code_stub = {'python': '# TODO\\npass'}")
    (course / "source" / LESSON / "extra.ipynb").write_text("{}")
    assert "extra.ipynb is neither released nor graded" in run(course, "release", LESSON).stderr
    blank = (course / "release" / LESSON / f"{LESSON}.ipynb").read_bytes()

    def work():
        answers = {"first": added[2]["source"], "second": "answer = 3"}
        return Work(base=json.loads(blank), explore="print(len(words))", **answers)

    essay = {"cell_type": "markdown", "metadata": {}, "source": "My reasons."}
    hand_in(course, "right", work().insert(essay))
    hand_in(course, "rebinds", work().insert("ROWS = 0", after="second"))
    hand_in(course, "blank", blank)
    hand_in(course, "blank", blank, "old_name")
    assert "submissions of old_name are left out" in run(course, "grade", expect=1).stderr
    table, waiting = exported(course), "Waiting for a mark in formgrader: explore."
    assert (table["right"]["score"], table["right"]["reason"]) == ("11", waiting)
    assert (table["blank"]["score"], table["blank"]["reason"]) == ("0", waiting)
    assert "uses ROWS from a read-only cell" in table["rebinds"]["reason"]
    shown = (course / "autograded/right" / LESSON / f"{LESSON}.ipynb").read_text("utf-8")
    assert '"24\\n"' in shown and "My reasons." in shown
    page = (course / "feedback/blank" / LESSON / f"{LESSON}.html").read_text("utf-8")
    assert "Not marked yet" in page and "Missing return" not in page


def test_a_team_that_hands_in_again_under_another_member_is_reviewed(term):
    (term.root / "roster.csv").write_text("Student,ID,Group\nAl B,11,Owls\nBo C,12,Owls\n")
    term.collect({"owls_11_500_a.ipynb": HALF})
    term.collect({"owls_12_700_a.ipynb": RIGHT})
    assert "Owls has different scores under 11 and 12" in term("grade", expect=1)
    shutil.rmtree(term.root / "submitted/11")
    term("grade", expect=0)
    assert term.grades() == {"11": ("graded", 4), "12": ("graded", 4)}


def test_two_versions_that_differ_only_in_a_text_cell_are_reviewed(term):
    other = json.loads(RIGHT)
    other["cells"].append({"cell_type": "markdown", "metadata": {}, "source": "My reasons."})
    term.collect(
        {"ann/a.ipynb": RIGHT, "ann/b.ipynb": json.dumps(other).encode(), "bo/a.ipynb": RIGHT}
    )
    assert "ann: b.ipynb was graded. There are 2 different versions" in term("grade", expect=1)


def test_a_blank_attempt_does_not_quietly_displace_work_from_another_weeks_zip(
    two_lessons, tmp_path
):
    both = {"ann/5.ipynb": Work(), "ann/2.ipynb": Work("02_windows"), "bo/a.ipynb": Work()}
    run(two_lessons, "collect", LESSON, make_zip(tmp_path / "5.zip", both))
    blank = {"ann/2.ipynb": Work("02_windows", solved=False)}
    run(two_lessons, "collect", 2, make_zip(tmp_path / "2.zip", blank))
    assert "attempt 1 would get 8" in run(two_lessons, "grade", 2, expect=1).stdout
