"""Runs on Pyodide: save bytecode for every module that a lesson's start imports.

Pyodide keeps no bytecode, so without this each visit compiles IPython and NumPy afresh.
"""

import py_compile
import sys
import zipfile
from importlib import import_module
from pathlib import Path

STARTS_WITH = [
    *("micropip", "jedi", "IPython.core.shellapp", "IPython.core.completer", "ipywidgets"),
    *("numpy.random", "numpy.ma", "importlib.metadata", "batchlab", "batchlab.widgets"),
]

for name in STARTS_WITH:
    import_module(name)

# Not from sysconfig, whose paths start with two slashes here, unlike those of the modules.
site_packages = Path(import_module("batchlab").__path__[0]).parent
sources = {getattr(module, "__file__", None) or "" for module in list(sys.modules.values())}
for package in ("batchlab", "autograder"):
    sources |= set(map(str, (site_packages / package).rglob("*.py")))
for source in (source for source in sources if source.endswith(".py")):
    archive, in_zip, inner = source.partition(".zip/")
    if in_zip:
        with zipfile.ZipFile(f"{archive}.zip") as stdlib:
            readable, target = (
                stdlib.extract(inner, "/tmp/stdlib"),
                Path("/job/stdlib", f"{inner}c"),
            )
    elif (path := Path(source)).is_relative_to(site_packages):
        folder = Path("/job/site") / path.parent.relative_to(site_packages) / "__pycache__"
        readable, target = source, folder / f"{path.stem}.{sys.implementation.cache_tag}.pyc"
    else:
        continue
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile(readable, str(target), source, invalidation_mode=unchecked)
