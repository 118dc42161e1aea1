"""What the checks of windows accept from an answer, and from a driver that they cannot trust."""

import numpy as np
import pytest
import torch

from autograder import exercises
from batchlab.checking.cards import card
from batchlab.checking.diagnosis import judge, judge_through
from batchlab.checking.running import here
from batchlab.checking.wire import from_wire, to_wire
from support import solution

NUMPY_CHECKS = [
    "prefix_examples",
    "count_windows",
    "make_windows",
    "split_stream",
    "leaked_fraction",
    "split_then_window",
    "position_table",
    "get_batch",
    "get_batch.no_loop",
]


def in_torch(result):
    if isinstance(result, tuple | list):
        return type(result)(map(in_torch, result))
    return torch.tensor(np.array(result))


def with_tensors(answer):
    return lambda *inputs: in_torch(answer(*inputs))


@pytest.mark.parametrize("name", NUMPY_CHECKS)
def test_a_tensor_is_judged_by_its_values(name):
    exercise = exercises.load(name)
    verdict = judge(exercise, with_tensors(solution(exercise.answer_name)), 0)
    assert verdict.status == "passed", card(verdict).alt


def test_a_tensor_does_not_hide_the_mistake():
    def unshifted(*inputs):
        return (solution("get_batch")(*inputs)[0],) * 2

    verdict = judge(exercises.load("get_batch"), with_tensors(unshifted))
    assert verdict.mistake == "targets_not_shifted"


def test_one_call_of_another_method_is_not_called_several():
    def answer(data, size, rows, rng):
        offsets = rng.choice(len(data) - size, rows, replace=False)
        table = offsets[:, None] + np.arange(size)
        return data[table], data[table + 1]

    verdict = judge(exercises.load("get_batch"), answer)
    assert verdict.mistake == "another_way_of_drawing"
    assert "once" not in card(verdict).alt


def test_drawing_the_first_targets_is_no_mistake():
    def answer(data, size, rows, rng):
        table = rng.integers(1, len(data) - size + 1, rows)[:, None] + np.arange(size)
        return data[table - 1], data[table]

    assert judge(exercises.load("get_batch"), answer, 0).status == "passed"


FORGERIES = [
    ("get_batch", lambda seen: seen | {"batch": seen["batch"][::-1]}),
    ("get_batch", lambda seen: seen | {"state": None}),
    ("get_batch", lambda seen: "<the windows at the drawn offsets>"),
    ("get_batch.no_loop", lambda seen: seen | {"batch": (np.zeros((0, 5), int),) * 2, "steps": 0}),
    ("WindowDataset", lambda seen: (seen[0], [], None)),
    ("make_loaders", lambda seen: ([[]] * len(seen[0]), seen[1], 0)),
    ("make_loaders", lambda seen: (seen[0][:1] + [[]] * (len(seen[0]) - 1), seen[1], 0)),
]


@pytest.mark.parametrize(("name", "forge"), FORGERIES)
def test_a_reply_with_a_part_made_up_earns_nothing(name, forge):
    def tensors_again(value):
        if isinstance(value, tuple | list):
            return type(value)(map(tensors_again, value))
        return torch.tensor(value) if isinstance(value, np.ndarray) else value

    def status(change):
        def send(request):
            reply = honest(request)
            return reply | {"value": to_wire(tensors_again(change(from_wire(reply["value"]))))}

        return judge_through(exercise, send).status

    exercise = exercises.load(name)
    honest = here(exercise.driver, solution(exercise.answer_name))
    assert (status(lambda seen: seen), status(forge)) == ("passed", "wrong")
