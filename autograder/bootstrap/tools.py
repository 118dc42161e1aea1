"""The programs that the tests and the site need: found where they are, or else downloaded."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from autograder.bootstrap.environment import Environment, Failed, say

NODE = "24.19.0"
OLDEST_NODE = 20
_BROWSERS = "browsers"  # the folder in .venv for Playwright's download

_ON_PATH = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"]
_ON_PATH += ["microsoft-edge", "microsoft-edge-stable", "msedge"]
_ON_MACOS = ["Google Chrome", "Chromium", "Microsoft Edge"]
_ON_WINDOWS = [
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
]


def find_chromium(venv: Path = Path(sys.prefix)) -> str | None:
    """The browser that the tests drive: `BATCHLAB_CHROMIUM`, an installed one, or our download."""
    applications = ["/Applications", Path.home() / "Applications"]
    programs = filter(None, map(os.getenv, ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"]))
    places = [
        *filter(None, [os.environ.get("BATCHLAB_CHROMIUM")]),
        *_ON_PATH,
        *(f"{folder}/{x}.app/Contents/MacOS/{x}" for folder in applications for x in _ON_MACOS),
        *(str(Path(folder, x)) for folder in programs for x in _ON_WINDOWS),
        *map(str, venv.glob(f"{_BROWSERS}/chromium*/*/*headless?shell*")),
    ]
    return next(filter(None, map(shutil.which, places)), None)


def get_chromium(environment: Environment) -> None:
    """If this fails, the tests that need a browser are left out, and say so."""
    if find_chromium(environment.folder):
        return
    say("The tests need Chrome, Chromium or Edge, and none is installed. Downloading Chromium.")
    folder = environment.folder / _BROWSERS
    try:
        install = ["-m", "playwright", "install", "--only-shell", "chromium"]
        environment.run(environment.python, *install, PLAYWRIGHT_BROWSERS_PATH=str(folder))
        environment.run(find_chromium(environment.folder) or "chromium", "--version")
    except (Failed, OSError) as failure:
        shutil.rmtree(folder, ignore_errors=True)  # on Linux it may lack system libraries
        say(f"Going on without Chromium. {failure}")


def _has_node(path: str) -> bool:
    node = shutil.which("node", path=path)
    if not (node and shutil.which("npm", path=path)):
        return False
    said = subprocess.run([node, "--version"], capture_output=True, text=True).stdout
    version = re.match(r"v(\d+)", said)
    return bool(version and int(version[1]) >= OLDEST_NODE)


def get_node(environment: Environment) -> None:
    """Put Node.js and npm into .venv, unless they are installed. Both build the site."""
    if _has_node(environment.path):
        return
    say(f"The site needs Node.js {OLDEST_NODE} or newer, with npm. Downloading Node.js {NODE}.")
    mirror = os.environ.get("NODEJS_ORG_MIRROR")
    options = [f"--node={NODE}", "--prebuilt", *([f"--mirror={mirror}"] if mirror else [])]
    if sys.platform == "darwin":  # python.org's Python comes with no certificates
        options.append("--with-certifi")
    try:
        environment.run(environment.python, "-m", "nodeenv", *options, "-p", environment.folder)
    except Failed as failure:
        say(f"Going on without Node.js. {failure}")
