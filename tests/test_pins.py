"""The pins resolve to wheels on each kind of computer. uv tells that without installing."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from autograder.bootstrap.installing import source_builds
from needs import leave_out

ROOT = Path(__file__).parents[1]
PYTHONS = ["3.11.2", "3.12", "3.13", "3.14", "3.15"]
# Python's name for the platform, uv's, the version of macOS, and what cannot be had there.
COMPUTERS = {
    "Linux": ("linux-x86_64", "x86_64-manylinux_2_28", "", set()),
    "Windows": ("win-amd64", "x86_64-pc-windows-msvc", "", set()),
    "Windows on Arm": ("win-arm64", "aarch64-pc-windows-msvc", "", {"torch", "tiktoken"}),
    "macOS 14": ("macosx-14.0-arm64", "aarch64-apple-darwin", "14.0", set()),
    "macOS 13": ("macosx-13.0-arm64", "aarch64-apple-darwin", "13.0", set()),
    "Intel Mac": ("macosx-13.0-x86_64", "x86_64-apple-darwin", "13.0", {"torch"}),
}
UNPINNED = r"setuptools|triton|cuda-.*|nvidia-.*"  # pip's own, and what the CPU build does not take


def resolve(computer, python):
    platform, target, macos, _ = COMPUTERS[computer]
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--all-extras"]
    command += ["-c", "constraints.txt", "--no-annotate", "--no-header", "--system-certs"]
    command += [f"--python={sys.executable}", f"--python-version={python}"]
    command += [f"--python-platform={target}", "--only-binary=:all:"]
    command += source_builds(platform, tuple(map(int, python.split(".")[:2])))
    variables = os.environ | {"MACOSX_DEPLOYMENT_TARGET": macos}
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


@pytest.mark.needs("uv")
@pytest.mark.parametrize("computer", COMPUTERS)
def test_the_pins_resolve_and_leave_nothing_open(computer):
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pinned = {canonicalize_name(Requirement(x).name) for x in lines if x[:1].isalpha()}
    for python in PYTHONS:
        done = resolve(computer, python)
        if "Failed to fetch" in done.stderr:
            leave_out("a connection to PyPI, or to the index that UV_DEFAULT_INDEX names.")
        assert done.returncode == 0, (python, done.stderr)
        names = {line.partition("==")[0] for line in done.stdout.split()}
        assert {"torch", "tiktoken"} - names == COMPUTERS[computer][-1], python
        assert [x for x in names - pinned if not re.fullmatch(UNPINNED, x)] == [], python
