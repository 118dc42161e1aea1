"""The project: reading a folder, bringing answers, the model, and the assembled package."""

import json
import os
import shutil
import socket
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import torch

from autograder import exercises
from autograder.course import lesson_data
from autograder.course.lessons import source, stubbed
from autograder.errors import UserError
from batchlab.answers import EARLIER, PROJECT, as_module, filled, is_stub, statements
from batchlab.checking.diagnosis import judge
from batchlab.documents import PIECE, read_documents
from batchlab.text import OWN_TEXT
from batchlab.tiny_gpt import TinyGPT
from batchlab.widgets import project
from support import LESSONS, solution, solution_cell
from teaching import Work, run

STAGES = LESSONS[PROJECT].answers


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(bytes(content))
    return folder


def jsonl(*texts):
    return b"".join(json.dumps({"text": text}).encode() + b"\n" for text in texts)


def test_what_cannot_be_read_is_listed_with_its_place_and_the_rest_is_read(tmp_path):
    bad = b'{"text": \n\n[1]\n{"text": 3}\n{"text": "\xff"}\n' + jsonl("\ud800", " ")
    files = {
        "a.jsonl": b"\xef\xbb\xbf" + jsonl("one") + bad + jsonl("two\u2028lines"),
        "b.TXT": "é\r\nthree".encode(),
        "c.txt": "wide".encode("utf-16-le"),
        "d/e.md": b"four",
        "d/empty.md": b"",
        "f.png": b"\xff",
        ".git/g.txt": b"hidden",
    }
    problems = []
    found = list(read_documents(write(tmp_path, files), problems.append))
    assert [x.text for x in found] == ["one", "two\u2028lines", "é\nthree", "four"]
    assert found[1].place == f"{tmp_path / 'a.jsonl'}:9"
    places = [problem.removeprefix(f"{tmp_path}{os.sep}").split(": ")[0] for problem in problems]
    lines = [f"a.jsonl:{line}" for line in (2, 4, 5, 6, 7, 8)]
    assert sorted(places) == [*lines, "c.txt:1", str(Path("d", "empty.md")), "f.png"]
    said = dict(zip(places, problems))
    assert "not UTF-8" in said["a.jsonl:6"] and "half a character" in said["a.jsonl:7"]


@pytest.mark.parametrize("text", ["a line\n" * PIECE, "x" * 5 * PIECE], ids=["lines", "no lines"])
def test_a_long_document_is_cut_and_loses_nothing(tmp_path, text):
    for path in write(tmp_path, {"a.txt": text.encode(), "b.jsonl": jsonl(text)}).iterdir():
        pieces = [document.text for document in read_documents(path)]
        assert "".join(pieces) == text and max(map(len, pieces)) <= 2 * PIECE


def test_own_text_may_be_a_folder_or_jsonl(tmp_path, story, tokenizer):
    halves = story[:9000].strip(), story[9000:].strip()
    files = {"a/1.md": halves[0].encode(), "a/2.jsonl": jsonl(halves[1]) + b"{", "b/1.jsonl": b"{}"}
    write(tmp_path, files | {"c.jsonl": jsonl(*halves), "d.json": jsonl(*halves)})
    for name, skipped in [("a", 1), ("c.jsonl", 0)]:
        data, notices = lesson_data.gather(tmp_path / name)
        assert data[OWN_TEXT].decode() == "\n\n".join(halves)
        assert sum("2.jsonl:2: not JSON" in notice for notice in notices) == skipped
    for name, advice in [("b", 'has no text.*called "text"'), ("d.json", "looks like JSONL")]:
        with pytest.raises(UserError, match=advice):
            lesson_data.gather(tmp_path / name)


def test_the_project_holds_the_earlier_lessons_own_solutions():
    def code(cell, name):
        signature, _, body = statements(cell)[name].split('"""')
        return signature, body

    holders = {name: source(x) for x in STAGES.values() for name in statements(source(x))}
    for name, lesson in EARLIER.items():
        assert code(holders[name], name) == code(source(LESSONS[lesson].answers[name]), name)


@pytest.mark.parametrize("name", EARLIER)
def test_a_stage_works_on_other_right_answers_to_an_earlier_exercise(name):
    stage = next(stage for stage, cell in STAGES.items() if name in statements(source(cell)))
    for other in exercises.load(name).right_answers:
        module = as_module(solution_cell(stage))
        setattr(module, name, other)
        assert judge(exercises.load(stage), getattr(module, stage)).status == "passed"


def test_only_passing_answers_are_brought_with_their_helpers_and_edits_stay(tmp_path):
    helped = solution_cell("position_ids").replace("def position_ids", "def helper")
    helped += "\nimport copy\ndef position_ids(doc_ids):\n    return helper(copy.copy(doc_ids))"
    work = Work("07_boundaries", position_ids=helped, document_mask="def document_mask(d): ...")
    write(tmp_path, {"07_boundaries/07_boundaries.ipynb": work, f"{PROJECT}/x": b""})
    stub = stubbed(STAGES["build_rows"])
    mine = "def packed_targets(tokens, doc_ids):\n    return 'mine'"
    cell = stub.replace(statements(stub)["packed_targets"], mine)
    after, said = filled(cell, tmp_path / PROJECT)
    assert [sentence[0] for sentence in said] == ["✗", "✓"] and mine in after
    assert is_stub(statements(after)["document_mask"])
    assert as_module(after).position_ids(np.array([[4, 4, 5]])).tolist() == [[0, 1, 0]]
    assert filled(after, tmp_path)[0] == after
    assert filled(stubbed(STAGES["rank_rows"]), tmp_path)[1][0].startswith("○ `batch_at`")


def test_the_pictures_agree_with_the_stages():
    assert "0 4 6 13" in project.file_picture().alt
    assert "2 documents" in project.row_picture(5, 1).alt
    assert len({project.step_picture(1, ranks).alt.split("\n")[0] for ranks in (1, 2, 3, 4)}) == 1


def test_a_packed_document_gets_the_logits_that_it_would_get_alone():
    torch.manual_seed(0)
    model, tokens = TinyGPT(20, 9), np.array([3, 9, 4, 1, 7, 7, 2])
    batch = solution("build_rows")(tokens, np.array([0, 3, 7]), np.array([0]), 9)
    x, _, mask, positions = map(torch.tensor, batch)
    alone = model(x[:, 3:7])
    assert torch.allclose(model(x, mask, positions)[:, 3:7], alone, atol=1e-6)
    for lacking in (model(x, mask), model(x, positions=positions)):
        assert not torch.allclose(lacking[:, 3:7], alone, atol=1e-5)


def test_the_model_writes_on_past_its_block_size():
    torch.manual_seed(0)
    model = TinyGPT(20, 4)
    ids = model.write([5], 8, temperature=1e-6)
    assert len(ids) == 9 and ids[-1] == model(torch.tensor([ids[-5:-1]]))[0, -1].argmax()
    assert model.write([5], 8, seed=1) == model.write([5], 8, seed=1) != model.write([5], 8)


@pytest.fixture(scope="module")
def package(made_once, tokenizer):
    def build(folder):
        write(folder / "my-lessons", {f"{PROJECT}.ipynb": Work(PROJECT)})
        assert "Every answer" in run(folder, "assemble", "-o", "out").stdout

    return made_once("package", build) / "out"


@pytest.fixture
def own_tests(package, monkeypatch):
    """The package's test file, imported as it would be where batchlab is not installed."""
    monkeypatch.syspath_prepend(package)
    with monkeypatch.context() as without:
        for name in [x for x in sys.modules if x.partition(".")[0] in ("batchlab", "autograder")]:
            without.setitem(sys.modules, name, None)
        return import_module("test_pipeline")


def test_the_package_passes_its_own_tests(own_tests, tmp_path, monkeypatch, capsys):
    data = own_tests.prepared(tmp_path)
    own_tests.test_a_bad_line_is_listed(data)
    own_tests.test_every_token_is_accounted_for(data)
    own_tests.test_no_copy_is_on_the_other_side(data)
    own_tests.test_nothing_crosses_a_document(data)
    own_tests.test_ranks_read_different_rows()
    own_tests.test_a_resumed_run_ends_with_the_same_weights(data, tmp_path, monkeypatch)
    assert "The model writes" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="--seed was 0, and here it is 1"):
        own_tests.train(data, tmp_path / "whole.pt", 9, batch_size=4, block_size=16, seed=1)
    with pytest.raises(SystemExit, match="exists already"):
        own_tests.prepare(tmp_path, data)


def test_the_package_does_not_take_pytests_settings_from_the_clone_around_it(package, tmp_path):
    shutil.copy(Path(__file__).parents[2] / "pyproject.toml", tmp_path)
    inside = shutil.copytree(package, tmp_path / "my-pipeline")
    no_plugins = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""}
    command = [sys.executable, "-m", "pytest", "--markers"]  # it reads the settings, and no torch
    subprocess.run(command, cwd=inside, env=no_plugins, check=True)


def test_prepare_says_what_a_small_messy_folder_lacks(own_tests, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(write(tmp_path, {"=a.txt": b"one", "b.pdf": b"", "c/d.md": b" "}))
    own_tests.prepare(Path(), Path("data"))
    assert "Validation is empty" in capsys.readouterr().out
    assert len(Path("data/skipped.log").read_text(encoding="utf-8").splitlines()) == 2
    assert f"train,0,{Path.cwd() / '=a.txt'}:1" in Path("data/documents.csv").read_text("utf-8")


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize(
    ("helper", "named"),
    [
        ("from batchlab.duplicates import candidate_pairs as f\ndef helper(): f", "`f`"),
        ("def helper(): from batchlab.text import STORY", "`batchlab.text`"),
        ("import batchlab\ndef helper(): [batchlab.check for _ in 'a']", "`batchlab`"),
    ],
)
def test_a_stage_that_uses_batchlab_fails_its_check(stage, helper, named):
    module = as_module(f"{helper}\ndef answer(*inputs): helper()")
    verdict = judge(exercises.load(stage), module.answer)
    assert verdict.mistake == "uses_batchlab" and named in verdict.got.text


def test_two_ranks_go_on_to_the_weights_of_one(own_tests, package, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    data = own_tests.prepared(tmp_path)
    for name, steps in [("one.pt", 6), ("two.pt", 2)]:
        own_tests.train(data, tmp_path / name, steps, batch_size=4, block_size=16)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    torchrun = f"-m torch.distributed.run --master-addr 127.0.0.1 --master-port {port}"
    command = f"{torchrun} --nproc-per-node 2 -m pipeline train --steps 6 --batch-size 2"
    subprocess.run(
        [sys.executable, *command.split(), "--block-size=16", data, tmp_path / "two.pt"],
        cwd=package,
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
        check=True,
    )
    one, two = (torch.load(tmp_path / name)["model"] for name in ("one.pt", "two.pt"))
    assert torch.allclose(one["to_logits.weight"], two["to_logits.weight"], atol=1e-5)


def test_killed_while_writing_it_leaves_no_token_file(package, tmp_path):
    write(tmp_path, {"texts/a.jsonl": jsonl(*"abcdefghijkl")})
    script = (
        "import os, pathlib, sys; from pipeline import prepare\n"
        "prepare.np.save = lambda *_: os._exit(9)\n"
        "prepare.prepare(*map(pathlib.Path, sys.argv[1:]))"
    )
    command = [sys.executable, "-c", script, tmp_path / "texts", tmp_path / "data"]
    assert subprocess.run(command, cwd=package).returncode == 9
    assert list(tmp_path.rglob("train.partial")) and not list(tmp_path.rglob("*.bin"))
    assert not (tmp_path / "data").exists()


def test_assemble_names_what_is_lacking_and_keeps_what_is_not_its_own(package, tmp_path):
    sharing = statements(stubbed(STAGES["rank_rows"]))["batch_at"] + (
        "\ndef rank_rows(step, rank, world_size, n_rows, batch_size, seed):"
        "\n    return batch_at(step, n_rows, batch_size, seed)"
    )
    borrowed = "def write_corpus(*inputs):\n    from batchlab.duplicates import candidate_pairs"
    lessons = {
        f"{PROJECT}.ipynb": Work(PROJECT, solved=False, rank_rows=sharing, write_corpus=borrowed),
        "10_scale.ipynb": Work("10_scale"),
    }
    out = shutil.copytree(package, write(tmp_path, lessons) / "out")
    write(out, {"README.md": b"mine", "notes.txt": b"mine"})
    said = run(tmp_path, "assemble", "-o", out, expect=1).stdout
    for words in [
        "split_corpus: missing. Write it in 13_project",
        "position_ids: missing. Write it in 07_boundaries",
        "write_corpus: left out, as it needs `from batchlab.duplicates import candidate_pairs`",
        'rank_rows: fails `batchlab.check("rank_rows")`: Rank ignored',
        "Kept README.md",
    ]:
        assert words in said
    stages = (out / "pipeline/stages.py").read_text(encoding="utf-8")
    assert "batch_at:" not in said and "divmod" in stages and "batchlab" not in stages
    assert (out / "README.md").read_bytes() == (out / "notes.txt").read_bytes() == b"mine"
    assert "not made by" in run(tmp_path, "assemble", "-o", tmp_path, expect=2).stderr
    assert "has no 13_project" in run(tmp_path, "assemble", out, "-o", "new", expect=2).stderr
