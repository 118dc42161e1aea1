"""What a test needs from this computer. Without it the test is left out, and the run says so.

Call `need("node")` in a fixture, or mark a test with `@pytest.mark.needs("firefox")`. A test that
fails for lack of a library is recognised with no mark. Where `CI` is set, nothing is left out:
whatever is missing is a failure.
"""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

from autograder.bootstrap import find_chromium

FIRST_RELEASE = "a607327"
# Looked up at once, since a test may hide one.
LIBRARIES = {name: find_spec(name) for name in ("torch", "tiktoken", "trl", "uv")}
_LACKS = re.compile(r"(?:No module named .|import of )(\w+)|needs? (torch)")
_PREFIX = "Needs "


def find_firefox():
    places = ["firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox"]
    places.append(r"C:\Program Files\Mozilla Firefox\firefox.exe")
    return next(filter(None, map(shutil.which, places)), None)


def _has_history():
    command = ["git", "-C", Path(__file__).parent, "cat-file", "-e", FIRST_RELEASE]
    return shutil.which("git") and not subprocess.run(command, capture_output=True).returncode


_TOOLS = {
    "chromium": (
        find_chromium,
        "Chrome, Chromium or Edge. Install one, or set BATCHLAB_CHROMIUM to its path.",
    ),
    "firefox": (find_firefox, "Firefox. Install it (on Debian: sudo apt install firefox-esr)."),
    "node": (
        lambda: shutil.which("node") and shutil.which("npm"),
        "Node.js 20 or newer, with npm.",
    ),
    "history": (_has_history, "git, and a clone with its whole history: git fetch --unshallow"),
}
# No install gives these, so CI too leaves their tests out.
_SYSTEMS = {"linux": sys.platform == "linux", "posix": os.name == "posix"}


@cache
def lack(name):
    """What to get, or None if it is here."""
    if name in _SYSTEMS:
        return None if _SYSTEMS[name] else "Linux." if name == "linux" else "Linux or macOS."
    if name in LIBRARIES:
        return None if LIBRARIES[name] else f"{name}. `python start.py setup test` tries to get it."
    find, advice = _TOOLS[name]
    return None if find() else advice


def leave_out(what, *, even_in_ci=False):
    if os.environ.get("CI") and not even_in_ci:
        pytest.fail(_PREFIX + what, pytrace=False)
    pytest.skip(_PREFIX + what, allow_module_level=True)


def need(*names):
    for name in filter(lack, names):
        leave_out(lack(name), even_in_ci=name in _SYSTEMS)


def _excuse(report):
    """Turn a failure for lack of an optional library into a test that was left out."""
    if report.failed and not os.environ.get("CI"):
        named = {module or word for module, word in _LACKS.findall(report.longreprtext)}
        for name in filter(lack, named.intersection(LIBRARIES)):
            report.outcome, report.longrepr = "skipped", (report.fspath, 0, _PREFIX + lack(name))
    return report


class Needs:
    """The hooks, which conftest.py registers."""

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item):
        for mark in item.iter_markers("needs"):
            need(*mark.args)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self):
        return _excuse((yield))

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self):
        return _excuse((yield))

    def pytest_terminal_summary(self, terminalreporter):
        left_out = {}
        for report in terminalreporter.stats.get("skipped", []):
            reason = report.longrepr[2].removeprefix("Skipped: ")
            file, _, test = report.nodeid.partition("::")
            left_out.setdefault(reason, Counter())[Path(file).name] += bool(test)
        if left_out:
            terminalreporter.section("left out", yellow=True)
        for reason, files in left_out.items():
            terminalreporter.line(reason)
            for file, count in sorted(files.items()):
                terminalreporter.line(f"    {count or 'all'} in {file}")
