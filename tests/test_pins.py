"""The pins resolve to wheels on each kind of computer. Nothing is installed to find that out."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging import tags
from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from autograder.bootstrap.installing import source_builds
from needs import leave_out, need

ROOT = Path(__file__).parents[1]
PINS = re.findall(r"(?m)^\w.*", (ROOT / "constraints.txt").read_text(encoding="utf-8"))
PYTHONS = ["3.11.2", "3.11.9", "3.12.0", "3.13.0", "3.14.0", "3.15.0"]
UNPINNED = r"setuptools|triton|cuda-.*|nvidia-.*"  # pip's own, and what the CPU build does not take


def linux(machine):
    versions = ["1", "2010", "2014", *(f"_2_{minor}" for minor in range(5, 32))]
    facts = {"sys_platform": "linux", "platform_system": "Linux", "platform_machine": machine}
    return facts, [f"manylinux{version}_{machine}" for version in versions]


def windows(machine):
    facts = {"sys_platform": "win32", "platform_system": "Windows", "platform_machine": machine}
    return facts | {"os_name": "nt"}, [f"win_{machine.lower()}"]


def mac(version, machine):
    facts = {"sys_platform": "darwin", "platform_system": "Darwin", "platform_machine": machine}
    facts["platform_version"] = f"Darwin Kernel Version {version + 9}.6.0: Mon Apr 22 20:50:39"
    return facts, list(tags.mac_platforms((version, 0), machine))


@pytest.fixture(scope="module")
def resolved():
    """Each package that some computer gets, the condition for that, and the tags of its wheels."""
    need("uv")
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--all-extras"]
    command += ["-c", "constraints.txt", "--universal", "--format=pylock.toml", "--system-certs"]
    command += [f"--python={sys.executable}", "--python-version=3.11.2", "--only-binary=:all:"]
    # uv treats two versions of a package apart only if it is asked for both directly.
    forks = "\n".join(x for x in PINS if ";" in x and not x.startswith("torch"))
    done = subprocess.run(
        [*command, "-"], input=forks, cwd=ROOT, capture_output=True, encoding="utf-8"
    )
    if "Failed to fetch" in done.stderr:
        leave_out("a connection to PyPI, or to the index that UV_DEFAULT_INDEX names.")
    assert done.returncode == 0, done.stderr
    packages = []
    for package in tomllib.loads(done.stdout)["packages"]:
        files = [x.get("name") or x["url"].rpartition("/")[2] for x in package["wheels"]]
        fits = {tag for file in files for tag in parse_wheel_filename(file)[-1]}
        packages.append((package["name"], Marker(package.get("marker", "os_name != ''")), fits))
    return packages


def on(computer, python, resolved):
    """The packages that this computer asks for, and those of them that it has no wheel of."""
    facts, platforms = computer
    version = tuple(map(int, python.split(".")[:2]))
    facts = {"os_name": "posix", "platform_version": "1"} | facts
    facts |= {"python_full_version": python, "python_version": python.rpartition(".")[0]}
    interpreter = f"cp3{version[1]}"
    runs = {
        *tags.cpython_tags(version, [interpreter], platforms),
        *tags.compatible_tags(version, interpreter, platforms),
    }
    asked = {name: fits for name, marker, fits in resolved if marker.evaluate(facts)}
    built = [x.partition("=")[2] for x in source_builds(platforms[0].replace("_", "-"), version)]
    return set(asked), [x for x, fits in asked.items() if not fits & runs and x not in built]


def test_each_computer_gets_pinned_wheels_and_all_that_it_can_have(resolved):
    pinned = {canonicalize_name(Requirement(x).name) for x in PINS}
    for python in PYTHONS:
        for computer, lacks in [
            (linux("x86_64"), set()),
            (linux("aarch64"), set()),
            (windows("AMD64"), set()),
            (windows("ARM64"), {"torch", "tiktoken"}),
            (mac(14, "arm64"), set()),
            (mac(13, "arm64"), {"torch"} if python == "3.15.0" else set()),
            (mac(13, "x86_64"), {"torch"}),
        ]:
            asked, no_wheel = on(computer, python, resolved)
            assert (no_wheel, {"torch", "tiktoken"} - asked) == ([], lacks), (python, computer[0])
            assert [x for x in asked - pinned if not re.fullmatch(UNPINNED, x)] == []
