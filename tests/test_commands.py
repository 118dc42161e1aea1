"""The command line keeps what the manual promises of it."""

import re
import shlex
from pathlib import Path

import pytest

from autograder.cli import batchlab
from teaching import run

ROOT = Path(__file__).parents[1]
WRONG_CALLS = [
    ["grade", "--jobs", "0"],
    ["grade", "--jobs"],
    ["grade", "--timeout", "soon"],
    ["grade", "--timeout", "nan"],
    ["export", "--format", "pdf"],
    ["site", "out", "--port", "70000"],
    ["accept", "05"],
    ["quiz", "05"],
    ["init", "one", "two"],
    ["grad"],
    ["--jobs", "2"],
    *([name, "--no-such\noption"] for name in batchlab.commands),
]


@pytest.mark.parametrize("arguments", WRONG_CALLS, ids=" ".join)
def test_a_wrong_call_gets_one_line(tmp_path, arguments):
    done = run(tmp_path, *arguments, expect=2)
    (line,) = done.stderr.splitlines()
    assert line.startswith("batchlab: ") and "--help" in line and not done.stdout


def test_no_command_shows_the_help(tmp_path):
    assert "Commands:" in run(tmp_path, expect=2).stderr


def test_every_command_in_the_manual_is_a_right_call():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    blocks = "\n".join(re.findall(r"(?s)```sh\n(.*?)```", text))
    calls = re.findall(r"(?m)^ *(?:batchlab|python start\.py) +((?!test)\w[^&#\n]*)", blocks)
    assert len(calls) > 20
    for name, *arguments in map(shlex.split, calls):
        batchlab.commands[name].make_context(name, arguments)
