"""From opening a lesson to its first check's result, against a bare JupyterLite importing NumPy.

And from opening its plain page until that can be read, against that first check.

python benchmarks/browser.py SITE    where `batchlab site SITE` has been run

The bare page is the same JupyterLite and Pyodide, with none of batchlab's wheel, bytecode or
preloading. Every visit is a new browser with an empty cache.
"""

import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import nbformat
from playwright.sync_api import Page, sync_playwright

from autograder.bootstrap import find_chromium
from autograder.editions.site.lite import build_lite
from autograder.editions.site.preview import preview
from autograder.editions.site.runtime import runtime_files

LESSON = "05_get_batch"
# Run the cells down to the first that holds some text, and show that one.
RUN_DOWN_TO = """async text => {
    const notebook = jupyterapp.shell.currentWidget.content
    const last = notebook.widgets.findIndex(
        cell => cell.model.type == 'code' && cell.model.sharedModel.source.includes(text))
    notebook.activeCellIndex = 0
    notebook.extendContiguousSelectionTo(last)
    await jupyterapp.commands.execute('notebook:run-cell')
    return JSON.stringify(notebook.widgets[last].model.outputs.toJSON())
}"""
READY = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"


def run_down_to(last_cell: str, page: Page) -> str:
    page.wait_for_function(READY, timeout=120_000)
    return page.evaluate(RUN_DOWN_TO, last_cell)


def read(page: Page) -> str:
    """The whole page has loaded by this time. Wait until it has been painted, too."""
    page.wait_for_function("() => performance.getEntriesByName('first-contentful-paint').length")
    return page.inner_text("main")


def visit(root: Path, path: str, use: Callable[[Page], str], result: str) -> tuple[float, float]:
    """Seconds until `use` has the result, and the megabytes that the server sent."""
    with preview(root, 0) as server, sync_playwright() as playwright:
        sent: list[int] = []
        handler = server.RequestHandlerClass.func  # type: ignore[attr-defined]
        handler.copyfile = lambda _, source, target: sent.append(target.write(source.read()))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), args=["--disable-background-networking"]
        )
        page = browser.new_page()
        start = time.perf_counter()
        page.goto(f"http://127.0.0.1:{server.server_port}/{path}")
        shown = use(page)
        seconds = time.perf_counter() - start
        browser.close()
        server.shutdown()
    if result not in shown:
        sys.exit(f"{path} showed {shown}")
    return seconds, sum(sent) / 1e6


def main(site: Path, scratch: Path) -> None:
    kernel = {"kernelspec": {"name": "python", "display_name": "Python", "language": "python"}}
    cell = nbformat.v4.new_code_cell("import numpy\nprint(numpy.arange(3))")
    notebook = nbformat.writes(nbformat.v4.new_notebook(cells=[cell], metadata=kernel)).encode()
    build_lite(
        scratch / "bare", {"bare.ipynb": notebook}, runtime_files(print), [], scratch / "lite"
    )
    live = "notebooks/index.html?path="
    to_numpy, to_check = partial(run_down_to, "numpy"), partial(run_down_to, "batchlab.check")
    pages: dict[str, tuple[Path, str, Callable[[Page], str], str]] = {
        "bare page": (scratch / "bare", f"{live}bare.ipynb", to_numpy, "[0 1 2]"),
        LESSON: (site, f"app/{live}{LESSON}.ipynb", to_check, "not attempted yet"),
        "plain page": (site, f"read/{LESSON}.html", read, "Further reading"),
    }
    rounds = [[visit(*page) for page in pages.values()] for _ in range(5)]
    medians = {}
    for name, visits in zip(pages, zip(*rounds)):
        medians[name] = statistics.median(seconds for seconds, _ in visits)
        print(f"{name}: {medians[name]:.2f} s, {visits[0][1]:.1f} MB loaded")
    print(f"ratio {medians[LESSON] / medians['bare page']:.2f}")
    print(f"plain page against the first check: {medians['plain page'] / medians[LESSON]:.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
