"""Why an install failed, read from what it printed, and what to do about it."""

import platform
import re
import sysconfig
from dataclasses import dataclass


class SetupError(Exception):
    """The set-up cannot go on. The message says what to do."""


@dataclass(frozen=True)
class Cause:
    name: str
    advice: str

    def __str__(self) -> str:
        return self.advice

    @property
    def is_network(self) -> bool:
        return self.name in ("certificate", "proxy", "connection", "refused")


_THIS_PYTHON = f"Python {platform.python_version()} on {sysconfig.get_platform()}"
NO_WHEEL = Cause("no wheel", f"There is no build of it for {_THIS_PYTHON}.")

# The first that fits is the cause: pip says "no matching distribution" after any network fault.
_KNOWN = [
    (
        "no venv",
        r"ensurepip is not|No module named '?(venv|ensurepip)",
        "This Python lacks its venv module. On Debian or Ubuntu: sudo apt install python3-venv",
    ),
    (
        "disk",
        r"No space left on device|Disk quota exceeded|WinError 112|ENOSPC",
        "The disk is full. Free 3 GB, on the drive of this folder and of your temporary files.",
    ),
    (
        "long path",
        r"WinError 206|Long Path support|File name too long",
        "The path of this folder is too long. Move it to a short one, such as C:\\batchlab.",
    ),
    (
        "permission",
        r"Permission ?(denied|Error)|Access is denied|Read-only file system|WinError (5|32)\]",
        "A file could not be written. Close JupyterLab if it is open, or move this folder to a "
        "place that you own.",
    ),
    (
        "runtime library",
        r"WinError (126|1114)\]|DLL load failed",
        "A system library is missing. Install Microsoft's Visual C++ Redistributable.",
    ),
    (
        "certificate",
        r"certificate verify failed|self.signed certificate|CA certificate",
        "The server's certificate is not trusted, as behind a proxy that inspects traffic. Set "
        "PIP_CERT to your network's certificate file, or use another network.",
    ),
    (
        "proxy",
        r"ProxyError|proxy connection error|connect to proxy|407 (Proxy|Client)",
        "The proxy did not let the download through. Check HTTPS_PROXY, or use another network.",
    ),
    (
        "connection",
        r"Connection\w*Error|Failed to establish|TimeoutError|timed out|ProtocolError|SSLError"
        r"|IncompleteRead|incomplete-download|MATCH THE HASHES|URLError|E(CONN|NOTFOUND|AI_)",
        "The server could not be reached, or the download broke off. Check your connection.",
    ),
    (
        "refused",
        r"\b(?!404)[45]\d\d (Client Error|Server Error|error responses)|HTTP error [45]",
        "The package index refused the request. Try later, or check `pip config list`.",
    ),
    (
        NO_WHEEL.name,
        r"No matching distribution|ResolutionImpossible|requires a different Python",
        NO_WHEEL.advice,
    ),
]


def diagnose(output: str) -> Cause:
    """The cause behind this output. An unknown one is given in the output's own last words."""
    for name, sign, advice in _KNOWN:
        if re.search(sign, output):
            return Cause(name, advice)
    lines = output.strip().splitlines() or ["nothing"]
    errors = [line for line in lines if "error" in line.lower()]
    return Cause("unknown", f"It said: {(errors or lines)[-1].strip()[:300]}")


def package_not_found(output: str) -> str | None:
    """The package that pip could not find, if that is how it ended."""
    found = re.search(r"(?:No matching distribution found for|\(constraint\)) ([\w.-]+)", output)
    return found[1] if found else None
