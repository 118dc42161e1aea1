"""Runs on Pyodide: every lesson solved, then every third mistake. See conftest.py."""

import gc
import io
import json
import random
import sys
from contextlib import redirect_stdout
from pathlib import Path

import ipywidgets
import jedi
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

shell = InteractiveShell.instance()
sys.path.append("/job")
random.SystemRandom = lambda: random.Random(0)  # the same practice questions in every run

import batchlab  # noqa: E402
from batchlab.checking.cards import card, folded_hints  # noqa: E402
from batchlab.checking.diagnosis import judge  # noqa: E402
from batchlab.drills import draw, kinds_of  # noqa: E402
from batchlab.edition import edition  # noqa: E402
from gallery import exhibits_of  # noqa: E402

errors, exhibits = [], []
for lesson, cells in json.loads(Path("/job/lessons.json").read_text("utf-8")).items():
    shell.reset()
    for cell in cells:
        with capture_output() as captured:
            result = shell.run_cell(cell)
        if not result.success or captured.stderr:
            errors.append([lesson, cell, repr(result.error_in_exec), captured.stderr])
        exhibits += exhibits_of(f"{lesson} {cell[:40]!r}", captured.outputs, result.result)

views = [item.value for item in gc.get_objects() if isinstance(item, ipywidgets.HTML)]
views += [view for exhibit in exhibits for view in exhibit.get("views", ())]
errors += [view for view in views if "Nothing to draw" in view]

misjudged, judged, cards = [], 0, {}
for name in batchlab.progress.latest():
    exercise = edition().exercise(name)
    answers = {mistake.name: mistake.code for mistake in reversed(exercise.mistakes)}
    for expected, code in [*list(answers.items())[::3], ("passed", exercise.right_answers[0])]:
        verdict = judge(exercise, code, 0 if expected == "passed" else None)
        judged += 1
        html = card(verdict, folded_hints(exercise.hints))._repr_html_()
        cards[name] = max(cards.get(name, ""), html, key=len)
        if (verdict.mistake or verdict.status) != expected:
            misjudged.append([name, expected, verdict.mistake or verdict.status])


def catches_everything(*inputs):
    while True:
        try:
            while True:
                pass
        except:  # noqa: E722
            pass


def said_by(cell):
    if "train" in shell.user_ns:
        shell.user_ns["train"].__defaults__ = (10,)  # steps enough to show that it runs
    with redirect_stdout(io.StringIO()) as said:
        shell.run_cell(cell)
    return said.getvalue()


shell.reset()
saved = json.loads(Path("/job/saved.json").read_text("utf-8"))

found = {
    "saved": {key: said_by(cell) for key, cell in saved},
    "edited": said_by("%%local 08-46e53740\nweight = 2"),
    "summary": said_by("batchlab.summary(4)"),
    "endless": judge(edition().exercise("max_offset"), catches_everything).mistake,
    "completed": [x.name for x in jedi.Interpreter("'a'.splitl", [{}]).complete()],
    "errors": errors,
    "widgets": len(views),
    "exhibits": list({exhibit["html"]: exhibit for exhibit in exhibits}.values()),
    "cards": [{"name": name, "html": html} for name, html in cards.items()],
    "progress": batchlab.progress.latest(),
    "misjudged": misjudged,
    "judged": judged,
    "practice": [repr(draw(kind, 1)) for kind in kinds_of().values()],
    "story_ids": batchlab.load_tokenizer().encode_ordinary(batchlab.load_story()),
}
Path("/job/found.json").write_text(json.dumps(found), "utf-8")
