"""What `start.py` does. It runs before anything is installed, so only the standard library."""

import os
import signal
import subprocess
from pathlib import Path

from autograder.bootstrap.causes import SetupError, diagnose
from autograder.bootstrap.environment import Environment, say
from autograder.bootstrap.installing import set_up
from autograder.bootstrap.tools import find_chromium, get_chromium, get_node

__all__ = ["find_chromium", "main"]

ROOT = Path(__file__).resolve().parents[2]
_EXTRAS = {"test": {"test", "site"}, "site": {"site"}}
_OWN_OPTIONS = ("-h", "--help", "--version")  # any other option belongs to `study`


def _prepare(environment: Environment, command: str, arguments: list[str]) -> None:
    if command == "setup":
        if not set(arguments) <= _EXTRAS.keys():
            raise SetupError("Use `setup`, `setup site` or `setup test`.")
        set_up(environment, {extra for x in arguments for extra in _EXTRAS[x]}, try_again=True)
        say("The set-up is done.")
        return
    set_up(environment, _EXTRAS.get(command, set()))
    if command in _EXTRAS:
        get_node(environment)
    if command == "test":
        get_chromium(environment)


def main(arguments: list[str]) -> int:
    if not arguments or (arguments[0][:1] == "-" and arguments[0] not in _OWN_OPTIONS):
        arguments = ["study", *arguments]
    command, *rest = arguments
    environment = Environment(ROOT)
    try:
        _prepare(environment, command, rest)
    except SetupError as error:
        say(str(error))
        return 2
    except OSError as error:
        say(f"The set-up failed. {diagnose(f'{error!r} {error}')}")
        return 2
    except KeyboardInterrupt:
        say("\nStopped. Run the same command to start the set-up again.")
        return 130
    if command == "setup":
        return 0
    variables = {"PATH": environment.path}
    if command == "test":
        variables["PYTHONUTF8"] = "1"  # the tests read text without naming its encoding
        run = ["-m", "pytest", "-n", "auto", "--maxprocesses=4", *rest]
    else:
        run = ["-P", "-m", "autograder", *arguments]
    child = subprocess.Popen(
        [environment.python, *run],
        cwd=ROOT if command == "test" else None,
        env=os.environ | variables,
    )
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the child, which decides
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    return child.wait()
