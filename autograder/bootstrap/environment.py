"""The folder .venv: making it, running programs in it, and the log of what they print."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from autograder.bootstrap.causes import NO_WHEEL, Cause, diagnose, package_not_found


def say(line: str) -> None:
    """Progress goes to standard error, so that a command's own output stays clean."""
    print(line, file=sys.stderr, flush=True)


class Failed(Exception):
    """A step of the set-up failed. `package` is what pip could not find, if anything."""

    def __init__(self, cause: Cause, package: str | None = None) -> None:
        super().__init__(cause.advice)
        self.cause, self.package = cause, package


class Environment:
    """The virtual environment of the project in `root`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / ".venv"
        self.python = self.folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        self.state = self.folder / "batchlab-setup.json"
        self.log = self.folder / "setup.log"
        self.path = os.pathsep.join([str(self.python.parent), *os.get_exec_path()])

    @property
    def libraries(self) -> Path:
        return next(self.folder.glob("lib/*/site-packages"), self.folder / "Lib/site-packages")

    def has(self, package: str) -> bool:
        return any(self.libraries.glob(f"{package}-*.dist-info"))

    def remove(self, package: str) -> None:
        """pip leaves behind what it had unpacked when it failed, and that would be imported."""
        for folder in [self.libraries / package, *self.libraries.glob(f"{package}-*.dist-info")]:
            shutil.rmtree(folder, ignore_errors=True)

    def _output(self, command: list[str], **variables: str) -> tuple[bool, str]:
        """Whether a command succeeded, and what it printed. The log gets each line as it comes."""
        lines = []
        with (
            self.log.open("a", encoding="utf-8", buffering=1) as log,
            subprocess.Popen(
                command,
                cwd=self.root,
                env=os.environ | {"PATH": self.path, "PYTHONUTF8": "1"} | variables,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            ) as process,
        ):
            log.write(f"\n$ {subprocess.list2cmdline(command)}\n")
            for line in process.stdout or ():
                lines.append(line)
                log.write(line)
        if process.returncode and shutil.disk_usage(self.folder).free < 20e6:
            lines.append("No space left on device")  # `venv` does not say so itself
        return process.returncode == 0, "".join(lines)

    def run(self, *command: str | Path, **variables: str) -> None:
        succeeded, output = self._output(list(map(str, command)), **variables)
        if not succeeded:
            raise Failed(diagnose(output))

    def install(self, *arguments: str, index: str | None = None) -> None:
        """`pip install`, from wheels only: few learners have a compiler."""
        pip = [str(self.python), "-m", "pip", "--disable-pip-version-check", "--no-input"]
        source = ["--retries=1", "--index-url", index] if index else []
        succeeded, output = self._output(
            [*pip, "install", "--only-binary=:all:", "--no-compile", *source, *arguments],
            PIP_USER="0",
            PYYAML_FORCE_LIBYAML="0",  # where PyYAML must be built, it then needs no compiler
        )
        if succeeded:
            return
        cause, package = diagnose(output), package_not_found(output)
        if package and cause.name in (NO_WHEEL.name, "connection"):
            # pip keeps quiet about an error from the index or a proxy, unless it is asked for more.
            _, more = self._output([*pip, "index", "versions", "-vv", *source, package])
            faults = "\n".join(x for x in more.splitlines() if "Could not fetch URL" in x)
            cause = diagnose(faults) if diagnose(faults).is_network else cause
        raise Failed(cause, package)

    def create(self) -> None:
        """Make it anew. The state stays, to show that the folder is ours."""
        for entry in (entry for entry in self.folder.iterdir() if entry != self.state):
            shutil.rmtree(entry) if entry.is_dir() and not entry.is_symlink() else entry.unlink()
        self.run(sys.executable, "-m", "venv", self.folder)
