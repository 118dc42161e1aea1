import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import batchlab
from autograder import exercises
from autograder.exercises.lesson06.best_fit_private import by_free_space, every_result
from batchlab.checking import plain
from batchlab.widgets import packing
from support import oracle, solution

EOT = 50256
EIGHT = [37, 12, 90, 25, 61, 8, 48, 30]

documents = st.lists(st.lists(st.integers(0, 5), min_size=1, max_size=14), min_size=1, max_size=7)
row_lens = st.integers(1, 9)


@st.composite
def fitting_lengths(draw):
    row_len = draw(st.integers(1, 16))
    return draw(st.lists(st.integers(1, row_len), min_size=1, max_size=12)), row_len


@pytest.fixture(scope="module")
def story_docs(story, tokenizer):
    return [tokenizer.encode_ordinary(text) for text in batchlab.paragraphs(story)]


def fitted(lengths, row_len):
    return packing.fitted_by(solution("best_fit"))(lengths, row_len)


def test_the_eight_documents():
    docs = [[1] * length for length in EIGHT]
    padded = solution("pad_documents")(docs, 128, 0)
    assert (padded.sum(), padded.size, f"{padded.mean():.0%}") == (311, 1024, "30%")

    tokens, doc_ids = solution("pack_documents")(docs, 128, EOT, 0)
    assert (np.sum(doc_ids >= 0), np.sum(tokens == EOT), len(tokens)) == (318, 7, 3)
    assert f"{solution('slot_usage')(doc_ids):.0%}" == "83%"
    assert f"{np.mean(tokens == 1):.0%}" == "81%"


def test_no_row_length_makes_padding_good():
    for row_len in range(16, 129):
        counts = packing.padded(EIGHT, row_len).counts()
        share = counts["text"] / counts["slots"]
        assert counts["tokens dropped"] or share < 0.5
        assert share < 0.8 or counts["tokens dropped"] > 311 / 3


def test_the_story_has_83_paragraphs_of_7_to_304_tokens(story_docs):
    lengths = [len(doc) for doc in story_docs]
    assert (len(lengths), min(lengths), max(lengths)) == (83, 7, 304)
    assert sum(length > 128 for length in lengths) == 10


def test_the_ledger_on_the_story(story_docs):
    lengths = [len(doc) for doc in story_docs]
    methods = (packing.padded, packing.concatenated, fitted)
    # rows, slots, text, separators, padding, tokens dropped, documents cut
    assert [list(method(lengths, 128).counts().values()) for method in methods] == [
        [83, 10624, 4450, 0, 6174, 531, 10],
        [40, 5120, 4981, 82, 57, 0, 35],
        [40, 5120, 4981, 82, 57, 0, 10],
    ]


@given(documents, row_lens)
def test_the_ledger_describes_the_real_arrays(docs, row_len):
    lengths = [len(doc) for doc in docs]
    tokens, doc_ids = solution("pack_documents")(docs, row_len, 8, 9)
    text = tokens < 8
    assert packing.concatenated(lengths, row_len).counts() == {
        "rows": len(tokens),
        "slots": tokens.size,
        "text": text.sum(),
        "separators": np.sum(tokens == 8),
        "padding": np.sum(tokens == 9),
        "tokens dropped": 0,
        "documents cut": sum((text & (doc_ids == d)).any(1).sum() > 1 for d in range(len(docs))),
    }
    padding = np.sum(solution("pad_documents")(docs, row_len, 9) == 9)
    assert packing.padded(lengths, row_len).counts()["padding"] == padding
    for method in (packing.padded, fitted):
        counts = method(lengths, row_len).counts()
        assert counts["text"] + counts["tokens dropped"] == sum(lengths)
        assert counts["documents cut"] == sum(length > row_len for length in lengths)


@given(documents, row_lens, st.integers(0, 6))
def test_pad_documents_agrees_with_its_oracle(docs, row_len, pad_id):
    name, inputs = "pad_documents", (docs, row_len, pad_id)
    assert plain(solution(name)(*inputs)) == plain(oracle(name)(*inputs))


@given(documents, row_lens, st.integers(0, 6), st.integers(0, 6))
def test_pack_documents_and_slot_usage_agree_with_their_oracles(docs, row_len, eot_id, pad_id):
    inputs = (docs, row_len, eot_id, pad_id)
    tokens, doc_ids = solution("pack_documents")(*inputs)
    assert plain([tokens, doc_ids]) == plain(oracle("pack_documents")(*inputs))
    assert [tokens[doc_ids == d][: len(doc)].tolist() for d, doc in enumerate(docs)] == docs
    assert solution("slot_usage")(doc_ids) == pytest.approx(oracle("slot_usage")(doc_ids))


@given(fitting_lengths())
def test_best_fit_agrees_with_its_oracle(inputs):
    lengths, _ = inputs
    plan = solution("best_fit")(*inputs)
    assert plan == oracle("best_fit")(*inputs)
    for rows in (plan, by_free_space(*inputs)):
        held = tuple(sorted(tuple(lengths[i] for i in row) for row in rows))
        assert held in every_result(*inputs)
        assert sorted(i for row in rows for i in row) == list(range(len(lengths)))


def test_the_fast_best_fit_is_shown_as_code_that_runs_by_itself(capsys):
    batchlab.solution("best_fit")
    _, start, rest = capsys.readouterr().out.partition("def by_free_space")
    names = {}
    exec(start + rest, names)
    lengths = np.random.default_rng(0).integers(1, 1025, 300).tolist()
    plans = (code(lengths, 1024) for code in (names["by_free_space"], solution("best_fit")))
    fast, simple = (sorted(sum(lengths[i] for i in row) for row in plan) for plan in plans)
    assert fast == simple


def test_no_case_of_best_fit_depends_on_a_tie_break():
    assert len(every_result([6, 3, 3, 1], 7)) == 2
    exercise = exercises.load("best_fit")
    for case in exercise.cases + [c for seed in range(10) for c in exercise.hidden_cases(seed)]:
        assert len(every_result(*case.inputs.values())) == 1, case.inputs


def test_the_examples_of_best_fit_in_the_lesson():
    steps = sorted(packing._WORKED)
    lengths = [length for _, length, _, _ in steps]
    plan = solution("best_fit")(lengths, 10)
    assert (lengths, plan) == ([4, 7, 5, 1, 4], [[1], [2, 0, 3], [4]])
    assert all(doc in plan[row] for doc, _, row, _ in steps)
    assert len(solution("best_fit")([4, 4, 3, 3, 3, 3], 10)) == 3


def test_best_fit_fills_the_same_rows_as_trl(story_docs):
    from datasets import Dataset
    from trl.data_utils import pack_dataset

    rng = np.random.default_rng(0)
    story_lengths = [len(doc) for doc in story_docs]
    trials = [(EIGHT, 128), *((story_lengths, row_len) for row_len in (32, 128, 256, 304))]
    trials += [(rng.integers(1, size + 1, 60).tolist(), size) for size in range(5, 65, 4)]
    for lengths, row_len in trials:
        dataset = Dataset.from_dict({"input_ids": [[1] * length for length in lengths]})
        theirs = pack_dataset(dataset, row_len, strategy="bfd_split")["input_ids"]
        pieces = [min(row_len, n - at) for n in lengths for at in range(0, n, row_len)]
        ours = solution("best_fit")(pieces, row_len)
        assert len(ours) == len(theirs)
        assert sorted(sum(pieces[i] for i in row) for row in ours) == sorted(map(len, theirs))


def test_short_rows_are_drawn_wide_enough_to_read():
    methods = packing.SIMPLE_METHODS | {"best fit": fitted}
    slider, view = packing.row_length_explorer(methods, [16, 300], longest=256).children
    slider.value = 16
    assert "width:83.33%" in view.value  # a full row, as a share of the picture
    assert ">284</div>" in view.value  # the dropped tokens


@pytest.mark.parametrize("lengths", [EIGHT, [20_000], [1] * 500, [16, 32, 128, 320]])
def test_the_widgets_draw_at_every_setting(lengths):
    methods = {"padding": packing.padded, "joined": packing.concatenated, "best fit": fitted}
    for widget in (packing.row_length_explorer(methods, lengths), packing.best_fit_steps()):
        slider, view = widget.children
        seen = set()
        settings = range(slider.min, slider.max + 1, slider.step)
        for value in settings:
            slider.value = value
            assert "Nothing to draw" not in view.value
            seen.add(view.value)
        assert len(seen) == len(settings)
