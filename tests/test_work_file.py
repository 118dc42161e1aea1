"""All of a learner's work as one file, saved and loaded on the site's front page."""

import json

import pytest
from playwright.sync_api import expect

from browsing import chromium, hosted
from stored_work import (
    FIRST_RELEASE,
    PROGRESS,
    load_work,
    notebook,
    points,
    progress,
    record,
    save_work,
    store,
)

ODD_NAME = "<img src=x>.txt"


@pytest.fixture
def page(site):
    with hosted(site) as url, chromium() as page:
        page.goto(url)
        yield page


def untouched(site, name):
    return record(name, json.loads((site / "app/files" / name).read_bytes()))


def test_work_moves_to_another_browser_and_nothing_is_lost(page, site, tmp_path):
    page.get_by_role("button", name="Save all my work").click()
    expect(page.locator("#work")).to_contain_text("no work in this browser")
    first = [*FIRST_RELEASE, record(ODD_NAME, b"first"), notebook("03_split.ipynb", "# my split")]
    first.append(untouched(site, "01_tokenize.ipynb"))
    first.append(progress(make_windows="passed", count_windows="wrong", why="Because."))
    before = store(page, first)
    work = save_work(page, tmp_path)

    other = page.context.browser.new_page()
    other.goto(page.url)
    second = [notebook("01_tokenize.ipynb", "# my tokens"), notebook("02_windows.ipynb", "# other")]
    second += [untouched(site, "03_split.ipynb"), record(ODD_NAME, b"second")]
    here = store(other, [*second, progress(count_windows="passed", why="No idea.")])
    expect(load_work(other, work)).to_contain_text("<img src=x> (kept 1).txt")
    expect(points(other, "02_windows")).to_have_text("◐ 6 of 8")

    after = store(other)
    expected = before | {
        "01_tokenize.ipynb": here["01_tokenize.ipynb"],
        "02_windows (kept 1).ipynb": here["02_windows.ipynb"],
        "<img src=x> (kept 1).txt": here[ODD_NAME],
        "batchlab-progress (kept 1).json": here[PROGRESS],
    }
    assert after.keys() == expected.keys()
    assert [x for x in after if after[x]["content"] != expected[x]["content"]] == [PROGRESS]
    expect(load_work(other, work)).not_to_contain_text("kept")
    assert store(other).keys() == after.keys()

    whole = json.loads(work.read_bytes())
    new = record("new.txt", b"must not arrive")
    for text, advice in [
        ("", "is not a file that"),
        ("[1]", "is not a file that"),
        (json.dumps(FIRST_RELEASE[0]["content"]), "is one notebook"),
        (work.read_text(encoding="utf-8")[:-50], "is damaged"),
        (json.dumps(whole | {"format": 2}), "newer version"),
        (json.dumps(whole | {"files": [new, None]}), "is damaged"),
        (json.dumps(whole | {"files": [new, new]}), "is damaged"),
        (json.dumps(whole | {"files": [new, record("../a", b"")]}), "is damaged"),
        (json.dumps(whole | {"files": [new, record("a.ipynb", {})]}), "is damaged"),
        (json.dumps(whole | {"files": [new | {"content": "?"}]}), "is damaged"),
    ]:
        (tmp_path / "wrong.json").write_text(text, encoding="utf-8")
        expect(load_work(other, tmp_path / "wrong.json")).to_contain_text(advice)
    assert store(other).keys() == after.keys()
